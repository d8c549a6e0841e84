"""Textbook figures, and hmmlearn step for step."""

import numpy as np
import pytest
from hmmlearn import hmm

from emcore import HMM, Categorical, Gaussian, Poisson
from emcore.markov import durations, episodes, filtered, hand_tables, next_state_odds

BALLS = ["red", "white", "red"]
BOXES = {
    "initial": [0.2, 0.4, 0.4],
    "transitions": [[0.5, 0.2, 0.3], [0.3, 0.5, 0.2], [0.2, 0.3, 0.5]],
    "probabilities": [[0.5, 0.5], [0.4, 0.6], [0.7, 0.3]],
}


def test_boxes_and_balls():
    trace = HMM(Categorical(), 3).fit(BALLS, start=BOXES, max_iter=1, tol=0)
    assert np.exp(trace.objective[0]) == pytest.approx(0.130218)
    assert trace.labels(0).tolist() == [2, 2, 2]
    assert trace.responsibilities(0).argmax(axis=1).tolist() == [2, 1, 2]
    after = trace.parameters(1)
    assert after["initial"] == pytest.approx([0.188223, 0.322167, 0.489610], abs=1e-6)
    assert after["transitions"][0] == pytest.approx([0.495536, 0.182176, 0.322288], abs=1e-6)
    assert after["probabilities"][:, 0] == pytest.approx([0.614857, 0.588811, 0.771448], abs=1e-6)

    tables = hand_tables(trace.model, BOXES, BALLS)
    assert tables.forward[-1] == pytest.approx([0.04187, 0.03551, 0.05284], abs=5e-6)
    assert tables.viterbi[1] == pytest.approx([0.028, 0.0504, 0.042])
    assert tables.pointers.tolist() == [[-1, -1, -1], [2, 2, 2], [1, 1, 2]]
    assert (tables.probability, tables.path_probability) == pytest.approx((0.130218, 0.0147))
    assert filtered(trace, 0) == pytest.approx(tables.forward / tables.forward.sum(1)[:, None])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("log_likelihood", "rates"),
    [(-341.8787, [15.421, 26.018]), (-328.5275, [13.134, 19.713, 29.710])],
)
def test_earthquakes(data, log_likelihood, rates, seed):
    trace = HMM(Poisson(), len(rates)).fit(data("earthquakes")["earthquakes"], seed=seed)
    assert trace.log_likelihood == pytest.approx(log_likelihood, abs=1e-4)
    assert trace.parameters()["rates"].ravel() == pytest.approx(rates, abs=2e-3)
    assert trace.n_parameters == len(rates) ** 2 + len(rates) - 1


@pytest.mark.parametrize("seed", range(3))
def test_the_nile_changes_regime_in_1899(data, seed):
    nile = data("nile")
    stays = episodes(HMM(Gaussian(), 2).fit(nile["flow"], seed=seed).labels())
    assert nile["year"][stays.first].tolist() == [1871, 1899]


def peers(name, rng):
    """Our family, its parameters, hmmlearn's model and hmmlearn's names for them."""
    options = {"n_iter": 1, "init_params": ""}
    if name == "gaussian":
        values = {"means": rng.normal(0, 2, (3, 2)), "covariances": np.tile(np.eye(2), (3, 1, 1))}
        theirs = hmm.GaussianHMM(3, "full", covars_prior=0, **options)
        return Gaussian(), values, theirs, ["means_", "covars_"]
    if name == "poisson":
        values = {"rates": rng.uniform(1, 15, (3, 2))}
        return Poisson(), values, hmm.PoissonHMM(3, **options), ["lambdas_"]
    values = {"probabilities": rng.dirichlet(np.ones(5), 3)}
    return Categorical(), values, hmm.CategoricalHMM(3, **options), ["emissionprob_"]


@pytest.mark.parametrize("name", ["gaussian", "poisson", "categorical"])
@pytest.mark.parametrize("lengths", [[300], [20_011], [1, 250, 2, 17, 1, 90], [6] * 50])
def test_every_step_agrees_with_hmmlearn(name, lengths):
    rng = np.random.default_rng(1)
    family, values, theirs, attributes = peers(name, rng)
    start = {"initial": rng.dirichlet([5] * 3), "transitions": rng.dirichlet([3] * 3, 3)} | values
    names = dict(zip(start, ["startprob_", "transmat_", *attributes], strict=True))
    x, _ = HMM(family, 3).sample(start | {"transitions": 0.7 * np.eye(3) + 0.1}, sum(lengths))
    for ours, attribute in names.items():
        setattr(theirs, attribute, start[ours])
    trace = HMM(family, 3).fit(x, lengths=lengths, start=start, max_iter=4, tol=0)
    for step in range(1, 5):
        theirs.fit(x, lengths)
        for ours, value in trace.parameters(step).items():
            np.testing.assert_allclose(value, getattr(theirs, names[ours]), rtol=0, atol=1e-8)
        assert trace.objective[step] == pytest.approx(theirs.score(x, lengths), rel=1e-11)
    np.testing.assert_allclose(
        trace.responsibilities(), theirs.predict_proba(x, lengths), rtol=0, atol=1e-8
    )
    best, path = theirs.decode(x, lengths)
    scores = trace.model.score(trace.parameters(), x, lengths)
    assert scores.path_log_probability == pytest.approx(best, rel=1e-11)
    if name == "gaussian":  # Repeated symbols let different paths tie.
        assert np.array_equal(trace.labels(), path)


def test_summaries():
    transitions = [[0.9, 0.075, 0.025], [0.5, 0.5, 0], [0, 0, 1]]
    assert durations(transitions) == pytest.approx([10, 2, np.inf])
    assert next_state_odds(transitions) == pytest.approx(
        np.array([[0, 0.75, 0.25], [1, 0, 0], [0, 0, 0]])
    )
    stays = episodes([0, 0, 1, 1, 1, 2], lengths=[3, 3])
    assert np.transpose(stays).tolist() == [[0, 0, 0, 1], [0, 1, 2, 2], [1, 1, 3, 4], [1, 2, 5, 5]]
