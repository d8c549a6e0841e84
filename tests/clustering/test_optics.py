import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import cluster

from emcore import synthesis
from emcore.clustering.dbscan import DBSCAN
from emcore.clustering.optics import OPTICS
from emcore.distances import Minkowski


@pytest.mark.parametrize(("d", "p"), [(1, 2), (2, 2), (2, 1), (5, 2), (3, np.inf)])
def test_agrees_with_scikit_learn(d, p):
    # Whole numbers make every tie exact, for both programs.
    x = np.round(100 * synthesis.blobs(300, d, 3, seed=d).x)
    cut = 50.3 * d
    ours = OPTICS(6, cut, Minkowski(p)).fit(x)
    theirs = cluster.OPTICS(min_samples=6, metric="precomputed", cluster_method="dbscan", eps=cut)
    theirs.fit(cdist(x, x, "minkowski", p=p))
    assert ours.core_distances == pytest.approx(theirs.core_distances_)
    assert np.array_equal(ours.ordering, theirs.ordering_)
    assert ours.reachability == pytest.approx(theirs.reachability_)
    assert np.array_equal(ours.labels, theirs.labels_)


@pytest.mark.parametrize("cut", [0.06, 0.1, 0.2])
def test_any_cut_groups_the_cores_as_dbscan_does(cut):
    x = synthesis.with_noise(synthesis.moons(400), 0.1).x
    labels, expected = OPTICS(5).fit(x).labels_at(cut), DBSCAN(cut, 5).fit(x)
    pairs = set(zip(labels[expected.core], expected.labels[expected.core], strict=True))
    assert len(pairs) == expected.k == labels.max() + 1
    assert (labels[expected.noise] == -1).all()
