"""The guard against collapse.

A Gaussian that shrinks onto repeated values, a single row or a line has unbounded likelihood. The
floor that stops it comes from each column's resolution, the smallest gap between two of its values.
That follows the units, and unlike a share of the column's variance it is below the spread of any
real cluster, however tight and however far from the others.
"""

import numpy as np

from emcore.arrays import EPSILON, Bools, Floats
from emcore.families.gaussian.structures import diagonals, from_diagonals, symmetric

FLOOR_SHARE = 1e-3  # Of the squared resolution. Rounding alone adds a variance of 1/12 of it.
NOISE = 16 * EPSILON  # Of a value: a smaller gap comes from floating point.
THINNEST = 1e-12  # Of a component's own variances: doubles cannot invert anything thinner.


def resolution(column: Floats) -> float:
    """The smallest gap between values that is more than floating-point noise."""
    values = np.sort(column)  # Blanks sort last and fail the comparison below.
    gaps = values[1:] - values[:-1]
    gaps = gaps[gaps > NOISE * np.abs(values[1:])]
    if len(gaps) == 0:
        return 1.0
    return max(float(gaps.min()), 1e-20 * float(gaps.max()), 1e-145)


def exceeds(covariances: Floats, floors: Floats, axis_aligned: bool) -> bool:
    """Whether every Σ_k - diag(floors_k) is positive definite."""
    if axis_aligned:
        return bool((diagonals(covariances) > floors).all())
    try:
        np.linalg.cholesky(covariances - from_diagonals(floors))
    except np.linalg.LinAlgError:
        return False
    return True


def floored(covariances: Floats, floor: Floats, axis_aligned: bool) -> tuple[Floats, Bools]:
    """Raise only the directions that are under the floor, and say which components had one."""
    floors = np.maximum(floor, THINNEST * diagonals(covariances))
    if exceeds(covariances, floors, axis_aligned):
        return covariances, np.zeros(len(covariances), dtype=bool)
    if axis_aligned:
        variances = diagonals(covariances)
        return from_diagonals(np.maximum(variances, floors)), (variances - floors).min(axis=1) <= 0
    units = np.sqrt(floors)[:, :, None] * np.sqrt(floors)[:, None, :]
    values, axes = np.linalg.eigh(covariances / units)
    lift = (axes * np.maximum(1 - values, 0)[:, None, :]) @ axes.swapaxes(1, 2)
    return covariances + symmetric(lift) * units, values[:, 0] <= 1


def cost(covariances: Floats, spreads: Floats) -> Floats:
    """(k,): log|Σ| + tr(Σ⁻¹ S), which the M-step minimises."""
    fit = np.trace(np.linalg.solve(covariances, spreads), axis1=1, axis2=2)
    costs: Floats = np.linalg.slogdet(covariances)[1] + fit
    return costs
