"""The line that says what the data is, and what can be done with all of it."""

import streamlit as st

from emview.tables import to_csv
from emview.widgets import navigation, text
from emview.widgets.data_page import history, picture
from emview.widgets.session import FIT


def heading() -> None:
    dataset, blank = FIT.dataset(), picture.on_blank_canvas()
    table = dataset.table
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        if blank:
            text.sentence(f"Draw to start a new table. Until then, the data is {table.name}.")
        else:
            line = f"**{text.escaped(table.name)}**: {text.escaped(table.summary)}"
            st.container().markdown(f"{line} {text.escaped(dataset.about)}")
        if blank or history.can_undo():
            undo = picture.close_canvas if blank else history.undo
            st.button("Undo", icon=":material/undo:", on_click=undo, size="small")
        if not blank:
            st.download_button(
                "CSV",
                lambda: to_csv(table.original()),
                "table.csv",
                "text/csv",
                icon=":material/download:",
                on_click="ignore",
                size="small",
                help="Download the table as it was read, with any edits.",
            )
            if st.button("Fit", icon=navigation.PAGES["fit"], type="primary", size="small"):
                st.switch_page(navigation.path("fit"))
