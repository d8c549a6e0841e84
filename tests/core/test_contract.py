"""What every family must do, in mixtures and in hidden Markov models. A new family adds a row."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from emcore import Gaussian, Mixture, NegativeBinomial
from emcore.families.binomial import Binomial
from emcore.families.categorical import Categorical
from emcore.families.poisson import Poisson
from emcore.families.product import Product
from emcore.markov import HMM
from emcore.starts import STRATEGIES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NORMAL = {"means": [[0, 1], [4, -3]], "covariances": [[[1, 0.5], [0.5, 2]], [[2, -1], [-1, 1]]]}
ROUND = NORMAL | {"covariances": [np.eye(2), 2 * np.eye(2)]}
WORDS = Categorical([["a", "b", "c"], ["no", "yes"], [1, 2]])
WORD_ODDS = [[0.8, 0.1, 0.1, 0.9, 0.1, 0.8, 0.2], [0.1, 0.2, 0.7, 0.2, 0.8, 0.1, 0.9]]
RAMP = np.arange(1, 13) ** 2 / 650
FAMILIES = {
    "gaussian": (Gaussian(), NORMAL),
    "diagonal": (Gaussian("diag"), ROUND),
    "VEE": (Gaussian("VEE"), ROUND),
    "bernoulli": (Binomial(), {"probabilities": [[0.9, 0.8, 0.1, 0.2], [0.1, 0.2, 0.7, 0.9]]}),
    "binomial": (Binomial(12), {"probabilities": [[0.2, 0.5], [0.7, 0.9]]}),
    "huge binomial": (Binomial(10**9), {"probabilities": [[0.2], [0.20005]]}),
    "poisson": (Poisson(), {"rates": [[1, 9], [8, 3]]}),
    "huge poisson": (Poisson(), {"rates": [[1e10, 2], [1.00004e10, 5]]}),
    "negative binomial": (
        NegativeBinomial(),
        {"rates": [[1, 40], [15, 3]], "dispersions": [[0.4, 0.1], [0.2, 0.3]]},
    ),
    "categorical": (WORDS, {"probabilities": WORD_ODDS}),
    "many symbols": (
        Categorical([range(12)] * 3),
        {"probabilities": [np.tile(RAMP, 3), np.tile(RAMP[::-1], 3)]},
    ),
    "product": (
        Product([(WORDS, [0, 2, 6]), (Gaussian(), [4, 1]), (Poisson(), [3]), (Binomial(5), [5])]),
        NORMAL
        | {"probabilities_1": WORD_ODDS, "rates": [[2], [7]], "probabilities_4": [[0.2], [0.6]]},
    ),
}
HIDDEN = {
    Mixture: {"weights": [0.35, 0.65]},
    HMM: {"initial": [0.5, 0.5], "transitions": [[0.85, 0.15], [0.1, 0.9]]},
}


@pytest.fixture(
    params=[(kind, name) for kind in HIDDEN for name in FAMILIES],
    ids=lambda pair: f"{pair[0].__name__}-{pair[1]}",
)
def case(request):
    """A model with two components, and true parameters for it."""
    kind, name = request.param
    family, values = FAMILIES[name]
    truth = {name: np.array(value, dtype=float) for name, value in (HIDDEN[kind] | values).items()}
    return kind(family, 2), truth


def with_prior(family, prior):
    if isinstance(family, Product):
        return Product([(with_prior(part, prior), columns) for part, columns in family.parts])
    return replace(family, prior=prior)


def with_blanks(x, rng):
    x = x.astype(object if x.dtype == object else float)
    x[rng.random(x.shape) < 0.15] = np.nan
    x[3] = np.nan
    return x


@pytest.mark.parametrize("prior", [0, 1.5])
@pytest.mark.parametrize("untidy", [False, True])
def test_the_objective_never_falls(case, untidy, prior):
    (model, truth), rng = case, np.random.default_rng(0)
    x, labels = model.sample(truth, 120, 1)
    options = {}
    if untidy:
        x, weights = with_blanks(x, rng), rng.integers(4, size=120) * 0.7
        if isinstance(model, Mixture):
            options = {"sample_weight": weights, "known": np.where(weights > 2, labels, -1)}
        else:
            options = {"lengths": [1, 80, 39]}
    model = replace(model, family=with_prior(model.family, prior), k=3, prior=prior)
    for seed, start in enumerate(STRATEGIES[1:]):
        trace = model.fit(x, start=start, seed=seed, max_iter=12, tol=0, **options)
        assert np.diff(trace.objective).min() > -1e-10 * abs(trace.objective[-1])
        assert trace.objective[-1] > trace.objective[0]
        assert trace.objective[-1] <= trace.log_likelihood
        assert_allclose(trace.responsibilities().sum(axis=1), 1)


def test_fixed_parameters_stay_and_the_others_move(case):
    model, truth = case
    x = model.sample(truth, 100, 2)[0]
    free = model.fit(x, start=truth, max_iter=0).n_parameters
    for held in truth:
        trace = model.fit(x, start=truth, fixed={held}, max_iter=4, tol=0)
        for name, value in trace.parameters().items():
            assert np.array_equal(value, truth[name]) == (name == held), (held, name)
        assert np.diff(trace.objective).min() > -1e-10 * abs(trace.objective[-1])
        assert trace.n_parameters < free
    assert model.fit(x, start=truth, fixed=set(truth)).n_parameters == 0


def test_parameters_are_recovered_from_the_models_own_samples(case):
    model, truth = case
    x = with_blanks(model.sample(truth, 3000, 3)[0], np.random.default_rng(0))
    trace = model.fit(x)
    assert trace.converged
    assert trace.log_likelihood >= model.fit(x, start=truth).log_likelihood - 0.01

    def error(order):
        found = trace.method.reordered(trace.parameters(), np.array(order))
        names = set(truth) - {"initial"}  # One sequence has one first state.
        return max((abs(found[n] - truth[n]) / (0.5 + abs(truth[n]))).max() for n in names)

    assert min(map(error, permutations(range(2)))) < 0.1


def test_a_result_is_a_start(case):
    model, truth = case
    x = model.sample(truth, 80, 4)[0]
    whole = model.fit(x, start=truth, max_iter=6, tol=0)
    rest = whole.model.fit(x, start=whole.parameters(3), max_iter=3, tol=0)
    assert_allclose(rest.objective, whole.objective[3:], rtol=1e-10)


@pytest.mark.parametrize("name", FAMILIES)
def test_in_a_mixture_weights_are_repeats_and_pinned_rows_stay(name):
    family, values = FAMILIES[name]
    truth = {key: np.array(value, dtype=float) for key, value in (HIDDEN[Mixture] | values).items()}
    model, rng = Mixture(with_prior(family, 1), 2), np.random.default_rng(5)
    x, labels = model.sample(truth, 90, 5)
    x, counts = with_blanks(x, rng), rng.integers(4, size=90)
    known = np.where(np.arange(90) < 20, labels, -1)
    options = {"start": truth, "max_iter": 5, "tol": 0}
    weighted = model.fit(x, sample_weight=counts, known=known, **options)
    repeated = model.fit(x.repeat(counts, axis=0), known=known.repeat(counts), **options)
    assert_allclose(weighted.objective, repeated.objective, rtol=1e-9)
    assert weighted.bic == pytest.approx(repeated.bic)
    assert_array_equal(weighted.responsibilities()[:20], np.eye(2)[labels[:20]])
    assert (model.fit(x, known=known).labels() == labels).mean() > 0.8
