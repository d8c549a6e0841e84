"""What the discrete families share: a log-density that is linear in features of the row.

    log p(x | θ) = coefficients(θ) · features(x) + constant(x)

Each half of an EM step is then one matrix product, every estimate is a ratio of the features'
weighted sums, and a conjugate prior is an imaginary amount added to those sums.
"""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import EPSILON, Floats, Ints, Parameters
from emcore.families.base import EMPTY_SHARE, FEATURE_BYTES, Family, Observations, Replay, Sweep
from emcore.method import Update

LOG_ZERO = -1e200  # Stands in for -inf in a matrix product, where 0 log 0 must be 0.
LOG_TINIEST = -745.0  # Of the smallest double.


class Features(Protocol):
    """The features of some rows."""

    def log_joint(self, coefficients: Floats, offsets: Floats) -> Floats:
        """(k, rows): coefficients · features + the row's constant + the component's offset."""

    def add_to(self, sums: Floats, responsibilities: Floats) -> None:
        """Add Σ r · features to the (k, features) sums."""


class Dense:
    """Features as a matrix. Two more rows carry the offsets and constants through the product."""

    def __init__(self, count: int, rows: int) -> None:
        self.matrix = np.zeros((count + 2, rows))
        self.matrix[-2] = 1
        self.values, self.constants = self.matrix[:-2], self.matrix[-1]

    def log_joint(self, coefficients: Floats, offsets: Floats) -> Floats:
        table = np.ones((len(offsets), len(self.matrix)))
        table[:, :-2], table[:, -2] = coefficients, offsets
        if table.min() > LOG_ZERO:
            return table @ self.matrix
        joint: Floats = np.maximum(table, LOG_ZERO) @ self.matrix
        np.putmask(joint, joint <= LOG_ZERO, -np.inf)
        return joint

    def add_to(self, sums: Floats, responsibilities: Floats) -> None:
        sums += responsibilities @ self.values.T


class LinearObservations(Observations):
    """Data of a family with one parameter, whose values have the shape (k, width)."""

    width: int
    n_features: int
    prior: float
    # The share of an average row that moves a component by about one count at most.
    nudge = 1.0

    def __init__(self, family: Family, x: NDArray[Any], weights: Floats | None) -> None:
        super().__init__(family, x, weights)
        (self.name,) = family.locations
        self._kept: dict[tuple[int, int], Features] = {}

    @abstractmethod
    def build(self, rows: slice | Ints) -> Features:
        """The rows' features. A blank cell has none, which integrates it out."""

    @abstractmethod
    def coefficients(self, values: Floats) -> Floats:
        """(k, features), with -inf for what cannot happen."""

    @abstractmethod
    def fraction(self, sums: Floats) -> tuple[Floats, Floats]:
        """The estimate's numerators and denominators, from (k, features) sums."""

    @abstractmethod
    def valid(self, value: ArrayLike, k: int) -> Floats:
        """The value as a (k, width) array, or a ValueError."""

    @property
    def imaginary(self) -> Floats:
        """(1, features): what a prior of 1 adds to a component's sums."""
        return np.ones((1, self.n_features))

    def ratio(self, sums: Floats, otherwise: Floats) -> Floats:
        """The best values for these sums, and `otherwise` where no filled cell was counted."""
        above, below = self.fraction(sums)
        values: Floats = np.divide(above, below, out=otherwise.copy(), where=below > 0)
        return values

    def features(self, rows: slice) -> Features:
        features = self._kept.get((rows.start, rows.stop))
        if features is None:
            features = self.build(rows)
            if 8 * self.values_per_row * self.n <= FEATURE_BYTES:
                self._kept[rows.start, rows.stop] = features
        return features

    def release(self) -> None:
        self._kept = {}

    @property
    def values_per_row(self) -> int:
        return self.n_features + 2

    def sweep(self, parameters: Parameters) -> "LinearSweep":
        return LinearSweep(self, parameters[self.name])

    @cached_property
    def totals(self) -> Floats:
        """(1, features): the sums over all rows."""
        totals = np.zeros((1, self.n_features))
        for rows in self.blocks(1):
            weights = (
                np.ones(rows.stop - rows.start) if self.weights is None else self.weights[rows]
            )
            self.build(rows).add_to(totals, weights[None])
        return totals

    @cached_property
    def mode(self) -> Floats:
        """(1, width): where the prior peaks."""
        return self.ratio(self.imaginary, np.zeros((1, self.width)))

    @cached_property
    def centre(self) -> Floats:
        """(1, width): the estimate for a single component."""
        return self.ratio(self.totals + self.prior * self.imaginary, self.mode)

    def around(self, rows: Ints) -> Parameters:
        """Each row, and enough of the average row to leave nothing in the data impossible."""
        average = (self.totals + self.prior * self.imaginary) / self.total_weight
        sums = np.repeat(self.nudge * average, len(rows), axis=0)
        self.build(rows).add_to(sums, np.eye(len(rows)))
        return {self.name: self.ratio(sums, np.repeat(self.mode, len(rows), axis=0))}

    @property
    def softness(self) -> float:
        return super().softness * self.nudge

    def admitting(self, parameters: Parameters) -> Parameters:
        values = parameters[self.name]
        return {self.name: values + 1e-3 * self.nudge * (self.centre - values)}

    def checked(self, values: Mapping[str, ArrayLike], k: int, fixed: frozenset[str]) -> Parameters:
        return {self.name: self.valid(values[self.name], k)} if self.name in values else {}

    def log_prior(self, parameters: Parameters) -> float:
        """The imaginary features' log-likelihood, less its peak. A start may hold a probability
        of 0, which counts as the smallest double so that the objective can be drawn."""
        if not self.prior:
            return 0.0
        here, peak = self.coefficients(parameters[self.name]), self.coefficients(self.mode)
        here[here == -np.inf], peak[peak == -np.inf] = LOG_TINIEST, LOG_TINIEST
        return self.prior * float(((here - peak) * self.imaginary).sum())


class LinearSweep(Sweep):
    def __init__(self, data: LinearObservations, values: Floats) -> None:
        if values.shape[1:] != (data.width,):  # Parameters to score with are not checked before.
            values = data.valid(values, len(values))
        self.data, self.values = data, values
        self.coefficients = data.coefficients(values)
        self.sums = np.zeros(self.coefficients.shape)
        # A mixture absorbs a block right after scoring it, so the last one is worth keeping.
        self._last: tuple[slice, Features] | None = None

    def _features(self, rows: slice) -> Features:
        if self._last is None or self._last[0] != rows:
            self._last = rows, self.data.features(rows)
        return self._last[1]

    def log_density(self, rows: slice) -> Floats:
        return self.log_joint(rows, np.zeros(len(self.values)))

    def log_joint(self, rows: slice, offsets: Floats) -> Floats:
        return self._features(rows).log_joint(self.coefficients, offsets)

    def absorb(self, rows: slice, responsibilities: Floats) -> None:
        self._features(rows).add_to(self.sums, responsibilities)

    def counted(self) -> Floats:
        """The sums. Responsibilities of 0 are rounded up while fitting, which must revive no 0."""
        rounded = (self.coefficients == -np.inf) & (self.sums < EPSILON * self.data.total_weight)
        return np.where(rounded, 0, self.sums)

    def estimate(self, fixed: frozenset[str], replay: Replay) -> Update:
        data, sums = self.data, self.counted()
        if data.name in fixed:
            return Update({data.name: self.values})
        empty = data.fraction(sums)[1].max(axis=1, initial=0) < EMPTY_SHARE * data.total_weight
        values = data.ratio(sums + data.prior * data.imaginary if data.prior else sums, self.values)
        values[empty] = self.values[empty]
        return Update({data.name: values})
