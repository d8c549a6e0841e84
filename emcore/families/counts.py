"""What Poisson and Binomial data share: checks, blanks, and densities that suit huge counts.

With D(c, m) = c log(c / m) - (c - m), a Poisson's log-density is log_peak(c) - D(c, m). Written so,
no large terms cancel. A binomial is two Poissons, successes and failures, given their total.
"""

import math
from abc import abstractmethod
from functools import cached_property

import numpy as np

from emcore.arrays import EPSILON, CellError, Floats, Ints, Parameters, slices
from emcore.families.base import Family
from emcore.families.linear import LinearObservations, LinearSweep

LARGEST_COUNT = 2**53  # Doubles cannot hold every whole number beyond this.
# A matrix product loses c log c times the rounding error: about 1e-11 at this count.
LARGEST_LINEAR_COUNT = 10_000

_LOG_FACTORIALS = np.array([math.lgamma(c + 1) for c in range(LARGEST_LINEAR_COUNT + 1)])
_SMALL_PEAKS = np.array([c * math.log(c or 1) - c - math.lgamma(c + 1) for c in range(50)])


def log_factorial(counts: Floats) -> Floats:
    """log c!, for the counts that a matrix product can take. HugeSweep needs it for no others."""
    return _LOG_FACTORIALS.take(counts.astype(np.intp), mode="clip")


def _stirling_series(z: Floats) -> Floats:
    """Exact in doubles from z = 50, and to 1e-12 from 10."""
    w = 1 / z**2
    return (1 / 12 - (1 / 360 - (1 / 1260 - w / 1680) * w) * w) / z


def stirling_error(z: Floats) -> Floats:
    """log z! - (z log z - z + ½ log 2πz), for any z > 0. Small z borrow it from z + 10."""
    small = np.minimum(z, 10)
    far = small + 10
    # (z + 1)(z + 2)...(z + 10), two factors at a time.
    t = small * (small + 11)
    factors = (t + 10) * (t + 18) * (t + 24) * (t + 28) * (t + 30)
    shift = (far + 0.5) * np.log(far) - (small + 0.5) * np.log(small) - 10 - np.log(factors)
    return _stirling_series(np.where(z < 10, far, z)) + np.where(z < 10, shift, 0)


def log_peak(counts: Floats) -> Floats:
    """log Poisson(c | c) = c log c - c - log c!, by Stirling's series where that is exact."""
    c = np.maximum(counts, len(_SMALL_PEAKS))
    series = -0.5 * np.log(2 * np.pi * c) - _stirling_series(c)
    return np.where(counts < c, _SMALL_PEAKS.take(counts.astype(np.intp), mode="clip"), series)


def deviance(counts: Floats, means: Floats) -> Floats:
    """(k, rows): D(c, m), for one column's counts and k means."""
    gaps = counts - means[:, None]
    # Outside these bounds the ratio rounds to -1 or overflows, and its exact value is immaterial.
    ratios = np.maximum(gaps / np.maximum(means, 1e-290)[:, None], EPSILON - 1)
    deviances: Floats = counts * np.log1p(ratios) - gaps
    deviances[means == 0] = np.where(counts > 0, np.inf, 0)
    return deviances


class CountObservations(LinearObservations):
    huge: bool  # Whether counts are too large for the matrix product.

    def __init__(
        self, family: Family, x: Floats, weights: Floats | None, most: int, too_many: str
    ) -> None:
        super().__init__(family, x, weights)
        self.width, self.has_blanks = x.shape[1], bool(np.isnan(x.sum()))
        for rows in slices(self.n, 1 + 100_000 // self.width):
            block = x[rows]
            for wrong, problem in (
                (block < 0, "but a count cannot be negative"),
                (block > np.floor(block), "but a count must be a whole number"),
                (block > most, too_many),
            ):
                if wrong.any():
                    row, column = np.argwhere(wrong)[0]
                    value = repr(float(block[row, column])).removesuffix(".0")
                    raise CellError(rows.start + row, column, f"holds {value}, {problem}.")

    @abstractmethod
    def accurate(self, counts: Floats, values: Floats) -> Floats:
        """(k, rows): the log-density of one column's filled cells, given its k values."""

    @abstractmethod
    def steadied(self, x: Floats) -> Floats:
        """Counts on a scale where their noise is the same at every level."""

    def sweep(self, parameters: Parameters) -> LinearSweep:
        return (HugeSweep if self.huge else LinearSweep)(self, parameters[self.name])

    def cells(self, rows: slice | Ints) -> tuple[Floats, Floats | float]:
        """(d, rows) counts with 0 for a blank, and 1 where a cell is filled."""
        counts = self.x[rows].T
        if not self.has_blanks:
            return counts, 1.0
        return np.fmax(counts, 0), (counts == counts).astype(np.float64)

    @cached_property
    def redundant_columns(self) -> tuple[int, ...]:
        """Blank columns only: a constant count still has a likelihood."""
        return tuple(np.flatnonzero(np.isnan(np.fmax.reduce(self.x, axis=0))).tolist())

    def n_parameters(self, k: int, fixed: frozenset[str]) -> int:
        return 0 if self.name in fixed else k * (self.width - len(self.redundant_columns))

    @cached_property
    def _origin_and_scale(self) -> tuple[Floats, float]:
        """One scale for all columns, so that a rare event does not look like a distant one."""
        origin, variance = np.zeros(self.width), 0.0
        for j, column in enumerate(self.x.T):
            filled = self.steadied(column[column == column])
            if len(filled):
                origin[j], variance = filled.mean(), variance + filled.var() / self.width
        return origin, math.sqrt(variance) or 1.0

    def points(self, rows: slice) -> Floats:
        origin, scale = self._origin_and_scale
        return np.nan_to_num((self.steadied(self.x[rows]) - origin) / scale, copy=False)


class HugeSweep(LinearSweep):
    data: CountObservations

    def log_joint(self, rows: slice, offsets: Floats) -> Floats:
        joint = np.repeat(offsets[:, None], rows.stop - rows.start, axis=1)
        for counts, values in zip(self.data.x[rows].T, self.values.T, strict=True):
            densities = self.data.accurate(np.fmax(counts, 0), values)
            np.add(joint, densities, out=joint, where=counts == counts)
        return joint
