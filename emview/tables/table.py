"""A user's table, and what each of its columns is for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np
import pandas as pd

from emcore.arrays import Floats
from emview.tables.phrases import listed, quoted
from emview.tables.reading import Reading

Role = Literal["feature", "category", "label", "id", "time", "weight", "ignored"]
Kind = Literal["number", "count", "binary", "text", "date"]
ROLES: tuple[Role, ...] = get_args(Role)
SINGLE_ROLES: tuple[Role, ...] = ("label", "time", "weight")


def as_floats(column: pd.Series) -> Floats:
    """NaN for blanks; dates as days since 1970."""
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0, unit="s", tz=column.dt.tz)) / np.timedelta64(1, "D")
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def kind_of(column: pd.Series) -> Kind:
    if column.dtype.kind == "M":
        return "date"
    if column.dtype.kind not in "biuf":
        return "text"
    values = as_floats(column)
    if np.isnan(values).all() or (values < 0).any() or (np.floor(values) < values).any():
        return "number"
    return "count" if (values > 1).any() else "binary"


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame = field(repr=False)
    roles: dict[str, Role]
    kinds: dict[str, Kind] = field(repr=False)
    summary: str
    notes: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)
    sheets: tuple[str, ...] = ()
    # By column, then by row: the text of cells that `frame` holds as blanks.
    set_aside: dict[str, pd.Series] = field(default_factory=dict, repr=False)

    def columns(self, role: Role) -> list[str]:
        return [name for name, given in self.roles.items() if given == role]

    @property
    def features(self) -> list[str]:
        """The columns that are fitted by default."""
        return [name for name, role in self.roles.items() if role in ("feature", "category")]

    def kind(self, column: str) -> Kind:
        self._require(column)
        return self.kinds[column]

    def with_roles(self, roles: Mapping[str, Role]) -> "Table":
        """A table with these roles changed, sharing this one's cells."""
        for column, role in roles.items():
            self._check_role(column, role)
        changed = replace(self, roles={**self.roles, **roles})
        for role in SINGLE_ROLES:
            if len(holders := changed.columns(role)) > 1:
                raise ValueError(
                    f"Only one column can be the {role}. "
                    f"Choose one of {listed([quoted(name) for name in holders])}."
                )
        return changed

    def numbers(self, columns: Sequence[str]) -> Floats:
        """(n, d), read-only and column-major, with NaN for blanks."""
        values = np.empty((len(self.frame), len(columns)), order="F")
        for position, column in enumerate(columns):
            self._require_numbers(column)
            values[:, position] = as_floats(self.frame[column])
        values.flags.writeable = False
        return values

    def codes(self, column: str) -> tuple[Floats, list[str]]:
        """Each row's position among the column's sorted symbols (NaN for blanks), and those."""
        self._require(column)
        codes, values = pd.factorize(self.frame[column], sort=True)
        symbols = values.astype(str).tolist()
        if values.dtype.kind == "f":
            symbols = [symbol.removesuffix(".0") for symbol in symbols]
        return np.where(codes < 0, np.nan, codes), symbols

    def original(self) -> pd.DataFrame:
        """The table to export: `frame`, with the words that were read as blanks put back."""
        frame = self.frame.copy(deep=False)
        for column, words in self.set_aside.items():
            cells = frame[column].to_numpy(dtype=object, copy=True)
            cells[words.index] = words.to_numpy()
            frame[column] = pd.Series(cells, dtype=object)
        return frame

    def _require(self, column: str) -> None:
        if column not in self.kinds:
            raise ValueError(
                f"The table has no column {quoted(column)}. "
                f"Its columns are {listed([quoted(name) for name in self.kinds])}."
            )

    def _require_numbers(self, column: str) -> None:
        if self.kind(column) == "text":
            raise ValueError(
                f"Column {quoted(column)} holds text, not numbers. Make it a category instead."
            )

    def _check_role(self, column: str, role: Role) -> None:
        self._require(column)
        if role not in ROLES:
            raise ValueError(f"{quoted(role)} is not a role. Choose from {', '.join(ROLES)}.")
        if role in ("feature", "weight"):
            self._require_numbers(column)
        if role in ("feature", "category", "weight") and self.frame[column].isna().all():
            raise ValueError(f"Column {quoted(column)} is empty, so it cannot be a {role}.")
        if role == "weight":
            weights = as_floats(self.frame[column])
            if (bad := np.flatnonzero(~(weights >= 0))).size:
                raise ValueError(
                    f"Column {quoted(column)} cannot be the weight: row {bad[0] + 1:,} is blank "
                    "or negative. Every row needs a weight of 0 or more."
                )
            if not weights.any():
                raise ValueError(f"Column {quoted(column)} cannot be the weight: it is all 0.")
