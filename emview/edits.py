"""Changes to a table's cells, rows and roles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from emview.recipe import Recipe
from emview.tables import Role, Table, from_frame
from emview.tables.phrases import quoted
from emview.tables.table import SINGLE_ROLES, as_floats

LONGEST_CELL = 500  # Characters shown.


@dataclass(frozen=True)
class Edits:
    """Rows are positions in the table before any of the edits. None is a blank."""

    cells: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    added: Sequence[Mapping[str, Any]] = ()
    deleted: Sequence[int] = ()


def is_filled(row: Mapping[str, Any]) -> bool:
    return any(cell not in (None, "") for cell in row.values())


def editable(table: Table, rows: slice) -> pd.DataFrame:
    """These rows as floats or text. Stray words show as written, so that they can be corrected."""
    shown: dict[str, pd.Series] = {}
    for name, column in table.frame.iloc[rows].items():
        words = table.set_aside.get(str(name))
        if words is None and table.kind(str(name)) not in ("text", "date"):
            shown[str(name)] = pd.Series(as_floats(column), column.index)
            continue
        cells = column.astype("str")
        if column.dtype.kind == "f":
            cells = cells.str.removesuffix(".0")
        if words is not None:
            cells = cells.fillna(words.reindex(cells.index))
        cut = cells.str.slice(stop=LONGEST_CELL) + "…"
        shown[str(name)] = cells.mask(cells.str.len() > LONGEST_CELL, cut)
    return pd.DataFrame(shown)


def edited(table: Table, edits: Edits, name: str) -> Table:
    """Columns keep their roles, unless their text has become numbers or the reverse."""
    frame, n = table.original(), len(table.frame)
    added = list(filter(is_filled, edits.added))
    cells = {**edits.cells, **{n + i: _completed(table, row, i) for i, row in enumerate(added)}}
    columns = {}
    for column in table.roles:
        typed = {row: changed[column] for row, changed in cells.items() if column in changed}
        if (typed or added) and table.roles[column] not in ("feature", "weight"):
            frame[column] = _keeping_digits(frame[column])
        columns[column] = _with_cells(frame[column], typed, n + len(added), column)
    frame = pd.DataFrame(columns, copy=False)
    after = from_frame(frame.drop(index=list(edits.deleted)) if edits.deleted else frame, name)
    kept = {
        column: role
        for column, role in table.roles.items()
        if (table.kind(column) == "text") == (after.kind(column) == "text")
        or role in ("label", "id")
    }
    taken = [role for role in SINGLE_ROLES if role in kept.values()]
    displaced: dict[str, Role] = {c: "ignored" for c, role in after.roles.items() if role in taken}
    return after.with_roles(displaced | kept)


def _completed(table: Table, row: Mapping[str, Any], nth: int) -> dict[str, Any]:
    """A new row counts once, and takes the next of any row numbers."""
    usual: dict[str, Any] = dict.fromkeys(table.columns("weight"), 1)
    for name in table.columns("id"):
        if table.kind(name) == "count":
            usual[name] = table.frame[name].max() + 1 + nth
    return usual | {name: cell for name, cell in row.items() if cell is not None}


def _with_cells(column: pd.Series, typed: Mapping[int, Any], length: int, name: str) -> pd.Series:
    if not typed and length == len(column):
        return column
    values = list(typed.values())
    if column.dtype.kind == "M":
        values = [_date(value, column, name) for value in values]
    elif column.dtype.kind in "biuf" and not any(isinstance(value, str) for value in values):
        column = pd.Series(as_floats(column))
        values = [np.nan if value is None else float(value) for value in values]
    else:
        column = column.astype(object)
    column = column.reindex(range(length)).copy()
    if typed:
        column.iloc[list(typed)] = values
    return column


def _keeping_digits(column: pd.Series) -> pd.Series:
    """Whole numbers too long for a float, such as ids, become text."""
    long = column.dtype.kind in "iu" and np.abs(as_floats(column)).max() >= 2**53
    return column.astype("str") if long else column


def _date(value: Any, column: pd.Series, name: str) -> Any:
    try:
        date = pd.to_datetime(value or "NaT", format="ISO8601")
        if date is pd.NaT:
            return date
        zone = column.dt.tz
        date = date.tz_localize(zone) if None in (zone, date.tz) else date.tz_convert(zone)
        return date.as_unit(column.dt.unit)
    except ValueError:
        raise ValueError(
            f"Column {quoted(name)} holds dates, and {quoted(value)} is not one. "
            "Write it as 2024-01-31 or 2024-01-31 13:45."
        ) from None


def following_rows(recipe: Recipe, deleted: Sequence[int]) -> Recipe:
    """A start from chosen rows stays on those rows as others are deleted."""
    if recipe.start_kind != "rows":
        return recipe
    if set(deleted) & set(recipe.start["rows"]):
        return recipe.restarted()
    rows = [row - sum(gone < row for gone in deleted) for row in recipe.start["rows"]]
    return replace(recipe, start=recipe.start | {"rows": rows})


def with_role(recipe: Recipe, table: Table, columns: Sequence[str], role: Role) -> Recipe:
    """A role that only one column can have is taken from its holder, which is then ignored."""
    displaced = table.columns(role) if role in SINGLE_ROLES else []
    roles = dict.fromkeys(displaced, "ignored") | dict.fromkeys(columns, role)
    return replace(recipe, roles=recipe.roles | roles)
