"""DBSCAN: a cluster is a chain of crowded rows, with the rows at its edge."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Bools, Floats, Ints, as_count
from emcore.clustering.density import chosen_min_points, knee, proposed_radius, require_positive
from emcore.clustering.graphs import breadth_first, numbered, roots
from emcore.clustering.neighbours import SAME_DISTANCE, Leaves, Neighbours, nearest
from emcore.clustering.result import NOISE, Clustering
from emcore.distances import Distance, Minkowski
from emcore.progress import report

LINKS = 12  # Near rows listed for each row, so that memory does not grow with the radius.


@dataclass(frozen=True, eq=False)
class DBSCANClustering(Clustering):
    """Distances are in the units of the distance's space."""

    radius: float
    min_points: int
    core: Bools = field(repr=False)
    k_distances: Floats = field(repr=False)  # Ascending: the radius that makes each row a core.
    knee: int  # The place in k_distances that proposes the radius.
    reached: Ints = field(repr=False)  # Each row's wave, cluster after cluster; -1 for noise.
    reached_from: Ints = field(repr=False)  # The core that reached it; -1 for seeds and noise.

    @property
    def border(self) -> Bools:
        return ~self.core & ~self.noise


@dataclass(frozen=True)
class DBSCAN:
    """A core has at least min_points rows within the radius, itself included. Cores within the
    radius of each other share a cluster. None takes a setting from the data."""

    radius: float | None = None
    min_points: int | None = None
    distance: Distance = field(default_factory=Minkowski)

    def __post_init__(self) -> None:
        require_positive(self.radius, "The radius")
        if self.min_points is not None:
            as_count(self.min_points, "The number of points")

    def fit(
        self, x: ArrayLike, *, labels: ArrayLike | None = None, seed: int = 0
    ) -> DBSCANClustering:
        space = self.distance.space(x, labels)
        points, n = space.points, len(space.points)
        min_points = chosen_min_points(self.min_points, *space.x.shape)
        kth, listed = nearest(points, space.p, min_points, keep=min(LINKS, n))
        k_distances = np.sort(kth)
        radius = self.radius or proposed_radius(
            k_distances, min_points, space.x.shape[1], partial(_sketches, kth, listed)
        )
        reach = float(np.nextafter(radius * SAME_DISTANCE, np.inf))  # Closer than this is within.
        core = kth < reach

        a, b, root = _core_links(points, space.p, reach, core, listed)
        clusters = numbered(np.where(core, root, NOISE))
        waves, parents = breadth_first(n, a, b, np.unique(root[core]))
        border, owners = _borders(points, space.p, reach, clusters, waves)
        clusters[border], waves[border] = clusters[owners], waves[owners] + 1
        parents[border] = owners
        reached = _in_turn(clusters, waves)
        return DBSCANClustering(
            clusters,
            float(radius),
            min_points,
            core,
            k_distances,
            knee(k_distances),
            reached,
            parents,
        )


def _sketches(kth: Floats, listed: Neighbours, radii: Floats) -> Iterator[Ints]:
    """Roughly the clusters at each rising radius, from the listed links alone."""
    n, count = listed.rows.shape
    reaches = np.maximum(listed.distances, kth[listed.rows])  # From here the neighbour reaches it.
    owner, owned = listed.rows[np.arange(n), reaches.argmin(axis=1)], reaches.min(axis=1)
    levels = radii.searchsorted(np.maximum(reaches, kth[:, None]).ravel()).astype(np.uint8)
    links = np.split(levels.argsort(kind="stable"), np.bincount(levels, minlength=256).cumsum())
    root = np.arange(n)
    for radius, new in zip(radii, links, strict=False):
        report("Choosing the radius")
        if len(new):
            root = roots(n, root[new // count], root[listed.rows.take(new)])[root]
        yield np.where(owned <= radius, root[owner], NOISE)


def _core_links(
    points: Floats, p: float, reach: float, core: Bools, listed: Neighbours
) -> tuple[Ints, Ints, Ints]:
    """Enough links a[i]–b[i] between cores to hold each cluster together, and each row's root."""
    within = listed.distances < reach
    a, place = np.nonzero(within & core[:, None] & core[listed.rows])
    b = listed.rows[a, place]
    root = roots(len(core), a, b)
    # A link can be missing from both lists only if all of both lists is within reach.
    full = np.flatnonzero(core & within[:, -1])
    groups = numbered(root[full])
    if not groups.any():
        return a, b, root
    c, d = full[_bridges(Leaves(points[full], p), groups, reach)].T
    return np.append(a, c), np.append(b, d), roots(len(core), root[c], root[d])[root]


def _bridges(leaves: Leaves, groups: Ints, reach: float) -> Ints:
    """(links, 2): one pair of rows within reach each time that two groups turn out to touch."""
    joined, bridges = np.arange(groups.max() + 1), []
    first = np.array([groups[rows[0]] for rows in leaves.members])
    mixed = np.array([np.ptp(groups[rows]) > 0 for rows in leaves.members])
    for leaf, own in enumerate(leaves.members):
        report(f"Joining cores: {leaf / len(leaves.members):.0%}")
        near = leaves.near(leaf, reach)
        near = near[near > leaf]
        if not mixed[leaf]:  # Leaves that lie wholly in this leaf's cluster have nothing to add.
            near = near[mixed[near] | (joined[first[near]] != joined[first[leaf]])]
            if not len(near):
                continue
        others = leaves.around(leaf, near, reach)
        if np.ptp(joined[groups[own]]) == 0:
            others = others[joined[groups[others]] != joined[first[leaf]]]
        for rows, distances in leaves.tiles(own, others):
            touching = (distances < reach) & (joined[groups[rows], None] != joined[groups[others]])
            i, j = np.divmod(np.flatnonzero(touching), len(others))
            a, b = rows[i], others[j]
            while len(a):
                shortest = distances[i, j].argmin()
                bridges.append((a[shortest], b[shortest]))
                kept, lost = joined[groups[[a[shortest], b[shortest]]]]
                joined[joined == lost] = kept
                apart = joined[groups[a]] != joined[groups[b]]
                a, b, i, j = a[apart], b[apart], i[apart], j[apart]
    return np.array(bridges, dtype=np.intp).reshape(-1, 2)


def _borders(
    points: Floats, p: float, reach: float, clusters: Ints, waves: Ints
) -> tuple[Ints, Ints]:
    """The rows that are not cores but have one within reach, and the first core to reach each."""
    core, owners = clusters != NOISE, np.full(len(points), -1)
    turn = clusters * len(points) + waves
    leaves = Leaves(points, p, size=256)
    for leaf, own in enumerate(leaves.members):
        report(f"Finding borders: {leaf / len(leaves.members):.0%}")
        if core[own].all():
            continue
        cores = leaves.around(leaf, leaves.near(leaf, reach), reach)
        cores = cores[core[cores]]
        if len(cores):
            cores = cores[turn[cores].argsort()]
            for rows, distances in leaves.tiles(own[~core[own]], cores):
                within = distances < reach
                owners[rows] = np.where(within.any(axis=1), cores[within.argmax(axis=1)], -1)
    border = np.flatnonzero(owners >= 0)
    return border, owners[border]


def _in_turn(clusters: Ints, waves: Ints) -> Ints:
    """Waves renumbered so that each cluster starts when the one before it is complete."""
    lengths = np.zeros(clusters.max() + 2, np.intp)
    np.maximum.at(lengths, clusters + 1, waves + 1)
    return np.where(clusters == NOISE, -1, lengths.cumsum()[clusters] + waves)
