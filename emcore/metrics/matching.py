"""Renumbering clusters to agree with a reference."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints
from emcore.clustering.result import NOISE
from emcore.metrics.labels import BLANK, coded, contingency
from emcore.progress import report


def match(reference: ArrayLike, labels: ArrayLike) -> dict[Any, int]:
    """A new number for each cluster, such that as many rows as possible get their class's number.

    Classes that are integers are their own numbers; others are numbered from 0 in sorted order.
    Clusters left over get the lowest numbers that no class has. Noise stays noise.
    """
    counts, classes, clusters = contingency(reference, labels)
    every_class = coded(reference)[0]
    integers = all(isinstance(value, int) and value >= NOISE for value in every_class)
    numbers = {value: int(value) if integers else at for at, value in enumerate(every_class)}
    rows = [at for at, value in enumerate(classes) if numbers[value] != NOISE]
    columns = [at for at, value in enumerate(clusters) if value != NOISE]
    pairs = zip(*assignment(counts[np.ix_(rows, columns)].astype(np.float64)), strict=True)
    mapping = {clusters[columns[j]]: numbers[classes[rows[i]]] for i, j in pairs} | {NOISE: NOISE}
    values, taken = coded(labels)[0], set(numbers.values())
    free = (number for number in range(len(values) + len(taken)) if number not in taken)
    return {value: mapping[value] if value in mapping else next(free) for value in values}


def renumbered(reference: ArrayLike, labels: ArrayLike) -> Ints:
    """The labels after `match`. Blank labels become noise."""
    mapping, (values, codes) = match(reference, labels), coded(labels)
    return np.where(codes == BLANK, NOISE, np.array([mapping[value] for value in values])[codes])


def assignment(gains: Floats) -> tuple[Ints, Ints]:
    """The rows and columns, paired one to one, with the highest total gain.

    The Hungarian method: each row in turn enters along the cheapest path of reassignments, found
    as by Dijkstra on costs that row and column prices keep from being negative.
    """
    if gains.shape[0] > gains.shape[1]:
        columns, rows = assignment(gains.T)
        return rows, columns
    n, m = gains.shape
    row_prices, column_prices = np.zeros(n), np.zeros(m)
    owner, choice = np.full(m, -1), np.full(n, -1)
    for entering in range(n):
        report(f"Matching cluster {entering + 1}")
        shortest, via, reached = np.full(m, np.inf), np.full(m, -1), np.zeros(m, dtype=bool)
        row, length = entering, 0.0
        while row >= 0:
            lengths = length - gains[row] - row_prices[row] - column_prices
            shorter = (lengths < shortest) & ~reached
            shortest[shorter], via[shorter] = lengths[shorter], row
            length = shortest[~reached].min()
            nearest = np.flatnonzero((shortest == length) & ~reached)
            column = nearest[owner[nearest].argmin()]  # Of equals, a free one ends the search.
            reached[column], row = True, owner[column]
        passed = reached & (owner >= 0)
        row_prices[entering] += length
        row_prices[owner[passed]] += length - shortest[passed]
        column_prices[reached] -= length - shortest[reached]
        while row != entering:
            row = owner[column] = via[column]
            choice[row], column = column, choice[row]
    return np.arange(n), choice
