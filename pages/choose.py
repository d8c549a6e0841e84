"""How many clusters, of what shape, and does the start matter?"""

import streamlit as st

from emview.choosing import Question
from emview.options import Choice
from emview.widgets import navigation, session, text
from emview.widgets.choose import arrivals, how_many, settings, starts
from emview.widgets.data_controls import about_data, data_controls
from emview.widgets.session import FIT

PARTS = {part.TITLE: part for part in (how_many, starts)}
PART = Choice(name="part", label="Question", default=how_many.TITLE, choices={t: t for t in PARTS})

message = navigation.begin(FIT)

question = Question(settings.current_recipe(), FIT.dataset())

with st.container(horizontal=True, vertical_alignment="center", key="heading"):
    part = PARTS[settings.segments(PART)]
    about_data()

with st.sidebar:
    data_controls()
    settings.method_control(question)
    for each in PARTS.values():  # A place each, or the other's controls stay while results arrive.
        if each is part:
            with st.container():
                part.controls(question)
        else:
            st.empty()

try:
    done = part.show(question)
except ValueError as problem:
    text.error(problem)
else:
    if not done:
        if message:  # Keep it up while results arrive.
            session.tell(message)
        arrivals.redraw()
