"""The binomial family: successes in a set number of trials."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import (
    EPSILON,
    Floats,
    Ints,
    Parameters,
    as_count,
    as_numbers,
    as_prior,
    as_shaped,
    log,
)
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
class Binomial(Family):
    """Independent successes in each column, with the parameter `probabilities` (k, d).

    trials: how many tries each cell counts. One trial is a Bernoulli: a column of 0 and 1.
    prior: how many imaginary successes, and as many failures, to add to each probability.
    """

    trials: int = 1
    prior: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "trials", as_count(self.trials, "The number of trials"))
        if self.trials > LARGEST_COUNT:
            raise ValueError(f"The number of trials must be {LARGEST_COUNT:,} or fewer.")
        as_prior(self.prior)

    @property
    def names(self) -> tuple[str, ...]:
        return ("probabilities",)

    def observe(self, x: ArrayLike, weights: Floats | None = None) -> "BinomialObservations":
        return BinomialObservations(self, as_numbers(x), weights)

    def sample(self, parameters: Parameters, labels: Ints, rng: np.random.Generator) -> Floats:
        return rng.binomial(self.trials, parameters["probabilities"][labels]).astype(np.float64)


class BinomialObservations(CountObservations):
    """log p = Σ x log p + (N - x) log(1 - p) + log C(N, x). The features are the successes, then
    the failures: counting both keeps probabilities of 0 and 1 exact."""

    def __init__(self, family: Binomial, x: Floats, weights: Floats | None) -> None:
        self.trials, self.prior = family.trials, family.prior
        too_many = f"which is more successes than the number of trials, {self.trials}"
        super().__init__(family, x, weights, self.trials, too_many)
        self.n_features = 2 * self.width
        self.huge, self.nudge = self.trials > LARGEST_LINEAR_COUNT, 1 / self.trials

    def build(self, rows: slice | Ints) -> Dense:
        successes, filled = self.cells(rows)
        features = Dense(self.n_features, successes.shape[1])
        features.values[: self.width] = successes
        np.subtract(self.trials * filled, successes, out=features.values[self.width :])
        if self.trials > 1:
            orders = log_factorial(np.array(self.trials)) * features.values.sum(axis=0)
            features.constants += orders / self.trials - log_factorial(features.values).sum(axis=0)
        return features

    def coefficients(self, values: Floats) -> Floats:
        return log(np.concatenate([values, 1 - values], axis=1))

    def fraction(self, sums: Floats) -> tuple[Floats, Floats]:
        """p = successes / (successes + failures), never rounded to 1 while a failure counts."""
        successes, failures = sums[:, : self.width], sums[:, self.width :]
        return successes, successes + np.maximum(failures, (failures > 0) * EPSILON * successes)

    def accurate(self, counts: Floats, values: Floats) -> Floats:
        trials, failures = self.trials, self.trials - counts
        peaks = log_peak(counts) + log_peak(failures) - log_peak(np.array(float(trials)))
        return peaks - deviance(counts, trials * values) - deviance(failures, trials * (1 - values))

    def steadied(self, x: Floats) -> Floats:
        return np.arcsin(np.sqrt(x / self.trials))

    def valid(self, value: ArrayLike, k: int) -> Floats:
        probabilities = as_shaped(value, (k, self.width), "The probabilities")
        if probabilities.min() < 0 or probabilities.max() > 1:
            raise ValueError("The probabilities must be between 0 and 1.")
        return probabilities
