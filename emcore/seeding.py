"""Choosing k rows that lie far apart, and grouping rows around them."""

import numpy as np

from emcore.arrays import Floats, Ints


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """(centres, n), as |x|² - 2 c·x + |c|². Good enough for a start, on centred points."""
    distances = (-2 * centres) @ points.T
    distances += np.einsum("ij,ij->i", points, points)
    distances += np.einsum("ij,ij->i", centres, centres)[:, None]
    return np.maximum(distances, 0, out=distances)


def draw(odds: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Rows drawn with replacement, in proportion to their odds."""
    cumulative = odds.cumsum()
    return cumulative[:-1].searchsorted(rng.random(count) * cumulative[-1], side="right")


def spread_rows(
    points: Floats,
    k: int,
    rng: np.random.Generator,
    weights: Floats | None = None,
    trials: int | None = None,
) -> Ints:
    """k-means++: draw each row with odds of its squared distance to those chosen so far.

    Of several draws for each place, the one that brings the rows closest to a centre is kept.
    """
    weights = np.ones(len(points)) if weights is None else weights
    trials = trials or 2 + int(np.log(k))
    chosen = list(draw(weights, 1, rng))
    nearest = squared_distances(points, points[chosen])[0]
    for _ in range(k - 1):
        odds = nearest * weights
        candidates = draw(odds if odds.any() else weights, trials, rng)
        distances = np.minimum(squared_distances(points, points[candidates]), nearest)
        best = (distances @ weights).argmin()
        chosen.append(candidates[best])
        nearest = distances[best]
    return np.array(chosen)


def different_rows(
    points: Floats, k: int, rng: np.random.Generator, weights: Floats | None = None
) -> Ints:
    """k random rows, no two alike if that can be had: equal components would never part."""
    weights = np.ones(len(points)) if weights is None else weights
    odds, chosen = weights.copy(), []
    for _ in range(k):
        chosen.append(draw(odds if odds.any() else weights, 1, rng)[0])
        odds[(points == points[chosen[-1]]).all(axis=1)] = 0
    return np.array(chosen)


def grouped(points: Floats, centres: Floats, weights: Floats | None, rounds: int) -> Floats:
    """(k, n) memberships of 0 or 1: the nearest centre, after some rounds of moving each centre to
    the mean of its rows."""
    for remaining in range(rounds, -1, -1):
        distances = (-2 * centres) @ points.T + np.square(centres).sum(axis=1)[:, None]
        members: Floats = (distances == distances.min(axis=0)).astype(np.float64)
        if remaining:
            weighted = members if weights is None else members * weights
            sizes = weighted.sum(axis=1)[:, None]
            moved = np.divide(weighted @ points, sizes, out=centres.copy(), where=sizes > 0)
            if np.array_equal(moved, centres):
                break
            centres = moved
    members /= members.sum(axis=0)  # A tied row is shared.
    return members
