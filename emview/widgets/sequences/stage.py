"""The run in the player, with the controls that change only how it looks."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from emview.catalog.sequences import MOST_LISTED
from emview.figures.sequences.series import MOST_STEPS
from emview.figures.sequences.view import ALL, SequenceView
from emview.measures import ADJUSTED_RAND
from emview.options import Choice
from emview.player.payload import pack
from emview.recipe import fingerprint
from emview.runs import Run
from emview.sequences.inputs import order_of
from emview.sequences.results import state_names
from emview.widgets import outcome, text
from emview.widgets.controls import bound, control
from emview.widgets.memory import remembered
from emview.widgets.player import play
from emview.widgets.sequences.workspace import SEQUENCES
from emview.wording import counted

KNOWLEDGE = {False: "Hindsight", True: "Known then"}


def view_of(run: Run) -> SequenceView:
    return SequenceView(run, SEQUENCES.recipe.look, state_names(run))


def _looking(name: str) -> Callable[[Any], None]:
    return lambda value: SEQUENCES.change(lambda recipe: recipe.with_look(**{name: value}))


def look_controls(run: Run) -> None:
    view, names = view_of(run), order_of(run.inputs).names
    compact = {"label_visibility": "collapsed", "width": 150}
    if len(columns := view.axis_choices) > 1:
        option = Choice(
            name="column", label="Column", default=None, choices={c: c for c in columns}
        )
        control(option, run.inputs.columns[view.column], _looking("column"), "seen", **compact)
    if len(names) > 1:
        listed = sorted({*range(min(len(names), MOST_LISTED)), view.sequence} - {ALL})
        choices = {ALL: "All sequences"} | {s: f"Sequence {names[s]}" for s in listed}
        option = Choice(name="sequence", label="Sequence", default=None, choices=choices)
        control(option, view.sequence, _looking("sequence"), "seen", **compact)
    st.segmented_control(
        "State probabilities",
        list(KNOWLEDGE),
        format_func=KNOWLEDGE.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound("seen-filtered", not view.hindsight, _looking("filtered")),
    )


def packed_scene(run: Run) -> bytes:
    key = run.key, fingerprint(SEQUENCES.recipe.look)
    return remembered("sequence scenes", key, lambda: pack(view_of(run).scene()), keep=2)


def run_player(run: Run) -> None:
    with st.container(key="stage"):
        play(packed_scene(run), "sequences-player")


def window_control(run: Run) -> None:
    """A thinned series has no detail to zoom into, so a part of it is drawn afresh."""
    view = view_of(run)
    if (n := view.span.stop - view.span.start) > MOST_STEPS:
        hint = f"A part of up to {MOST_STEPS:,} steps is drawn in full. The fit stays as it is."
        shown = bound(f"seen-window-{n}", view.window, lambda ends: _looking("window")(list(ends)))
        st.slider("Steps drawn", 1, n, format="localized", help=hint, **shown)


def _arrangement(run: Run) -> None:
    """How the rows were put in order."""
    order = order_of(run.inputs)
    if len(order.lengths) > 1 or order.notes:
        sizes = f"{counted(len(order.rows), 'step')} in {counted(len(order.lengths), 'sequence')}."
        with st.container():
            text.caption(" ".join([sizes, *order.notes]))


def headline_metrics(run: Run) -> None:
    with st.container(horizontal=True, gap="medium", vertical_alignment="center", key="headline"):
        outcome.likelihood_metrics(run)
        if run.inputs.labels is not None:
            outcome.show_reading(ADJUSTED_RAND, outcome.reading_of(run, ADJUSTED_RAND))
        _arrangement(run)
