"""Agreement between a clustering and reference labels. Higher is better throughout."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Ints
from emcore.metrics.labels import Overlaps, Undefined, overlaps

EXTERNAL_ROWS = (
    "Rows with a blank reference label are left out. Noise points count as one more cluster, so "
    "that every method is judged on the same rows."
)


class PairCounts(NamedTuple):
    """Every pair of rows is of one of these four kinds."""

    a: int  # Same cluster, same class.
    b: int  # Same cluster, different classes.
    c: int  # Different clusters, same class.
    d: int  # Different clusters, different classes.


def pair_counts(reference: ArrayLike, labels: ArrayLike) -> PairCounts:
    found = overlaps(reference, labels)
    a = _pairs(found.counts)
    b, c = _pairs(found.cluster_sizes) - a, _pairs(found.class_sizes) - a
    return PairCounts(a, b, c, math.comb(int(found.counts.sum()), 2) - a - b - c)


def _pairs(sizes: Ints) -> int:
    """Σ size (size - 1) / 2, which fits 64 bits up to 3 billion rows. Products of two such counts
    do not, so it leaves as a Python int."""
    return int(sizes @ (sizes - 1)) // 2


def _ratio(numerator: float, denominator: float, reason: str) -> float:
    if denominator == 0:
        raise Undefined(reason)
    return numerator / denominator


_NO_PAIRS = "No two rows share a cluster or a class, so there are no pairs to compare."


def jaccard(reference: ArrayLike, labels: ArrayLike) -> float:
    """a / (a + b + c): of the pairs that either side puts together, the share that both do."""
    a, b, c, _ = pair_counts(reference, labels)
    return _ratio(a, a + b + c, _NO_PAIRS)


def f_measure(reference: ArrayLike, labels: ArrayLike) -> float:
    """2a / (2a + b + c): the harmonic mean of precision a / (a + b) and recall a / (a + c)."""
    a, b, c, _ = pair_counts(reference, labels)
    return _ratio(2 * a, 2 * a + b + c, _NO_PAIRS)


def fowlkes_mallows(reference: ArrayLike, labels: ArrayLike) -> float:
    """a / √((a + b)(a + c)): the geometric mean of precision and recall over pairs."""
    a, b, c, _ = pair_counts(reference, labels)
    reason = f"No two rows share a {'class' if a + b else 'cluster'}, so there are no pairs in one."
    return _ratio(a, math.sqrt((a + b) * (a + c)), reason)


def rand(reference: ArrayLike, labels: ArrayLike) -> float:
    """(a + d) / (a + b + c + d): the share of pairs on which the two sides agree."""
    a, b, c, d = pair_counts(reference, labels)
    return _ratio(a + d, a + b + c + d, "One row makes no pairs to compare.")


def adjusted_rand(reference: ArrayLike, labels: ArrayLike) -> float:
    """The Rand index rescaled so that chance gives 0 and full agreement 1."""
    a, b, c, d = pair_counts(reference, labels)
    reason = (
        f"Both sides put {'all rows in one group' if a else 'each row in a group of its own'}, "
        "so their agreement cannot be told from chance."
    )
    return _ratio(2 * (a * d - b * c), (a + b) * (b + d) + (a + c) * (c + d), reason)


def mutual_information(reference: ArrayLike, labels: ArrayLike) -> float:
    """Σ p_ij log(p_ij / (p_i p_j)), in nats: how much a row's cluster says about its class."""
    return _information(overlaps(reference, labels))


def nmi(reference: ArrayLike, labels: ArrayLike) -> float:
    """Mutual information over the mean of the two entropies, from 0 to 1."""
    found = overlaps(reference, labels)
    entropy = (_entropy(found.class_sizes) + _entropy(found.cluster_sizes)) / 2
    reason = "Both sides put all rows in one group, so there is no information to share."
    return min(1.0, _ratio(_information(found), entropy, reason))


def _information(found: Overlaps) -> float:
    n = found.counts.sum()
    expected = found.class_sizes[found.rows] * found.cluster_sizes[found.columns]
    return max(0.0, float(found.counts @ np.log(found.counts * n / expected) / n))


def _entropy(sizes: Ints) -> float:
    n = sizes.sum()
    return float(sizes @ np.log(n / sizes) / n)
