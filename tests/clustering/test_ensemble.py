from dataclasses import dataclass

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from emcore import Gaussian, Mixture
from emcore.clustering.agnes import AGNES
from emcore.clustering.ensemble import Ensemble
from emcore.clustering.kmeans import KMeans
from emcore.clustering.result import Clustering
from emcore.distances import Mahalanobis


@dataclass
class Given:
    labels: list

    def fit(self, x, seed):
        return Clustering(np.array(self.labels))


def test_a_worked_case_with_noise():
    votes = [[0, 0, 1, 1, -1, -1], [1, 1, 1, 0, -1, -1], [0, 0, 1, 1, 1, -1]]
    result = Ensemble(2, [Given(labels) for labels in votes], runs=1).fit(np.arange(6))
    together = [
        [3, 3, 1, 0, 0, 0],
        [3, 3, 1, 0, 0, 0],
        [1, 1, 3, 2, 1, 0],
        [0, 0, 2, 3, 1, 0],
        [0, 0, 1, 1, 3, 0],
        [0, 0, 0, 0, 0, 3],
    ]
    assert 3 * result.co_association() == pytest.approx(np.array(together))
    assert 3 * result.co_association([3, 2]) == pytest.approx(np.array([[3, 2], [2, 3]]))
    assert result.labels.tolist() == [0, 0, 1, 1, -1, -1]
    with pytest.raises(ValueError, match="0 to 5"):
        result.co_association([6])


def test_the_consensus_is_average_linkage_on_the_co_association(iris):
    result = Ensemble(3).fit(iris[0])
    merges = hierarchy.linkage(squareform(1 - result.co_association()), "average")
    assert adjusted_rand_score(hierarchy.fcluster(merges, 3, "maxclust"), result.labels) == 1
    assert np.count_nonzero(np.diff(result.labels[result.leaf_order])) == 2


def test_members_may_be_any_models_and_may_learn_from_labels(iris):
    x, species = iris
    members = [Mixture(Gaussian(), 3), KMeans(3), AGNES(3, distance=Mahalanobis())]
    result = Ensemble(3, members, runs=2).fit(x, labels=species)
    assert result.votes.shape == (150, 6)
    assert adjusted_rand_score(species, result.labels) > 0.85


@pytest.mark.parametrize(("labels", "message"), [([0, 0, 1], "only 2"), ([-1] * 3, "noise")])
def test_runs_that_cannot_give_k_clusters_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        Ensemble(3, [Given(labels)]).fit([1, 2, 3])
