"""The negative binomial against SciPy. The contract tests cover what all families share."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from emcore import Mixture, NegativeBinomial, Poisson

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ONE = Mixture(NegativeBinomial(), 1)


def log_density(x, rate, dispersion):
    parameters = {"weights": [1], "rates": [[rate]], "dispersions": [[dispersion]]}
    return ONE.score(parameters, x).log_density


def scipy_density(x, rate, dispersion):
    return stats.nbinom.logpmf(x, 1 / dispersion, 1 / (1 + dispersion * rate))


@pytest.mark.parametrize("dispersion", [1e-3, 0.09, 0.11, 1, 40, 1e6])
@pytest.mark.parametrize("rate", [0.01, 3, 800])
@pytest.mark.parametrize("largest", [500, 20_000])
def test_densities_match_scipy(rate, dispersion, largest):
    x = np.array([0, 1, 2, 9, 10, 49, 50, 51, largest])
    assert_allclose(log_density(x, rate, dispersion), scipy_density(x, rate, dispersion), 1e-9)


@pytest.mark.parametrize("rate", [0.5, 30, 1e12])
def test_no_dispersion_is_the_poisson(rate):
    x = np.random.default_rng(0).poisson(rate, 50)
    poisson = Mixture(Poisson(), 1).score({"weights": [1], "rates": [[rate]]}, x).log_density
    assert_allclose(log_density(x, rate, 0), poisson, 1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_one_m_step_finds_the_maximum(seed):
    rng = np.random.default_rng(seed)
    rate, dispersion, start = 10 ** rng.uniform([-0.3, -2, -4], [5, 1.3, 3])
    x = rng.poisson(rate * rng.gamma(1 / dispersion, dispersion, 200))
    trace = ONE.fit(x, start={"rates": [[1]], "dispersions": [[start]]}, max_iter=1)
    best = optimize.minimize_scalar(
        lambda u: -scipy_density(x, x.mean(), np.exp(u)).sum(), bounds=(-12, 8), method="bounded"
    )
    assert trace.parameters()["rates"] == pytest.approx(x.mean())
    assert trace.log_likelihood >= -best.fun - 1e-6


def test_counts_that_vary_less_than_a_poisson_get_no_dispersion():
    x = np.c_[[4, 5, 5, 6, 5, 4], np.zeros(6), np.full(6, np.nan)]
    start = {"rates": [[1, 1, 1]], "dispersions": [[2, 2, 2]]}
    trace = ONE.fit(x, start=start)
    assert trace.parameters()["dispersions"][0, 0] == 0
    assert trace.log_likelihood == pytest.approx(stats.poisson.logpmf(x[:, 0], 29 / 6).sum())


def test_a_negative_dispersion_is_refused():
    with pytest.raises(ValueError, match="dispersions must be from 0"):
        ONE.fit([1, 2, 3], start={"dispersions": [[-1]]})


def test_a_component_of_zeros_does_not_claim_huge_counts():
    x = np.c_[np.zeros(200), np.r_[np.zeros(199), 50]]
    assert_allclose(ONE.fit(x).parameters()["dispersions"], [[0, 20]])
