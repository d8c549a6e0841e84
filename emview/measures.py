"""The metrics that pages show, each with what it means and which way is better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from emcore import metrics
from emcore.arrays import Floats, Ints
from emview.inputs import Inputs, sample_of

# Pairwise metrics cost rows², so on larger data they use a sample, and say so.
MOST_PAIRWISE_ROWS = 3000
MOST_EXACT_ROWS = 200_000  # For pairwise metrics, when the exact value is asked for.
MOST_REPEATED_ROWS = 1_000_000  # That weights are turned into.
SCALE_ROWS = 100_000


@dataclass(frozen=True)
class Measure:
    name: str
    meaning: str
    better: Literal["higher", "lower"]
    compute: Callable[..., float]
    kind: Literal["external", "internal", "pairwise"]
    grows_with_rows: bool = False  # Then a sample's value is no estimate of it.

    @property
    def help(self) -> str:
        return f"{self.meaning} {self.better.capitalize()} is better."


SILHOUETTE = Measure(
    "Silhouette",
    "How much closer rows are to their own cluster than to the next one, from −1 to 1.",
    "higher",
    metrics.silhouette,
    "pairwise",
)
ADJUSTED_RAND = Measure(
    "Adjusted Rand",
    "Agreement with the labels over pairs of rows: 0 by chance, 1 if they match.",
    "higher",
    metrics.adjusted_rand,
    "external",
)
EXTERNAL = (
    ADJUSTED_RAND,
    Measure(
        "Rand",
        "The share of all pairs of rows on which clusters and labels agree, together or apart: "
        "(a + d) / (a + b + c + d). Chance alone scores well above 0.",
        "higher",
        metrics.rand,
        "external",
    ),
    Measure(
        "Jaccard",
        "Of the pairs of rows that share a cluster or a label, the share that have both in common: "
        "a / (a + b + c), from 0 to 1.",
        "higher",
        metrics.jaccard,
        "external",
    ),
    Measure(
        "Fowlkes–Mallows",
        "The geometric mean of precision a / (a + b) and recall a / (a + c) over pairs of rows, "
        "from 0 to 1.",
        "higher",
        metrics.fowlkes_mallows,
        "external",
    ),
    Measure(
        "F-measure",
        "The harmonic mean of precision a / (a + b) and recall a / (a + c) over pairs of rows, "
        "from 0 to 1.",
        "higher",
        metrics.f_measure,
        "external",
    ),
    Measure(
        "Mutual information",
        "How much a row's cluster tells about its label, in nats. It tends to rise with k.",
        "higher",
        metrics.mutual_information,
        "external",
    ),
    Measure(
        "NMI",
        "Normalised mutual information: 0 if the clusters tell nothing about the labels, 1 if "
        "they match.",
        "higher",
        metrics.nmi,
        "external",
    ),
)
INTERNAL = (
    SILHOUETTE,
    Measure(
        "Calinski–Harabasz",
        "The variance between clusters over the variance within them. It grows with the number "
        "of rows, so compare it only on the same data.",
        "higher",
        metrics.calinski_harabasz,
        "internal",
        grows_with_rows=True,
    ),
    Measure(
        "Dunn",
        "The narrowest gap between two clusters over the diameter of the widest cluster. One "
        "stray row can decide it, so a sample tends to flatter.",
        "higher",
        metrics.dunn,
        "pairwise",
    ),
    Measure(
        "Davies–Bouldin (centre)",
        "How much each cluster overlaps the one most like it, on average. The usual definition: "
        "a cluster's scatter is the mean distance to its centre.",
        "lower",
        metrics.davies_bouldin,
        "internal",
    ),
    Measure(
        "Davies–Bouldin (pairs)",
        "How much each cluster overlaps the one most like it, on average. Zhou's definition: a "
        "cluster's scatter is the mean distance between two of its rows.",
        "lower",
        metrics.davies_bouldin_pairwise,
        "pairwise",
    ),
)
MEASURES = (*EXTERNAL, *INTERNAL)


@dataclass(frozen=True)
class Reading:
    """A metric's value, or NaN with the reason that it has none."""

    value: float
    note: str = ""
    sampled: bool = False


class Judge:
    """Measures any labelling of the same rows in the same way.

    A row of weight w counts as w rows, so binned data scores as the data behind the bins would.
    """

    def __init__(
        self, inputs: Inputs, standardise: bool, most_pairwise: int = MOST_PAIRWISE_ROWS
    ) -> None:
        self.inputs, self.standardise, self.most_pairwise = inputs, standardise, most_pairwise
        self._rows: dict[int, Ints] = {}

    @cached_property
    def n_rows(self) -> float:
        """How many rows the data stands for: no finite number, if weights are not counts."""
        weights = self.inputs.weights
        if weights is None:
            return len(self.inputs.x)
        return float(weights.sum()) if (weights == weights.round()).all() else np.inf

    def rows(self, measure: Measure) -> Ints:
        """The rows that the measure is taken on, repeated as their weights demand."""
        every = max(len(self.inputs.x), MOST_REPEATED_ROWS if self.n_rows < np.inf else SCALE_ROWS)
        return self._at_most(self.most_pairwise if measure.kind == "pairwise" else every)

    def samples(self, measure: Measure) -> bool:
        return len(self.rows(measure)) < self.n_rows

    def _at_most(self, most: int) -> Ints:
        if most not in self._rows:
            self._rows[most] = self._drawn(int(min(most, self.n_rows)))
        return self._rows[most]

    def _drawn(self, count: int) -> Ints:
        if self.inputs.weights is None:
            return sample_of(len(self.inputs.x), count)
        # One draw from each of `count` equal stretches of the total weight. When the stretches are
        # one unit long, that repeats each row exactly as often as its count says.
        ends = self.inputs.weights.cumsum()
        places = np.arange(count) + np.random.default_rng(0).uniform(0.01, 0.99, count)
        return np.searchsorted(ends, places * (ends[-1] / count))

    @cached_property
    def scale(self) -> Floats:
        x = self.inputs.x[self._at_most(SCALE_ROWS)][:, self.inputs.numeric]
        spreads = np.ma.masked_invalid(x).std(axis=0).filled(0)
        return np.where((spreads > 0) & self.standardise, spreads, 1.0)

    def points(self, rows: Ints) -> Floats:
        if not self.inputs.numeric:
            raise metrics.Undefined("It needs columns of numbers to measure distances in.")
        return self.inputs.x[rows][:, self.inputs.numeric] / self.scale

    def reference(self, rows: Ints) -> Ints | Floats:
        """These rows' labels, with NaN for a blank, which the metrics leave out."""
        if self.inputs.labels is None:
            raise metrics.Undefined("It needs a label column to compare with.")
        labels = self.inputs.labels[rows]
        return np.where(labels < 0, np.nan, labels) if labels.min() < 0 else labels

    def measure(self, measure: Measure, labels: Ints) -> Reading:
        rows, sampled = self.rows(measure), self.samples(measure)
        external = measure.kind == "external"
        try:
            if sampled and measure.grows_with_rows:
                raise metrics.Undefined(
                    "It depends on the number of rows, so it needs weights that are whole counts, "
                    f"{MOST_REPEATED_ROWS:,} at most in all."
                )
            given = self.reference(rows) if external else self.points(rows)
            value = measure.compute(given, labels[rows])
        except metrics.Undefined as reason:
            within = f" That is in a sample of {len(rows):,} rows."
            return Reading(np.nan, str(reason) + within * (len(rows) < len(labels) and sampled))
        notes = [f"From a sample of {len(rows):,} rows."] * sampled
        notes += ["Rows count by their weights."] * (self.inputs.weights is not None)
        notes += ["On standardised columns."] * (self.standardise and not external)
        return Reading(value, " ".join(notes), sampled)
