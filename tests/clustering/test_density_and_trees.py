"""What every method without iterations must do, left at its defaults."""

from functools import partial

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from emcore import synthesis
from emcore.clustering.agnes import AGNES, LINKAGES
from emcore.clustering.dbscan import DBSCAN
from emcore.clustering.denclue import DENCLUE
from emcore.clustering.ensemble import Ensemble
from emcore.clustering.optics import OPTICS
from emcore.clustering.spectral import Spectral
from emcore.distances import VDM, Minkowski
from emcore.progress import watching

BY_DENSITY = ["DBSCAN", "OPTICS", "DENCLUE"]
METHODS = {
    "DBSCAN": lambda k, **settings: DBSCAN(**settings),
    "OPTICS": lambda k, **settings: OPTICS(**settings),
    "DENCLUE": lambda k, **settings: DENCLUE(**settings),
    "spectral": Spectral,
    "ensemble": Ensemble,
} | {linkage: partial(AGNES, linkage=linkage) for linkage in LINKAGES}
STANDARD = Minkowski(standardise=True)
every_method = pytest.mark.parametrize("name", METHODS)


def agreement(truth, result):
    both = (truth >= 0) & ~result.noise
    assert both.sum() > 0.85 * (truth >= 0).sum()
    return adjusted_rand_score(truth[both], result.labels[both])


@pytest.mark.parametrize("name", [*BY_DENSITY, "spectral"])
@pytest.mark.parametrize("shape", [synthesis.moons, synthesis.rings])
@pytest.mark.parametrize(("n", "noise"), [(300, 0), (1000, 0.1)])
def test_defaults_follow_shapes(name, shape, n, noise):
    data = synthesis.with_noise(shape(n), noise)
    result = METHODS[name](2).fit(data.x)
    assert result.k == 2
    assert agreement(data.labels, result) > 0.97


@pytest.mark.parametrize("name", [*BY_DENSITY, "spectral", "ensemble", "ward"])
def test_defaults_find_blobs_and_the_two_kinds_of_eruption(name, data):
    blobs = synthesis.blobs(500, 2, 3, overlap=0.1)
    assert agreement(blobs.labels, METHODS[name](3).fit(blobs.x)) > 0.97
    x = data("faithful").to_numpy()
    assert agreement(1 * (x[:, 0] > 3), METHODS[name](2, distance=STANDARD).fit(x)) > 0.9


@pytest.mark.parametrize("name", BY_DENSITY)
def test_defaults_leave_one_blob_whole(name):
    assert METHODS[name](1).fit(synthesis.blobs(600, 2, 1).x).k == 1


@every_method
def test_units_do_not_matter_when_standardised(name):
    x, model = synthesis.blobs(200, 2, 3).x, METHODS[name](3, distance=STANDARD)
    assert np.array_equal(model.fit(x).labels, model.fit(x * [1e-9, 1e6] + [0, 1.7e9]).labels)


@every_method
@pytest.mark.parametrize("file", ["epoch_timestamps", "tiny_scale"])
def test_extreme_scales(name, file, hard):
    frame = hard(file)
    result = METHODS[name](2).fit(frame.drop(columns="truth").to_numpy())
    assert agreement(frame["truth"].to_numpy(), result) == 1


@every_method
def test_equal_rows_share_a_cluster(name):
    x = np.tile([0.0, 5, 11], 100)
    assert np.array_equal(METHODS[name](3).fit(x).labels, np.tile([0, 1, 2], 100))
    assert not METHODS[name](1).fit(np.ones((200, 3))).labels.any()


@every_method
@pytest.mark.parametrize("n", [1, 2, 3, 5])
def test_tiny_data(name, n):
    result = METHODS[name](n).fit(np.random.default_rng(n).normal(size=(n, 7)))
    assert result.labels.shape == (n,)
    assert 1 <= result.k <= n if name in BY_DENSITY else result.k == n


@pytest.mark.parametrize("name", [name for name in METHODS if name != "DENCLUE"])
def test_categories_through_vdm(name):
    x, labels = np.tile([["a", "p"], ["b", "q"], ["c", "r"]], (10, 1)), np.tile([0, 0, 1], 10)
    assert np.array_equal(METHODS[name](2, distance=VDM()).fit(x, labels=labels).labels, labels)


@every_method
def test_progress_is_reported(name):
    messages = []
    with watching(messages.append):
        METHODS[name](2).fit(synthesis.moons(100).x)
    assert messages


@pytest.mark.parametrize("name", [name for name in METHODS if name != "DBSCAN"])
def test_too_many_rows_are_refused(name):
    model = METHODS[name](2)
    with pytest.raises(ValueError, match=rf"{model.max_rows:,} rows.*sample"):
        model.fit(np.arange(model.max_rows + 1))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: DBSCAN(0), "radius"),
        (lambda: DBSCAN("wide"), "radius"),
        (lambda: DBSCAN(1, 2.5), "whole number"),
        (lambda: DBSCAN(1, 4).fit([1, 2, 3]), "only 3"),
        (lambda: DBSCAN().fit([1, np.nan]), "Row 2"),
        (lambda: OPTICS(cut=np.nan), "cut"),
        (lambda: DENCLUE(-1), "bandwidth"),
        (lambda: AGNES(2, "median"), "linkage"),
        (lambda: AGNES(3).fit([1, 1, 2]), "2 distinct"),
        (lambda: Spectral(3).fit([1, 1, 2]), "2 distinct"),
        (lambda: Spectral(2, 0), "neighbours"),
        (lambda: Ensemble(3).fit([1, 1, 2]), "2 distinct"),
        (lambda: Ensemble(2, ["k-means"]), "models"),
    ],
)
def test_bad_input_is_explained(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
