"""BIC over the number of states."""

from typing import Any

import streamlit as st

from emcore import HMM, selection
from emcore.selection import Cell, Recommendation
from emview import wording
from emview.catalog.sequences import CHAINS, STATES
from emview.figures import style
from emview.figures.sequences.criterion import bic_curve
from emview.recipe import Recipe, fingerprint
from emview.runs import Run
from emview.sequences.inputs import order_of
from emview.widgets import text
from emview.widgets.memory import remembered, showing_progress
from emview.widgets.player import play
from emview.widgets.sequences.workspace import SEQUENCES

USUAL_MOST = 4
MOST_STEPS = 50_000


def _cells(run: Run, most: int) -> list[Cell]:
    inputs, entry = run.inputs, CHAINS[run.recipe.method]
    data: dict[str, Any] = {"lengths": order_of(inputs).lengths_within(MOST_STEPS)}
    if inputs.weights is not None:
        data["sample_weight"] = inputs.weights[:MOST_STEPS]
    family = entry.family(inputs, {**run.options, "prior": 0.0})
    cells = selection.grid(inputs.x[:MOST_STEPS], [family], range(1, most + 1), model=HMM, **data)
    return sorted(selection.latest(cells), key=lambda cell: cell.k)


def verdict(advice: Recommendation) -> str:
    def sizes(cells: tuple[Cell, ...]) -> str:
        return ", ".join(str(k) for k in sorted(cell.k for cell in cells))

    parts = [f"BIC prefers {wording.counted(advice.best.k, 'state')}."]
    if advice.no_clusters:
        parts.append("The data shows no clear sign of hidden states.")
    if advice.ties:
        parts.append(f"k = {sizes(advice.ties)} is about as good.")
    if advice.left_out:
        parts.append(
            f"Left out, for a state that is empty or too narrow: k = {sizes(advice.left_out)}."
        )
    if advice.at_edge:
        parts.append("More states might be better still.")
    return " ".join(parts)


def show(run: Run) -> None:
    key = run.dataset.key, run.recipe.method, fingerprint({**run.options, "k": 0})
    reach = st.session_state.get("most states", {}).get(key, USUAL_MOST)
    most = min(max(reach, run.k + 1), int(STATES.high))
    with st.container(), showing_progress():
        cells = remembered("state counts", (key, most), lambda: _cells(run, most), keep=4)
    advice = selection.recommend(cells)
    special = any(run.options.get(name) for name in ("one_way", "pin", "prior")) or run.recipe.fixed

    def use(recipe: Recipe) -> Recipe:
        plain = recipe.restarted().with_options(one_way=False, pin=False, prior=0.0)
        plain = plain.with_options(k=advice.best.k)
        # From the same start, the fit is the one that was scored.
        return plain.with_start(advice.fit.start) if len(run.inputs.x) <= MOST_STEPS else plain

    def further() -> None:
        st.session_state["most states"] = {key: most + 2}

    with st.container(horizontal=True, vertical_alignment="center"):
        text.sentence(verdict(advice))
        if advice.best.k != run.k:
            st.button(f"Use k = {advice.best.k}", on_click=SEQUENCES.change, args=[use])
        if most < STATES.high:
            st.button("Try more states", on_click=further)
    play(style.single(bic_curve(cells, advice), 280), "state-counts")
    if special:
        st.caption(
            "These models allow every transition, with nothing fixed or pinned and no prior."
        )
    if len(run.inputs.x) > MOST_STEPS:
        st.caption(f"Compared on the first {MOST_STEPS:,} steps.")
