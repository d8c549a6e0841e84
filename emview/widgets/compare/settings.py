"""The Compare page's settings: in the session, in the address and in the sidebar."""

from typing import Any

import streamlit as st

from emview import links, runs
from emview.comparing.entrant import Entrant
from emview.comparing.plan import MODE, MOST, Plan, changed
from emview.figures.filming import entered
from emview.options import Several, Values
from emview.recipe import OWN, Recipe
from emview.widgets import text
from emview.widgets.controls import bound, control
from emview.widgets.memory import remembered, room_for
from emview.widgets.session import FIT

NAME = "compare"  # The query parameter.
CHOSEN, WRITTEN = "compare settings", "compare link"


def result_of(recipe: Recipe) -> Entrant | str:
    dataset = FIT.dataset()
    keep = MOST + room_for(dataset.table.frame.size, 2 * MOST)
    key = runs.run_key(recipe, dataset)
    return remembered("entrants", key, lambda: entered(recipe, dataset), keep)


def _automatic(recipe: Recipe) -> Values:
    result = result_of(recipe)
    return result.automatic if isinstance(result, Entrant) else {}


def _set(name: str, value: Any) -> None:
    st.session_state[CHOSEN] = changed(st.session_state.get(CHOSEN, {}), name, value)


def keep_values(plan: Plan) -> None:
    """Proposed values lie around the Fit page's own, and would shift when one is opened there."""
    for option in plan.options:
        if option.name == "values":
            _set(option.name, plan.value(option))


def current_plan() -> Plan:
    """Takes the settings from the address if that is new, and otherwise puts them there."""
    link, source = st.query_params.get(NAME), FIT.recipe.source
    if link and link != st.session_state.get(WRITTEN):
        try:
            if not isinstance(settings := links.decode(link), dict):
                raise ValueError(links.DAMAGED)
            st.session_state[CHOSEN] = settings
        except ValueError as problem:
            text.warning(f"{problem} Its comparison was not applied.")
    _set("source", source)
    chosen = st.session_state[CHOSEN]
    current = links.encode(chosen) if source != OWN and len(chosen) > 1 else None
    st.session_state[WRITTEN] = current
    if current is None:
        st.query_params.pop(NAME, None)
    elif current != link:
        st.query_params[NAME] = current
    return Plan(chosen, FIT.recipe, FIT.dataset(), _automatic)


def plan_controls(plan: Plan) -> None:
    st.segmented_control(
        MODE.label,
        list(MODE.choices),
        format_func=MODE.choices.__getitem__,
        required=True,
        width="stretch",
        help="Several methods, or one method from different starts or with different settings.",
        **bound(f"{NAME}-mode", plan.mode, lambda mode: _set("mode", mode)),
    )
    for option in plan.options:
        value, extra = plan.value(option), {}
        if isinstance(option, Several):
            value, extra = value[:MOST], {"max_selections": MOST}

        def on_change(value: Any, name: str = option.name) -> None:
            _set(name, value)

        control(option, value, on_change, f"{NAME}-{type(option).__name__}", **extra)
