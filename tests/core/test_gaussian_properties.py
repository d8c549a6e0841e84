"""What must hold for Gaussian mixtures on any data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

from emcore import Gaussian, Mixture, synthesis
from emcore.families.gaussian.structures import CODES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
UNIT_FREE = ["EEI", "VEI", "EVI", "VVI", "EEE", "VEE", "EVV", "VVV"]


def blanked(x, share, seed=0):
    return np.where(np.random.default_rng(seed).random(x.shape) < share, np.nan, x)


def assert_climbs(trace, tolerance=1e-9):
    assert np.isfinite(trace.objective).all()
    assert np.diff(trace.objective).min() > -tolerance * np.abs(trace.objective).max()


@pytest.mark.parametrize("code", CODES)
@pytest.mark.parametrize("seed", range(4))
def test_the_objective_never_falls(code, seed):
    rng = np.random.default_rng(seed)
    x = synthesis.blobs(150, 1 + seed, 3, 0.7, seed).x * 10.0 ** rng.integers(-2, 3, 1 + seed)
    model = Mixture(Gaussian(code, standardise=seed == 2, prior=2 * (seed == 1)), 3)
    x, weights = blanked(x, 0.15 * (seed % 2)), rng.uniform(0, 2, 150)
    for fixed in ((), "means"):
        options = {"fixed": fixed, "sample_weight": weights, "max_iter": 15, "tol": 0}
        assert_climbs(model.fit(x, start="random_rows", seed=seed, **options))


@pytest.mark.parametrize("code", CODES)
@pytest.mark.parametrize("kind", ["repeats", "line", "grid"])
def test_the_objective_never_falls_while_collapsing(code, kind):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 2))
    if kind == "grid":
        x = rng.integers(3, size=(40, 2))
    else:
        x[:10] = 6 if kind == "repeats" else 6 + x[:10, :1] * [1, 2]
    for seed in range(3):
        trace = Mixture(Gaussian(code), 4).fit(x, start="kmeans++", seed=seed, max_iter=40, tol=0)
        assert_climbs(trace, 1e-6)  # A covariance at the floor leaves few digits.
    if code == "VVV":
        assert trace.collapsed
        assert "collapsed" in trace.events[0].message


@pytest.mark.parametrize("code", ["EEV", "VEV", "EVV", "EVE", "VVE"])
@pytest.mark.parametrize("scales", [(1e-5, 1, 1e5, 1), (1, 1e-4, 1, 1e6)])
def test_the_objective_never_falls_in_very_unequal_units(iris, code, scales):
    trace = Mixture(Gaussian(code), 3).fit(iris[0] * scales, start="kmeans", max_iter=30, tol=0)
    assert_climbs(trace)
    assert trace.events == ()


def slow_step(x, weights, parameters, covariance):
    """The log-likelihood and the next parameters, one row and one component at a time."""
    (n, d), k = x.shape, len(parameters["weights"])
    joint = np.tile(np.log(parameters["weights"]), (n, 1))
    filled, doubt = np.empty((n, k, d)), np.zeros((n, k, d, d))
    for i, j in np.ndindex(n, k):
        mean, cov, m = parameters["means"][j], parameters["covariances"][j], np.isnan(x[i])
        seen, cross = cov[np.ix_(~m, ~m)], cov[np.ix_(m, ~m)]
        if not m.all():
            joint[i, j] += multivariate_normal.logpdf(x[i, ~m], mean[~m], seen)
        slopes = cross @ np.linalg.inv(seen)
        filled[i, j, ~m], filled[i, j, m] = x[i, ~m], mean[m] + slopes @ (x[i, ~m] - mean[~m])
        doubt[i, j][np.ix_(m, m)] = cov[np.ix_(m, m)] - slopes @ cross.T
    densities = logsumexp(joint, axis=1)
    shares = np.exp(joint - densities[:, None]) * weights[:, None]
    sizes = shares.sum(axis=0)
    means = np.einsum("ij,ija->ja", shares, filled) / sizes[:, None]
    gaps = filled - means
    scatters = np.einsum("ij,ijab->jab", shares, gaps[..., None] * gaps[:, :, None] + doubt)
    spreads = scatters / sizes[:, None, None]
    covariances = {
        "full": spreads,
        "tied": np.array([scatters.sum(axis=0) / sizes.sum()] * k),
        "diag": spreads * np.eye(d),
        "spherical": np.trace(spreads, axis1=1, axis2=2)[:, None, None] / d * np.eye(d),
    }[covariance]
    estimate = {"weights": sizes / sizes.sum(), "means": means, "covariances": covariances}
    return weights @ densities, estimate


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
@pytest.mark.parametrize("apart", [0, 1e4])  # Far apart, features give way to differences.
def test_blanks_agree_with_em_done_row_by_row(covariance, apart):
    data = synthesis.blobs(60, 4, 2, 0.6)
    x = blanked(data.x + apart * data.labels[:, None], 0.25)
    x[7] = np.nan
    weights = np.random.default_rng(0).uniform(0.5, 2, 60)
    start = {"means": data.truth["means"] + [[0], [apart]], "covariances": 1}
    model = Mixture(Gaussian(covariance), 2)
    trace = model.fit(x, start=start, sample_weight=weights, max_iter=3, tol=0)
    for step in range(3):
        objective, expected = slow_step(x, weights, trace.parameters(step), covariance)
        assert trace.objective[step] == pytest.approx(objective, rel=1e-10)
        for name, value in trace.parameters(step + 1).items():
            assert_allclose(value, expected[name], atol=1e-9)


def test_blanks_beside_a_redundant_column_or_with_means_in_column_order(iris):
    x, means, model = blanked(iris[0], 0.1), iris[0][::50], Mixture(Gaussian(), 3)
    plain = model.fit(x, start={"means": means}, max_iter=5)
    turned = model.fit(x, start={"means": np.asfortranarray(means)}, max_iter=5)
    wide = model.fit(np.insert(x, 1, 7, 1), start={"means": np.insert(means, 1, 7, 1)}, max_iter=5)
    assert_allclose(turned.objective, plain.objective)
    assert_allclose(wide.objective, plain.objective)


def test_a_covariance_is_estimated_around_a_fixed_mean(watermelon):
    trace = Mixture(Gaussian(), 1).fit(watermelon, start={"means": [0, 0]}, fixed={"means"})
    assert_allclose(trace.parameters()["covariances"][0], watermelon.T @ watermelon / 30)


@pytest.mark.parametrize("code", CODES)
def test_weights_equal_repeats(iris, code):
    x, counts = blanked(iris[0], 0.05), np.random.default_rng(0).integers(4, size=150)
    model, options = Mixture(Gaussian(code), 3), {"start": {"means": iris[0][::50]}, "max_iter": 6}
    weighted = model.fit(x, sample_weight=counts, **options)
    repeated = model.fit(x.repeat(counts, axis=0), **options)
    assert_allclose(weighted.objective, repeated.objective, rtol=1e-9)
    assert weighted.bic == pytest.approx(repeated.bic)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_size_of_the_weights_changes_no_estimate(iris, scale):
    trace = Mixture(Gaussian(), 3).fit(iris[0], sample_weight=np.full(150, scale))
    assert trace.log_likelihood / scale == pytest.approx(-180.1855, abs=1e-4)


@pytest.mark.parametrize("code", CODES)
def test_units_do_not_matter(iris, code):
    x, scales = iris[0], np.array([1e-8, 1, 3e5, 1e12])
    model = Mixture(Gaussian(code, standardise=code not in UNIT_FREE), 3)
    plain, moved = model.fit(x), model.fit((x + np.array([0, 1e5, -40, 3])) * scales)
    assert_array_equal(plain.labels(), moved.labels())
    expected = plain.log_likelihood - 150 * np.log(scales).sum()
    assert moved.log_likelihood == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("scale", [1e-100, 1e-4, 1e100])
@pytest.mark.parametrize("code", ["VVV", "VII", "VEE", "VVE"])
def test_extreme_scales(iris, code, scale):
    model = Mixture(Gaussian(code), 3)
    assert_array_equal(model.fit(iris[0] * scale).labels(), model.fit(iris[0]).labels())


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
@pytest.mark.parametrize("distance", [1e3, 1e6, 1e9, 1e12])
@pytest.mark.parametrize("k", [2, 3])
def test_tight_clusters_very_far_apart_are_left_alone(covariance, distance, k):
    labels = np.arange(240) % k
    x = np.random.default_rng(0).normal(size=(240, 2))
    x += distance * np.array([[0, 0], [1, 1], [-1, 2]])[labels]
    trace = Mixture(Gaussian(covariance), k).fit(x)
    assert trace.events == ()
    assert adjusted_rand_score(labels, trace.labels()) == 1
    found = trace.parameters()["covariances"]
    assert_allclose(found, [np.eye(2)] * k, atol=0.4)
    if covariance == "full":
        exact = [np.cov(x[trace.labels() == j].T, bias=True) for j in range(k)]
        assert_allclose(found, exact, atol=1e-4)


@pytest.mark.parametrize("n", [300, 7000])
@pytest.mark.parametrize("outlier", [1e6, 1e15])
def test_one_wild_value_does_not_break_a_fit(n, outlier):
    x = synthesis.blobs(n, 2, 2).x
    x[5] = outlier
    trace = Mixture(Gaussian(), 3).fit(x, max_iter=30)
    assert np.isfinite(trace.objective).all()
    assert trace.method.redundant_columns == ()


def test_a_row_of_weight_zero_has_no_say(watermelon):
    model, start = Mixture(Gaussian(), 3), {"rows": [5, 21, 26]}
    x, weights = np.vstack([watermelon, [1e12, -1e9]]), np.append(np.ones(30), 0)
    with_row = model.fit(x, start=start, sample_weight=weights, max_iter=20)
    assert_allclose(with_row.objective, model.fit(watermelon, start=start, max_iter=20).objective)


def test_a_prior_prevents_collapse():
    x = np.append(np.random.default_rng(0).normal(size=30), [6] * 5)
    assert Mixture(Gaussian(), 2).fit(x, start={"means": [0, 6]}).collapsed
    assert not Mixture(Gaussian(prior=1), 2).fit(x, start={"means": [0, 6]}).collapsed
