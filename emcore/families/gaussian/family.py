"""The Gaussian family's settings."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import Floats, Ints, Parameters, as_numbers, as_prior
from emcore.families.base import Family, Observations
from emcore.families.gaussian.constant import ConstantObservations
from emcore.families.gaussian.observations import GaussianObservations
from emcore.families.gaussian.redundancy import redundant_columns
from emcore.families.gaussian.structures import Structure, diagonals


@dataclass(frozen=True)
class Gaussian(Family):
    """Normal components with parameters `means` (k, d) and `covariances` (k, d, d).

    covariance: "full", "tied", "diag", "spherical", or a code such as "VEV".
    standardise: apply the structure to columns scaled to variance 1. This matters only where a
        structure compares columns, as "spherical" does. Results stay in the data's units.
    prior: how many imaginary rows of broad spread to add to each covariance.
    redundant: the columns that fitting found to add nothing.
    """

    covariance: str = "full"
    standardise: bool = False
    prior: float = 0.0
    redundant: tuple[int, ...] = field(default=(), kw_only=True, repr=False)

    always_positive = True

    def __post_init__(self) -> None:
        Structure.named(self.covariance)
        as_prior(self.prior)

    @property
    def names(self) -> tuple[str, ...]:
        return ("means", "covariances")

    @property
    def locations(self) -> tuple[str, ...]:
        return ("means",)

    def learn(self, x: NDArray[Any], weights: Floats | None, fixed: frozenset[str]) -> Self:
        if "covariances" in fixed:  # Given covariances cannot turn singular.
            return replace(self, redundant=())
        numbers = as_numbers(x)
        redundant = redundant_columns(numbers if weights is None else numbers[weights > 0])
        return replace(self, redundant=redundant)

    def observe(self, x: ArrayLike, weights: Floats | None = None) -> Observations:
        numbers = as_numbers(x)
        if self.redundant == tuple(range(numbers.shape[1])):
            return ConstantObservations(self, numbers, weights)
        return GaussianObservations(self, numbers, weights)

    def sample(self, parameters: Parameters, labels: Ints, rng: np.random.Generator) -> Floats:
        means, covariances = parameters["means"], parameters["covariances"]
        rows = rng.standard_normal((len(labels), means.shape[1]))
        for j, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
            # The symmetric root of the correlations is unique, and exists for redundant columns.
            scale = np.sqrt(diagonals(covariance))
            divisor = np.where(scale > 0, scale, 1)
            values, axes = np.linalg.eigh(covariance / np.outer(divisor, divisor))
            root = (axes * np.sqrt(np.maximum(values, 0))) @ axes.T
            rows[labels == j] = mean + rows[labels == j] @ root * scale
        return rows
