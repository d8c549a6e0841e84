import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn import metrics as peer

from emcore import Gaussian, Mixture, metrics
from emcore.distances import VDM, Minkowski

INTERNAL = [
    metrics.silhouette,
    metrics.dunn,
    metrics.davies_bouldin,
    metrics.davies_bouldin_pairwise,
    metrics.calinski_harabasz,
]


def blobs(n, d, k):
    rng = np.random.default_rng(n + k)
    labels = rng.integers(k, size=n)
    return rng.normal(size=(n, d)) + 2 * rng.normal(size=(k, d))[labels], labels


def test_watermelon_figures(watermelon, data):
    start = {"means": watermelon[[5, 21, 26]], "covariances": 0.1}
    labels = Mixture(Gaussian(), 3).fit(watermelon, start=start, max_iter=50, tol=0).labels()
    quality = data("watermelon4")["quality"]
    assert metrics.pair_counts(quality, labels) == (86, 56, 128, 165)
    external = ["jaccard", "fowlkes_mallows", "rand", "adjusted_rand", "nmi"]
    assert [getattr(metrics, name)(quality, labels) for name in external] == pytest.approx(
        [0.318519, 0.493341, 0.577011, 0.149271, 0.257051], abs=1e-6
    )
    assert [metric(watermelon, labels) for metric in INTERNAL] == pytest.approx(
        [0.301417, 0.160358, 1.090602, 1.614941, 19.646722], abs=1e-6
    )


@pytest.mark.parametrize("shape", [(20, 1, 2), (1500, 3, 2), (1000, 8, 7), (900, 2, 500)])
def test_agreement_with_scikit_learn(shape):
    x, labels = blobs(*shape)
    values = metrics.silhouette_values(x, labels)
    assert values == pytest.approx(peer.silhouette_samples(x, labels), abs=1e-8)
    assert metrics.davies_bouldin(x, labels) == pytest.approx(peer.davies_bouldin_score(x, labels))
    expected = peer.calinski_harabasz_score(x, labels)
    assert metrics.calinski_harabasz(x, labels) == pytest.approx(expected)


@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
@pytest.mark.parametrize("sizes", [(320, 320, 1), (700, 30, 650)])
def test_agreement_with_the_whole_distance_matrix(p, sizes):
    labels = np.arange(3).repeat(sizes)
    x = np.random.default_rng(0).normal(size=(len(labels), 3)) + labels[:, None]
    distance, all_pairs = Minkowski(p), cdist(x, x, "minkowski", p=p)
    expected = peer.silhouette_score(all_pairs, labels, metric="precomputed")
    assert metrics.silhouette(x, labels, distance) == pytest.approx(expected)
    same = labels[:, None] == labels
    expected = all_pairs[~same].min() / all_pairs[same].max()
    assert metrics.dunn(x, labels, distance) == pytest.approx(expected)
    groups = [x[labels == j] for j in range(3)]
    scatters = np.array([pdist(g, "minkowski", p=p).mean() if len(g) > 1 else 0 for g in groups])
    centres = [group.mean(axis=0) for group in groups]
    apart = cdist(centres, centres, "minkowski", p=p) + np.diag([np.inf] * 3)
    expected = ((scatters + scatters[:, None]) / apart).max(axis=1).mean()
    assert metrics.davies_bouldin_pairwise(x, labels, distance) == pytest.approx(expected)


def test_epoch_timestamps(hard):
    frame = hard("epoch_timestamps")
    for x in (frame["t"], frame[["t", "t"]]):
        assert metrics.silhouette(x, frame["truth"]) == pytest.approx(0.8996, abs=5e-5)


def test_tight_clusters_far_apart_and_repeated_rows():
    x, labels = blobs(900, 2, 4)
    x = x.round(1) * 1e-4 + 1e7 * (labels[:, None] > 1)
    expected = peer.silhouette_samples(cdist(x, x), labels, metric="precomputed")
    assert metrics.silhouette_values(x, labels) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("metric", INTERNAL)
def test_noise_blanks_units_and_order_change_nothing(metric):
    x, labels = blobs(400, 3, 3)
    expected = metric(x[20:], labels[20:])
    x[:10, 1], labels[10:20] = np.nan, -1
    assert metric(x[::-1] * 1e-9 + 1e-5, labels[::-1]) == pytest.approx(expected)
    assert np.isnan(metrics.silhouette_values(x, labels)).tolist() == [True] * 20 + [False] * 380


def test_a_distance_between_categories():
    x = [["a"], ["a"], ["b"], ["b"], [None]]
    assert metrics.silhouette(x, [0, 0, 1, 1, 1], VDM(), reference=list("yynnn")) == 1


@pytest.mark.parametrize("metric", INTERNAL)
def test_undefined_metrics_say_why(metric):
    x = [0.0, 1.0, 3.0]
    for labels, reason in [([0, 0, 0], "one cluster"), ([-1] * 3, "noise"), ([0, 1, 2], "its own")]:
        with pytest.raises(metrics.Undefined, match=reason):
            metric(x, labels)
    with pytest.raises(metrics.Undefined):
        metric(np.full((6, 2), 0.1), [0, 0, 0, 1, 1, 1])
    with pytest.raises(ValueError, match="3 rows, but 2 labels"):
        metric(x, [0, 1])


@pytest.mark.parametrize("metric", [metrics.davies_bouldin, metrics.davies_bouldin_pairwise])
def test_concentric_rings_have_no_davies_bouldin(hard, metric):
    frame = hard("concentric_rings")
    with pytest.raises(metrics.Undefined, match="clusters 1 and 2 coincide"):
        metric(frame[["x", "y"]], frame["truth"])


def test_silhouette_memory_is_linear_even_with_many_clusters():
    x, labels = blobs(5000, 4, 2500)
    tracemalloc.start()
    metrics.silhouette(x, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6
