"""The settings that DBSCAN, OPTICS and DENCLUE share, and how the data proposes them."""

from collections.abc import Callable, Iterable
from itertools import groupby
from numbers import Real

import numpy as np

from emcore.arrays import Floats, Ints, as_count
from emcore.clustering.result import NOISE

LEVELS = 60  # How many density levels are tried.
FEW_ROWS = 100  # Under this no split can be told from chance, so weaker ones are shown.
SIZEABLE = 0.04  # The share of the rows from which a cluster has a say in the choice of level.


def require_positive(value: object, what: str) -> None:
    """Check a setting for which None means "choose it from the data"."""
    if value is not None and not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise ValueError(f"{what} must be a number above zero, not {value!r}.")


def chosen_min_points(min_points: int | None, n: int, d: int) -> int:
    """By default the count grows with n, or chance clumps in the noise would become clusters."""
    if min_points is None:
        return min(n, max(3, round(min(max(2 * d, 0.55 * n**0.5), 30, n / 10))))
    if as_count(min_points, "The number of points") > n:
        raise ValueError(
            f"A core point needs {min_points:,} points around it, but the data has only {n:,}. "
            "Lower the number of points."
        )
    return int(min_points)


def knee(ascending: Floats) -> int:
    """Where sorted k-distances turn upwards: the point furthest below the curve's chord."""
    n = len(ascending)
    last = n - 1 - n // 100  # A few remote rows would otherwise flatten all the rest.
    below = np.linspace(ascending[0], ascending[last], last + 1) - ascending[: last + 1]
    return last - int(below[n // 2 :][::-1].argmax())


def steadiest(labellings: Iterable[Ints], least: float) -> range:
    """Of clusterings at a series of levels, the best run that has the same number, two or more, of
    sizeable clusters. It is empty if none lasts for `least` levels, as chance splits do not.

    A level counts for less when those clusters leave out many rows. A run of two clusters counts
    for less too, because two groups of clusters tend to outlast the clusters themselves.
    """
    levels = []
    for level, labels in enumerate(labellings):
        shares = np.bincount(labels - NOISE)[1:] / len(labels)
        sizeable = shares[shares >= max(SIZEABLE, 3 / len(labels))]
        levels.append((len(sizeable), level, sizeable.sum() ** 2))
    least *= min(1, len(labels) / FEW_ROWS) ** 2
    best, best_score = range(0), 0.0
    for count, run in groupby(levels, key=lambda level: level[0]):
        _, places, votes = zip(*run, strict=True)
        score = min(count, 3) * sum(votes)
        if count > 1 and sum(votes) >= least and score > best_score:
            best, best_score = range(places[0], places[-1] + 1), score
    return best


def proposed_radius(
    ascending: Floats, min_points: int, d: int, clusters_at: Callable[[Floats], Iterable[Ints]]
) -> float:
    """The k-distance at the knee, moved if need be to where the clusters are steadiest. The knee
    alone breaks up thin shapes and runs close clusters together.

    clusters_at: the labels at each of some rising radii.
    """
    radius = float(ascending[knee(ascending)])
    if radius == 0:  # Most rows have enough copies to be cores at any radius.
        return radius
    # Chance moves the logarithm of a k-distance by about 1 / (d √k).
    chance = 0.4 / min(d, 5) if d > 1 else 1.5  # On a line there is no way around a chance gap.
    d = min(max(d, 2), 5)  # Density goes as radius^-d, though wide data seldom fills its columns.
    low, high = max(ascending[len(ascending) // 4], radius / 20), 6 ** (1 / d) * radius
    radii = np.geomspace(low, high, LEVELS)
    least = chance / min_points**0.5 / np.log(radii[1] / radii[0])
    steady = radii[steadiest(clusters_at(radii), least)]
    if not len(steady):
        return radius
    # At the low end the clusters are still ragged, and at the high end about to join.
    inner, high = steady[(np.array([0.8, 0.95]) * (len(steady) - 1)).astype(np.intp)]
    return float(np.clip(radius, min(1.7 ** (1 / d) * steady[0], inner), high))
