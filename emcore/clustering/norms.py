"""Minkowski distances between the rows of two arrays."""

import numpy as np

from emcore.arrays import Floats, Ints, slices

TILE = 32_768  # Distances worked on at once, so that the temporaries stay in cache.
PRODUCT_WIDTH = 4  # From this many columns on, one matrix product beats a pass for each column.
CANCELLED = 1e-4  # |a|² - 2 a·b + |b|² keeps about 12 digits down to this share of 2|a|².


def pairwise(a: Floats, b: Floats, p: float = 2) -> Floats:
    """(len(a), len(b)): (Σ_u |a_u - b_u|^p)^(1/p). Equal rows are exactly 0 apart."""
    return _tiled(a, b, p, squared=False)


def pairwise_squared(a: Floats, b: Floats) -> Floats:
    """(len(a), len(b)): squared Euclidean distances."""
    return _tiled(a, b, 2, squared=True)


def nearest(centres: Floats, points: Floats) -> Ints:
    """Each point's nearest centre by Euclidean distance, or the first of several that tie.

    A matrix product rounds differently for different shapes. Differences do not, so a point's
    answer does not depend on which others it is asked with.
    """
    labels = np.empty(len(points), dtype=np.intp)
    for rows in slices(len(points), max(256, TILE // len(centres))):
        part = points[rows].T
        if part.shape[1] * centres.size <= TILE:  # Fewer calls; the same sums in the same order.
            squares = np.square(centres.T[:, :, None] - part[:, None]).cumsum(axis=0)[-1]
        else:
            squares = np.empty((len(centres), part.shape[1]))
            _by_column(centres, part, 2, squares)
        labels[rows] = squares.argmin(axis=0)
    return labels


def _tiled(a: Floats, b: Floats, p: float, squared: bool) -> Floats:
    a, b = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[1]:
        raise ValueError("Distances need two tables of rows with the same number of columns.")
    if len(b) < min(len(a), 64):  # NumPy is slow along a short last axis.
        return _tiled(b, a, p, squared).T
    result = np.zeros((len(a), len(b)))
    if not result.size or not a.shape[1]:
        return result
    by_product = p == 2 and a.shape[1] >= PRODUCT_WIDTH
    for columns in slices(len(b), max(4096, TILE // len(a))):
        part = b[columns]
        others = _with_lengths(part).T if by_product else np.ascontiguousarray(part.T)
        for rows in slices(len(a), TILE // len(part) * (4 if by_product else 1)):
            tile = result[rows, columns]
            if by_product:
                _product(a[rows], others, tile)
            else:
                _by_column(a[rows], others, p, tile)
            if p == 2 and not squared:
                np.sqrt(tile, out=tile)
    return result


def _with_lengths(b: Floats) -> Floats:
    """Rows of (b, |b|², 1)."""
    extended = np.ones((len(b), b.shape[1] + 2), order="F")
    extended[:, :-2], extended[:, -2] = b, np.einsum("ij,ij->i", b, b)
    return extended


def _product(a: Floats, others: Floats, out: Floats) -> None:
    """|a - b|² = (-2a, 1, |a|²) · (b, |b|², 1), redone from differences where that cancels."""
    lengths = np.einsum("ij,ij->i", a, a)
    np.matmul(np.column_stack([-2 * a, np.ones(len(a)), lengths]), others, out=out)
    close = np.flatnonzero(out < (2 * CANCELLED * lengths)[:, None])
    if 8 * len(close) > out.size:
        _by_column(a, others[:-2], 2, out)
        return
    for some in slices(len(close), 1 + TILE // a.shape[1]):
        i, j = np.divmod(close[some], out.shape[1])
        gaps = a[i] - others[:-2, j].T
        out[i, j] = np.einsum("ij,ij->i", gaps, gaps)


def _by_column(a: Floats, others: Floats, p: float, out: Floats) -> None:
    """Distances from differences, left squared if p = 2. `others` is columns by rows."""
    work = np.empty(out.shape)
    general = p not in (1, 2, np.inf)
    if general:  # In units of the largest gap, no power overflows or vanishes.
        largest = np.empty(out.shape)
        _by_column(a, others, np.inf, largest)
        largest[largest == 0] = 1
    for u, column in enumerate(others):
        gaps = np.subtract(a[:, u, None], column, out=work if u else out)
        (np.square if p == 2 else np.abs)(gaps, out=gaps)
        if general:
            gaps /= largest
            gaps **= p
        if u:
            (np.maximum if p == np.inf else np.add)(out, gaps, out=out)
    if general:
        out **= 1 / p
        out *= largest
