"""The tabs under the player."""

import streamlit as st

from emview.runs import Run
from emview.widgets import text
from emview.widgets.sequences import by_hand, how_many, score, tables

TABS = {
    "States": tables.states,
    "Episodes": tables.episodes,
    "Steps": tables.steps,
    "How many states": how_many.show,
    "By hand": by_hand.show,
    "Score": score.show,
}


def result_tabs(run: Run) -> None:
    """Only the open tab computes anything."""
    places = st.tabs(list(TABS), key="sequences-tab", on_change="rerun")
    for show, place in zip(TABS.values(), places, strict=True):
        if place.open:
            with place:
                try:
                    show(run)
                except ValueError as problem:
                    text.error(problem)
