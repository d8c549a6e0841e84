"""A fitted model with its columns and its clusters' names, ready for other data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from emcore.arrays import Bools, Floats, as_count
from emview.exports.matching import Column, matched
from emview.exports.rules import MixtureRule, Rule, rule_of
from emview.limits import LIMITS
from emview.results import beside, cluster_names
from emview.runs import Run
from emview.tables import Table
from emview.wording import counted

FURTHEST_DAY = 2_900_000  # From 1970, to stay within four-digit years.


class Applied(NamedTuple):
    frame: pd.DataFrame  # Every row and column of the table, then the model's own columns.
    notes: list[str]  # What did not match.


@dataclass(frozen=True, eq=False)
class SavedModel:
    columns: tuple[Column, ...]
    names: tuple[str, ...]
    rule: Rule

    @property
    def can_sample(self) -> bool:
        return isinstance(self.rule, MixtureRule)

    def apply(self, table: Table) -> Applied:
        """Place the rows of any table that has the model's columns."""
        x, unused, cell_notes = matched(table, self.columns, self.rule.unusable)
        added = self.rule.results(x, self.names)
        unplaced, notes = added["cluster"].isna().to_numpy(), []
        if unplaced.any():
            notes.append(f"No cluster for {_rows(unplaced)}: {self.rule.unplaced}.")
        if (empty := np.isnan(x).all(axis=1) & ~unplaced).any():
            notes.append(
                f"Nothing to go on in {_rows(empty)}: the probabilities are the clusters' sizes."
            )
        if unused.any():
            names = np.array([column.name for column in self.columns], dtype=object)
            rows = np.flatnonzero(unused.any(axis=1))
            added["cells not used"] = pd.Series([", ".join(names[unused[i]]) for i in rows], rows)
        return Applied(beside(table.original(), added), notes + cell_notes)

    def sample(self, n: int, seed: int = 0) -> pd.DataFrame:
        """n made-up rows, each with the cluster that it was drawn from."""
        if not isinstance(self.rule, MixtureRule):
            raise ValueError("k-means has no distribution to draw from. Fit a mixture instead.")
        LIMITS.check_shape(as_count(n, "The number of rows"), len(self.columns))
        x, labels = self.rule.model.sample(self.rule.parameters, n, as_count(seed, "The seed", 0))
        drawn = {c.name: _cells(c, x[:, j].astype(float)) for j, c in enumerate(self.columns)}
        clusters = np.array(cluster_names(self.names), dtype=object)[labels]
        return beside(pd.DataFrame(drawn), pd.DataFrame({"cluster": clusters}))


def saved_model(run: Run, names: Sequence[str]) -> SavedModel | None:
    """None for a method that cannot place new rows."""

    def column(name: str) -> Column:
        if name in run.inputs.symbols:
            return Column(name, "symbols", tuple(run.inputs.symbols[name]))
        return Column(name, "dates" if run.dataset.table.kind(name) == "date" else "numbers")

    if (rule := rule_of(run)) is None:
        return None
    return SavedModel(tuple(map(column, run.inputs.columns)), tuple(names), rule)


def _rows(chosen: Bools) -> str:
    count, first = int(chosen.sum()), int(chosen.argmax()) + 1
    return f"row {first:,}" + f" and {counted(count - 1, 'other')}" * (count > 1)


def _cells(column: Column, values: Floats) -> Any:
    if column.holds == "symbols":
        return np.array(column.symbols, dtype=object)[values.astype(np.intp)]
    if column.holds == "dates":
        days = np.where(np.abs(values) < FURTHEST_DAY, values, np.nan)
        return (days * 86_400).round().astype("datetime64[s]")
    whole = (values == values.round()).all() and np.abs(values).max() < 2**53
    return values.astype(np.int64) if whole else values
