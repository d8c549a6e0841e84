"""A table's rows as steps in time: split by an id, sorted by the time, with gaps in their place."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from emcore.arrays import Floats, Ints
from emcore.markov.grid import first_rows, positions
from emview.sequences.spacing import as_times, clock_of, strides
from emview.tables import Table
from emview.tables.phrases import quoted
from emview.tables.table import as_floats
from emview.wording import counted

MISSING = -1  # In place of a row, for a step that the table skips.


@dataclass(frozen=True, eq=False)
class Order:
    rows: Ints  # The table's row at each step, or MISSING.
    lengths: Ints  # Of the sequences, which lie one after another.
    names: list[str]  # Of the sequences.
    times: pd.Series  # At each step. With no time column, the steps of each sequence from 1.
    time_name: str = "step"
    notes: tuple[str, ...] = ()  # What was done to the rows, for the user.

    @cached_property
    def firsts(self) -> Ints:
        return first_rows(self.lengths)

    def span(self, sequence: int) -> slice:
        first = int(self.firsts[sequence])
        return slice(first, first + int(self.lengths[sequence]))

    def sequences_at(self, steps: Ints) -> Ints:
        return self.firsts.searchsorted(steps, side="right") - 1

    def lengths_within(self, most: int) -> Ints:
        """The lengths of the sequences if only the first `most` steps are taken."""
        return np.diff(np.unique(self.lengths.cumsum().clip(max=most)), prepend=0)

    def noting(self, note: str) -> "Order":
        return replace(self, notes=(*self.notes, note))


def repeats(cells: pd.Series) -> bool:
    """Whether a column could name sequences. An id for each row cannot."""
    return bool(0 < 2 * cells.nunique() <= len(cells))


def splitting_column(table: Table) -> str | None:
    return next((name for name in table.columns("id") if repeats(table.frame[name])), None)


def sequences_of(table: Table) -> tuple[Ints, list[str]]:
    """Each row's sequence, and their names. A blank id continues the one above it."""
    if (column := splitting_column(table)) is None:
        return np.zeros(len(table.frame), dtype=np.intp), ["1"]
    codes, names = table.codes(column)
    groups, found = pd.factorize(pd.Series(codes).ffill().bfill())
    return groups, [names[int(code)] for code in found]


def arranged(table: Table) -> Order:
    groups, names = sequences_of(table)
    lengths = np.bincount(groups)
    order = Order(np.argsort(groups, kind="stable"), lengths, names, _counting(lengths))
    if (column := splitting_column(table)) and (blanks := int(table.frame[column].isna().sum())):
        order = order.noting(
            f"Where {quoted(column)} is blank ({counted(blanks, 'row')}), the one above is used."
        )
    column = next((name for name in table.columns("time") if table.frame[name].count()), None)
    if column is None:
        return order
    cells = table.frame[column].iloc[order.rows].reset_index(drop=True)
    times = as_times(cells)
    order = replace(order, time_name=column, times=cells if times is None else times)
    if times is None:
        return order.noting(f"{quoted(column)} is text, so the rows stay in the table's order.")
    if blanks := int(times.isna().sum()):
        return _sorted(order).noting(
            f"Where {quoted(column)} is blank ({counted(blanks, 'row')}), a row stays next to the "
            "one above it."
        )
    return _with_gaps(_sorted(order))


def _counting(lengths: Ints) -> pd.Series:
    return pd.Series(positions(lengths) + 1)


def _taken(order: Order, steps: Ints) -> Order:
    times = order.times.iloc[steps].reset_index(drop=True)
    return replace(order, rows=order.rows[steps], times=times)


def _sorted(order: Order) -> Order:
    groups, name = np.arange(len(order.lengths)).repeat(order.lengths), quoted(order.time_name)
    ticks = as_floats(pd.Series(as_floats(order.times)).groupby(groups).ffill().bfill().ffill())
    inside, steps = np.diff(groups) == 0, np.arange(len(groups))

    def falls(ticks: Floats) -> Ints:
        return np.flatnonzero(inside & (ticks[1:] < ticks[:-1])) + 1

    if len(falls(ticks)) == 0:
        return order
    if len(falls(ticks)) > len(falls(-ticks)):  # Newest first, and so are rows that share a time.
        steps = np.lexsort((-steps, groups))
    ticks, restarts = ticks[steps], falls(ticks[steps])
    openings = ticks[order.firsts[groups[restarts]]]
    if len(restarts) == 0 or (ticks[restarts] != openings).any():
        order = _taken(order, steps[np.lexsort((ticks, groups))])
        return order.noting(f"The rows were sorted by {name}, earliest first.")
    # Sorting 1, 2, 3, 1, 2, 3 would shuffle two runs into one.
    firsts = np.union1d(order.firsts, restarts)
    owners = groups[firsts]
    parts = positions(np.bincount(owners)) + 1
    names = [
        f"{order.names[owner]}, part {part}" if order.names[1:] else str(part)
        for owner, part in zip(owners, parts, strict=True)
    ]
    order = replace(_taken(order, steps), lengths=np.diff(firsts, append=len(steps)), names=names)
    return order.noting(f"A new sequence begins wherever {name} starts again.")


def _with_gaps(order: Order) -> Order:
    n, name, clock = len(order.rows), quoted(order.time_name), clock_of(order.times)
    later = np.flatnonzero(positions(order.lengths))
    if len(later) == 0:
        return order
    with np.errstate(all="ignore"):  # Infinite times are simply uneven.
        intervals = clock.ticks[later] - clock.ticks[later - 1]
        spans = strides(intervals)
    if spans is None:
        uneven = "is not evenly spaced" if intervals.all() else "is the same in some rows"
        return order.noting(f"{name} {uneven}. Each row counts as one step.")
    if spans.max() == 1:
        return order
    advances = np.ones(n, dtype=np.intp)
    advances[later] = spans
    places = advances.cumsum() - 1
    rows = np.full(places[-1] + 1, MISSING)
    rows[places] = order.rows
    holes = np.flatnonzero(rows == MISSING)
    filled = pd.Series(clock.times(np.interp(holes, places, clock.ticks)), index=holes)
    times = pd.concat([order.times.set_axis(places), filled]).sort_index()
    lengths = np.add.reduceat(advances, order.firsts)
    return replace(order, rows=rows, lengths=lengths, times=times).noting(
        f"{name} skips {counted(len(holes), clock.unit)}. Each is kept as a blank step, and gets a "
        "state from its neighbours."
    )


def time_labels(times: pd.Series) -> list[str]:
    """Times as short text: dates without a midnight, whole numbers without a point."""
    return [text.removesuffix(".0") for text in times.astype(str).fillna("")]
