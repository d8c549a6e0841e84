"""What each column is for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from emview import edits
from emview.options import Choice
from emview.tables import ROLES, Role, Table
from emview.widgets import text
from emview.widgets.controls import control
from emview.widgets.data_controls import change_data
from emview.widgets.session import FIT, tell

AT_ONCE = 12  # Columns.
LONGEST_NAME = 17  # Longer names often differ only at the end, so they lose their middle.
MEANINGS: dict[Role, str] = {
    "feature": "fitted as a number",
    "category": "fitted as a set of symbols, such as words or ratings",
    "label": "the known class: compared with the clusters, not fitted",
    "id": "names a row or a sequence",
    "time": "the axis of a series",
    "weight": "how many times each row counts",
    "ignored": "kept only for export",
}
HELP = "\n".join(f"- **{role}**: {meaning}" for role, meaning in MEANINGS.items())


def give(columns: Sequence[str], role: Role) -> None:
    """Taking a change back returns the earlier result, with its start and its clusters' names."""
    before = FIT.recipe
    as_read = FIT.dataset(replace(before, roles={}))
    roles = edits.with_role(before, FIT.dataset().table, columns, role).roles
    roles = {name: own for name, own in roles.items() if own != as_read.table.roles.get(name)}
    outcome, earlier = st.session_state.pop("last role change", (None, None))
    if outcome == (as_read.key, before) and earlier.roles == roles:
        FIT.set(earlier)
    else:
        change_data(FIT, lambda recipe: replace(recipe, roles=roles))
    st.session_state["last role change"] = (as_read.key, FIT.recipe), before


def role_controls(table: Table) -> None:
    names = list(table.roles)
    with st.container(horizontal=True, vertical_alignment="center", key="roles-bar"):
        fitted = f"{len(table.features):,} of {len(names):,} fitted"
        st.markdown(f"**Roles** · {fitted}", help=HELP, width="content")
        shown = _some_of(table) if len(names) > AT_ONCE else names
        if len(names) > 6:
            _several(names)
    with st.container(horizontal=True, gap="xsmall", key="roles"):
        for name in shown:
            label = name if len(name) <= LONGEST_NAME else f"{name[:6]}…{name[-5:]}"
            option = Choice(
                name=str(names.index(name)),
                label=text.escaped(label),
                default=None,
                choices={role: role for role in ROLES},
                help=None if label == name else text.escaped(name[:300]),
            )
            control(option, table.roles[name], partial(give, [name]), "role", width=118)


def _some_of(table: Table) -> list[str]:
    """A page of a wide table's columns. Those that are not plain features are worth a look."""
    names = list(table.roles)
    pages = {
        f"Columns {start + 1}–{min(start + AT_ONCE, len(names))}": names[start : start + AT_ONCE]
        for start in range(0, len(names), AT_ONCE)
    }
    if 0 < len(unusual := [name for name in names if table.roles[name] != "feature"]) <= AT_ONCE:
        pages["Not features"] = unusual
    page = st.session_state.get("role page")
    page = page if page in pages else next(iter(pages))
    control(
        Choice(name="page", label="Columns shown", default=None, choices={p: p for p in pages}),
        page,
        lambda chosen: st.session_state.update({"role page": chosen}),
        "role",
        label_visibility="collapsed",
        width=170,
    )
    return pages[page]


def _several(names: list[str]) -> None:
    def apply() -> None:
        try:
            give(st.session_state["several-columns"], st.session_state["several-role"])
        except ValueError as problem:
            tell(f"{problem} No role was changed.")

    with st.popover("Change several", type="tertiary"), st.form("several", True, border=False):
        st.multiselect("Columns", names, key="several-columns", placeholder="Type to search")
        st.selectbox("Their role", ROLES, ROLES.index("ignored"), key="several-role")
        st.form_submit_button("Apply", on_click=apply, type="primary")
