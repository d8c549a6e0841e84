"""Apply this fit, or a saved model, to other rows, and draw samples from it."""

import uuid
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from emview.exports import SavedModel, load_model
from emview.exports.model_file import MOST_BYTES
from emview.exports.saved import saved_model
from emview.limits import LIMITS
from emview.options import Number, resolved
from emview.portraits import shares_of
from emview.runs import Run
from emview.tables import Table, read_table, to_csv
from emview.widgets import text
from emview.widgets.controls import control
from emview.widgets.downloads import download, table_downloads
from emview.widgets.memory import remembered, showing_progress
from emview.widgets.row_table import row_table, rows_that_fit
from emview.widgets.session import FIT

TITLE = "New data"
MOST_DRAWN_CELLS = 2_000_000
MOST_NOTES = 8


class Held(NamedTuple):
    """A model or a table, with what to call it and a key that changes when it does."""

    name: str
    value: Any
    key: str


def applies(run: Run) -> bool:
    return True


def show(run: Run) -> None:
    names = run.names(FIT.recipe.names)
    left, right = st.columns(2)
    with left:
        current = Held("this fit", saved_model(run, names), repr([run.key, names]))
        model = _slot("Model", "a saved model", current, lambda raw, _: load_model(raw), MOST_BYTES)
    with right:
        current = Held("the current data", run.dataset.table, run.dataset.key)
        table = _slot("Data", "a second file", current, read_table, LIMITS.bytes)
    if model.value is None:
        text.info(
            f"{run.entry.name} cannot be applied to other rows here. Fit a mixture or k-means, or "
            "load a saved model."
        )
        return
    _applied(model.value, table.value, (model.key, table.key))
    if model.value.can_sample:
        section = st.expander("Draw samples from the model", key="new-samples", on_change="rerun")
        if section.open:
            with section:
                _samples(model.value)


def _slot(
    title: str, wanted: str, current: Held, read: Callable[[bytes, str], Any], most: int
) -> Held:
    """The file that the user gave here, or else the current one. A bad file changes nothing."""
    state, slot = st.session_state, f"new {title}"
    widget = f"new-{title}-{state.get(f'{slot} uploads', 0)}"

    def take() -> None:
        file = state[widget]
        state[f"{slot} uploads"] = uuid.uuid4().hex  # A new, empty widget frees Streamlit's copy.
        try:
            if file is not None:
                state[slot] = Held(file.name, read(file.getvalue(), file.name), uuid.uuid4().hex)
        except ValueError as problem:
            state[f"{slot} problem"] = f"{file.name} could not be read. {problem}"

    held: Held = state.get(slot, current)
    st.file_uploader(
        f"**{title}:** {text.escaped(held.name)}." + f" Or use {wanted}:" * (held is current),
        key=widget,
        on_change=take,
        max_upload_size=most >> 20,
    )
    if held is not current:
        back = f"Back to {current.name}"
        st.button(back, on_click=state.pop, args=[slot, None], icon=":material/undo:", size="small")
    if problem := state.pop(f"{slot} problem", None):
        text.error(problem)
    return held


def _applied(model: SavedModel, table: Table, key: tuple[str, str]) -> None:
    try:
        with showing_progress():
            frame, notes = remembered("applied", key, lambda: model.apply(table))
    except ValueError as problem:
        text.error(problem)
        return
    if notes:
        more = len(notes) - MOST_NOTES
        text.warning(" ".join(notes[:MOST_NOTES] + [f"And {more:,} more like these."] * (more > 0)))
    own = len(table.kinds)
    text.sentence(remembered("applied shares", key, lambda: shares_of(frame.iloc[:, own])))
    first = frame.head(rows_that_fit(frame.shape[1]))
    row_table(first, own, model.names, height=280)
    with st.container(horizontal=True, vertical_alignment="center"):
        table_downloads("Results", lambda: frame, table)
        shown = f" The first {len(first):,} are shown." * (len(first) < len(frame))
        text.caption(f"{table.name}: {table.summary}{shown}")


def _samples(model: SavedModel) -> None:
    most = min(100_000, min(MOST_DRAWN_CELLS, LIMITS.cells) // len(model.columns))
    options = (
        Number(name="n", label="Rows to draw", default=min(1000, most), low=1, high=most, step=100),
        Number(name="seed", label="Sample seed", default=0, low=0, high=10**9),
    )
    chosen = st.session_state.setdefault("new samples", {})
    values = resolved(options, chosen)
    frame = model.sample(values["n"], values["seed"])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for option in options:
            choose = partial(chosen.__setitem__, option.name)
            control(option, values[option.name], choose, "samples", width=170)
        download("Samples as CSV", lambda: to_csv(frame), "samples.csv")
    row_table(frame.head(rows_that_fit(frame.shape[1])), len(model.columns), model.names, 280)
    st.caption("Made-up rows, each with the cluster that it was drawn from.")
