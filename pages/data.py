"""Was my file read right?"""

import streamlit as st

from emview.widgets import navigation
from emview.widgets.data_controls import UPLOAD, source_controls, uploader
from emview.widgets.data_page import STYLE, picture, reading
from emview.widgets.data_page.cells import cell_editor
from emview.widgets.data_page.heading import heading
from emview.widgets.data_page.roles import role_controls
from emview.widgets.session import FIT

navigation.begin(FIT)
st.html(STYLE)

with st.sidebar:
    source_controls()
    uploader(UPLOAD, tells=False)
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Paste cells", icon=":material/content_paste:", width="stretch"):
            reading.paste_dialog()
        st.button("Draw", icon=":material/draw:", width="stretch", on_click=picture.open_canvas)
    reading.reading_controls()

with st.container():
    reading.waiting_file()
heading()
with st.container():
    if not picture.on_blank_canvas():
        reading.notes()

left, right = st.columns(2)
with left:
    if picture.on_blank_canvas():
        st.caption("The rows that you draw will appear here.")
    else:
        role_controls(FIT.dataset().table)
        cell_editor()
with right:
    picture.picture()
