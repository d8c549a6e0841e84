import numpy as np
import pytest

from emcore import Gaussian, Mixture, optima
from emcore.families.poisson import Poisson
from emcore.markov import HMM


def test_runs_group_into_the_optima_of_iris(iris):
    model = Mixture(Gaussian(), 3)
    runs = list(optima.many_starts(model, iris[0], 24))
    found = optima.distinct(runs)
    assert 1 < len(found) < len(runs) == sum(len(optimum.runs) for optimum in found)
    assert sum(optimum.share for optimum in found) == pytest.approx(1)
    assert optima.best(found) is found[0]
    assert found[0].height == pytest.approx(-180.1855, abs=1e-3)
    assert len(found[0].runs) == sum(abs(run.height + 180.1855) < 1e-3 for run in runs)
    for run in runs[:4]:
        again = model.fit(iris[0], start=run.strategy, seed=run.seed)
        assert np.array_equal(again.objective, run.objective)
        assert model.fit(iris[0], **run.outcome.replay).objective == pytest.approx(run.objective)


def test_a_collapsed_run_is_never_best():
    x = np.append(np.random.default_rng(1).normal([0, 6], size=(40, 2)), [9.0] * 5)
    found = optima.distinct(optima.many_starts(Mixture(Gaussian(), 3), x, max_iter=300))
    assert max(found, key=lambda optimum: optimum.height).flaws == ("collapse",)
    assert optima.best(found) is found[0]
    assert not found[0].flaws
    assert optima.best(optimum for optimum in found if optimum.flaws) is None


def test_hidden_markov_models(data):
    runs = optima.many_starts(HMM(Poisson(), 2), data("earthquakes")["earthquakes"], 4)
    assert optima.distinct(runs)[0].height == pytest.approx(-341.8787, abs=1e-3)


def test_fixed_values_are_shared_and_unfinished_runs_are_marked(watermelon):
    options = {"given": {"covariances": 0.01}, "fixed": {"covariances"}, "max_iter": 1}
    runs = list(optima.many_starts(Mixture(Gaussian(), 2), watermelon, 3, **options))
    assert all(run.outcome.parameters["covariances"].max() == 0.01 for run in runs)
    assert not any(optimum.converged for optimum in optima.distinct(runs))
