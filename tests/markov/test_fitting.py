"""Hard inputs, the default start, and each argument of `fit`."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from emcore import HMM, Categorical, Gaussian, Poisson
from emcore.markov import hand_tables

TWO = HMM(Gaussian(), 2)
LASTING = {"initial": [0.5, 0.5], "transitions": [[0.95, 0.05], [0.1, 0.9]]}
LEVELS = LASTING | {"means": [[0.0], [3.0]], "covariances": np.ones((2, 1, 1))}
DIE = LASTING | {"probabilities": [[1 / 6] * 6, [0.1] * 5 + [0.5]]}


def one_way(k, leave):
    transitions = (1 - leave) * np.eye(k) + leave * np.eye(k, k=1)
    transitions[-1, -1] = 1
    return {"initial": np.eye(k)[0], "transitions": transitions}


def assert_same(first, second):
    assert first.objective == pytest.approx(second.objective, rel=1e-10)
    for name, value in first.parameters().items():
        assert value == pytest.approx(second.parameters()[name], abs=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_small_returns_at_any_scale(hard, seed):
    frame = hard("hmm_small_returns")
    small, large = (TWO.fit(frame["ret"] * scale, seed=seed).labels() for scale in (1, 1000))
    assert adjusted_rand_score(frame["truth"], small) >= 0.8
    assert adjusted_rand_score(small, large) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_state_seen_only_at_the_end_is_reported(hard, seed):
    trace = HMM(Gaussian(), 3).fit(hard("hmm_state_only_at_end")["x"], seed=seed)
    path = trace.labels()
    assert (path == path[-1]).sum() == 1
    assert trace.troubles == (("collapse", path[-1]),)
    assert any(event.index == path[-1] for event in trace.events)
    for step in range(trace.n_steps + 1):
        assert trace.parameters(step)["transitions"].sum(axis=1) == pytest.approx(1)


def test_an_ordinary_row_gets_no_state_of_its_own(data):
    for seed in range(3):
        assert not HMM(Gaussian(), 3).fit(data("nile")["flow"], seed=seed).troubles


def test_an_unseen_symbol_is_named(hard):
    groups = dict(list(hard("hmm_unseen_symbol").groupby("sequence")["symbol"]))
    trace = HMM(Categorical(), 2).fit(groups["train"], max_iter=20)
    for name, symbol in (("new_inside", 3), ("new_above", 9)):
        with pytest.raises(ValueError, match=f"Row 2, column 1 holds {symbol}, a symbol"):
            trace.model.score(trace.parameters(), groups[name])


def test_an_impossible_step_is_named():
    model = HMM(Categorical(symbols=["a", "b"]), 2)
    parameters = one_way(2, 0.5) | {"probabilities": np.eye(2)}
    with pytest.raises(ValueError, match="Row 603 is impossible"):
        model.score(parameters, list("ab" + "a" * 300 + "b" * 300 + "ab"), lengths=[2, 602])


def test_a_spike(hard):
    start = {"means": [0, 4], "covariances": 1}
    trace = TWO.fit(hard("hmm_long_with_spike")["x"], start=start, fixed=start)
    assert np.isfinite(trace.objective).all()
    assert trace.responsibilities().sum(axis=1) == pytest.approx(1, abs=1e-12)
    assert trace.parameters()["means"].ravel().tolist() == [0, 4]


def test_blank_steps_keep_their_place(hard):
    frame = hard("hmm_gaps")
    path = TWO.fit(frame["x"]).labels()
    assert len(path) == len(frame)
    assert adjusted_rand_score(frame["truth"], path) > 0.8
    seen = TWO.score(LEVELS, [0.3, np.nan, np.nan]).filtered
    assert seen[2] == pytest.approx(seen[0] @ np.linalg.matrix_power(LASTING["transitions"], 2))


def test_only_spreads_need_distinct_rows(hard):
    with pytest.raises(ValueError, match="only 3 distinct rows"):
        HMM(Gaussian(), 5).fit(hard("three_distinct_rows"))
    trace = HMM(Categorical(), 3).fit(list("aab" * 20))
    assert trace.log_likelihood == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("family", "truth", "n"),
    [
        (Categorical(), DIE, 300),
        (Gaussian(), LEVELS | {"means": [[0.0], [0.0]], "covariances": [[[1.0]], [[2.5]]]}, 1500),
        (Categorical(), DIE | {"transitions": [[0.02, 0.98], [0.98, 0.02]]}, 300),
        (Poisson(), LASTING | {"rates": [[2.0], [5.0]]}, 20_000),
    ],
    ids=["loaded die", "spread alone", "alternating", "searched on excerpts"],
)
def test_the_default_start_does_as_well_as_the_truth(family, truth, n):
    model = HMM(family, 2)
    x, _ = model.sample(truth, n)
    best = model.fit(x, start=truth).log_likelihood
    for seed in range(3):
        assert model.fit(x, seed=seed).log_likelihood > best - 0.05


def test_a_symbol_that_the_excerpts_miss():
    model = HMM(Categorical(), 2)
    x = model.sample(DIE, 30_000)[0]
    x[::3000, 0] = np.arange(10, 20)
    assert np.isfinite(model.fit(x, max_iter=2).objective).all()


@pytest.mark.parametrize("stay", [40, 4000])
def test_left_to_right(stay):
    states, chain = np.repeat(np.arange(4), [stay, 3 * stay, stay // 2, stay]), one_way(4, 0.02)
    x = np.random.default_rng(0).normal(np.array([1, 5, -3, 2])[states])
    trace = HMM(Gaussian(), 4, prior=0.5).fit(x, start=chain)
    assert (trace.labels() == states).mean() > 0.98
    assert np.diff(trace.objective).min() > -1e-8
    assert trace.n_parameters == 3 + 8
    for name, value in chain.items():
        assert np.array_equal(trace.parameters()[name] == 0, value == 0)


def test_a_million_steps():
    x, states = TWO.sample(LEVELS, 1_000_000)
    moves = np.bincount(2 * states[:-1] + states[1:]).reshape(2, 2)
    expected = pytest.approx(np.array(LASTING["transitions"]), abs=2e-3)
    assert moves / moves.sum(axis=1, keepdims=True) == expected
    trace = TWO.fit(x, start=LEVELS, max_iter=1)
    assert trace.parameters()["transitions"] == expected
    assert np.abs(trace.responsibilities().sum(axis=1) - 1).max() < 1e-12
    assert (trace.labels() == states).mean() > 0.97


@pytest.mark.parametrize("chain", [LASTING, one_way(2, 0.1)])
@pytest.mark.parametrize("gap", [3, 30])
def test_weights_are_copies_of_sequences(chain, gap):
    start, lengths, copies = LEVELS | chain | {"means": [[0], [gap]]}, [70, 1, 30, 49], [2, 1, 0, 3]
    x = TWO.sample(start | LASTING, 150)[0]
    parts = np.split(x, np.cumsum(lengths)[:-1])
    repeated = np.vstack([parts[i] for i in np.repeat(range(4), copies)])
    options = {"start": start, "max_iter": 4, "tol": 0}
    weighted = TWO.fit(x, lengths=lengths, sample_weight=np.repeat(copies, lengths), **options)
    plain = TWO.fit(repeated, lengths=np.repeat(lengths, copies), **options)
    assert_same(weighted, plain)
    assert weighted.bic == pytest.approx(plain.bic)


def test_a_sequence_of_weight_zero_may_be_impossible():
    model = HMM(Categorical(symbols=list("abc")), 2)
    options = {"start": LASTING | {"probabilities": [[0.8, 0.2, 0], [0.3, 0.7, 0]]}, "max_iter": 3}
    weighted = model.fit(list("abbaca"), lengths=[4, 2], sample_weight=[1] * 4 + [0] * 2, **options)
    assert_same(weighted, model.fit(list("abba"), **options))


def test_known_states_and_a_prior_give_counts():
    states = np.array([0, 0, 0, 1, 1, 0, 1, 1, 1, 1])
    trace = HMM(Poisson(), 2, prior=1).fit(np.arange(10), known=states)
    assert trace.labels().tolist() == states.tolist()
    assert trace.parameters()["initial"] == pytest.approx([2 / 3, 1 / 3])
    assert trace.parameters()["transitions"].ravel() == pytest.approx([3 / 6, 3 / 6, 2 / 7, 5 / 7])


def test_q_is_the_likelihood_less_the_entropy_of_the_path():
    x = np.array([0.5, 1.9])
    trace = TWO.fit(x, start=LEVELS, fixed=["means", "covariances"], max_iter=0)
    emissions = hand_tables(TWO, LEVELS, x).emissions
    joint = (0.5 * emissions[0])[:, None] * LASTING["transitions"] * emissions[1]
    expected = (joint * np.log(joint)).sum() / joint.sum()
    assert trace.method.q(trace.state(), trace.state()) == pytest.approx(expected)
    assert TWO.fit(TWO.sample(LEVELS, 200)[0], stop="q").stop_reason == "q"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lengths": [3, 3]}, "add up to 6, but the data has 8"),
        ({"lengths": []}, "add up to 0"),
        ({"lengths": [8, 0]}, "whole number, 1 or more"),
        ({"lengths": [3.5, 4.5]}, "whole number, 1 or more"),
        ({"lengths": "ab"}, "must be numbers"),
        ({"sample_weight": [1] * 7 + [2]}, "Row 8 has a different weight"),
        ({"start": {"transitions": [[1, 1], [1, 0]]}}, "sum to 1"),
        ({"start": {"weights": [0.5, 0.5]}}, "parameters are initial, transitions"),
        ({"known": [2] * 8}, "Known labels"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        TWO.fit(np.arange(8.0), **options)


def test_limits():
    with pytest.raises(ValueError, match="100 states at most"):
        HMM(Gaussian(), 101)
    with pytest.raises(ValueError, match="lack means, covariances"):
        TWO.sample(LASTING, 5)
    with pytest.raises(ValueError, match="a row for each of the 2 states"):
        TWO.sample(LEVELS | {"means": [0, 1]}, 5)
    with pytest.raises(ValueError, match="100 steps at most"):
        hand_tables(TWO, LEVELS, np.zeros(101))
    with pytest.raises(ValueError, match="too extreme"):
        hand_tables(TWO, LEVELS, [0, 500])
