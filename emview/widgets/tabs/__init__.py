"""The tabs under the player. Each is a module with `TITLE`, `applies(run)` and `show(run)`."""

import streamlit as st

from emview.runs import Run
from emview.widgets.tabs import (
    anomalies,
    bound,
    certainty,
    clusters,
    export,
    metrics,
    new_data,
    rows,
    truth,
    working,
)

TABS = (clusters, rows, truth, metrics, certainty, anomalies, new_data, working, bound, export)


def result_tabs(run: Run) -> None:
    """Only the open tab computes anything."""
    offered = [tab for tab in TABS if tab.applies(run)]
    places = st.tabs([tab.TITLE for tab in offered], key="tab", on_change="rerun")
    for tab, place in zip(offered, places, strict=True):
        if place.open:
            with place:
                tab.show(run)
