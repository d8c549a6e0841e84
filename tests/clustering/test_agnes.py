import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score

from emcore.clustering import linkage as rounds
from emcore.clustering.agnes import AGNES, LINKAGES
from emcore.distances import Minkowski


def test_watermelon(watermelon):
    labels = AGNES(7, "complete").fit(watermelon).labels
    assert [(np.flatnonzero(labels == j) + 1).tolist() for j in range(7)] == [
        [1, 26, 29],
        [2, 3, 4, 21, 22],
        [5, 7],
        [6, 8, 10, 15, 18, 19, 20],
        [9, 13, 14, 16, 17],
        [11, 12],
        [23, 24, 25, 27, 28, 30],
    ]


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize(("n", "d", "p"), [(2, 1, 2), (300, 1, 2), (600, 2, 1), (300, 30, 2)])
def test_agrees_with_scipy(linkage, n, d, p):
    x, p = np.random.default_rng(n).normal(size=(n, d)), 2 if linkage == "ward" else p
    result = AGNES(2, linkage, Minkowski(p)).fit(x)
    expected = hierarchy.linkage(pdist(x, "minkowski", p=p), linkage)
    np.testing.assert_allclose(result.merges, expected, rtol=1e-9)
    assert np.array_equal(result.leaf_order, hierarchy.leaves_list(expected))
    for k in (1, 2, min(n, 17)):
        flat = hierarchy.fcluster(expected, k, "maxclust")
        assert adjusted_rand_score(flat, result.labels_at(k)) == 1
    assert np.array_equal(result.labels_at(n), np.arange(n))


def apart(a, b, linkage):
    if linkage == "ward":
        return np.linalg.norm(a.mean(0) - b.mean(0)) * np.sqrt(2 / (1 / len(a) + 1 / len(b)))
    return {"single": np.min, "complete": np.max, "average": np.mean}[linkage](cdist(a, b))


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("seed", range(3))
def test_with_ties_and_copies_every_merge_is_of_a_closest_pair(linkage, seed):
    x = np.random.default_rng(seed).integers(5, size=(28, 2)).astype(float)
    clusters = {row: x[[row]] for row in range(len(x))}
    for new, (a, b, height, size) in enumerate(AGNES(2, linkage).fit(x).merges, len(x)):
        pairs = [(i, j) for i in clusters for j in clusters if i < j]
        assert height == pytest.approx(
            min(apart(clusters[i], clusters[j], linkage) for i, j in pairs)
        )
        assert height == pytest.approx(apart(clusters[a], clusters[b], linkage))
        clusters[new] = np.vstack([clusters.pop(a), clusters.pop(b)])
        assert len(clusters[new]) == size


@pytest.mark.parametrize("lengths", [np.ones(300), np.linspace(1, 2, 300)])
def test_work_stays_quadratic_when_all_rows_share_a_nearest(lengths, monkeypatch):
    looked, original = [], rounds.Table.distances
    monkeypatch.setattr(
        rounds.Table, "distances", lambda self, at: looked.append(len(at)) or original(self, at)
    )
    AGNES(2, "average").fit(np.diag(lengths))
    assert sum(looked) < 30 * len(lengths)


def test_refusals(watermelon):
    with pytest.raises(ValueError, match="Euclidean"):
        AGNES(2, "ward", Minkowski(1)).fit(watermelon)
    with pytest.raises(ValueError, match="30 rows"):
        AGNES(2).fit(watermelon).labels_at(31)
