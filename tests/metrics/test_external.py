import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn import metrics as peer

from emcore import metrics
from emcore.metrics.matching import assignment

PEERS = {
    metrics.rand: peer.rand_score,
    metrics.adjusted_rand: peer.adjusted_rand_score,
    metrics.fowlkes_mallows: peer.fowlkes_mallows_score,
    metrics.mutual_information: peer.mutual_info_score,
    metrics.nmi: peer.normalized_mutual_info_score,
}


@pytest.mark.parametrize(("n", "classes", "clusters"), [(40, 2, 3), (500, 7, 4), (600, 200, 250)])
def test_agreement_with_scikit_learn(n, classes, clusters):
    rng = np.random.default_rng(n)
    reference = rng.integers(classes, size=n)
    labels = np.where(rng.random(n) < 0.5, reference, rng.integers(-1, clusters, size=n))
    (d, b), (c, a) = peer.pair_confusion_matrix(reference, labels) // 2
    assert metrics.pair_counts(reference, labels) == (a, b, c, d)
    assert metrics.f_measure(reference, labels) == pytest.approx(2 / ((a + b) / a + (a + c) / a))
    table = metrics.contingency(reference, labels).counts
    assert np.array_equal(table, peer.cluster.contingency_matrix(reference, labels))
    for ours, theirs in PEERS.items():
        value = ours([f"类{v}" for v in reference], labels * 1e9)
        assert type(value) is float
        assert value == pytest.approx(theirs(reference, labels))


def test_pair_counts_are_exact_on_millions_of_rows_and_clusters():
    n = 3_000_000
    rows = np.arange(n)
    counts = metrics.pair_counts(rows % 2, rows % 3)
    a = 6 * math.comb(n // 6, 2)
    assert counts[:3] == (a, 3 * math.comb(n // 3, 2) - a, 2 * math.comb(n // 2, 2) - a)
    assert all(type(count) is int for count in counts)
    assert metrics.adjusted_rand(rows % 2, rows % 2) == 1
    assert metrics.pair_counts(rows // 2, rows // 4)[:3] == (n // 2, n, 0)
    with pytest.raises(metrics.Undefined, match="too large a table"):
        metrics.contingency(rows[:9000], rows[:9000])


@pytest.mark.parametrize(
    "reference",
    [
        ["x", "x", None, "y", ""],
        ["x", "x", np.nan, "y", np.nan],
        [1.0, 1.0, np.nan, 2.0, np.nan],
        pd.Series(["x", "x", pd.NA, "y", pd.NA], dtype="string"),
        [3, 3, None, "y", None],
    ],
)
def test_blank_reference_labels_are_left_out(reference):
    labels = [0, 0, 1, -1, 2]
    assert metrics.pair_counts(reference, labels) == (1, 0, 0, 2)
    assert metrics.contingency(reference, labels).clusters == [-1, 0]


@pytest.mark.parametrize(
    ("metric", "reference", "labels", "reason"),
    [
        (metrics.adjusted_rand, [0, 0], [1, 1], "one group"),
        (metrics.adjusted_rand, [0, 1], [1, 0], "its own"),
        (metrics.nmi, [0, 0], [1, 1], "one group"),
        (metrics.jaccard, [0, 1], [1, 0], "no pairs"),
        (metrics.f_measure, [0, 1], [1, 0], "no pairs"),
        (metrics.fowlkes_mallows, [0, 0], [1, 0], "share a cluster"),
        (metrics.rand, [0], [0], "One row"),
        (metrics.rand, [None, None], [0, 1], "No row has both"),
    ],
)
def test_undefined_metrics_say_why(metric, reference, labels, reason):
    with pytest.raises(metrics.Undefined, match=reason):
        metric(reference, labels)


@pytest.mark.parametrize("labels", [[0, 1], [], [[0, 1], [1, 0], [0, 0]], [{}, {}, {}]])
def test_unusable_labels_are_refused(labels):
    with pytest.raises(ValueError, match=r"[Ll]abel"):
        metrics.rand([0, 1, 1], labels)


def test_assignment_agrees_with_scipy():
    rng = np.random.default_rng(0)
    for _ in range(200):
        gains = rng.integers(rng.choice([2, 50]), size=rng.integers(1, 10, size=2)).astype(float)
        rows, columns = assignment(gains)
        assert len(set(rows)) == len(set(columns)) == min(gains.shape)
        assert gains[rows, columns].sum() == gains[linear_sum_assignment(-gains)].sum()


def test_match_is_optimal_where_greedy_is_not():
    reference, labels = [0] * 9 + [1] * 4, [0] * 5 + [1] * 4 + [0] * 4
    assert metrics.match(reference, labels) == {0: 1, 1: 0}


def test_match_keeps_noise_and_numbers_spare_clusters_apart():
    reference, labels = [0, 0, 2, 2, 2, -1, -1], [5, 5, 7, 7, -1, 9, 9]
    assert metrics.renumbered(reference, labels).tolist() == [0, 0, 2, 2, -1, 1, 1]
    assert metrics.match(["b", "a", None], [0, 1, 2]) == {0: 1, 1: 0, 2: 2}
    assert metrics.match([0, 1], [-1, -1]) == {-1: -1}
