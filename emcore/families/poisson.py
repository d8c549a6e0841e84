"""The Poisson family: counts with no upper limit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, Parameters, as_numbers, as_prior, as_shaped, log
from emcore.families.base import Family
from emcore.families.counts import (
    LARGEST_COUNT,
    LARGEST_LINEAR_COUNT,
    CountObservations,
    deviance,
    log_factorial,
    log_peak,
)
from emcore.families.linear import Dense


@dataclass(frozen=True)
class Poisson(Family):
    """Independent counts in each column, with the parameter `rates` (k, d).

    prior: how many imaginary counts to add to each rate, over as many imaginary rows as they would
        take at the column's mean. Where the mean is under 1: this many rows, at that mean.
    """

    prior: float = 0.0

    def __post_init__(self) -> None:
        as_prior(self.prior)

    @property
    def names(self) -> tuple[str, ...]:
        return ("rates",)

    def observe(self, x: ArrayLike, weights: Floats | None = None) -> "PoissonObservations":
        return PoissonObservations(self, as_numbers(x), weights)

    def sample(self, parameters: Parameters, labels: Ints, rng: np.random.Generator) -> Floats:
        return rng.poisson(parameters["rates"][labels]).astype(np.float64)


class PoissonObservations(CountObservations):
    """log p = Σ x log λ - λ - log x!. The features are the counts, then which cells are filled:
    one feature for all columns, unless blanks or a prior tell them apart."""

    def __init__(self, family: Poisson, x: Floats, weights: Floats | None) -> None:
        super().__init__(family, x, weights, LARGEST_COUNT, "which is too large to be a count")
        self.prior = family.prior
        self.by_column = self.has_blanks or self.prior > 0
        self.n_features = self.width + (self.width if self.by_column else 1)
        largest = float(np.fmax.reduce(x, axis=None, initial=1))
        self.huge, self.nudge = largest > LARGEST_LINEAR_COUNT, 1 / largest

    def build(self, rows: slice | Ints) -> Dense:
        counts, filled = self.cells(rows)
        features = Dense(self.n_features, counts.shape[1])
        features.values[: self.width], features.values[self.width :] = counts, filled
        features.constants -= log_factorial(counts).sum(axis=0)
        return features

    def coefficients(self, values: Floats) -> Floats:
        expected = values if self.by_column else values.sum(axis=1, keepdims=True)
        return np.concatenate([log(values), -expected], axis=1)

    def fraction(self, sums: Floats) -> tuple[Floats, Floats]:
        return sums[:, : self.width], sums[:, self.width :]  # λ = Σ r x / Σ r

    @cached_property
    def imaginary(self) -> Floats:
        means = self.ratio(self.totals, np.zeros((1, self.width)))
        rows = 1 / np.maximum(means, 1)  # A whole row at a large mean would swamp a small rate.
        return np.concatenate([means * rows, rows], axis=1)[:, : self.n_features]

    def accurate(self, counts: Floats, values: Floats) -> Floats:
        return log_peak(counts) - deviance(counts, values)

    def steadied(self, x: Floats) -> Floats:
        return np.sqrt(x)

    def valid(self, value: ArrayLike, k: int) -> Floats:
        rates = as_shaped(value, (k, self.width), "The rates")
        if rates.min() < 0 or rates.max() > 2 * LARGEST_COUNT:
            raise ValueError("The rates must be zero or more, and no larger than a count can be.")
        return rates
