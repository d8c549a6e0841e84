"""Spectral clustering: k-means on the eigenvectors of a graph that joins near rows."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, as_count, require_distinct_rows
from emcore.clustering.graphs import numbered, roots
from emcore.clustering.kmeans import KMeans
from emcore.clustering.laplacian import Graph, lowest
from emcore.clustering.neighbours import blocks, distinct, nearest, require_few_rows
from emcore.clustering.result import Clustering
from emcore.distances import Distance, Minkowski, pairwise
from emcore.progress import report

MOST_CLUSTERS = 100
MOST_NEIGHBOURS = 100
FURTHER = 2  # Eigenvalues past the k-th, to show the gap after it.
FAINTEST = 1e-4  # The least weight of a link, so that a remote row still follows its neighbours.


@dataclass(frozen=True, eq=False)
class SpectralClustering(Clustering):
    neighbours: int
    embedding: Floats = field(repr=False)  # (n, k), with rows of length 1: what k-means was given.
    eigenvalues: Floats = field(repr=False)  # The Laplacian's smallest, ascending.


@dataclass(frozen=True)
class Spectral:
    """Each row is linked to its nearest rows with the weight exp(-d² / σ_a σ_b), where σ is a
    row's distance to its middle neighbour. Rows with a σ above the median count for less.

    neighbours: how many different rows each is linked to. None takes it from the data.
    """

    k: int
    neighbours: int | None = None
    distance: Distance = field(default_factory=Minkowski)
    max_rows: ClassVar[int] = 20_000

    def __post_init__(self) -> None:
        if as_count(self.k, "k") > MOST_CLUSTERS:
            raise ValueError(
                f"Spectral clustering finds at most {MOST_CLUSTERS} clusters. Lower k."
            )
        count = self.neighbours
        if count is not None and as_count(count, "The number of neighbours") > MOST_NEIGHBOURS:
            raise ValueError(f"The number of neighbours must be {MOST_NEIGHBOURS} or fewer.")

    def fit(
        self, x: ArrayLike, *, labels: ArrayLike | None = None, seed: int = 0
    ) -> SpectralClustering:
        space = self.distance.space(x, labels)
        require_few_rows(len(space.points), self.max_rows, "Spectral clustering")
        require_distinct_rows(space.points, self.k)
        first, copy_of, sizes = distinct(space.points)
        n = len(first)
        neighbours = min(n - 1, self.neighbours or max(2, round(min(n / 5, 2 * np.log(n)))))
        graph = _graph(space.points[first], space.p, sizes, neighbours)
        rng = np.random.default_rng(as_count(seed, "The seed", least=0))
        values, vectors = lowest(graph, min(n, self.k + FURTHER), rng)
        piece = roots(n, graph.a, graph.b)
        if len(np.unique(piece)) > self.k:  # Any mix of the pieces is then an eigenvector.
            vectors = np.eye(self.k)[_grouped(space.points[first], space.p, piece, self.k)]
        vectors = vectors[copy_of, : self.k]
        embedding = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        clusters = numbered(KMeans(self.k).fit(embedding, seed=seed).labels())
        return SpectralClustering(clusters, neighbours, embedding, values)


def _graph(points: Floats, p: float, sizes: Ints, neighbours: int) -> Graph:
    """The graph of the distinct rows. Each stands for `sizes` equal rows."""
    n = len(points)
    if n == 1:
        return Graph(1, np.zeros(1, np.intp), np.zeros(1, np.intp), np.ones(1))
    scales, near = nearest(points, p, 2 + neighbours // 2, keep=neighbours + 1)
    a, b = np.arange(n).repeat(neighbours + 1), near.rows.ravel()
    distances = near.distances.ravel()
    weights = np.maximum(np.exp(-(distances / scales[a]) * (distances / scales[b])), FAINTEST)
    # Scattered rows would otherwise tie two clusters together as firmly as their own rows do.
    crowding = np.maximum(np.minimum(np.median(scales) / scales, 1) ** 3, FAINTEST) * sizes
    pairs, link = np.unique(np.append(a * n + b, b * n + a), return_index=True)
    a, b = np.divmod(pairs, n)
    return Graph(n, a, b, weights[link % len(weights)] * crowding[a] * crowding[b])


def _grouped(points: Floats, p: float, piece: Ints, k: int) -> Ints:
    """Join the smallest piece to that of the row nearest to it, until k pieces are left."""
    for left in range(len(np.unique(piece)), k, -1):
        report(f"Joining pieces of the graph: {left:,} left")
        sizes = np.bincount(piece)
        smallest = piece == np.where(sizes > 0, sizes, len(piece)).argmin()
        inside, outside = np.flatnonzero(smallest), np.flatnonzero(~smallest)
        targets, closest = points.take(outside, axis=0), []
        for some in blocks(len(inside), len(outside)):
            distances = pairwise(points[inside[some]], targets, p)
            closest.append((distances.min(), outside[distances.min(axis=0).argmin()]))
        piece = np.where(smallest, piece[min(closest)[1]], piece)
    return numbered(piece)
