"""Merging the closest clusters until one is left, many pairs at a time.

Under complete, average and Ward linkage a merged cluster is never nearer to a third than the
nearer of its parts was. So two clusters that are each other's nearest will merge whatever else
happens, and all such pairs can merge at once.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints, slices
from emcore.distances import pairwise_squared
from emcore.progress import report

ROWS = 32  # Clusters worked on at once, so that their distances stay in cache.


class Links(NamedTuple):
    """Merges in any order: a row from each of the two clusters, and their distance."""

    a: Ints
    b: Ints
    heights: Floats


class Clusters(ABC):
    """Clusters in numbered slots. A slot of size 0 is vacant."""

    sizes: Floats

    @abstractmethod
    def distances(self, slots: Ints) -> Floats:
        """A new (slots, all slots) array."""

    @abstractmethod
    def merge(self, a: Ints, b: Ints) -> None:
        """Let the slots a stand for a and b together. The caller then updates the sizes."""

    @abstractmethod
    def keep(self, slots: Ints) -> None:
        """Drop every other slot, and renumber."""


class Centroids(Clusters):
    """Ward's distance, squared: 2 n_a n_b / (n_a + n_b) × |mean_a - mean_b|²."""

    def __init__(self, points: Floats, sizes: Ints) -> None:
        self.means, self.sizes = np.array(points, order="F"), sizes.astype(np.float64)

    def distances(self, slots: Ints) -> Floats:
        halves = 0.5 / np.maximum(self.sizes, 1)
        squares = pairwise_squared(self.means[slots], self.means)
        squares /= halves[slots, None] + halves
        return squares

    def merge(self, a: Ints, b: Ints) -> None:
        share = self.sizes[b] / (self.sizes[a] + self.sizes[b])
        self.means[a] += share[:, None] * (self.means[b] - self.means[a])

    def keep(self, slots: Ints) -> None:
        self.means, self.sizes = np.asfortranarray(self.means[slots]), self.sizes[slots]


class Table(Clusters):
    """Complete or average linkage on a table of all distances, which is overwritten."""

    def __init__(self, table: Floats, sizes: Ints, average: bool) -> None:
        self.table, self.sizes = np.ascontiguousarray(table), sizes.astype(np.float64)
        self.average = average

    def distances(self, slots: Ints) -> Floats:
        return self.table[slots]

    def _combined(self, first: Floats, second: Floats, share: Floats) -> Floats:
        if not self.average:
            return np.maximum(first, second, out=first)
        second -= first  # (n_a d_a + n_b d_b) / (n_a + n_b)
        second *= share
        return np.add(first, second, out=first)

    def merge(self, a: Ints, b: Ints) -> None:
        shares = self.sizes[b] / (self.sizes[a] + self.sizes[b])
        for some in slices(len(a), ROWS):
            rows = self._combined(self.table[a[some]], self.table[b[some]], shares[some, None])
            among = self._combined(rows[:, a[some]], rows[:, b[some]], shares[some])
            rows[:, a[some]] = np.maximum(among, among.T)  # Symmetric in spite of rounding.
            self.table[a[some]] = rows
            for others in slices(len(self.table), 512):
                self.table[others, a[some]] = rows[:, others].T

    def keep(self, slots: Ints) -> None:
        # In the same memory: each row moves to a place that has already been read.
        smaller = self.table.reshape(-1)[: len(slots) ** 2].reshape(len(slots), -1)
        for some in slices(len(slots), ROWS):
            smaller[some] = self.table[slots[some]].take(slots, axis=1)
        self.table, self.sizes = smaller, self.sizes[slots]


def merged(clusters: Clusters) -> Links:
    """Merge until one cluster is left."""
    n = left = len(clusters.sizes)
    rows, partner = np.arange(n), np.zeros(n, np.intp)
    # A stale slot has lost its partner, and its gap is only a lower bound.
    gap, stale, budget = np.zeros(n), np.ones(n, bool), n
    links = Links(np.empty(n - 1, np.intp), np.empty(n - 1, np.intp), np.empty(n - 1))
    while left > 1:
        # Where many clusters share one partner, looking again for all of them after each merge
        # would be cubic. Those with the smallest gaps are the likeliest to merge next.
        slots = np.flatnonzero(stale)
        slots = slots[gap[slots].argsort(kind="stable")[:budget]]
        vacant = np.where(clusters.sizes > 0, 0, np.inf)
        for some in slices(len(slots), ROWS):
            report(f"Merging: {left:,} clusters left")
            distances, each = clusters.distances(slots[some]), np.arange(len(slots[some]))
            if left < len(rows):
                distances += vacant
            distances[each, slots[some]] = np.inf
            partner[slots[some]] = closest = distances.argmin(axis=1)
            gap[slots[some]] = distances[each, closest]
        stale[slots] = False

        a, b = _mutual(partner, gap, np.flatnonzero(~stale & (clusters.sizes > 0)))
        budget = 8 * len(a) + 8 if len(a) else 2 * budget
        done = slice(n - left, n - left + len(a))
        links.a[done], links.b[done], links.heights[done] = rows[a], rows[b], gap[a]
        clusters.merge(a, b)
        clusters.sizes[a] += clusters.sizes[b]
        clusters.sizes[b], left = 0, left - len(a)
        changed = np.zeros(len(rows), bool)
        changed[a] = changed[b] = True
        stale = (stale | changed[partner]) & (clusters.sizes > 0)
        if left < 0.6 * len(rows):
            slots = np.flatnonzero(clusters.sizes)
            partner = np.minimum(slots.searchsorted(partner[slots]), left - 1)
            rows, gap, stale = rows[slots], gap[slots], stale[slots]
            clusters.keep(slots)
    return links


def _mutual(partner: Ints, gap: Floats, slots: Ints) -> tuple[Ints, Ints]:
    """Those of the slots whose partner has nothing nearer, with their partners, no slot twice."""
    a = slots[gap[slots] <= gap[partner[slots]]]
    b = partner[a]
    # Ties make chains of pairs. A scrambled rank lets many pairs along a chain go first.
    rank = a * 2_654_435_761 % 2**32
    first = np.full(len(gap), 2**32)
    first[a] = rank
    np.minimum.at(first, b, rank)
    won = (first[a] == rank) & (first[b] == rank)
    return a[won], b[won]
