"""One walk over all distances between rows, a cache-sized tile at a time."""

from collections.abc import Iterator

import numpy as np

from emcore.arrays import Floats, slices
from emcore.distances import pairwise
from emcore.progress import report

SIDE = 320  # A tile of 0.8 MB stays in a core's own cache.
# |x|² - 2 x·y + |y|² keeps about 8 digits of a result that is this share of |x|².
CANCELLED = 1e-7


def tiles(points: Floats, p: float) -> Iterator[tuple[slice, slice, Floats]]:
    """(rows, columns, their distances) for the tiles on and above the diagonal, row by row.

    The caller may overwrite a tile, and must not keep it: the next one takes its memory.
    """
    blocks = list(slices(len(points), SIDE))
    for number, rows in enumerate(blocks):
        report(f"Measuring distances from row {rows.start + 1:,} of {len(points):,}")
        if p == 2 and points.shape[1] > 1:
            yield from _euclidean(points, rows, blocks[number:])
        else:
            for columns in blocks[number:]:
                yield rows, columns, pairwise(points[rows], points[columns], p)


def _euclidean(
    points: Floats, rows: slice, blocks: list[slice]
) -> Iterator[tuple[slice, slice, Floats]]:
    """One matrix product a tile: (-2x, |x|², 1)·(y, 1, |y|²), measured from the rows' centre.

    Distances too small for that to get right are worked out again from their differences.
    """
    height, d = points[rows].shape
    right = np.ones((d + 2, len(points) - rows.start))
    np.subtract(points[rows.start :].T, points[rows].mean(axis=0)[:, None], out=right[:d])
    np.einsum("ij,ij->j", right[:d], right[:d], out=right[d + 1])
    left = np.column_stack([-2 * right[:d, :height].T, right[d + 1, :height], np.ones(height)])
    least, memory = CANCELLED * left[:, d].max(), np.empty(height * height)
    for columns in blocks:
        others = right[:, columns.start - rows.start : columns.stop - rows.start]
        flat = memory[: height * others.shape[1]]
        tile = np.matmul(left, others, out=flat.reshape(height, -1))
        if flat.min() < least:
            doubtful = np.flatnonzero(flat < least)
            for part in slices(len(doubtful), max(1, SIDE * SIDE // d)):
                i, j = np.divmod(doubtful[part], tile.shape[1])
                differences = points[rows].take(i, axis=0) - points[columns].take(j, axis=0)
                flat[doubtful[part]] = np.einsum("ij,ij->i", differences, differences)
        yield rows, columns, np.sqrt(tile, out=tile)
