"""What every prototype method promises."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from emcore import loop
from emcore.clustering.fuzzy import FuzzyCMeans
from emcore.clustering.kernel_kmeans import KernelKMeans
from emcore.clustering.kmeans import KMeans
from emcore.clustering.kmedoids import KMedoids
from emcore.clustering.kmodes import KModes
from emcore.clustering.lvq import LVQ
from emcore.distances import VDM, Minkowski

NUMERIC = [KMeans, KMedoids, FuzzyCMeans, KernelKMeans, LVQ]
DESCENDING = [KMeans, KMedoids, FuzzyCMeans, KernelKMeans, KModes]
ALL = [*NUMERIC, KModes]


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize("start", ["best", "kmeans++", "random_rows"])
def test_a_run_repeats_replays_and_assigns(iris, method, start, monkeypatch):
    x, labels = iris
    trace = method(3).fit(x, labels=labels, start=start, seed=3)
    monkeypatch.setattr(loop, "HISTORY_BYTES", 1)
    sparse = pickle.loads(pickle.dumps(method(3).fit(x, labels=labels, start=start, seed=3)))
    np.testing.assert_array_equal(trace.objective, sparse.objective)
    assert list(trace.parameters()) == [trace.method.location]
    for step in (0, 1, -1):
        np.testing.assert_equal(sparse.state(step), trace.state(step))
        shares = trace.responsibilities(step)
        np.testing.assert_allclose(shares.sum(axis=1), 1)
        np.testing.assert_allclose(trace.method.assign(trace.state(step), x[::7]), shares[::7])
        np.testing.assert_array_equal(trace.labels(step), shares.argmax(axis=1))


@pytest.mark.parametrize("method", DESCENDING)
def test_the_objective_falls_until_it_settles(method):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(60, 1 + seed % 5)).round(seed % 2)
        trace = method(1 + seed % 4).fit(x, start="random_rows", seed=seed)
        assert trace.converged
        assert np.diff(trace.objective).max() <= 1e-12 * trace.objective[0]


@pytest.mark.parametrize("method", [*DESCENDING[:3], lambda k: KernelKMeans(k, 0.2), KModes])
def test_a_row_weight_counts_as_copies(watermelon, method):
    x = watermelon.round(1) if method is KModes else watermelon
    counts, name = np.arange(30) % 4, "modes" if method is KModes else "means"
    start = {name: x[[5, 11, 23]]}
    weighted = method(3).fit(x, start=start, sample_weight=counts)
    copied = method(3).fit(x.repeat(counts, axis=0), start=start)
    assert weighted.objective[[0, -1]] == pytest.approx(copied.objective[[0, -1]])


@pytest.mark.parametrize("method", NUMERIC)
@pytest.mark.parametrize(
    ("name", "standardise", "least"),
    [("mixed_units", True, 0.95), ("tiny_scale", False, 1), ("epoch_timestamps", False, 1)],
)
def test_hard_inputs(hard, method, name, standardise, least):
    x = hard(name)
    truth, model = x.pop("truth"), replace(method(2), distance=Minkowski(standardise=standardise))
    assert adjusted_rand_score(truth, model.fit(x, labels=truth).labels()) >= least


@pytest.mark.parametrize("method", ALL)
def test_k_may_reach_but_not_pass_the_distinct_rows(hard, method):
    x = hard("three_distinct_rows").drop(columns="truth", errors="ignore").to_numpy()
    labels = np.unique(x, axis=0, return_inverse=True)[1]
    with pytest.raises(ValueError, match="only 3 distinct rows"):
        method(5).fit(x, labels=labels)
    trace = method(3).fit(x, labels=labels)
    assert adjusted_rand_score(labels, trace.labels()) == 1
    assert trace.objective[-1] == pytest.approx(0, abs=1e-9)
    assert not trace.events


@pytest.mark.parametrize("method", DESCENDING)
def test_rare_rows_among_many_copies_get_their_clusters(method):
    x = np.array([0.0] * 3000 + [1.0] * 3000 + [1.001, 5.0])
    assert sorted(np.bincount(method(4).fit(x).labels())) == [1, 1, 3000, 3000]


@pytest.mark.parametrize("method", [KMeans, KernelKMeans, LVQ])
def test_an_empty_cluster_is_reported_and_stays_put(hard, method):
    x, means = hard("empty_component"), [[100, 100], [106, 106], [200, 200]]
    truth = x.pop("truth")
    trace = method(3).fit(x, labels=truth, start={"means": means})
    assert [(event.step, event.kind, event.index) for event in trace.events] == [(1, "empty", 2)]
    assert trace.parameters()["means"][2].tolist() == [200, 200]


@pytest.mark.parametrize("method", [KMeans, KMedoids, KModes])
def test_two_prototypes_on_one_row_are_reported(watermelon, method):
    events = method(2).fit(watermelon, start={"rows": [4, 4]}).events
    assert [(event.kind, event.index) for event in events] == [("empty", 1)]


@pytest.mark.parametrize("method", NUMERIC)
def test_the_best_start_numbers_clusters_from_the_left(iris, method):
    for seed in range(3):
        means = method(3).fit(iris[0], labels=iris[1], seed=seed).parameters()["means"]
        assert (np.diff(means[:, 0]) > 0).all()


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": [[1, 2], [np.nan, 3], [4, 5]]}, "Row 2, column 1 is blank"),
        ({"x": []}, "empty"),
        ({"start": "nice"}, "must be one of"),
        ({"start": np.zeros((2, 2))}, "must be one of"),
        ({"start": {"weights": [1, 0]}}, "either"),
        ({"start": {"rows": [0, 3]}}, "among the data's 3 rows"),
        ({"start": {"rows": [0]}}, "shape"),
        ({"sample_weight": [1, 0, 0]}, "1 distinct row"),
        ({"seed": -1}, "seed"),
        ({"max_iter": 1.5}, "max_iter"),
    ],
)
def test_bad_input_is_explained(method, arguments, message):
    with pytest.raises(ValueError, match=message):
        method(2).fit(**{"x": [[1, 2], [2, 3], [4, 5]], "labels": [0, 0, 1]} | arguments)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: KMeans(0), "whole number"),
        (lambda: KMeans(5000), "at most 1,000"),
        (lambda: KMeans(2, "manhattan"), "like Minkowski"),
        (lambda: KMeans(2, Minkowski(1)), "k-medoids"),
        (lambda: FuzzyCMeans(2, distance=Minkowski(3)), "k-medoids"),
        (lambda: LVQ(2, distance=VDM()), "k-medoids"),
        (lambda: FuzzyCMeans(2, 1), "above 1"),
        (lambda: KernelKMeans(2, 0), "width"),
        (lambda: KMedoids(2).fit(np.arange(10_001)), "at most 10,000 rows"),
        (lambda: KernelKMeans(2).fit(np.arange(10_001)), "at most 10,000 rows"),
    ],
)
def test_unsuitable_settings_are_refused(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
