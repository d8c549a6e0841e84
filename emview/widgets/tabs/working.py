"""Show the working: any number of a step, as its formula with this run's numbers put in."""

from typing import Any

import streamlit as st

from emcore.mixture import MixtureEM
from emview.options import Choice, Number, Option, resolved
from emview.runs import Run
from emview.tables import to_csv
from emview.widgets import text
from emview.widgets.controls import control
from emview.working.notation import Notation, Working
from emview.working.step import ROW, StepWorking

TITLE = "Working"
DIGITS = Number(name="digits", label="Digits", default=4, low=2, high=10)
# On a phone, the lines of a broken formula would touch, and a long fraction would be cut off.
STYLE = """<style>
.st-key-equations p:has(.katex) { overflow: auto hidden; }
.st-key-equations .katex-html > span { margin-block: 0.2em; }
</style>"""


def applies(run: Run) -> bool:
    return run.iterates and isinstance(run.trace.method, MixtureEM)


def picked(option: Option, place: str, width: int = 130) -> Any:
    """A control whose value is kept under this place's name, and falls back to its default when
    another run makes it impossible."""
    chosen = st.session_state.setdefault(f"{place} picks", {})
    value = resolved([option], chosen)[option.name]
    control(option, value, lambda new: chosen.update({option.name: new}), place, width=width)
    return value


def step_option(run: Run, default: int = 1) -> Number:
    hint = "Step 1 starts from the starting parameters, does an E-step, and then an M-step."
    return Number(
        name="step", label="Step", default=default, low=1, high=run.trace.n_steps, help=hint
    )


def show(run: Run, place: str = "working") -> None:
    if run.trace.n_steps == 0:
        text.info("No steps were run, so there is no working to show.")
        return
    picks = st.container(horizontal=True, vertical_alignment="bottom")
    with picks:
        step = picked(step_option(run), place)
        middle = st.container(horizontal=True, vertical_alignment="bottom", width="content")
        digits = picked(DIGITS, place)
    try:
        worked = StepWorking(run, step, Notation(digits))
    except ValueError as problem:
        text.info(problem)
        return
    with middle:
        working = _chosen(worked, place)
    _equations(working, digits)
    with st.container(horizontal=True):
        for half, table in (("E", worked.e_table), ("M", worked.m_table)):
            st.download_button(
                f"Full {half}-step table",
                lambda table=table: to_csv(table()),  # type: ignore[misc]
                f"step-{step}-{half.lower()}.csv",
                "text/csv",
                on_click="ignore",
                icon=":material/download:",
            )


def _chosen(worked: StepWorking, place: str) -> Working:
    quantities = worked.quantities()
    labels = {name: quantity.label for name, quantity in quantities.items()}
    what = Choice(name="quantity", label="Number", default="responsibility", choices=labels)
    quantity, positions = quantities[picked(what, place, 165)], [0]
    if quantity.by_component:
        component = Number(name="component", label="Component", default=1, low=1, high=worked.run.k)
        positions = [picked(component, place) - 1]
    for label, names in quantity.axes:
        if len(names) == 1:
            positions.append(0)
        elif label == ROW:
            row = Number(name=label, label=label, default=1, low=1, high=len(names))
            positions.append(picked(row, place) - 1)
        else:
            choice = Choice(name=label, label=label, default=0, choices=dict(enumerate(names)))
            positions.append(picked(choice, place, 175))
    return quantity.work(*positions)


def _equations(working: Working, digits: int) -> None:
    st.html(STYLE)
    with st.container(key="equations", gap="xsmall"):
        for equation in working.equations:
            text.caption(equation.caption)
            # Unlike st.latex, inline mathematics breaks over lines when the window is narrow.
            st.markdown(rf"$\displaystyle {equation.latex}$")
    for note in working.notes:
        text.info(note)
    if len(terms := working.terms):
        text.caption("Every term. Only the display is rounded, so a last digit may differ by hand.")
        decimal = st.column_config.NumberColumn(format=f"%.{digits}g")
        st.dataframe(
            terms,
            hide_index=True,
            height="auto" if len(terms) <= 6 else 250,
            column_config=dict.fromkeys(terms.columns[1:], decimal),
        )
