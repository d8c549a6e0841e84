"""Finding near rows without measuring every pair."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints, slices
from emcore.distances import pairwise
from emcore.progress import report

LEAF_SIZE = 64
BLOCK = 500_000  # The most distances held at once.
SAME_DISTANCE = 1 + 1e-9  # Distances within this ratio differ only by rounding.


class Neighbours(NamedTuple):
    """Each row's nearest rows, nearest first. A row counts as its own neighbour."""

    rows: Ints  # (n, count)
    distances: Floats  # (n, count)


def blocks(n: int, width: int) -> Iterator[slice]:
    """Slices of n rows that can each be measured against `width` others at once."""
    return slices(n, max(1, BLOCK // max(width, 1)))


class Leaves:
    """The leaves of a k-d tree: small groups of nearby rows, each with the box around it."""

    def __init__(self, points: Floats, p: float, size: int = LEAF_SIZE) -> None:
        self.p, self.columns = p, np.ascontiguousarray(points.T)
        # Boxes rule out less in more dimensions, where large tiles are quicker.
        size = max(size, min(32 * points.shape[1], 512))
        self.members = self._split(np.arange(len(points)), size)
        order = np.concatenate(self.members)
        starts = np.cumsum([0] + [len(rows) for rows in self.members[:-1]])
        self.low = np.minimum.reduceat(self.columns[:, order], starts, axis=1)
        self.high = np.maximum.reduceat(self.columns[:, order], starts, axis=1)

    def _split(self, rows: Ints, size: int) -> list[Ints]:
        """Halve along the widest column. Leaves keep at least size / 2 rows."""
        if len(rows) <= size:
            return [rows]
        values, half = self.columns.take(rows, axis=1), len(rows) // 2
        widest = (values.max(axis=1) - values.min(axis=1)).argmax()
        rows = rows[values[widest].argpartition(half)]
        return self._split(rows[:half], size) + self._split(rows[half:], size)

    def _gaps(self, leaf: int, low: Floats, high: Floats) -> Floats:
        """The least distance from a leaf's box to each of these boxes."""
        gaps = np.maximum(low - self.high[:, leaf, None], self.low[:, leaf, None] - high)
        np.maximum(gaps, 0, out=gaps)
        # For any other order the widest gap is a lower bound, which is all that is needed.
        least: Floats = np.linalg.norm(gaps, self.p if self.p in (1, 2) else np.inf, axis=0)
        return least

    def near(self, leaf: int, radius: float) -> Ints:
        """The other leaves that may hold a row closer than radius to a row of this one."""
        close = self._gaps(leaf, self.low, self.high) < radius
        close[leaf] = False
        return close.nonzero()[0]

    def around(self, leaf: int, others: Ints, radius: float) -> Ints:
        """The leaf's own rows, then the rows of `others` that are closer than radius to its box."""
        if not len(others):
            return self.members[leaf]
        rows = np.concatenate([self.members[other] for other in others.tolist()])
        values = self.columns.take(rows, axis=1)
        return np.concatenate([self.members[leaf], rows[self._gaps(leaf, values, values) < radius]])

    def tiles(self, rows: Ints, others: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Some of `rows` at a time, with their distances to `others`."""
        targets = self.columns.take(others, axis=1).T
        for some in blocks(len(rows), len(others)):
            yield rows[some], pairwise(self.columns.take(rows[some], axis=1).T, targets, self.p)


def nearest(points: Floats, p: float, count: int, keep: int) -> tuple[Floats, Neighbours]:
    """Each row's distance to its count-th nearest row, and its `keep` nearest rows. If count is
    the larger, those kept are spread evenly over the count nearest."""
    n = len(points)
    most = max(count, keep)
    ranks = np.linspace(0, most - 1, keep).round().astype(np.intp)
    leaves = Leaves(points, p, max(LEAF_SIZE, 2 * most))
    kth, found = np.empty(n), Neighbours(np.empty((n, keep), np.intp), np.empty((n, keep)))
    for leaf, own in enumerate(leaves.members):
        report(f"Finding neighbours: {leaf / len(leaves.members):.0%}")
        # Every row has enough neighbours within this bound in its own leaf alone.
        bound = max(np.partition(d, most - 1)[:, most - 1].max() for _, d in leaves.tiles(own, own))
        others = leaves.around(leaf, leaves.near(leaf, bound), bound)
        for rows, distances in leaves.tiles(own, others):
            places, least = _smallest(distances, most)
            kth[rows] = least[:, count - 1]
            found.rows[rows], found.distances[rows] = others[places[:, ranks]], least[:, ranks]
    return kth, found


def _smallest(distances: Floats, count: int) -> tuple[Ints, Floats]:
    """The places and values of each row's smallest entries, in order."""
    # Sorting is much quicker than arg-sorting, so each place rides in its value's last few bits.
    width = distances.shape[1]
    spare = (1 << width.bit_length()) - 1
    keys = np.bitwise_and(distances.view(np.int64), ~spare, order="C")
    keys |= np.arange(width)
    keys.partition(count - 1)
    places = np.sort(keys[:, :count]) & spare
    return places, distances[np.arange(len(distances))[:, None], places]


def distinct(rows: np.ndarray) -> tuple[Ints, Ints, Ints]:
    """The first row of each set of equal rows, in the data's order; each row's set; their sizes."""
    order = np.lexsort(rows.T)
    changes = np.append(True, (rows[order[1:]] != rows[order[:-1]]).any(axis=1))
    first = np.empty(len(rows), np.intp)
    first[order] = order[changes][changes.cumsum() - 1]
    return np.unique(first, return_inverse=True, return_counts=True)


def require_few_rows(n: int, most: int, method: str) -> None:
    if n > most:
        raise ValueError(
            f"{method} compares rows in pairs, so it takes at most {most:,} rows, and the data has "
            f"{n:,}. Use a sample of the rows."
        )
