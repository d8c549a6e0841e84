"""What a family provides. Mixtures and hidden Markov models see nothing else of it.

Family         immutable settings
Observations   a family tied to data, with whatever can be worked out once
Sweep          one pass over that data at given parameters: densities out, responsibilities in

Per-row arrays are components × rows here, so that sums over components run along whole rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import Floats, Ints, Parameters, slices
from emcore.memory import whole_lines
from emcore.method import Update

# Gives the responsibilities of a sweep again, block by block, times the row weights.
Replay = Callable[[], Iterable[tuple[slice, Floats]]]

CACHE_VALUES = 100_000  # Floats that a block may touch and still sit in a core's own cache.
# OpenBLAS shares a matrix product of more multiplications between cores. Moving the block from one
# cache to another then costs more than the second core saves.
ONE_CORE_PRODUCTS = 510_000
FEATURE_BYTES = 12_000_000  # Larger sets of features are rebuilt block by block instead of kept.
EMPTY_SHARE = 1e-10  # A component with a smaller share of the data is empty.


class Sweep(ABC):
    ceiling = 0.0  # No log-density is higher. Zero holds for probabilities.

    @abstractmethod
    def log_density(self, rows: slice) -> Floats:
        """(k, rows): log p(x | component), in a new array. Blank cells are integrated out."""

    def log_joint(self, rows: slice, offsets: Floats) -> Floats:
        """The log-density plus one offset for each component, such as its log weight."""
        joint = self.log_density(rows)
        joint += offsets[:, None]
        return joint

    @abstractmethod
    def absorb(self, rows: slice, responsibilities: Floats) -> None:
        """Add a block's (k, rows) responsibilities, times row weights, to the statistics."""

    @abstractmethod
    def estimate(self, fixed: frozenset[str], replay: Replay) -> Update:
        """The M-step, once every block is absorbed. Fixed parameters and empty components keep
        their values. `replay` serves a family that finds it needs a more careful second pass."""


class Observations(ABC):
    def __init__(self, family: "Family", x: NDArray[Any], weights: Floats | None) -> None:
        self.family, self.x, self.weights = family, x, weights
        self.n = len(x)
        self.total_weight = float(self.n if weights is None else weights.sum())

    @abstractmethod
    def sweep(self, parameters: Parameters) -> Sweep: ...

    @property
    @abstractmethod
    def values_per_row(self) -> int:
        """How many floats a sweep touches for each row, apart from the responsibilities."""

    @abstractmethod
    def points(self, rows: slice) -> Floats:
        """(rows, any): centred, unit-free coordinates with no blanks, for starts to search."""

    @abstractmethod
    def around(self, rows: Ints) -> Parameters:
        """Broad components, one centred on each of these rows."""

    @abstractmethod
    def checked(self, values: Mapping[str, ArrayLike], k: int, fixed: frozenset[str]) -> Parameters:
        """Those of the family's parameters that values holds, as valid arrays, or a ValueError."""

    @abstractmethod
    def n_parameters(self, k: int, fixed: frozenset[str]) -> int: ...

    def log_prior(self, parameters: Parameters) -> float:
        return 0.0

    def optimism(self, sizes: Floats, fixed: frozenset[str]) -> float:
        """How many nats components with so few rows gain by fitting their rows' accidents."""
        return 0.0

    def shortage(self, k: int, fixed: frozenset[str]) -> str | None:
        """Advice if there are too few rows to estimate k components, otherwise None."""
        return None

    @property
    def redundant_columns(self) -> tuple[int, ...]:
        return ()

    @property
    def softness(self) -> float:
        """The share of each row that `softened` spreads over all components."""
        return 0.0 if self.family.always_positive else 0.1

    def softened(self, shares: Floats) -> Floats:
        """Hard (k, n) memberships made fit to start from. A probability that starts at 0 stays
        there, so by default every component gets a little of every row."""
        softness = self.softness
        return (1 - softness) * shares + softness / len(shares) if softness else shares

    def admitting(self, parameters: Parameters) -> Parameters:
        """The changes to parameters fitted on a sample that make every row here possible."""
        return {}

    def release(self) -> None:  # noqa: B027
        """Drop whatever only makes sweeps faster. A finished trace should be cheap to keep."""

    def blocks(self, k: int) -> list[slice]:
        """The slices in which sweeps visit the rows."""
        cached = 2 * CACHE_VALUES // (self.values_per_row + 2 * k)
        size = max(496, min(cached, ONE_CORE_PRODUCTS // max(1, self.values_per_row * k)))
        even = -(-self.n // -(-self.n // size))
        return list(slices(self.n, min(self.n, whole_lines(even))))

    def representatives(self, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
        """About `size` rows, and weights with which they stand for all.

        Remote rows are taken more often and count for less, so that a small, distant cluster is
        not lost as it would be in a plain sample.
        """
        weights = np.ones(self.n) if self.weights is None else self.weights
        blocks = (self.points(rows) for rows in slices(self.n, 20_000))
        remoteness = weights * np.concatenate([np.square(block).sum(axis=1) for block in blocks])
        shares = 0.7 * weights / weights.sum() + 0.3 * remoteness / (remoteness.sum() or 1)
        chances = np.minimum(1, size * shares)
        rows = np.flatnonzero(rng.random(self.n) < chances)
        counts = weights[rows] / chances[rows]
        return rows, counts / counts.mean()

    def estimate(
        self, responsibilities: Floats, previous: Parameters, fixed: frozenset[str]
    ) -> Update:
        """The M-step from (k, n) responsibilities that are already known."""

        def replay() -> Iterable[tuple[slice, Floats]]:
            for rows in self.blocks(len(responsibilities)):
                block = responsibilities[:, rows]
                yield rows, block if self.weights is None else block * self.weights[rows]

        sweep = self.sweep(previous)
        for rows, block in replay():
            sweep.absorb(rows, block)
        return sweep.estimate(fixed, replay)


class Family(ABC):
    """All k components of one kind. Subclasses are frozen dataclasses of plain values."""

    always_positive = False  # Whether every row has some density under any parameters.

    @property
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """The parameters' names. Each parameter has the components along its first axis."""

    @property
    def locations(self) -> tuple[str, ...]:
        """The parameters that say where components are. A start that gives them is complete."""
        return self.names

    @abstractmethod
    def observe(self, x: ArrayLike, weights: Floats | None = None) -> Observations:
        """Check x and tie it to the family, for fitting or for scoring."""

    @abstractmethod
    def sample(
        self, parameters: Parameters, labels: Ints, rng: np.random.Generator
    ) -> NDArray[Any]:
        """(len(labels), d): one row drawn from each of the named components."""

    def expecting(self, x: NDArray[Any], start: Mapping[str, Any]) -> Self:
        """The family with what a user's unchecked start reveals, such as symbols that x lacks."""
        return self

    def learn(self, x: NDArray[Any], weights: Floats | None, fixed: frozenset[str]) -> Self:
        """The family with what training data settles for good, such as a column's symbols."""
        return self
