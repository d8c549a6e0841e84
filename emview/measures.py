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


@dataclass(frozen=True)
class Measure:
    name: str
    meaning: str
    better: Literal["higher", "lower"]
    compute: Callable[..., float]
    kind: Literal["external", "internal", "pairwise"]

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


@dataclass(frozen=True)
class Reading:
    """A metric's value, or NaN with the reason that it has none."""

    value: float
    note: str = ""


class Judge:
    """Measures any labelling of the same rows in the same way."""

    def __init__(self, inputs: Inputs, standardise: bool) -> None:
        self.inputs, self.standardise = inputs, standardise

    def rows(self, measure: Measure) -> Ints:
        n = len(self.inputs.x)
        return sample_of(n, MOST_PAIRWISE_ROWS if measure.kind == "pairwise" else n)

    @cached_property
    def scale(self) -> Floats:
        x = self.inputs.x[sample_of(len(self.inputs.x), 100_000)][:, self.inputs.numeric]
        spreads = np.ma.masked_invalid(x).std(axis=0).filled(0)
        return np.where((spreads > 0) & self.standardise, spreads, 1.0)

    def points(self, rows: Ints) -> Floats:
        if not self.inputs.numeric:
            raise metrics.Undefined("It needs columns of numbers to measure distances in.")
        return self.inputs.x[rows][:, self.inputs.numeric] / self.scale

    def measure(self, measure: Measure, labels: Ints) -> Reading:
        try:
            if measure.kind == "external":
                if self.inputs.labels is None:
                    raise metrics.Undefined("It needs a label column to compare with.")
                return Reading(measure.compute(self.inputs.labels, labels))
            rows = self.rows(measure)
            value = measure.compute(self.points(rows), labels[rows])
        except metrics.Undefined as reason:
            return Reading(np.nan, str(reason))
        notes = [f"From a sample of {len(rows):,} rows."] * (len(rows) < len(labels))
        return Reading(value, " ".join(notes + ["On standardised columns."] * self.standardise))
