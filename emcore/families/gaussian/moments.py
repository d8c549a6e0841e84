"""Sufficient statistics of Gaussians, and the features that give them by matrix products."""

from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats
from emcore.families.base import FEATURE_BYTES
from emcore.families.gaussian.structures import from_diagonals
from emcore.memory import aligned_empty

TINY = 1e-300  # Stands in for the size of a component that has no rows, so that 0 / 0 is 0.


class Moments(NamedTuple):
    sizes: Floats  # (k,): Σ r
    means: Floats  # (k, d): Σ r x / Σ r
    scatters: Floats  # (k, d, d): Σ r (x - mean)(x - mean)ᵀ

    def merged(self, other: "Moments | None") -> "Moments":
        """The moments of both sets of rows, with no subtraction of large numbers."""
        if other is None:
            return self
        sizes = self.sizes + other.sizes
        share = other.sizes / np.maximum(sizes, TINY)
        gap = other.means - self.means
        # Step from the heavier mean: the lighter one may be far off and mean nothing.
        means = np.where(
            share[:, None] < 0.5,
            self.means + share[:, None] * gap,
            other.means - (self.sizes / np.maximum(sizes, TINY))[:, None] * gap,
        )
        between = outer(gap) * (self.sizes * share)[:, None, None]
        return Moments(sizes, means, self.scatters + other.scatters + between)


def outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None, :]


class Features:
    """(1, z, products z_i z_j) for z = x - centre, as a features × rows matrix.

    A Gaussian's log-density is linear in these, and its statistics are their weighted sums, so each
    half of an EM step is one matrix product. Rows with a blank have all-zero features.
    """

    def __init__(self, x: Floats, centre: Floats, axis_aligned: bool, has_blanks: bool) -> None:
        self.x, self.centre = x, centre
        self.axis_aligned, self.has_blanks = axis_aligned, has_blanks
        d = len(centre)
        self.i, self.j = (np.arange(d),) * 2 if axis_aligned else np.tri(d).T.nonzero()
        self.count = 1 + d + len(self.i)
        self._halves = np.where(self.i == self.j, -0.5, -1.0)
        self._entries = self.i * d + self.j
        self._positions = np.zeros((d, d), dtype=np.intp)
        self._positions[self.i, self.j] = np.arange(1 + d, self.count)
        self._positions[self.j, self.i] = self._positions[self.i, self.j]
        self._keeps = 8 * self.count * len(x) <= FEATURE_BYTES
        self._kept: dict[tuple[int, int], Floats] = {}

    def release(self) -> None:
        """Give back the memory. Features are built again if needed."""
        self._kept = {}

    def of(self, rows: slice) -> Floats:
        features = self._kept.get((rows.start, rows.stop))
        if features is None:
            features = self._build(rows)
            if self._keeps:
                self._kept[rows.start, rows.stop] = features
        return features

    def _build(self, rows: slice) -> Floats:
        d = len(self.centre)
        features = aligned_empty(self.count, rows.stop - rows.start)
        features[0] = 1
        z = np.subtract(self.x[rows].T, self.centre[:, None], out=features[1 : d + 1])
        if self.has_blanks:
            features[: d + 1, np.isnan(z).any(axis=0)] = 0
        if self.axis_aligned:
            np.square(z, out=features[d + 1 :])
        else:
            first = d + 1
            for i in range(d):
                np.multiply(z[i], z[i:], out=features[first : first + d - i])
                first += d - i
        return features

    def coefficients(self, means: Floats, precisions: Floats, log_peaks: Floats) -> Floats:
        """(k, features): log N = log_peak - ½ mᵀPm + (Pm)ᵀz - ½ zᵀPz, for m = mean - centre."""
        offsets = means - self.centre
        linear = np.matvec(precisions, offsets)
        constant = log_peaks - 0.5 * np.vecdot(linear, offsets)
        quadratic = precisions.reshape(len(means), -1).take(self._entries, axis=1) * self._halves
        return np.concatenate([constant[:, None], linear, quadratic], axis=1)

    def moments(self, sums: Floats) -> Moments:
        """From (k, features) weighted sums: scatter = Σ r zzᵀ - n m mᵀ."""
        d = len(self.centre)
        sizes, firsts = sums[:, 0], sums[:, 1 : d + 1]
        offsets = firsts / np.maximum(sizes, TINY)[:, None]
        if self.axis_aligned:
            scatters = from_diagonals(sums[:, d + 1 :] - firsts * offsets)
        else:
            scatters = sums.take(self._positions, axis=1) - outer(offsets) * sizes[:, None, None]
        return Moments(sizes, offsets + self.centre, scatters)
