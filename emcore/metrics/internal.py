"""How compact and how far apart clusters are, judged from the data alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, as_numbers
from emcore.clustering.result import NOISE
from emcore.distances import Distance, as_mixed_rows, pairwise
from emcore.metrics.labels import BLANK, Undefined, coded, compacted
from emcore.metrics.tiles import tiles

INTERNAL_ROWS = (
    "Noise points and rows with a blank cell are left out, so a method that calls many rows noise "
    "is judged on the easier ones."
)
COINCIDENT = 1e-10  # Centres closer than this share of their clusters' size differ by rounding.


@dataclass(frozen=True, eq=False)
class _Clusters:
    """The rows that count, sorted so that each cluster is one run of them."""

    n_all: int
    rows: Ints  # Where each point is in the data.
    points: Floats
    p: float
    codes: Ints
    sizes: Ints
    names: list[Any]

    @cached_property
    def ends(self) -> Ints:
        return self.sizes.cumsum()

    @cached_property
    def centres(self) -> Floats:
        centres: Floats = np.add.reduceat(self.points, self.ends - self.sizes) / self.sizes[:, None]
        return centres

    def offsets(self) -> Floats:
        """Each point less the centre of its cluster."""
        offsets = self.centres.repeat(self.sizes, axis=0)
        return np.subtract(self.points, offsets, out=offsets)

    def members(self) -> Iterator[Floats]:
        return (self.points[a:b] for a, b in zip(self.ends - self.sizes, self.ends, strict=True))

    def name(self, code: int) -> str:
        name = self.names[code]
        return str(name + 1) if type(name) is int else f'"{name}"'


def _clusters(
    x: ArrayLike, labels: ArrayLike, distance: Distance | None, reference: ArrayLike | None
) -> _Clusters:
    data, (names, codes) = as_numbers(x) if distance is None else as_mixed_rows(x), coded(labels)
    for what, given in (("labels", codes), ("reference labels", reference)):
        if given is not None and np.size(given) != len(data):
            raise ValueError(f"The data has {len(data)} rows, but {np.size(given)} {what}.")
    if data.dtype.kind in "fiub":
        complete = ~np.isnan(data).any(axis=1)
    else:
        complete = np.all([coded(column)[1] != BLANK for column in data.T], axis=0)
    clustered = (codes != BLANK) & (codes != (names.index(NOISE) if NOISE in names else BLANK))
    rows = np.flatnonzero(complete & clustered)
    names, codes, sizes = compacted(names, codes[rows])
    if len(sizes) < 2:
        left = "" if len(rows) == len(data) else "Without noise and rows with blanks, "
        count = "there is only one cluster" if len(sizes) else "there are no clusters"
        raise Undefined(f"{left}{count}, and this metric compares two or more.".capitalize())
    if len(sizes) == len(rows):
        raise Undefined("Every row is a cluster of its own, so no cluster has a spread.")
    # A stable sort of small integers is a radix sort.
    rows = rows[np.argsort(codes.astype(np.min_scalar_type(len(sizes))), kind="stable")]
    if distance is None:
        points, p = data[rows], 2.0
        points -= _exact_origin(points)
    else:  # Learnt from noise points too, as it was when the clusters were found.
        classes = None if reference is None else np.asarray(reference, dtype=object)[complete]
        space = distance.space(data[complete], classes)
        points, p = space.points[(complete.cumsum() - 1)[rows]], space.p
    return _Clusters(len(data), rows, points, p, np.arange(len(sizes)).repeat(sizes), sizes, names)


def _exact_origin(points: Floats) -> Floats:
    """In each column the value nearest 0. Taking it away removes an offset such as a timestamp's,
    and unlike taking away the mean it cannot round off a tight cluster near 0."""
    return np.array([column[np.abs(column).argmin()] for column in points.T])


class _Cohesion:
    """Each row's mean distance to its own cluster and to the nearest other one.

    A row meets the other rows in their sorted order, so one running sum for each row is enough,
    however many clusters there are.
    """

    def __init__(self, clusters: _Clusters) -> None:
        self.clusters = clusters
        n = len(clusters.rows)
        self.running, self.own, self.nearest = np.zeros(n), np.zeros(n), np.full(n, np.inf)

    def add(self, rows: slice, others: slice, distances: Floats) -> None:
        codes, sizes, ends = self.clusters.codes, self.clusters.sizes, self.clusters.ends
        first, last = codes[others.start], codes[others.stop - 1]
        if others.stop < ends[first]:  # The usual tile: all within one cluster, which goes on.
            self.running[rows] += distances @ np.ones(distances.shape[1])
            return
        sums = np.add.reduceat(distances, np.append(0, ends[first:last] - others.start), axis=1)
        sums[:, 0] += self.running[rows]
        self.running[rows] = 0
        if others.stop < ends[last]:
            self.running[rows], sums = sums[:, -1], sums[:, :-1]
        finished = np.arange(first, first + sums.shape[1])
        own = codes[rows, None] == finished
        self.own[rows] += sums.sum(axis=1, where=own)
        nearest = (sums / sizes[finished]).min(axis=1, where=~own, initial=np.inf)
        np.minimum(self.nearest[rows], nearest, out=self.nearest[rows])


def silhouette_values(
    x: ArrayLike,
    labels: ArrayLike,
    distance: Distance | None = None,
    reference: ArrayLike | None = None,
) -> Floats:
    """(n,): (b - a) / max(a, b), where a is a row's mean distance to the rest of its cluster and b
    to the nearest other cluster. It is 0 for a row alone in its cluster and NaN for one left out.

    reference: labels for a distance that is learnt from them, such as VDM.
    """
    clusters = _clusters(x, labels, distance, reference)
    cohesion = _Cohesion(clusters)
    for rows, columns, distances in tiles(clusters.points, clusters.p):
        cohesion.add(rows, columns, distances)
        if rows != columns:
            cohesion.add(columns, rows, distances.T)
    companions = clusters.sizes[clusters.codes] - 1
    a, b = cohesion.own / np.maximum(companions, 1), cohesion.nearest
    larger = np.maximum(a, b)
    if not larger.any():
        raise Undefined("All rows are the same, so there are no distances to compare.")
    values = np.full(clusters.n_all, np.nan)
    values[clusters.rows] = np.where(companions > 0, b - a, 0) / np.where(larger > 0, larger, 1)
    return values


def silhouette(
    x: ArrayLike,
    labels: ArrayLike,
    distance: Distance | None = None,
    reference: ArrayLike | None = None,
) -> float:
    """The mean of `silhouette_values`, from -1 to 1. Higher is better."""
    return float(np.nanmean(silhouette_values(x, labels, distance, reference)))


def dunn(
    x: ArrayLike,
    labels: ArrayLike,
    distance: Distance | None = None,
    reference: ArrayLike | None = None,
) -> float:
    """The narrowest gap between clusters over the widest cluster's diameter. Higher is better."""
    clusters = _clusters(x, labels, distance, reference)
    codes, gap, diameter = clusters.codes, np.inf, 0.0
    for rows, columns, distances in tiles(clusters.points, clusters.p):
        if codes[rows.start] == codes[columns.stop - 1]:
            diameter = max(diameter, distances.max())
        elif codes[rows.stop - 1] < codes[columns.start]:
            gap = min(gap, distances.min())
        else:
            same = codes[rows, None] == codes[columns]
            diameter = distances.max(where=same, initial=diameter)
            gap = distances.min(where=~same, initial=gap)
    if diameter == 0:
        raise Undefined("The rows within each cluster are identical, so no cluster has a width.")
    return float(gap / diameter)


def davies_bouldin(
    x: ArrayLike,
    labels: ArrayLike,
    distance: Distance | None = None,
    reference: ArrayLike | None = None,
) -> float:
    """The usual Davies-Bouldin index: scatter is the mean distance to the centre. Lower is best."""
    clusters = _clusters(x, labels, distance, reference)
    offsets = clusters.offsets()
    if clusters.p == 2:
        lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    else:
        lengths = pairwise(np.zeros_like(offsets[:1]), offsets, clusters.p)[0]
    return _worst_overlaps(clusters, np.bincount(clusters.codes, lengths) / clusters.sizes)


def davies_bouldin_pairwise(
    x: ArrayLike,
    labels: ArrayLike,
    distance: Distance | None = None,
    reference: ArrayLike | None = None,
) -> float:
    """Zhou's Davies-Bouldin index: scatter is the mean distance between two rows of a cluster."""
    clusters = _clusters(x, labels, distance, reference)
    totals = [
        sum(tile.sum() * (1 if i == j else 2) for i, j, tile in tiles(members, clusters.p))
        for members in clusters.members()
    ]
    pairs = np.maximum(clusters.sizes * (clusters.sizes - 1), 1)
    return _worst_overlaps(clusters, np.array(totals) / pairs)


def _worst_overlaps(clusters: _Clusters, scatters: Floats) -> float:
    """The mean over i of max_j (scatter_i + scatter_j) / distance(centre_i, centre_j)."""
    worst = np.zeros(len(scatters))
    for rows, columns, apart in tiles(clusters.centres, clusters.p):
        if rows == columns:
            np.fill_diagonal(apart, np.inf)
        both = scatters[rows, None] + scatters[columns]
        for i, j in np.argwhere(apart <= COINCIDENT * both)[:1]:
            raise Undefined(
                f"The centres of clusters {clusters.name(rows.start + i)} and "
                f"{clusters.name(columns.start + j)} coincide, and this index divides by the "
                "distance between them."
            )
        both /= apart
        worst[rows] = np.maximum(worst[rows], both.max(axis=1))
        worst[columns] = np.maximum(worst[columns], both.max(axis=0))
    return float(worst.mean())


def calinski_harabasz(x: ArrayLike, labels: ArrayLike) -> float:
    """(between / (k - 1)) / (within / (n - k)), of sums of squares. Higher is better."""
    clusters = _clusters(x, labels, None, None)
    n, k = len(clusters.rows), len(clusters.sizes)
    offsets = clusters.offsets()
    within = np.square(offsets, out=offsets).sum()
    # Compared directly, since rounding in the centres leaves identical rows a tiny spread.
    if within == 0 or all((members == members[0]).all() for members in clusters.members()):
        raise Undefined("The rows within each cluster are identical, so no cluster has a spread.")
    middle = clusters.sizes @ clusters.centres / n
    between = clusters.sizes @ np.square(clusters.centres - middle).sum(axis=1)
    return float(between / (k - 1) / (within / (n - k)))
