"""Why does EM work? The textbook examples, worked."""

import streamlit as st

from emview.lessons import LESSONS
from emview.widgets import navigation
from emview.widgets.lessons import choice, slides

navigation.begin()
st.html(slides.STYLE)

with st.container():
    key = choice.follow_address()
lesson, slide = LESSONS[key], slides.slide_of(key, choice.values_of(key))

with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
    choice.lesson_row(key)
    slides.open_button(lesson.page, slide)

words, picture = st.columns([5, 8], gap="medium")
with words, st.container(key="lesson-text", gap="xsmall"):
    st.subheader(lesson.title, anchor=False)
    slides.blocks(slide.beside, "beside")
with picture, st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        choice.lesson_controls(key)
    slides.blocks([slide.picture], "picture")

slides.further(key, slide)
