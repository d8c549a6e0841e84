"""A stretch of the table, in which cells can be edited and rows added or deleted."""

import uuid
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd
import streamlit as st

from emview import edits
from emview.edits import Edits
from emview.recipe import Recipe
from emview.tables import Table
from emview.widgets.controls import bound
from emview.widgets.data_page import history
from emview.widgets.session import FIT, tell

HEIGHT = 400
MOST_ROWS = 1000
MOST_CELLS = 30_000
AS_TYPED = "%.15g"  # Streamlit's "plain" shows 123908 as 123908.00000000001.
HELP = (
    "The empty last row adds a row. To delete rows, tick them at the left and press Delete. "
    "Edits go to a copy: the original stays in the list of data."
)


@dataclass(eq=False)
class Sheet:
    """What the grid was given. It reports all its edits so far against that, and would lose its
    place if it were given the edited table after each one."""

    table: Table
    recipe: Recipe
    start: int
    shows: str  # The key of the dataset that the grid now amounts to.
    key: str = field(default_factory=lambda: f"cells-{uuid.uuid4().hex}")
    applied: Edits = field(default_factory=lambda: Edits({}, [], []))

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Columns go by position: Streamlit gives some names a meaning of its own."""
        frame = edits.editable(self.table, slice(self.start, self.start + _height(self.table)))
        frame.index = pd.RangeIndex(self.start + 1, self.start + 1 + len(frame))
        return frame.set_axis([f"c{j}" for j in range(frame.shape[1])], axis="columns")

    def edits(self, state: dict[str, Any]) -> Edits:
        names = dict(zip(self.frame.columns, self.table.roles, strict=True))

        def named(row: dict[str, Any]) -> dict[str, Any]:
            return {names[column]: cell for column, cell in row.items() if column in names}

        return Edits(
            {self.start + int(row): named(cells) for row, cells in state["edited_rows"].items()},
            [row for row in map(named, state["added_rows"]) if edits.is_filled(row)],
            [self.start + row for row in state["deleted_rows"]],
        )

    def apply(self) -> None:
        if (made := self.edits(st.session_state[self.key])) == self.applied:
            return
        try:
            table = edits.edited(self.table, made, history.edited_name())
        except ValueError as problem:
            tell(f"{problem} The last edit was not applied.")
            self.shows = ""
            return
        recipe = replace(edits.following_rows(self.recipe, made.deleted), look=FIT.recipe.look)
        history.commit(history.next_version(table), recipe)
        self.shows, self.applied = FIT.dataset().key, made


def _height(table: Table) -> int:
    return min(MOST_ROWS, MOST_CELLS // len(table.roles))


def _sheet() -> Sheet:
    dataset, sheet = FIT.dataset(), st.session_state.get("sheet")
    start = min(st.session_state.get("first row", 0), len(dataset.table.frame) - 1)
    start *= len(dataset.table.frame) > _height(dataset.table)
    if not (
        sheet
        and (sheet.shows, sheet.start) == (dataset.key, start)
        and sheet.key in st.session_state
    ):
        sheet = st.session_state["sheet"] = Sheet(dataset.table, FIT.recipe, start, dataset.key)
    return sheet


def cell_editor() -> None:
    sheet, n = _sheet(), len(FIT.dataset().table.frame)
    with st.container(horizontal=True, vertical_alignment="center", key="cells-bar"):
        if len(sheet.frame) < len(sheet.table.frame):
            st.caption(f"{len(sheet.frame):,} of {n:,} rows, from row", width="content")
            st.number_input(
                "First row shown",
                1,
                n,
                step=_height(sheet.table),
                label_visibility="collapsed",
                width=160,
                **bound("first-row", sheet.start + 1, _go_to),
            )
        st.caption("Double-click a cell to edit it.", width="content", help=HELP)
    columns: dict[str, Any] = {"_index": st.column_config.NumberColumn("row", disabled=True)}
    for name, (position, cells) in zip(sheet.table.roles, sheet.frame.items(), strict=True):
        columns[str(position)] = (
            st.column_config.NumberColumn(name[:60], format=AS_TYPED)
            if cells.dtype.kind == "f"
            else st.column_config.TextColumn(name[:60])
        )
    with st.container(key="cells"):
        st.data_editor(
            sheet.frame,
            key=sheet.key,
            on_change=sheet.apply,
            num_rows="dynamic",
            hide_index=False,
            column_config=columns,
            height=HEIGHT,
            row_height=28,
            placeholder="",
        )


def _go_to(row: int) -> None:
    st.session_state["first row"] = row - 1
