"""OPTICS: one ordering of the rows that shows DBSCAN's clusters at every radius."""

from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, as_count
from emcore.clustering.density import chosen_min_points, proposed_radius, require_positive
from emcore.clustering.neighbours import SAME_DISTANCE, nearest, require_few_rows
from emcore.clustering.result import NOISE, Clustering
from emcore.clustering.spanning import walk
from emcore.distances import Distance, Minkowski


@dataclass(frozen=True, eq=False)
class OPTICSClustering(Clustering):
    """The reachability plot is `reachability[ordering]`: its valleys below the cut are clusters."""

    cut: float
    min_points: int
    ordering: Ints = field(repr=False)
    reachability: Floats = field(repr=False)  # By row; infinite for the first.
    core_distances: Floats = field(repr=False)  # By row.

    def labels_at(self, cut: float) -> Ints:
        require_positive(cut, "The cut")
        return _cut(self.ordering, self.reachability, self.core_distances, cut)


@dataclass(frozen=True)
class OPTICS:
    """reachability(b from a) = max(distance(a, b), a's distance to its min_points-th nearest row).

    cut: the radius at which the ordering is cut into clusters. None takes a setting from the data.
    """

    min_points: int | None = None
    cut: float | None = None
    distance: Distance = field(default_factory=Minkowski)
    max_rows: ClassVar[int] = 20_000

    def __post_init__(self) -> None:
        require_positive(self.cut, "The cut")
        if self.min_points is not None:
            as_count(self.min_points, "The number of points")

    def fit(
        self, x: ArrayLike, *, labels: ArrayLike | None = None, seed: int = 0
    ) -> OPTICSClustering:
        space = self.distance.space(x, labels)
        require_few_rows(len(space.points), self.max_rows, "OPTICS")
        min_points = chosen_min_points(self.min_points, *space.x.shape)
        cores, _ = nearest(space.points, space.p, min_points, keep=0)
        ordering, steps = walk(space.points, space.p, cores)
        reachability = steps[ordering.argsort()]
        at = partial(_cut, ordering, reachability, cores)
        cut = self.cut or proposed_radius(
            np.sort(cores), min_points, space.x.shape[1], partial(map, at)
        )
        return OPTICSClustering(at(cut), float(cut), min_points, ordering, reachability, cores)


def _cut(ordering: Ints, reachability: Floats, cores: Floats, cut: float) -> Ints:
    """A row out of reach of those before it starts a cluster if it is a core, or else is noise."""
    beyond = reachability[ordering] > cut * SAME_DISTANCE
    starts = beyond & (cores[ordering] <= cut * SAME_DISTANCE)
    labels = np.empty(len(ordering), np.intp)
    labels[ordering] = np.where(beyond & ~starts, NOISE, starts.cumsum() - 1)
    return labels
