"""Prim's walk through the rows, which gives both single linkage and the OPTICS ordering."""

from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.distances import pairwise
from emcore.progress import report

STRETCH = 128  # Steps between clearing out the visited rows.


class Walk(NamedTuple):
    order: Ints
    steps: Floats  # How far each row of `order` was from those before it; infinite for the first.


def walk(points: Floats, p: float, least: Floats | None = None) -> Walk:
    """Start at the first row, and always go to the row that is nearest to any visited one.

    least: for each row, the shortest that a step from it may count as.
    """
    n = len(points)
    squared = p == 2 and least is None  # Squares sort alike, but would upset ties with `least`.
    order, steps = np.empty(n, np.intp), np.empty(n)
    rows, columns, reach = np.arange(n), np.array(points.T, order="C"), np.full(n, np.inf)
    for start in range(0, n, STRETCH):
        report(f"Ordering rows: {start:,} of {n:,}")
        visited, gaps = np.zeros(len(rows)), np.empty(columns.shape)  # Infinite once visited.
        for step in range(start, min(start + STRETCH, n)):
            at = reach.argmin()
            order[step], steps[step] = rows[at], reach[at]
            visited[at] = reach[at] = np.inf
            if p == 2:  # For a single row this is several times quicker than `pairwise`.
                np.subtract(columns, columns[:, at, None], out=gaps)
                distances = np.einsum("ij,ij->j", gaps, gaps)
            else:
                distances = pairwise(columns.T[at, None], columns.T, p)[0]
            if least is not None:
                distances = np.maximum(np.sqrt(distances) if p == 2 else distances, least[rows[at]])
            distances += visited
            np.minimum(reach, distances, out=reach)
        left = np.flatnonzero(visited == 0)
        rows, columns, reach = rows[left], columns.take(left, axis=1), reach[left]
    return Walk(order, np.sqrt(steps) if squared else steps)
