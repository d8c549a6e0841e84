"""Other sequences under the fitted model: left out of the fit, typed, or in a file."""

import uuid
from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from emview import wording
from emview.limits import LIMITS
from emview.options import Text
from emview.runs import Run
from emview.sequences import scoring
from emview.tables import Table, read_table
from emview.widgets import text
from emview.widgets.controls import control
from emview.widgets.memory import remembered, showing_progress
from emview.widgets.sequences.tables import downloads

MOST_WARNINGS = 3
EXAMPLE_STEPS = 10


def _example(run: Run) -> str:
    """The data's own first values, to show the form."""
    symbols = run.inputs.symbols.get(run.inputs.columns[0])
    values = [v for v in run.inputs.x[:EXAMPLE_STEPS, 0] if v == v]
    words = [symbols[int(v)] if symbols else f"{v:.12g}" for v in values]
    return " ".join(word for word in words if word.isalnum() or not symbols)


def _results(run: Run, name: str, key: Hashable, table: Callable[[], Table]) -> None:
    try:
        with showing_progress():
            frame = remembered(name, (run.key, key), lambda: scoring.scores(run, table()))
    except ValueError as problem:
        text.error(problem)
        return
    if "problem" in frame:
        for _, row in frame.dropna(subset="problem").head(MOST_WARNINGS).iterrows():
            text.warning(f"Sequence {row['sequence']} has no score. {row['problem']}")
    figures = st.column_config.NumberColumn(format="%.4f")
    config = dict.fromkeys(("log-likelihood", "per step"), figures)
    st.dataframe(frame, hide_index=True, column_config=config, placeholder="–")
    downloads(run, name, lambda: frame)


def _uploaded(given: dict[str, Any]) -> Table | None:
    key = f"score-{given.get('uploads')}"

    def read() -> None:
        if (file := st.session_state[key]) is not None:
            given["uploads"] = uuid.uuid4().hex  # A new, empty widget frees Streamlit's copy.
            try:
                given["table"] = read_table(file.getvalue(), file.name)
            except ValueError as problem:
                given["problem"] = f"{file.name} could not be read. {problem}"

    label = "A table to score, with the same columns"
    st.file_uploader(label, key=key, on_change=read, max_upload_size=LIMITS.megabytes)
    if problem := given.pop("problem", None):
        text.error(problem)
    return given.get("table")


def show(run: Run) -> None:
    usual = wording.number(run.trace.log_likelihood / run.trace.method.total_weight, 5, 1)
    text.caption(
        "How well does the fitted model explain other sequences? The data that it was fitted on "
        f"has a log-likelihood of {usual} per step; much less means an unusual sequence."
    )
    # What is typed or uploaded here belongs to one dataset, and goes with it.
    key, given = st.session_state.get("to score", (None, {}))
    if key != run.dataset.key:
        given = {}
        st.session_state["to score"] = run.dataset.key, given

    if run.options["left_out"]:
        st.markdown("**Left out of the fit**")
        _results(run, "Left-out scores", None, lambda: scoring.left_out_table(run))
    if len(run.inputs.columns) == 1:
        typed = given.get("typed", _example(run))
        option = Text(name="typed", label="Sequences to score, one a line", default="", lines=3)
        control(option, typed, lambda value: given.update(typed=value), "score")
        if typed.strip():
            _results(run, "Scores", typed, lambda: scoring.typed_table(run, typed))
    if (table := _uploaded(given)) is not None:
        text.caption(f"{table.name}: {table.summary}")
        _results(run, "File scores", given["uploads"], lambda: scoring.like_the_fit(run, table))
