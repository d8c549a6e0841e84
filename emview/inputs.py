"""A table's columns as the arrays that a method fits."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from emcore.arrays import Floats, Ints
from emview.tables import Table


@dataclass(frozen=True, eq=False)
class Inputs:
    columns: list[str]
    x: Floats  # Read-only. A column of words holds positions among its symbols.
    symbols: dict[str, list[str]] = field(default_factory=dict)  # For the columns of words.
    weights: Floats | None = None
    labels: Ints | None = None  # Positions in `label_names`; -1 where blank.
    label_names: list[str] = field(default_factory=list)
    rows: Ints | None = None  # Which of the table's rows these are, if not all.

    @property
    def table_rows(self) -> Ints:
        return np.arange(len(self.x)) if self.rows is None else self.rows

    @property
    def numeric(self) -> list[int]:
        """Positions of the columns that hold numbers."""
        return [j for j, name in enumerate(self.columns) if name not in self.symbols]

    def taken(self, rows: Ints) -> "Inputs":
        x = np.asfortranarray(self.x[rows])
        x.flags.writeable = False
        return replace(
            self,
            x=x,
            weights=None if self.weights is None else self.weights[rows],
            labels=None if self.labels is None else self.labels[rows],
            rows=self.table_rows[rows],
        )


def gather(table: Table, numbers: Sequence[str], words: Sequence[str] = ()) -> Inputs:
    """These columns, numbers first, with the table's row weights and labels."""
    x, symbols = table.numbers(numbers), {}
    if words:
        coded = {name: table.codes(name) for name in words}
        x = np.vstack([x.T, *(codes for codes, _ in coded.values())]).T
        x.flags.writeable = False
        symbols = {name: names for name, (_, names) in coded.items()}
    inputs = Inputs([*numbers, *words], x, symbols)
    if weight := table.columns("weight"):
        inputs = replace(inputs, weights=table.numbers(weight)[:, 0])
    if label := table.columns("label"):
        codes, names = table.codes(label[0])
        labels = np.nan_to_num(codes, nan=-1).astype(np.intp)
        inputs = replace(inputs, labels=labels, label_names=names)
    return inputs


def numbers_of(table: Table) -> Inputs:
    """The numeric features, for methods that take nothing else."""
    if not table.columns("feature"):
        raise ValueError(
            "This method needs a column of numbers, and none is marked as a feature. Choose a "
            "method for categories, or change the columns' roles on the Data page."
        )
    return gather(table, table.columns("feature"))


def sample_of(n: int, most: int, seed: int = 0) -> Ints:
    """All of n rows, or `most` of them at random, in order."""
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(seed).choice(n, most, replace=False))
