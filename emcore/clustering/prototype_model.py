"""The settings and the `fit` that the iterative methods have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, as_count, as_row_weights, require_distinct_rows
from emcore.clustering.prototype_search import best_run
from emcore.clustering.prototypes import Prototypes
from emcore.distances import VDM, Distance, Space
from emcore.loop import run
from emcore.starts import Start
from emcore.trace import Trace

STRATEGIES = ("best", "kmeans++", "random_rows")
MOST_CLUSTERS = 1000


@dataclass(frozen=True)
class PrototypeModel(ABC):
    k: int

    name: ClassVar[str]
    max_rows: ClassVar[int | None] = None  # Set where time grows with the square of the rows.
    needs_labels: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if as_count(self.k, "k") > MOST_CLUSTERS:
            raise ValueError(f"k can be at most {MOST_CLUSTERS:,}, not {self.k:,}.")

    @abstractmethod
    def _space(self, x: ArrayLike, labels: ArrayLike | None) -> Space: ...

    @abstractmethod
    def _method(
        self, space: Space, weights: Floats | None, labels: ArrayLike | None, seed: int
    ) -> Prototypes: ...

    def fit(
        self,
        x: ArrayLike,
        *,
        start: Start = "best",
        labels: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
        seed: int = 0,
    ) -> Trace:
        """Cluster x, of shape (n,) or (n, d), with no blanks.

        start: "best", "kmeans++", "random_rows", {"rows": [...]} from 0, or {"means": ...}.
        labels: (n,), used only by LVQ and by distances that learn from them.
        """
        rng = np.random.default_rng(as_count(seed, "The seed", least=0))
        space = self._space(x, labels)
        n = len(space.x)
        if self.max_rows is not None and n > self.max_rows:
            raise ValueError(
                f"{self.name} compares every pair of rows, so it takes at most {self.max_rows:,} "
                f"rows, not {n:,}. Fit a sample, or use k-means."
            )
        weights = as_row_weights(sample_weight, n)
        require_distinct_rows(
            space.points if weights is None else space.points[weights > 0], self.k
        )
        method = self._method(space, weights, labels, seed)
        stopping = method.stopping(tol, max_iter)
        if isinstance(start, Mapping):
            trace = run(method, method.given(start), stopping)
        elif not isinstance(start, str) or start not in STRATEGIES:
            raise ValueError(
                f"The start must be one of {', '.join(STRATEGIES)}, or a dict such as "
                f'{{"{method.location}": ...}}.'
            )
        elif start == "best":
            trace = best_run(method, stopping, rng)
        else:
            trace = run(method, method.drawn(rng, spread=start == "kmeans++"), stopping)
        method.release()
        return trace


class DistanceModel(PrototypeModel):
    """A model with a `distance` setting. It refuses a distance that it cannot honour."""

    distance: Distance
    any_order: ClassVar[bool] = False  # Whether p may be other than 2.
    takes_categories: ClassVar[bool] = False  # Whether the distance may be VDM.

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.distance, Distance):
            raise ValueError(f"The distance must be one like Minkowski(), not {self.distance!r}.")
        if isinstance(self.distance, VDM) and not self.takes_categories:
            raise ValueError(
                f"{self.name} needs prototypes that lie between rows, and categories have no "
                "in-between. For the VDM distance use k-medoids."
            )
        if getattr(self.distance, "p", 2) != 2 and not self.any_order:
            raise ValueError(
                f"{self.name} takes means, which suit only distances of order p = 2 (Euclidean). "
                "For other orders use k-medoids."
            )

    def _space(self, x: ArrayLike, labels: ArrayLike | None) -> Space:
        return self.distance.space(x, labels)


def require_between(value: object, low: float, high: float, what: str) -> None:
    if not isinstance(value, Real) or not low < float(value) <= high:
        raise ValueError(f"{what} must be above {low:g} and at most {high:g}, not {value!r}.")
