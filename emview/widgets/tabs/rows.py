"""Each row with its cluster and responsibilities."""

from functools import partial

import numpy as np
import streamlit as st

from emview.options import Choice
from emview.results import NOISE_NAME, beside, labelled_table, row_results
from emview.runs import Run
from emview.widgets.controls import control
from emview.widgets.downloads import table_downloads
from emview.widgets.row_table import row_table, rows_that_fit
from emview.widgets.session import FIT
from emview.wording import counted

TITLE = "Rows"
ALL = "all"
MOST_CHOICES = 1000


def applies(run: Run) -> bool:
    return True


def show(run: Run) -> None:
    names, table = run.names(FIT.recipe.names), run.dataset.table
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = _chosen_cluster(run, names)
        table_downloads("All rows", partial(labelled_table, run, names), table)
    rows = np.arange(len(run.labels)) if chosen == ALL else np.flatnonzero(run.labels == chosen)
    own = len(table.kinds)
    first = rows[: rows_that_fit(own + 1 + run.k * run.iterates)]
    added = row_results(run, names, first)
    shown = beside(table.original().iloc[added.index], added)
    row_table(shown, own, names, ids=table.columns("id")[:1])
    count = counted(len(rows), "row")
    notes = [f"{count}." if len(first) == len(rows) else f"The first {len(first):,} of {count}."]
    if added.shape[1] > 1:
        notes.append("P is the row's share in a cluster: its responsibility.")
    if left_out := len(table.frame) - len(run.labels):
        notes.append(f"The downloads also hold the {left_out:,} left out of the fit, unclustered.")
    st.caption(" ".join(notes))


def _chosen_cluster(run: Run, names: list[str]) -> int | str:
    choices: dict[int | str, str] = {ALL: "All clusters"}
    choices.update(enumerate(names[:MOST_CHOICES]))
    if (run.labels < 0).any():
        choices[-1] = NOISE_NAME
    of_run, chosen = st.session_state.get("rows shown", (None, ALL))
    chosen = chosen if of_run == run.key else ALL

    def choose(cluster: int | str) -> None:
        st.session_state["rows shown"] = run.key, cluster

    option = Choice(name="cluster", label="Show the rows of", default=ALL, choices=choices)
    control(option, chosen, choose, "rows", label_visibility="collapsed", width=220)
    return chosen
