import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import cluster

from emcore import synthesis
from emcore.clustering.dbscan import DBSCAN
from emcore.clustering.density import knee
from emcore.distances import Minkowski


def samples(mask):
    return set((np.flatnonzero(mask) + 1).tolist())


def test_watermelon(watermelon):
    result = DBSCAN(0.11, 5).fit(watermelon)
    assert samples(result.core) == {3, 5, 6, 8, 9, 13, 14, 18, 19, 24, 25, 28, 29}
    assert samples(result.noise) == {11, 15}
    assert samples(result.border) >= {4, 7, 23}
    assert result.k == 4


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    d, p = rng.choice([1, 2, 3, 6]), rng.choice([1, 2, 2, 3, np.inf])
    # Many tight clumps, so that the listed neighbours alone do not hold a cluster together.
    x = rng.normal(size=(40, d))[rng.integers(40, size=700)]
    x += rng.normal(size=x.shape) * rng.choice([0, 0.01, 0.1, 0.5])
    radius, count = rng.uniform(0.05, 0.4) * d, int(rng.choice([1, 2, 5, 13, 30, 90]))
    ours = DBSCAN(radius, count, Minkowski(p)).fit(x)
    distances = cdist(x, x, "minkowski", p=p)
    theirs = cluster.DBSCAN(radius, min_samples=count, metric="precomputed").fit(distances)
    assert np.array_equal(ours.labels, theirs.labels_)
    assert np.array_equal(np.flatnonzero(ours.core), theirs.core_sample_indices_)
    assert ours.k_distances == pytest.approx(np.sort(np.sort(distances)[:, count - 1]))


def test_clusters_grow_from_one_seed_each_and_in_turn():
    x = synthesis.with_noise(synthesis.moons(800), 0.1).x
    result = DBSCAN(0.12, 15).fit(x)
    rows = np.flatnonzero(result.reached_from >= 0)
    parents = result.reached_from[rows]
    assert len(rows) == (~result.noise).sum() - result.k
    assert result.core[parents].all()
    assert (np.linalg.norm(x[rows] - x[parents], axis=1) <= 0.12).all()
    assert np.array_equal(result.reached[rows], result.reached[parents] + 1)
    assert np.array_equal(result.reached < 0, result.noise)
    assert result.k > 1
    assert (np.diff(result.labels[result.reached.argsort()]) >= 0).all()


def test_a_row_exactly_at_the_radius_is_within_it():
    result = DBSCAN(0.1, 3).fit(np.arange(30) / 10)
    assert result.core[1:-1].all()
    assert result.reached.tolist() == [1, *range(29)]


def test_the_knee_is_where_the_curve_turns():
    assert knee(np.append(np.linspace(1, 2, 80), np.linspace(3, 20, 20))) == 79


def test_the_proposed_settings_reproduce_the_result():
    x = synthesis.rings(400).x
    result = DBSCAN().fit(x)
    assert np.array_equal(DBSCAN(result.radius, result.min_points).fit(x).labels, result.labels)


def test_memory_does_not_grow_with_the_radius():
    x = synthesis.moons(10_000).x
    tracemalloc.start()
    result = DBSCAN(10.0).fit(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not result.labels.any()
    assert peak < 20e6  # Listing every neighbour would take 800 MB.
