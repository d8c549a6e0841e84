from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import cluster

from emcore import synthesis
from emcore.clustering.kmeans import KMeans
from emcore.distances import Mahalanobis, Minkowski


def test_watermelon_english_edition(watermelon):
    trace = KMeans(3).fit(watermelon, start={"rows": [5, 11, 23]})
    book = [[0.493, 0.207], [0.394, 0.066], [0.602, 0.396]]
    np.testing.assert_allclose(trace.parameters(1)["means"], book, atol=5e-4)
    assert (trace.n_steps, trace.converged) == (5, True)
    np.testing.assert_array_equal(trace.parameters(4)["means"], trace.parameters(5)["means"])
    assert trace.objective[-1] == pytest.approx(0.412567, abs=5e-7)


def test_watermelon_chinese_notes(watermelon):
    trace = KMeans(3).fit(watermelon, start={"rows": [5, 11, 26]})
    book = [[0.473, 0.214], [0.394, 0.066], [0.623, 0.388]]
    np.testing.assert_allclose(trace.parameters(1)["means"], book, atol=5e-4)
    assert trace.n_steps == 2
    np.testing.assert_array_equal(trace.parameters(1)["means"], trace.parameters(2)["means"])


@pytest.mark.parametrize(("n", "d", "k"), [(200, 1, 2), (20_000, 3, 5), (3000, 20, 17)])
@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_scikit_learn(n, d, k, weighted):
    x = synthesis.blobs(n, d, k, overlap=0.7).x
    weights = np.random.default_rng(0).random(n) if weighted else None
    trace = KMeans(k).fit(x, start={"means": x[:k]}, sample_weight=weights)
    peer = cluster.KMeans(k, init=x[:k], tol=0).fit(x, sample_weight=weights)
    np.testing.assert_array_equal(trace.labels(), peer.labels_)
    np.testing.assert_allclose(trace.parameters()["means"], peer.cluster_centers_, atol=1e-11)
    assert trace.objective[-1] == pytest.approx(peer.inertia_, rel=1e-11)


AWKWARD = {
    "ties": lambda rng: rng.integers(5, size=(600, 2)).astype(float),
    "wide ties": lambda rng: rng.integers(2, size=(600, 7)).astype(float),
    "tight and far": lambda rng: rng.normal(size=(600, 5)) + 1e7 * rng.integers(2, size=(600, 1)),
    "fill value": lambda rng: np.vstack([rng.normal(size=(600, 2)), [1e37, 0]]),
    "huge": lambda rng: rng.normal(0, 1e130, (600, 2)),
    "minute": lambda rng: rng.normal(0, 1e-130, (600, 2)),
}


@pytest.mark.parametrize("kind", AWKWARD)
def test_every_step_is_lloyds_on_awkward_data(kind):
    x = AWKWARD[kind](np.random.default_rng(1))
    trace = KMeans(6).fit(x, start="random_rows", max_iter=12, tol=0)
    for step in range(12):
        squares = cdist(x, trace.parameters(step)["means"], "sqeuclidean")
        labels, least = trace.labels(step), squares.min(axis=1)
        np.testing.assert_allclose(squares[np.arange(len(x)), labels], least, rtol=1e-7)
        assert trace.objective[step] == pytest.approx(least.sum(), rel=1e-9, abs=0)
        for j in np.unique(labels):
            mean, scale = trace.parameters(step + 1)["means"][j], np.median(np.abs(x)) + x[0].std()
            np.testing.assert_allclose(mean, x[labels == j].mean(0), rtol=1e-12, atol=1e-13 * scale)


def test_skipping_rows_leaves_no_mark_in_any_order_or_thread():
    x = np.random.default_rng(0).random((5000, 3))
    trace = KMeans(7).fit(x, start="random_rows", max_iter=30, tol=0)

    def same(step):
        evaluation = trace.method.evaluate(trace.state(step))
        means = evaluation.update().parameters["means"]
        return (
            evaluation.objective == trace.objective[step]
            and (means == trace.parameters(step + 1)["means"]).all()
        )

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(same, np.random.default_rng(0).integers(30, size=60).tolist()))


def test_a_very_remote_start_is_an_empty_cluster(watermelon):
    trace = KMeans(2).fit(watermelon, start={"means": [[1e100, 0], [0, 0]]})
    np.testing.assert_allclose(trace.parameters()["means"], [[1e100, 0], watermelon.mean(axis=0)])
    assert trace.troubles == (("empty", 0),)


def test_the_best_start_beats_ten_of_scikit_learns():
    for seed in range(3):
        x = synthesis.blobs(1000, 2, 20, seed=seed).x
        peer = cluster.KMeans(20, n_init=10, random_state=seed).fit(x)
        assert KMeans(20).fit(x, seed=seed).objective[-1] <= peer.inertia_ * 1.001


def test_the_sampled_search_finds_a_small_far_cluster():
    x = np.random.default_rng(0).normal(size=(60_000, 2))
    x[:30_000, 0] += 10
    x[:3] += 1000
    assert sorted(np.bincount(KMeans(3).fit(x).labels())) == [3, 29_997, 30_000]


@pytest.mark.parametrize("distance", [Minkowski(weights=(0, 1, 4, 0)), Mahalanobis()])
def test_means_are_in_the_datas_units_whatever_the_distance(iris, distance):
    x, species = iris
    trace = KMeans(3, distance).fit(x, labels=species, start={"rows": [0, 50, 100]})
    points, labels = distance.space(x, species).points, trace.labels()
    peer = cluster.KMeans(3, init=points[[0, 50, 100]], tol=0).fit(points)
    np.testing.assert_array_equal(labels, peer.labels_)
    means = [x[labels == j].mean(axis=0) for j in range(3)]
    np.testing.assert_allclose(trace.parameters()["means"], means)
