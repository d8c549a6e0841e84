"""Columns that are constant or follow from others. A Gaussian over them has no density."""

import numpy as np

from emcore.arrays import EPSILON, Floats, Ints, slices
from emcore.families.gaussian.guard import exceeds, resolution

SCREEN_ROWS = 1000
WILD = 1e3  # Times the usual distance from a column's median.


def redundant_columns(x: Floats) -> tuple[int, ...]:
    """Columns that are blank, constant or, up to rounding, a linear function of earlier ones."""
    # A few rows nearly always show that no column depends on the others.
    screen = x[:: 1 + len(x) // (SCREEN_ROWS + x.shape[1])]
    if _plainly_independent(screen):
        return ()
    low, high = np.fmin.reduce(x, axis=0), np.fmax.reduce(x, axis=0)
    varies = high - low > 16 * EPSILON * np.abs(high)
    columns = np.flatnonzero(varies)
    if len(columns) > 1 and _dependent(screen, columns):
        dependent = set(_dependent(x, columns)) & set(_dependent(_tame(x), columns))
        varies[columns[sorted(dependent)]] = False
    return tuple(np.flatnonzero(~varies).tolist())


def _plainly_independent(x: Floats) -> bool:
    centre = x.mean(axis=0)
    scatter = (x - centre).T @ (x - centre)
    least = 1e-6 * scatter.diagonal() + len(x) * (1e-13 * centre) ** 2
    return bool(np.isfinite(least).all()) and exceeds(
        scatter[None], least[None], axis_aligned=False
    )


def _tame(x: Floats) -> Floats:
    """x without rows of wild values, such as fill codes, beside which all columns look alike."""
    keep = np.ones(len(x), dtype=bool)
    for column in x.T:
        filled = column[column == column]
        if len(filled) and filled.max() > filled.min():
            distances = np.abs(column - np.median(filled))
            keep &= ~(distances > WILD * np.median(distances[distances > 0]))
    return x if keep.all() else x[keep]


def _dependent(x: Floats, columns: Ints) -> list[int]:
    """Positions in `columns` of those that the earlier ones explain, on rows with no blank."""
    triangle, n = _triangle(x, columns)
    if n <= len(columns) + 1:  # So few rows would make any columns look dependent.
        return []
    spreads = np.linalg.norm(triangle, axis=0)
    if (np.abs(triangle.diagonal()) > 1e-4 * spreads).all():
        return []
    sizes = np.fmax.reduce(np.abs(x[:SCREEN_ROWS, columns]), axis=0, initial=0) + spreads
    steps = np.array([resolution(x[:, column]) for column in columns])
    kept: list[int] = []
    for column, target in enumerate(triangle.T):
        basis = triangle[:, kept] / spreads[kept]
        slopes = np.linalg.lstsq(basis, target, rcond=EPSILON)[0]
        left = np.linalg.norm(target - basis @ slopes)
        slopes = np.abs(slopes) / spreads[kept]
        noise = 16 * EPSILON * (sizes[column] + slopes @ sizes[kept])
        rounding = min((steps[column] + slopes @ steps[kept]) / 2, 1e-4 * spreads[column])
        if left > max(noise, rounding):
            kept.append(column)
    return [column for column in range(len(columns)) if column not in kept and spreads[column] > 0]


def _triangle(x: Floats, columns: Ints) -> tuple[Floats, int]:
    """R with RᵀR = the complete rows' covariance, by QR, which keeps the digits that xᵀx loses."""
    triangle, n, origin = np.zeros((0, len(columns) + 1)), 0, None
    for rows in slices(len(x), 20_000):
        block = x[rows][:, columns]
        block = block[~np.isnan(block).any(axis=1)]
        if len(block):
            origin = block[0] if origin is None else origin
            design = np.column_stack([np.ones(len(block)), block - origin])
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, design]), mode="r"))
            n += len(block)
    return triangle[1:, 1:] / np.sqrt(max(n, 1)), n


def regression(x: Floats, kept: Ints, centre: Floats) -> tuple[Floats, Floats]:
    """(slopes, intercepts) with x = x[:, kept] @ slopes + intercepts in every column."""
    slopes = np.eye(x.shape[1])[kept]
    varies = np.fmax.reduce(x, axis=0) > np.fmin.reduce(x, axis=0)
    varies[kept] = False
    origin = centre.copy()
    if varies.any():
        used = [*kept, *np.flatnonzero(varies)]
        complete = x[:, used][~np.isnan(x[:, used]).any(axis=1)]
        if len(complete):
            origin[used] = complete.mean(axis=0)
            known, derived = np.split(complete - origin[used], [len(kept)], axis=1)
            scale = np.abs(known).max(axis=0, initial=1e-300)
            slopes[:, varies] = np.linalg.lstsq(known / scale, derived)[0] / scale[:, None]
    return slopes, origin - origin[kept] @ slopes
