import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.sparse.csgraph import laplacian
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

from emcore import synthesis
from emcore.clustering.laplacian import Graph, lowest
from emcore.clustering.spectral import Spectral


def graph_of(weights):
    a, b = np.nonzero(weights)
    return Graph(len(weights), a, b, weights[a, b])


@pytest.mark.parametrize("n", [40, 400])
def test_a_cycle_has_its_known_pairs_of_equal_eigenvalues(n):
    weights = np.eye(n) + np.roll(np.eye(n), 1, axis=0) + np.roll(np.eye(n), -1, axis=0)
    values, _ = lowest(graph_of(weights), 5, np.random.default_rng(0))
    expected = 2 / 3 * (1 - np.cos(2 * np.pi * np.array([0, 1, 1, 2, 2]) / n))
    assert values == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("overlap", [0, 0.5])
def test_eigenvectors_agree_with_a_full_decomposition(overlap):
    x = synthesis.blobs(500, 2, 3, overlap).x
    squares = np.square(x[:, None] - x).sum(axis=2)
    near = squares <= np.sort(squares)[:, 10]
    weights = (near | near.T) / (1 + squares)
    scale = weights.sum(axis=1) ** -0.5
    expected, basis = np.linalg.eigh(laplacian(weights) * scale * scale[:, None])
    values, vectors = lowest(graph_of(weights), 5, np.random.default_rng(0))
    assert values == pytest.approx(expected[:5], rel=1e-4, abs=1e-12)
    assert subspace_angles(vectors[:, :3], basis[:, :3]).max() < 1e-3


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
def test_agrees_with_scikit_learn_on_clear_shapes():
    x = synthesis.rings(600).x
    theirs = SpectralClustering(2, affinity="nearest_neighbors", random_state=0).fit(x)
    result = Spectral(2).fit(x)
    assert adjusted_rand_score(theirs.labels_, result.labels) == 1
    assert np.linalg.norm(result.embedding, axis=1) == pytest.approx(1)
    assert result.eigenvalues[1] == 0 < result.eigenvalues[2]


def test_with_more_pieces_than_clusters_the_near_pieces_go_together():
    x = np.repeat([0, 100, 10, 110], 30) + np.random.default_rng(0).random(120)
    assert np.array_equal(Spectral(2).fit(x).labels, x > 50)


def test_many_pieces_show_as_zero_eigenvalues_and_stay_whole():
    x = np.arange(30).repeat(20) ** 2 * 10 + np.random.default_rng(0).random(600)
    result = Spectral(2).fit(x)
    assert not result.eigenvalues.any()
    assert not np.ptp(result.labels.reshape(30, 20), axis=1).any()
