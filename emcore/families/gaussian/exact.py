"""Gaussian densities and statistics from differences to each mean.

This is slower than products with features, but it keeps every digit for clusters that are tight
and far apart, needs little memory with many columns, and handles blank cells exactly.
"""

from typing import NamedTuple

import numpy as np

from emcore.arrays import Bools, Floats, Ints, slices
from emcore.families.gaussian.moments import TINY, Moments
from emcore.families.gaussian.structures import diagonals, from_diagonals, symmetric
from emcore.memory import aligned_empty

LOG_2PI = float(np.log(2 * np.pi))


class Gaussians:
    """k Gaussians, factored once. With Σ = LLᵀ, the whitener L⁻¹ turns each into N(0, I)."""

    def __init__(self, means: Floats, covariances: Floats, axis_aligned: bool) -> None:
        self.means, self.covariances, self.axis_aligned = means, covariances, axis_aligned
        if axis_aligned:
            self.roots = np.sqrt(diagonals(covariances))
            self.precisions = from_diagonals(self.roots**-2)
        else:
            factors = np.asarray(np.linalg.cholesky(covariances), dtype=np.float64)
            self.roots = diagonals(factors)
            # Rows of equal size, so that the inverse is as accurate in any units.
            self.whiteners = np.linalg.inv(factors / self.roots[:, :, None]) / self.roots[:, None]
            self.precisions = self.whiteners.swapaxes(1, 2) @ self.whiteners
        self.log_peaks = -0.5 * means.shape[1] * LOG_2PI - np.add.reduce(np.log(self.roots), 1)


class GapGroup(NamedTuple):
    """Rows that have the same number q of blanks."""

    rows: Ints  # (m,)
    pattern: Ints  # (m,): which row of `columns` each has
    columns: Ints  # (patterns, q)


def gap_groups(blank: Bools) -> list[GapGroup]:
    """Group the rows of a (rows, d) mask, so that one call solves many patterns at once."""
    counts = blank.sum(axis=1)
    groups = []
    for q in np.unique(counts[counts > 0]).tolist():
        members = np.flatnonzero(counts == q)
        for part in slices(len(members), max(1, 100_000 // q**2)):
            rows = members[part]
            columns = np.nonzero(blank[rows])[1].reshape(-1, q)
            patterns, pattern = np.unique(columns, axis=0, return_inverse=True)
            groups.append(GapGroup(rows, pattern.ravel(), patterns))
    return groups


class Block:
    """Some rows as differences to each mean, with blanks at their conditional expectation.

    With P = Σ⁻¹, blank columns m and observed columns o:
        E[x_m | x_o] = μ_m - P_mm⁻¹ P_mo (x_o - μ_o),   Cov[x_m | x_o] = P_mm⁻¹,
        log N(x_o) = log N(completed x) + ½ log|2π P_mm⁻¹|.
    """

    def __init__(self, gaussians: Gaussians, x: Floats, groups: list[GapGroup]) -> None:
        self.gaussians, self.groups = gaussians, groups
        self.differences, self._work = aligned_empty(2, *gaussians.means.shape, len(x))
        columns = x.T if x.strides[0] == x.itemsize else x.T.copy()
        np.subtract(columns, gaussians.means[:, :, None], out=self.differences)  # (k, d, rows)
        self.conditionals: list[Floats] = []
        if groups:
            self.blank = np.isnan(x.T)
            np.copyto(self.differences, 0.0, where=self.blank)
            if not gaussians.axis_aligned:
                self._complete()

    def _complete(self) -> None:
        precisions = self.gaussians.precisions
        k, _, n = self.differences.shape
        pulls = np.matmul(precisions, self.differences, out=self._work).reshape(k, -1)
        for rows, pattern, columns in self.groups:
            minors = precisions[:, columns[:, :, None], columns[:, None, :]]
            conditional = 1 / minors if columns.shape[1] == 1 else np.linalg.inv(minors)
            self.conditionals.append(np.asarray(conditional, dtype=np.float64))
            cells = columns[pattern] * n + rows[:, None]
            self.differences.reshape(k, -1)[:, cells] = -np.einsum(
                "kmij,kmj->kmi", conditional.take(pattern, axis=1), pulls.take(cells, axis=1)
            )

    def log_density(self) -> Floats:
        gaussians = self.gaussians
        if gaussians.axis_aligned:
            white = np.divide(self.differences, gaussians.roots[:, :, None], out=self._work)
        else:
            white = np.matmul(gaussians.whiteners, self.differences, out=self._work)
        densities: Floats = gaussians.log_peaks[:, None] - 0.5 * np.einsum(
            "kdn,kdn->kn", white, white
        )
        if self.groups and gaussians.axis_aligned:
            densities += (np.log(gaussians.roots) + 0.5 * LOG_2PI) @ self.blank
        for (rows, pattern, columns), conditional in zip(
            self.groups, self.conditionals, strict=False
        ):
            volumes = 0.5 * (columns.shape[1] * LOG_2PI + np.linalg.slogdet(conditional)[1])
            densities[:, rows] += volumes.take(pattern, axis=1)
        return densities

    def moments(self, responsibilities: Floats) -> Moments:
        """The block's statistics. This uses up the differences."""
        sizes = responsibilities.sum(axis=1)
        shifts = self.differences @ responsibilities[:, :, None]
        shifts /= np.maximum(sizes, TINY)[:, None, None]
        self.differences -= shifts
        weighted = np.multiply(self.differences, responsibilities[:, None, :], out=self._work)
        if self.gaussians.axis_aligned:
            variances = np.einsum("kdn,kdn->kd", weighted, self.differences)
            if self.groups:
                variances += (responsibilities @ self.blank.T) * self.gaussians.roots**2
            scatters = from_diagonals(variances)
        else:
            scatters = weighted @ self.differences.swapaxes(1, 2)
            if self.groups:
                scatters += self._uncertainty(responsibilities)
            scatters = symmetric(scatters)
        return Moments(sizes, self.gaussians.means + shifts[:, :, 0], scatters)

    def _uncertainty(self, responsibilities: Floats) -> Floats:
        """(k, d, d): Σ r Cov[x_m | x_o]. Leaving it out would understate the covariances."""
        k, d = self.gaussians.means.shape
        total, components = np.zeros(k * d * d), np.arange(k)[:, None]
        for (rows, pattern, columns), conditional in zip(
            self.groups, self.conditionals, strict=True
        ):
            slots = components * len(columns) + pattern
            shares = np.bincount(slots.ravel(), responsibilities.take(rows, axis=1).ravel())
            cells = components * d * d + (columns[:, :, None] * d + columns[:, None, :]).ravel()
            weighted = conditional * shares.reshape(k, -1, 1, 1)
            total += np.bincount(cells.ravel(), weighted.ravel(), minlength=len(total))
        return total.reshape(k, d, d)
