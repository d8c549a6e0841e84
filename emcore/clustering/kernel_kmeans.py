"""Kernel k-means: k-means among features φ(x) that are known only through K(a, b) = φ(a)·φ(b)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import LARGEST_VALUE, Floats, Ints, Parameters, slices
from emcore.clustering.norms import TILE
from emcore.clustering.prototype_model import DistanceModel, require_between
from emcore.clustering.prototypes import FreePrototypes, empties
from emcore.clustering.spectral import MOST_CLUSTERS, Spectral
from emcore.distances import EUCLIDEAN, Distance, Space, pairwise_squared
from emcore.method import Evaluation, Update
from emcore.progress import report
from emcore.seeding import draw

WIDTH_ROWS = 500  # The default width is judged on this many rows,
WIDTH_SHARE = 0.32  # as this share of the typical distance between them.
LEAST_EXPONENT = -100.0  # The kernel is as good as 0 here, and processors slow down nearer to it.


@dataclass(frozen=True)
class KernelKMeans(DistanceModel):
    """Minimises Σ_i w_i min_j |φ(x_i) - centre_j|², with K(a, b) = exp(-d(a, b)² / (2 width²)).

    width: in the distance's units. None takes it from the data, and `trace.model.width` tells it.
    """

    width: float | None = None
    distance: Distance = EUCLIDEAN

    name = "Kernel k-means"
    max_rows = 10_000

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width is not None:
            require_between(self.width, 1 / LARGEST_VALUE, LARGEST_VALUE, "The kernel width")

    def _method(
        self, space: Space, weights: Floats | None, labels: ArrayLike | None, seed: int
    ) -> "KernelLloyd":
        width = self.width or _default_width(space.points, weights)
        return KernelLloyd(replace(self, width=width), space, weights)


def _default_width(points: Floats, weights: Floats | None) -> float:
    if weights is not None or len(points) > WIDTH_ROWS:
        odds = np.ones(len(points)) if weights is None else weights
        points = points[draw(odds, WIDTH_ROWS, np.random.default_rng(0))]
    squares = pairwise_squared(points, points)
    return WIDTH_SHARE * float(np.sqrt(np.median(squares[squares > 0]))) if squares.any() else 1.0


class KernelLloyd(FreePrototypes):
    """A centre is the weighted mean of φ over its members, or φ(means_j) until it has any.

    `_members` (k, n) holds the members' weights, and `_sums` is `_members` @ K. A step needs the
    kernel only for rows that change cluster, so K is never stored. `means` shows where the members
    lie on average, which may be outside the cluster.
    """

    objective_name = "sum of squared distances in feature space"
    search_rows = 800
    search_starts = 6
    search_patience = 2

    def _kernel(self, a: Floats, b: Floats) -> Floats:
        exponents, scale = pairwise_squared(a, b), -2 * self.model.width**2
        np.minimum(exponents, LEAST_EXPONENT * scale, out=exponents)
        exponents *= 1 / scale
        return np.exp(exponents, out=exponents)

    def _summed(self, members: Floats, points: Floats) -> Floats:
        """(k, points): Σ_i members_ji K(x_i, point)."""
        used, sums = np.flatnonzero(members.any(axis=0)), np.zeros((self.k, len(points)))
        for part in slices(len(used), max(8, 4 * TILE // len(points))):
            report("Comparing rows through the kernel")
            rows = used[part]
            sums += members[:, rows] @ self._kernel(self.space.points[rows], points)
        return sums

    def costs(self, parameters: Parameters, points: Floats | None = None) -> Floats:
        """|φ(x) - c|² = 1 - 2 φ(x)·c + |c|²."""
        members, own = parameters["_members"], parameters["_sums"]
        sizes = members.sum(axis=1, keepdims=True)
        bare = sizes[:, 0] == 0
        sizes[bare] = 1
        products = (own if points is None else self._summed(members, points)) / sizes
        lengths = (members / sizes * own).sum(axis=1, keepdims=True) / sizes
        if bare.any():
            points = self.space.points if points is None else points
            products[bare], lengths[bare] = self._kernel(self.centres(parameters)[bare], points), 1
        costs: Floats = np.maximum(1 + lengths - 2 * products, 0)
        return costs

    def nearest(self, parameters: Parameters, points: Floats | None = None) -> Ints:
        if parameters["_members"].any():
            return super().nearest(parameters, points)
        # The same order as the kernel's, which rounds to 0 for every centre of a remote row.
        labels: Ints = super().costs(parameters, points).argmin(axis=0)
        return labels

    def at(self, prototypes: ArrayLike) -> Parameters:
        nothing = np.zeros((self.k, self.n))
        return super().at(prototypes) | {"_members": nothing, "_sums": nothing}

    def rival_starts(self, rng: np.random.Generator) -> Iterator[Parameters]:
        """Single rows grow into round clusters, and seldom into rings even where those score
        better. The spectral clusters start from the other end."""
        yield from super().rival_starts(rng)
        if self.k <= MOST_CLUSTERS:
            counted, labels = self.weights > 0, np.zeros(self.n, dtype=np.intp)
            points = self.space.points[counted]
            if len(np.unique(points, axis=0)) >= self.k:  # A sample may hold too few.
                labels[counted] = Spectral(self.k).fit(points).labels
                yield self._grouped(labels, self.drawn(rng)).parameters

    def adopted(self, subset: Self, parameters: Parameters) -> Parameters:
        labels = subset.nearest(parameters, self.space.points)
        return self._grouped(labels, self.at(parameters["means"])).parameters

    def _grouped(self, labels: Ints, before: Parameters) -> Update:
        members, sizes = self.members(labels), self.sizes(labels)
        means = self.averaged(members @ self.offsets, sizes, before)
        members[sizes == 0] = before["_members"][sizes == 0]
        sums = before["_sums"] + self._summed(members - before["_members"], self.space.points)
        return Update({"means": means, "_members": members, "_sums": sums}, empties(sizes))

    def evaluate(self, parameters: Parameters) -> Evaluation:
        objective = float(self.costs(parameters).min(axis=0) @ self.weights)
        return Evaluation(objective, lambda: self._grouped(self.nearest(parameters), parameters))
