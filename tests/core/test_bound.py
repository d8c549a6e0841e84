import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

from emcore import Binomial, Categorical, Gaussian, Mixture, Poisson
from emcore.bound import along, between, jensen, split

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 2)) + 2 * RNG.integers(0, 2, (60, 1))
COUNTS = RNG.binomial(8, RNG.choice([0.3, 0.7], (60, 1)), (60, 2))
CASES = {
    "full": (Mixture(Gaussian(), 3), X, {}),
    "VEV": (Mixture(Gaussian("VEV"), 2), X, {}),
    "prior": (Mixture(Gaussian(prior=2), 2, 2), X, {}),
    "blanks": (Mixture(Gaussian(), 2), np.where(RNG.random(X.shape) < 0.1, np.nan, X), {}),
    "weighted": (Mixture(Gaussian(), 2), X, {"sample_weight": RNG.integers(0, 4, 60)}),
    "pinned": (Mixture(Gaussian(), 2), X, {"known": [0, 1] + [-1] * 58}),
    "binomial": (Mixture(Binomial(8), 2), COUNTS, {}),
    "poisson": (Mixture(Poisson(), 2), COUNTS, {}),
    "categorical": (Mixture(Categorical(), 2), COUNTS, {}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_bound_touches_after_each_e_step_and_never_exceeds_the_objective(case):
    model, x, arguments = CASES[case]
    trace = model.fit(x, start="random_rows", tol=0, max_iter=4, **arguments)
    for step in range(4):
        here, there = trace.state(step), trace.state(step + 1)
        touching, climbed = split(trace.method, here, here), split(trace.method, there, here)
        assert touching.bound == pytest.approx(trace.objective[step], abs=1e-9)
        assert touching.bound < climbed.bound <= trace.objective[step + 1] + 1e-9
        line = along(trace.method, here, there, np.arange(-8, 13) / 4, [here, there])
        assert {0, 0.5, 1} <= set(line.shares)
        assert (line.bounds <= line.objective + 1e-9).all()
        assert line.bounds[1, line.shares == 1] == pytest.approx(trace.objective[step + 1])
        if case not in ("VEV", "blanks"):  # There the M-step climbs, but not to this peak.
            assert line.shares[line.bounds[0].argmax()] == 1


def test_the_terms_match_their_definitions():
    trace = Mixture(Gaussian(), 2).fit(X, start="random_rows", tol=0, max_iter=1)

    def log_joint(step):
        components = zip(*trace.parameters(step).values(), strict=True)
        return np.array([np.log(w) + multivariate_normal(m, c).logpdf(X) for w, m, c in components])

    old, new = (log_joint(step) - logsumexp(log_joint(step), axis=0) for step in (0, 1))
    found = split(trace.method, trace.state(1), trace.state(0))
    assert found.q == pytest.approx((np.exp(old) * log_joint(1)).sum())
    assert found.entropy == pytest.approx(-(np.exp(old) * old).sum())
    assert found.gap == pytest.approx((np.exp(old) * (old - new)).sum())


def test_a_line_stops_where_the_parameters_stop_being_valid():
    start = {"weights": [0.5, 0.5], "probabilities": [[0.2, 0.2], [0.8, 0.8]]}
    trace = Mixture(Binomial(8), 2).fit(COUNTS, start=start, max_iter=0)
    here = trace.state(0)
    there = here | {"weights": np.array([0.2, 0.8])}
    assert between(here, there, 2)["weights"][0] < 0
    assert along(trace.method, here, there, [-2, -1, 0, 1, 2], [here]).shares.tolist() == [-1, 0, 1]


def test_jensen():
    assert jensen(np.array([1.0, 9]), np.array([0.5, 0.5])) == pytest.approx(
        (5, np.log(5), np.log(3))
    )
