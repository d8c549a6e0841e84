"""Finding a model's columns in another table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from emcore.arrays import Bools, Floats
from emview.tables import Table
from emview.tables.phrases import MOST_NAMED, counted, listed, quoted

Holds = Literal["numbers", "dates", "symbols"]


@dataclass(frozen=True)
class Column:
    name: str
    holds: Holds  # Dates are modelled as days since 1970.
    symbols: tuple[str, ...] = ()


class Matched(NamedTuple):
    x: Floats  # In the model's columns and codes.
    unused: Bools  # The cells that hold something, but that x has as blanks.
    notes: list[str]


def matched(
    table: Table, columns: Sequence[Column], unusable: Callable[[Floats], Bools]
) -> Matched:
    """A missing column is refused. A cell that the model cannot take is named and left blank."""
    names = _names_in(table, [column.name for column in columns])
    x = np.empty((len(table.frame), len(columns)), order="F")
    for j, (name, column) in enumerate(zip(names, columns, strict=True)):
        x[:, j] = _values(table, name, column)
    x[unusable(x)] = np.nan
    original, unused, notes = table.original(), np.zeros(x.shape, dtype=bool), []
    for j, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name != column.name:
            notes.append(f"Column {quoted(name)} was taken for {quoted(column.name)}.")
        cells = (table.frame if column.holds == "symbols" else original)[name]
        unused[:, j] = np.isnan(x[:, j]) & cells.notna().to_numpy()
        if unused[:, j].any():
            values = cells[unused[:, j]].unique()
            what = "has not seen" if column.holds == "symbols" else "cannot take"
            notes.append(
                f"Column {quoted(name)} has values that the model {what}, treated as blank in "
                f"{counted(int(unused[:, j].sum()), 'row')}: "
                f"{listed([quoted(value) for value in values[:MOST_NAMED]], len(values))}."
            )
    return Matched(x, unused, notes)


def _names_in(table: Table, wanted: Sequence[str]) -> list[str]:
    """The same name, or else the only one that differs from it in nothing but case."""
    spare = [name for name in table.kinds if name not in wanted]
    names, missing = [], []
    for name in wanted:
        alike = [other for other in spare if other.casefold() == name.casefold()]
        if name in table.kinds:
            names.append(name)
        elif len(alike) == 1:
            names.append(spare.pop(spare.index(alike[0])))
        else:
            missing.append(quoted(name))
    if missing:
        others = f" Its other columns are {listed([quoted(name) for name in spare])}." * bool(spare)
        raise ValueError(
            f"{table.name} lacks {counted(len(missing), 'column')} that the model needs: "
            f"{listed(missing)}.{others} Columns are matched by name, so rename or add them."
        )
    return names


def _values(table: Table, name: str, column: Column) -> Floats:
    if column.holds == "symbols":
        codes, found = table.codes(name)
        places = {symbol: place for place, symbol in enumerate(column.symbols)}
        lookup = np.array([*(places.get(symbol, np.nan) for symbol in found), np.nan])
        return lookup[np.nan_to_num(codes, nan=-1).astype(np.intp)]
    if table.frame[name].isna().all():
        return np.full(len(table.frame), np.nan)
    holds = {"text": "text", "date": "dates"}.get(table.kind(name), "numbers")
    if holds != column.holds:
        raise ValueError(
            f"Column {quoted(name)} of {table.name} holds {holds}, such as "
            f"{quoted(table.frame[name].dropna().iloc[0])}, but the model needs {column.holds}."
        )
    return table.numbers([name])[:, 0]
