"""Each row's nearest centre and each cluster's sums, kept up to date as the centres move.

Three things make a step cheap, and none of them can change its result:

- A row is skipped until the centres have moved far enough to close its lead (after Hamerly).
- Distances are screened in single precision; a row too close to call is decided in double.
- Only rows that changed cluster touch the sums. They are added without rounding, so the sums do
  not depend on the path that led to them.
"""

import numpy as np
from numpy.typing import NDArray

from emcore.arrays import Floats, Ints, slices
from emcore.clustering.norms import TILE, nearest

SINGLE_EPSILON = 2.0**-23
SINGLE_RANGE = 1e12  # Screened coordinates stay within this factor of 1, so their squares fit.
SUMMED_RANGE = 1e7  # The sums hold about 20 digits, so values this far below the largest keep 13.


class Partition:
    def __init__(self, points: Floats, offsets: Floats, weights: Floats | None, k: int) -> None:
        """points: where distances are measured. offsets: what is summed."""
        n, e = points.shape
        self.points, self.offsets, self.weights, self.k = points, offsets, weights, k
        self.block = max(256, min(4 * TILE // k, 4 * TILE // e, 8192))
        lengths = np.einsum("ij,ij->i", points, points)
        self.scatter = float(lengths.sum() if weights is None else lengths @ weights)  # Σ w |x|²
        self.unit = float(np.sqrt(lengths.max())) or 1.0
        self.features = np.empty((n, e + 2), dtype=np.float32)  # (x, 1, |x|²), in that unit
        staging = np.ones((e + 2, min(n, self.block)), dtype=np.float32)
        for rows in slices(n, self.block):
            part = staging[:, : rows.stop - rows.start]
            np.multiply(points[rows].T, 1 / self.unit, out=part[:e], casting="same_kind")
            part[-1] = lengths[rows] / self.unit**2
            self.features[rows] = part.T

        self.labels = np.full(n, k, dtype=np.intp)  # Cluster k holds rows not yet placed.
        self.centres: Floats | None = None
        self.travel = 0.0  # The most by which any row's lead can have shrunk so far.
        self.due = np.full(n, -np.inf)  # The travel at which each row needs another look.
        self.mask = (1 << (k - 1).bit_length()) - 1
        self.numbers = np.arange(k, dtype=np.int32)[:, None]

        largest = np.append(np.maximum(offsets.max(axis=0), -offsets.min(axis=0)), 1)
        bound = largest * (n if weights is None else weights.sum())  # No sum can exceed this.
        # Adding and removing 1.5 × 2^b rounds a value to a multiple of 2^(b - 52).
        self.coarse = np.ldexp(1.5, np.frexp(bound)[1] + 1)[:, None]
        self.fine = np.ldexp(self.coarse, n.bit_length() - 51)
        self.limbs = np.zeros((2, len(largest), k))
        sample = np.abs(offsets[:: 1 + n // 200])
        small = np.where(sample > 0, sample, np.inf) * SUMMED_RANGE < largest[:-1]
        self.sums_are_precise = bool(small.mean(axis=0).max(initial=0) < 0.1) and (
            weights is None or weights[weights > 0].min() * SUMMED_RANGE > weights.max()
        )

    def totals(self) -> tuple[Floats, Floats]:
        """Each cluster's Σ w × offset, (k, d), and its Σ w, (k,)."""
        totals = self.limbs[0] + self.limbs[1]
        return totals[:-1].T, totals[-1]

    def move_to(self, centres: Floats) -> None:
        scaled, n = centres / self.unit, len(self.labels)
        if np.abs(scaled).max() > SINGLE_RANGE:
            self.centres, self.travel, self.due[:] = None, 0.0, -np.inf
            for part in slices(n, self.block):
                self._relabel(part, nearest(centres, self.points[part]))
            return
        if self.centres is not None:
            # The nearest centre recedes, and another approaches, by at most their two moves.
            moves = np.sqrt(np.square((centres - self.centres) / self.unit).sum(axis=1))
            self.travel += float(np.sort(moves)[-2:].sum())
        if self.travel > 1e3:  # Any more, and small moves would be lost in rounding.
            self.travel, self.due[:] = 0.0, -np.inf
        self.centres = centres
        terms = np.ones((self.k, self.features.shape[1]), dtype=np.float32)  # (-2c, |c|², 1)
        terms[:, :-2], terms[:, -2] = -2 * scaled, np.square(scaled).sum(axis=1)
        (due,) = (self.due <= self.travel).nonzero()
        everything = len(due) > 0.7 * n  # Then picking rows out costs more than it saves.
        for part in slices(n if everything else len(due), self.block):
            rows: slice | Ints = part if everything else due[part]
            features = self.features[part] if everything else self.features.take(due[part], axis=0)
            labels, leads = self._screened(terms, features)
            (close,) = (leads <= 0).nonzero()
            if len(close):
                labels[close] = nearest(centres, self.points[_picked(rows, close)])
            self.due[rows] = leads + np.float64(self.travel)
            self._relabel(rows, labels)

    def _screened(
        self, terms: NDArray[np.float32], features: NDArray[np.float32]
    ) -> tuple[Ints, NDArray[np.float32]]:
        """Each row's nearest centre, and a lower bound on how much further the next one is."""
        squares = terms @ features.T
        # With its centre's number in the last bits, a minimum tells where it came from. This is
        # several times quicker than argmin along a short axis.
        bits = squares.view(np.int32)
        bits &= ~self.mask
        bits |= self.numbers
        first = squares.min(axis=0)
        labels = (first.view(np.int32) & self.mask).astype(np.intp)
        squares.ravel()[labels * len(first) + np.arange(len(first))] = np.inf
        second = squares.min(axis=0)
        # The product is off by at most γ (|x| + |c|)², and |c| ≤ |x| + distance.
        gamma = (features.shape[1] + 4) * SINGLE_EPSILON / 2
        slack = features[:, -1] * (8 * gamma) + SINGLE_RANGE**-2
        share = 4 * gamma + 2 * (self.mask + 1) * SINGLE_EPSILON
        upper = np.sqrt(np.abs(first) * (1 + share) + slack)
        lower = np.sqrt(np.maximum(second * (1 - share) - slack, 0))
        return labels, lower - upper

    def _relabel(self, rows: slice | Ints, labels: Ints) -> None:
        before = self.labels[rows]
        (changed,) = (labels != before).nonzero()
        if not len(changed):
            return
        moved, columns = _picked(rows, changed), np.arange(len(changed))
        signs = np.zeros((self.k + 1, len(changed)))
        signs[labels[changed], columns], signs[before[changed], columns] = 1, -1
        values = np.ones((len(self.coarse), len(changed)))
        self.offsets.T.take(moved, axis=1, out=values[:-1], mode="clip")
        if self.weights is not None:
            values *= self.weights[moved]
        for limb, rounder in zip(self.limbs, (self.coarse, self.fine), strict=True):
            rounded = values + rounder
            rounded -= rounder
            limb += rounded @ signs[:-1].T
            values -= rounded
        self.labels[rows] = labels


def _picked(rows: slice | Ints, positions: Ints) -> Ints:
    return positions + rows.start if isinstance(rows, slice) else rows[positions]
