"""The chunked recursions against enumeration, and against one plain loop in logarithms."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from emcore import Gaussian
from emcore.arrays import log
from emcore.markov import HMM, hand_tables, logspace, scaled

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:emcore")


def chain(kind, k, rng):
    initial, transitions = rng.dirichlet(np.ones(k)), rng.dirichlet(np.ones(k), k)
    if kind == "sticky":
        transitions += 300 * np.eye(k)
    elif kind == "left to right":
        initial, transitions = np.eye(k)[0], 100 * np.eye(k) + np.eye(k, k=1)
    elif kind == "cycle":
        transitions = np.roll(np.eye(k), 1, axis=1)
    elif kind == "frozen":
        transitions = np.eye(k)
    return initial, transitions / transitions.sum(axis=1, keepdims=True)


def gaussian(initial, transitions, means):
    return {
        "initial": initial,
        "transitions": transitions,
        "means": np.array(means, dtype=float)[:, None],
        "covariances": np.ones((len(means), 1, 1)),
    }


def plain(densities, initial, transitions):
    """Log-likelihood, smoothed, filtered, expected moves and the best path's log-probability."""
    moves, alpha, beta = log(transitions), densities.copy(), np.zeros_like(densities)
    alpha[0] += log(initial)
    best = alpha[0]
    for t in range(1, len(alpha)):
        alpha[t] += np.logaddexp.reduce(alpha[t - 1][:, None] + moves)
        beta[-1 - t] = np.logaddexp.reduce(moves + densities[-t] + beta[-t], axis=1)
        best = (best[:, None] + moves).max(axis=0) + densities[t]
    total = logsumexp(alpha[-1])
    counts = np.exp(alpha[:-1, :, None] + moves + (densities + beta)[1:, None] - total).sum(axis=0)
    filtered = np.exp(alpha - logsumexp(alpha, axis=1, keepdims=True))
    return total, np.exp(alpha + beta - total), filtered, counts, best.max()


KINDS = ["dense", "sticky", "left to right", "cycle", "frozen"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "k"), [(1, 2), (2, 3), (6, 3), (9, 2), (4, 1)])
def test_agrees_with_enumeration(kind, n, k):
    rng = np.random.default_rng(n)
    initial, transitions = chain(kind, k, rng)
    x, parameters = rng.normal(1, 1.5, n), gaussian(initial, transitions, range(k))
    paths = np.array(list(itertools.product(range(k), repeat=n)))
    odds = initial[paths[:, 0]] * transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    odds *= norm.pdf(x, paths).prod(axis=1)
    smoothed = np.tensordot(odds, np.eye(k)[paths], 1) / odds.sum()

    model = HMM(Gaussian(), k)
    scores, tables = model.score(parameters, x), hand_tables(model, parameters, x)
    assert scores.log_likelihood == pytest.approx(np.log(odds.sum()), abs=1e-11)
    assert scores.smoothed == pytest.approx(smoothed, abs=1e-12)
    assert scores.path.tolist() == tables.path.tolist() == paths[odds.argmax()].tolist()
    assert scores.path_log_probability == pytest.approx(np.log(odds.max()), abs=1e-11)
    assert tables.forward * tables.backward / odds.sum() == pytest.approx(smoothed, abs=1e-12)
    assert tables.path_probability == pytest.approx(odds.max(), rel=1e-12, abs=0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("lengths", [[1501], [1, 700, 2, 33, 1], [7] * 40, [3, 5, 4, 1] * 15])
@pytest.mark.parametrize(("k", "gap"), [(2, 0.2), (4, 2), (3, 25), (13, 1)])
def test_agrees_with_a_plain_loop_on_data_that_fits_badly(kind, lengths, k, gap):
    rng = np.random.default_rng(k)
    initial, transitions = chain(kind, k, rng)
    means = gap * np.arange(k)
    x = rng.normal(rng.choice(means, sum(lengths)))
    parameters = gaussian(initial, transitions, means)
    parts = np.split(norm.logpdf(x[:, None], means), np.cumsum(lengths)[:-1])
    totals, smoothed, filtered, moves, best = zip(
        *(plain(part, initial, transitions) for part in parts), strict=True
    )
    model = HMM(Gaussian(), k)
    scores = model.score(parameters, x, lengths)
    assert scores.log_likelihood == pytest.approx(sum(totals), rel=1e-11)
    assert scores.path_log_probability == pytest.approx(sum(best), rel=1e-11)
    np.testing.assert_allclose(scores.smoothed, np.vstack(smoothed), atol=1e-8)
    np.testing.assert_allclose(scores.filtered, np.vstack(filtered), atol=1e-8)
    method, _ = model.applied(parameters, x, lengths)
    in_logs = method.in_logs(parameters, lambda trellis: trellis.expectations(None))
    for found in (method.expectations(parameters), in_logs):
        assert found.log_likelihood == pytest.approx(sum(totals), rel=1e-11)
        np.testing.assert_allclose(found.moves, sum(moves), atol=1e-8)
        np.testing.assert_allclose(found.firsts, sum(part[0] for part in smoothed), atol=1e-8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("k", [2, 8, 30])
def test_data_that_fits_needs_no_logarithms(kind, k, monkeypatch):
    parameters = gaussian(*chain(kind, k, np.random.default_rng(0)), 2 * np.arange(k))
    model = HMM(Gaussian(), k)
    x, _ = model.sample(parameters, 12_000)
    monkeypatch.delattr(logspace.Trellis, "expectations")
    assert model.fit(x, start=parameters, max_iter=2, tol=0).n_steps == 2


def test_a_state_that_underflowed_comes_back():
    # State 1 falls 4,000 nats behind, then wins by 4,000. Scaled recursions have lost it by then.
    x = np.repeat([0.0, 10.0, 0.0], [5, 80, 160])
    parameters = gaussian([1, 0], [[0.9, 0.1], [0, 1]], [0, 10])
    scores = HMM(Gaussian(), 2).score(parameters, x)
    assert not scores.path.any()
    assert scores.smoothed[:200, 0] == pytest.approx(1)
    assert scores.filtered[50, 1] == pytest.approx(1)
    assert scores.log_likelihood == pytest.approx(norm.logpdf(x).sum() + 244 * np.log(0.9))


@pytest.mark.parametrize("spike", [1e3, 1e8, 1e15])
def test_an_outlier_whose_likeliest_state_is_out_of_reach(spike):
    transitions = [[0.6, 0.4, 0], [0.3, 0.7, 0], [0, 0, 1]]
    parameters, model = gaussian([0.5, 0.5, 0], transitions, [0, 2, 9]), HMM(Gaussian(), 3)
    x = np.array([0.9, 1.2, 0.7, spike, 1.1, 0.8])
    scores, mild = model.score(parameters, x), model.score(parameters, np.minimum(x, 30))
    assert scores.smoothed == pytest.approx(mild.smoothed, abs=1e-12)
    assert scores.path.tolist() == mild.path.tolist()
    assert np.isfinite([scores.log_likelihood, scores.path_log_probability]).all()


@pytest.mark.parametrize("lengths", [[50_000] + [1] * 5000, [1] * 100, [40] * 50 + [1] * 3000])
def test_padding_never_outgrows_the_data(lengths):
    for grid in (scaled.grid_for(np.array(lengths), 3), logspace.grid_for(np.array(lengths))):
        assert grid.depth * grid.chunks <= 2 * sum(lengths)


@pytest.mark.parametrize("seed", range(40))
def test_the_scaled_pass_is_exact_or_declines(seed):
    # Probabilities and densities of every magnitude, around the point where floats give out.
    rng = np.random.default_rng(seed)
    k, n = rng.integers(2, 6), rng.integers(2, 1500)
    transitions = np.eye(k) + 10 ** -rng.uniform(0, rng.choice([3, 40, 200]), (k, k))
    transitions /= transitions.sum(axis=1, keepdims=True)
    initial = np.eye(k)[0]
    stays = rng.exponential(10 ** rng.uniform(-1, 2.5), (n, k)).repeat(rng.choice([1, 60]), axis=0)
    densities = stays[:n] - stays[:n].max(axis=1, keepdims=True)
    total, smoothed, _, moves, _ = plain(densities, initial, transitions)
    grid = scaled.grid_for(np.array([n]), k)
    found = scaled.expectations(
        grid, grid.spread(np.exp(densities.T), 1), initial, transitions, None
    )
    if found is None:
        trellis = logspace.Trellis(
            logspace.grid_for(np.array([n])), densities.T, initial, transitions
        )
        found = trellis.expectations(None)
    assert found.log_likelihood == pytest.approx(total, rel=1e-11, abs=1e-10)
    np.testing.assert_allclose(found.grid.gathered(found.states).T, smoothed, atol=1e-8)
    np.testing.assert_allclose(found.moves, moves, atol=1e-6)
