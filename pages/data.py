"""Was my file read right?"""

import streamlit as st

from emview.widgets import navigation
from emview.widgets.data_controls import UPLOAD, source_controls, uploader
from emview.widgets.data_page import picture, reading
from emview.widgets.data_page.cells import cell_editor
from emview.widgets.data_page.heading import heading
from emview.widgets.data_page.roles import role_controls
from emview.widgets.session import FIT

HEIGHT = 430

navigation.begin(FIT)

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
about = st.container()
left, right = st.columns(2)
if picture.on_blank_canvas():
    left.caption("The rows that you draw will appear here.")
else:
    with about:
        reading.notes()
        role_controls(FIT.dataset().table)
    with left:
        cell_editor(HEIGHT)
with right:
    picture.picture(HEIGHT)
