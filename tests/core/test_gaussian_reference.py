"""Gaussian mixtures against published figures and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from emcore import Gaussian, Mixture, synthesis

pytestmark = pytest.mark.filterwarnings(
    "error::RuntimeWarning", "ignore::sklearn.exceptions.ConvergenceWarning"
)
BOOK_START = {"rows": [5, 21, 26], "covariances": 0.1}
IRIS = {
    "EII": (-401.8022, 15),
    "VII": (-384.3141, 17),
    "EEI": (-361.4255, 18),
    "VEI": (-339.4687, 20),
    "EVI": (-340.0856, 24),
    "VVI": (-306.8605, 26),
    "EEE": (-256.3540, 24),
    "VEE": (-237.5602, 26),
    "EVE": (-234.1402, 30),
    "VVE": (-215.2409, 32),
    "EEV": (-214.8504, 36),
    "VEV": (-186.0733, 38),
    "EVV": (-205.5359, 42),
    "VVV": (-180.1855, 44),
}


def test_watermelon_follows_the_book(watermelon):
    trace = Mixture(Gaussian(), 3).fit(watermelon, start=BOOK_START, max_iter=50, tol=0)
    assert_allclose(trace.responsibilities(0)[0], [0.219, 0.404, 0.377], atol=5e-4)
    first = trace.parameters(1)
    assert_allclose(first["weights"], [0.361, 0.323, 0.316], atol=5e-4)
    assert_allclose(first["means"], [[0.491, 0.251], [0.571, 0.281], [0.534, 0.295]], atol=5e-4)
    printed = [[0.025, 0.004, 0.016], [0.023, 0.004, 0.017], [0.024, 0.005, 0.016]]
    assert_allclose(first["covariances"][:, [0, 0, 1], [0, 1, 1]], printed, atol=5e-4)
    curve = [3.811006, 32.144955, 32.410296, 33.840172, 38.649633, 40.603795]
    assert_allclose(trace.objective[[0, 1, 5, 10, 20, 50]], curve, atol=5e-7)
    assert_allclose(trace.parameters()["weights"], [0.313338, 0.447051, 0.239611], atol=5e-7)
    assert [(np.flatnonzero(trace.labels() == j) + 1).tolist() for j in range(3)] == [
        [6, 8, 10, 11, 12, 15, 18, 19, 20],
        [1, 2, 3, 4, 9, 13, 14, 16, 17, 21, 22, 26, 29],
        [5, 7, 23, 24, 25, 27, 28, 30],
    ]
    assert trace.bic == pytest.approx(-23.387234, abs=5e-7)
    assert trace.aic == pytest.approx(2 * 17 - 2 * 40.603795, abs=1e-6)
    assert (trace.n_steps, trace.stop_reason, trace.events) == (50, "count", ())


def test_the_default_stop_crosses_the_watermelon_plateau(watermelon):
    trace = Mixture(Gaussian(), 3).fit(watermelon, start=BOOK_START)
    assert trace.converged
    assert trace.log_likelihood == pytest.approx(41.601998, abs=1e-6)
    assert_array_equal(np.flatnonzero(trace.labels() != trace.labels(50)) + 1, [5, 7, 23])


def test_old_faithful(data):
    trace = Mixture(Gaussian(), 2).fit(data("faithful"))
    assert_allclose([trace.log_likelihood, trace.bic], [-1130.2640, 2322.1917], atol=1e-4)
    assert_allclose(trace.parameters()["weights"], [0.3559, 0.6441], atol=1e-4)
    assert_allclose(trace.parameters()["means"], [[2.0364, 54.4785], [4.2897, 79.9681]], atol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_iris_by_default(iris, seed):
    x, species = iris
    trace = Mixture(Gaussian(), 3).fit(x, seed=seed)
    assert_allclose([trace.log_likelihood, trace.bic], [-180.1855, 580.8389], atol=1e-4)
    assert adjusted_rand_score(species, trace.labels()) == pytest.approx(0.9039, abs=1e-4)


def test_pearsons_crabs(data):
    crabs = data("crabs")
    trace = Mixture(Gaussian(), 2).fit(crabs["forehead ratio"], sample_weight=crabs["count"])
    found = trace.parameters()
    assert trace.log_likelihood == pytest.approx(2567.5789, abs=1e-4)
    assert_allclose(found["weights"], [0.4327, 0.5673], atol=2e-4)
    assert_allclose(found["means"][:, 0], [0.6317, 0.6546], atol=1e-4)
    assert_allclose(np.sqrt(found["covariances"].ravel()), [0.0183, 0.0126], atol=1e-4)


def test_two_gaussians_on_a_line():
    x = synthesis.from_mixture([0.3, 0.7], [-2, 0.5], [0.25, 1], 1000).x
    start = {"means": [0, 1], "covariances": 1}
    trace = Mixture(Gaussian(), 2).fit(x, start=start, max_iter=500)
    assert trace.converged
    for name, truth in {
        "weights": [0.3, 0.7],
        "means": [-2, 0.5],
        "covariances": [0.25, 1],
    }.items():
        assert_allclose(trace.parameters()[name].ravel(), truth, rtol=0.2, atol=0.05)


def test_four_gaussians_with_a_known_covariance():
    means, found, steps = np.array([[5, 35], [30, 40], [20, 20], [45, 15]]), 0, []
    for seed in range(50):
        x = synthesis.from_mixture([0.1, 0.2, 0.3, 0.4], means, 30, 500, seed).x
        start = {"means": np.random.default_rng(seed).random((4, 2)), "covariances": 30}
        trace = Mixture(Gaussian(), 4).fit(
            x, start=start, fixed={"covariances"}, stop="parameters", tol=0.001, max_iter=1000
        )
        assert_array_equal(trace.parameters()["covariances"], [30 * np.eye(2)] * 4)
        gaps = np.linalg.norm(means[:, None] - trace.parameters()["means"], axis=2)
        found += gaps.min(axis=1).max() < 3
        steps.append(trace.n_steps)
    assert found >= 45
    assert 18 <= np.median(steps) <= 30


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
@pytest.mark.parametrize(("n", "d"), [(200, 1), (300, 3), (9000, 4), (900, 41)])
def test_every_step_agrees_with_scikit_learn(covariance, n, d):
    data = synthesis.blobs(n, d, 3, overlap=0.5, seed=d)
    x, means = data.x + 50, data.truth["means"] + 50.5
    start = {"means": means, "covariances": 1}
    trace = Mixture(Gaussian(covariance), 3).fit(x, start=start, max_iter=8, tol=0)
    identity = {"full": [np.eye(d)] * 3, "tied": np.eye(d), "diag": np.ones((3, d))}
    peer = GaussianMixture(
        3,
        covariance_type=covariance,
        reg_covar=0,
        max_iter=1,
        warm_start=True,
        init_params="random",
        weights_init=np.full(3, 1 / 3),
        means_init=means,
        precisions_init=np.array(identity.get(covariance, np.ones(3))),
    )
    for step in range(1, 9):
        found, theirs = trace.parameters(step), peer.fit(x).covariances_
        if covariance in ("diag", "spherical"):
            theirs = theirs.reshape(3, -1, 1) * np.eye(d)
        assert_allclose(found["covariances"], np.broadcast_to(theirs, (3, d, d)), 0, 1e-8)
        assert_allclose(found["means"], peer.means_, 0, 1e-8)
        assert_allclose(found["weights"], peer.weights_, 0, 1e-8)
        assert_allclose(trace.responsibilities(step), peer.predict_proba(x), 0, 1e-8)
        assert trace.objective[step] / n == pytest.approx(peer.score(x), abs=1e-8)
    assert trace.bic == pytest.approx(peer.bic(x))


@pytest.mark.parametrize("code", IRIS)
def test_the_14_structures_on_iris(iris, code):
    (x, species), model = iris, Mixture(Gaussian(code), 3)
    trace = model.fit(x, start=model.fit(x, known=species).parameters())
    assert trace.converged
    assert np.diff(trace.objective).min() > -1e-9
    assert trace.n_parameters == IRIS[code][1]
    if code == "VVE":  # The published fit stops short of the optimum.
        assert trace.log_likelihood > IRIS[code][0]
    else:
        assert trace.log_likelihood == pytest.approx(IRIS[code][0], abs=1e-4)

    covariances = trace.parameters()["covariances"]
    volumes = np.linalg.det(covariances) ** (1 / 4)
    aligned = np.allclose(covariances, covariances * np.eye(4))
    axes = np.linalg.eigh(covariances[0])[1]
    turned = covariances if aligned else axes.T @ covariances @ axes
    common = np.allclose(turned, turned * np.eye(4))
    along = turned.diagonal(axis1=1, axis2=2) if common else np.linalg.eigvalsh(covariances)
    shapes = along / volumes[:, None]
    assert code == (
        ("E" if np.allclose(volumes, volumes[0]) else "V")
        + ("I" if np.allclose(shapes, 1) else "E" if np.allclose(shapes, shapes[0]) else "V")
        + ("I" if aligned else "E" if common else "V")
    )
