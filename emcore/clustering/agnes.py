"""AGNES: start with a cluster for each row, and keep merging the closest two."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, as_count, require_distinct_rows
from emcore.clustering import tree
from emcore.clustering.linkage import Centroids, Links, Table, merged
from emcore.clustering.neighbours import distinct, require_few_rows
from emcore.clustering.result import Clustering
from emcore.clustering.spanning import walk
from emcore.distances import Distance, Minkowski, pairwise

Linkage = Literal["single", "complete", "average", "ward"]
LINKAGES = get_args(Linkage)


@dataclass(frozen=True, eq=False)
class AGNESClustering(Clustering):
    merges: Floats = field(repr=False)  # (n - 1, 4), as from scipy.cluster.hierarchy.linkage.
    leaf_order: Ints = field(repr=False)  # The rows from left to right in the dendrogram.

    def labels_at(self, k: int) -> Ints:
        """Each row's cluster when k are left, which is after n - k merges."""
        if as_count(k, "k") > len(self.labels):
            raise ValueError(f"{len(self.labels):,} rows cannot make {k:,} clusters. Lower k.")
        return tree.cut(self.merges, k)


@dataclass(frozen=True)
class AGNES:
    """linkage: the distance between two clusters is that of their closest rows (single), their
    furthest (complete), the mean over all pairs (average), or √(2 × the rise in the sum of squares
    that merging them would cause) (ward)."""

    k: int
    linkage: Linkage = "ward"
    distance: Distance = field(default_factory=Minkowski)
    max_rows: ClassVar[int] = 5000

    def __post_init__(self) -> None:
        as_count(self.k, "k")
        if self.linkage not in LINKAGES:
            raise ValueError(
                f"The linkage must be one of {', '.join(LINKAGES)}, not {self.linkage!r}."
            )

    def fit(
        self, x: ArrayLike, *, labels: ArrayLike | None = None, seed: int = 0
    ) -> AGNESClustering:
        space = self.distance.space(x, labels)
        require_few_rows(len(space.points), self.max_rows, "AGNES")
        require_distinct_rows(space.points, self.k)
        first, copy_of, sizes = distinct(space.points)
        links = self._links(space.points[first], space.p, sizes)
        merges = tree.merge_table(tree.with_copies(links, first, copy_of))
        return AGNESClustering(tree.cut(merges, self.k), merges, tree.leaf_order(merges))

    def _links(self, points: Floats, p: float, sizes: Ints) -> Links:
        if self.linkage == "single":
            # At any height a cluster is an unbroken stretch of the walk, so linking each row to
            # the one before it gives the same tree as linking it to its nearest.
            order, steps = walk(points, p)
            return Links(order[:-1], order[1:], steps[1:])
        if self.linkage != "ward":
            return merged(Table(pairwise(points, points, p), sizes, self.linkage == "average"))
        if p != 2:
            raise ValueError(
                "Ward linkage needs a Euclidean distance. Set the order to 2, or change linkage."
            )
        a, b, squares = merged(Centroids(points, sizes))
        return Links(a, b, np.sqrt(squares))
