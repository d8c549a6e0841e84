"""The forward, backward and Viterbi tables, unscaled, as a student works them."""

from typing import Any

import pandas as pd
import streamlit as st

from emcore.markov.tables import MOST_STEPS
from emview.figures.sequences import trellis
from emview.figures.sequences.trellis import LETTERS, Recursion, Worked
from emview.options import Choice, Number, resolved
from emview.runs import Run
from emview.sequences.inputs import order_of
from emview.widgets import text
from emview.widgets.controls import control
from emview.widgets.player import play
from emview.widgets.sequences.stage import view_of
from emview.widgets.sequences.tables import downloads

USUAL_STEPS = 8
# Past this many, a phone runs the trellis's numbers together. The table under it has them all.
PHONE_STEPS = 4
UNNUMBERED_ON_PHONES = """<style>
@media (max-width: 640px) { .st-key-trellis .textpoint { display: none; } }
</style>"""


def _settings(run: Run, length: int) -> dict[str, Any]:
    last = run.trace.n_steps
    options = (
        Choice(
            name="recursion",
            label="Table",
            default="forward",
            choices={name: f"{name.capitalize()}, {letter}" for name, letter in LETTERS.items()},
        ),
        Number(
            name="step",
            label="Parameters of EM step",
            default=0 if run.recipe.start_kind == "values" else last,
            low=0,
            high=last,
            help=f"Step 0 is the start, and step {last} the fitted model.",
        ),
        Number(
            name="length",
            label="Observations",
            default=length if length <= trellis.MOST_STEPS else USUAL_STEPS,
            low=1,
            high=min(length, MOST_STEPS),
        ),
    )
    key, chosen = st.session_state.get("by hand", (None, {}))
    if key != run.key:  # Steps belong to one run.
        chosen = {name: value for name, value in chosen.items() if name == "recursion"}
        st.session_state["by hand"] = run.key, chosen
    values = resolved(options, chosen)
    with st.container(horizontal=True):
        for option in options:

            def keep(value: Any, name: str = option.name) -> None:
                chosen[name] = value

            control(option, values[option.name], keep, "by-hand", width=190)
    return values


def _frame(worked: Worked, recursion: Recursion) -> pd.DataFrame:
    tables = worked.tables
    columns: dict[str, Any] = {"t": range(1, len(worked.seen) + 1), "seen": worked.seen}
    for letter, values in (("b", tables.emissions), (LETTERS[recursion], worked.values(recursion))):
        columns |= {f"{letter}({j + 1})": column for j, column in enumerate(values.T)}
    if recursion == "viterbi":
        columns |= {f"ψ({j + 1})": column + 1 for j, column in enumerate(tables.pointers.T)}
        columns["best path"] = tables.path + 1
    return pd.DataFrame(columns)


def show(run: Run) -> None:
    view, order = view_of(run), order_of(run.inputs)
    sequence = max(view.sequence, 0)
    length = int(order.lengths[sequence])
    values = _settings(run, length)
    recursion, n = values["recursion"], values["length"]
    worked = Worked.of(run, values["step"], sequence, n)
    if n < length or len(order.lengths) > 1:
        name = f"sequence {order.names[sequence]}" if order.names[1:] else "the sequence"
        text.caption(
            f"The first {n} of the {length:,} observations of {name}, worked on their own."
        )
    if n <= trellis.MOST_STEPS and run.k <= trellis.MOST_STATES:
        play(trellis.trellis_scene(worked, recursion, view.names), "trellis")
        if n > PHONE_STEPS:
            st.html(UNNUMBERED_ON_PHONES)
    else:
        text.sentence(worked.conclusion(recursion))
    frame = _frame(worked, recursion)
    figures = {str(name): frame[name].map(trellis.figure) for name in frame.select_dtypes(float)}
    st.dataframe(frame.assign(**figures), hide_index=True)
    pointers = " ψ is the state before, on the best path to this one; 0 means none."
    st.caption(
        "b is the probability, or for measurements the density, of what was seen in each state."
        + pointers * (recursion == "viterbi")
    )
    downloads(run, f"{recursion.capitalize()} table", lambda: frame)
