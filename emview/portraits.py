"""A run's clusters described by the table's own columns, in numbers and in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from emcore.arrays import Floats, Ints
from emcore.profiles import CategoryTrait, NumberTrait, Profiles, profiles
from emview import wording
from emview.inputs import Inputs
from emview.results import beside
from emview.runs import Run

WEAKEST_TRAIT = 0.2  # Of an effect: means about 0.4 standard deviations apart.
MOST_TRAITS = 3
MOST_SHARES = 8
MOST_CATEGORIES = 1000  # A column that was not fitted is described if it has no more.
LAST_DAY = 100_000  # Since 1970. pandas may fail to name a day that is further off.


@dataclass(frozen=True, eq=False)
class Portraits:
    """Each row counts in the cluster that it was given, as in the exported table."""

    profiles: Profiles
    numbers: list[str]
    words: list[str]
    symbols: dict[str, list[str]]
    fitted: frozenset[str]  # The other columns only describe the clusters.
    dates: frozenset[str]

    def column(self, trait: NumberTrait | CategoryTrait) -> str:
        return (self.numbers if isinstance(trait, NumberTrait) else self.words)[trait.column]

    def heading(self, column: str) -> str:
        return column + " (not fitted)" * (column not in self.fitted)

    def value(self, u: int, value: float) -> str:
        """A value of numeric column u, to the digits that its spread makes meaningful."""
        if self.numbers[u] in self.dates and abs(value) < LAST_DAY:
            short = self.profiles.overall_spreads[u] < 5
            return f"{pd.Timestamp(value, unit='D'):%Y-%m-%d{' %H:%M' * int(short)}}"
        return wording.number(value, 3, float(np.nan_to_num(self.profiles.overall_spreads[u])))

    def typical(self, u: int, mean: float, spread: float) -> str:
        if np.isnan(mean):
            return "–"
        shown = wording.number(spread, 3, float(self.profiles.overall_spreads[u]))
        return f"{self.value(u, mean)} ± {shown}" + " days" * (self.numbers[u] in self.dates)

    def commonest(self, u: int, shares: Floats) -> str:
        if not np.nansum(shares):
            return "–"
        c = int(shares.argmax())
        return f"{shortened(self.symbols[self.words[u]][c])} {shares[c]:.0%}"

    def traits(self, cluster: int) -> list[str]:
        """What sets a cluster apart from all other rows, the strongest first."""
        strong = (t for t in self.profiles.traits[cluster] if abs(t.effect) >= WEAKEST_TRAIT)
        return [self._phrase(t) for t in strong if self.column(t) in self.fitted][:MOST_TRAITS]

    def _phrase(self, trait: NumberTrait | CategoryTrait) -> str:
        column = self.column(trait)
        if isinstance(trait, CategoryTrait):
            symbol, often = self.symbols[column][trait.category], trait.effect > 0
            return (
                f"{'more' if often else 'less'} often {shortened(column)} = {shortened(symbol)} "
                f"({trait.share:.0%} vs {trait.share_elsewhere:.0%})"
            )
        lower, higher = ("earlier", "later") if column in self.dates else ("lower", "higher")
        own, rest = (self.value(trait.column, v) for v in (trait.mean, trait.mean_elsewhere))
        return f"{higher if trait.effect > 0 else lower} {shortened(column)} ({own} vs {rest})"

    @cached_property
    def _strengths(self) -> dict[str, float]:
        strengths = dict.fromkeys([*self.numbers, *self.words], 0.0)
        for traits, share in zip(self.profiles.traits, self.profiles.shares, strict=True):
            for trait in traits:
                strengths[self.column(trait)] += share * trait.effect**2
        return strengths

    def telling(self, columns: Sequence[str], most: int) -> list[int]:
        """Positions of those of these columns that differ most between clusters, in order."""
        ranked = sorted(range(len(columns)), key=lambda u: -self._strengths[columns[u]])
        return sorted(ranked[:most])


def portraits_of(run: Run) -> Portraits:
    inputs, table = run.inputs, run.dataset.table
    numbers = {inputs.columns[c]: inputs.x[:, c] for c in inputs.numeric}
    words = {name: inputs.x[:, inputs.columns.index(name)] for name in inputs.symbols}
    symbols, rows = dict(inputs.symbols), inputs.table_rows
    for name in [*table.features, *table.columns("label")]:
        if name in inputs.columns:
            continue
        if table.roles[name] == "feature":
            numbers[name] = table.numbers([name])[rows, 0]
        elif len((coded := table.codes(name))[1]) <= MOST_CATEGORIES:
            words[name], symbols[name] = coded[0][rows], coded[1]
    numeric, codes = _matrix(numbers, inputs), _matrix(words, inputs)
    return Portraits(
        profiles(run.labels, numeric, codes, inputs.weights, run.k),
        list(numbers),
        list(words),
        symbols,
        frozenset(inputs.columns),
        frozenset(name for name in numbers if table.kind(name) == "date"),
    )


def _matrix(columns: dict[str, Floats], inputs: Inputs) -> Floats:
    """A view of the fitted array if these are its first columns, and otherwise a single copy."""
    if list(columns) == inputs.columns[: len(columns)]:
        return inputs.x[:, : len(columns)]
    matrix: Floats = np.array(list(columns.values())).T
    matrix.flags.writeable = False  # Or emcore would copy it again.
    return matrix


def shortened(text: str, longest: int = 30) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def shares_of(clusters: pd.Series) -> str:
    """How rows divide among the clusters that this column names, the largest first."""
    counts = clusters.fillna("no cluster").value_counts()
    parts = [f"{n:,} in {shortened(str(c))} ({n / len(clusters):.1%})" for c, n in counts.items()]
    if len(rest := counts.iloc[MOST_SHARES:]) > 1:
        parts[MOST_SHARES:] = [f"{rest.sum():,} in {len(rest)} others"]
    return f"{wording.counted(len(clusters), 'row')}: {', '.join(parts)}."


def with_own_columns(run: Run, rows: Ints, findings: dict[str, object]) -> pd.DataFrame:
    """Findings about these fitted rows, then the rows as the user has them, counted from 1."""
    places = run.inputs.table_rows[rows]
    own = run.dataset.table.frame.iloc[places].reset_index(drop=True)
    joined = beside(own, pd.DataFrame({"row": places + 1, **findings}))
    return joined[[*joined.columns[own.shape[1] :], *own.columns]]
