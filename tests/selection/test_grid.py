import pickle
from collections import Counter

import numpy as np
import pytest

from emcore import Gaussian, Mixture, synthesis
from emcore.families.categorical import Categorical
from emcore.families.gaussian.structures import CODES
from emcore.families.poisson import Poisson
from emcore.families.product import Product
from emcore.markov import HMM
from emcore.mixture import MixtureEM
from emcore.selection import Refusal, grid, latest, recommend

ALL = [Gaussian(code) for code in CODES]
COMMON = [Gaussian(name) for name in ("full", "tied", "diag", "spherical")]


def assert_replays(cell, x, **data):
    fit = cell.result
    trace = fit.model.fit(x, **fit.replay, **data)
    assert trace.bic == pytest.approx(fit.bic, abs=1e-3)
    assert trace.aic == pytest.approx(fit.aic, abs=1e-3)
    return trace


def test_iris_is_as_good_as_mclust(iris):
    advice = recommend(grid(iris[0], ALL))
    assert (advice.best.family.covariance, advice.best.k) == ("VEV", 2)
    assert advice.fit.bic <= 561.72855
    assert [(cell.family.covariance, cell.k) for cell in advice.ties] == [("VEV", 3)]
    assert not (advice.no_clusters or advice.at_edge)


def test_old_faithful_is_as_good_as_mclust(data):
    x = data("faithful").to_numpy()
    advice = recommend(grid(x, ALL))
    assert (advice.best.family.covariance, advice.best.k) == ("EEE", 3)
    assert advice.fit.bic <= 2314.316
    assert assert_replays(advice.best, x).converged


def test_every_cell_opens_the_very_fit(iris):
    x = iris[0].copy()
    x[::7, 1] = np.nan
    for cell in grid(x, [Gaussian(), Gaussian("VEV"), Gaussian("EVE")], [1, 2, 4]):
        shares = assert_replays(cell, x).responsibilities()
        doubt = -2 * np.log(shares.max(axis=1)).sum()
        assert cell.result.icl == pytest.approx(cell.result.bic + doubt, abs=0.01)


@pytest.mark.parametrize("criterion", ["bic", "icl", "aic"])
def test_fits_on_one_repeated_value_are_marked_and_never_recommended(hard, criterion):
    cells = latest(grid(hard("ratings_repeated_values"), COMMON, range(1, 6)))
    advice = recommend(cells, criterion)
    lowest = min(cells, key=lambda cell: cell.result.bic)
    assert lowest.result.flaws == ("collapse",)
    assert lowest in advice.left_out
    assert advice.no_clusters or criterion == "aic"  # AIC charges too little to be consistent.
    for cell in (advice.best, *advice.ties):
        assert cell.result.parameters["covariances"].min() > 1 / 6


def test_parameter_counts_choose_three(hard):
    cells = latest(grid(hard("bic_parameter_count").drop(columns="truth"), COMMON, range(1, 5)))
    assert [cell.result.n_parameters for cell in cells if cell.k == 3] == [62, 32, 32, 20]
    for family in COMMON:
        assert recommend(cell for cell in cells if cell.family == family).best.k == 3


@pytest.mark.parametrize("shape", [(25, 2), (60, 4), (200, 1)])
def test_noise_shows_no_sign_of_clusters(shape):
    advice = recommend(grid(np.random.default_rng(0).normal(size=shape), COMMON, range(1, 6)))
    assert advice.no_clusters
    scores = [round(cell.result.bic, 3) for cell in (advice.best, *advice.ties)]
    assert len(set(scores)) == len(scores)  # Full and tied are one model at k = 1.


def test_the_edge_of_the_range_is_reported():
    x = synthesis.blobs(300, 2, 4, overlap=0.05).x
    edges = [recommend(grid(x, COMMON[:1], ks)).at_edge for ks in ([1, 2, 3], [4, 5], [3, 4, 5])]
    assert edges == [True, True, False]


def test_weights_count_as_copies(data):
    crabs = data("crabs")
    cells = latest(grid(crabs["forehead ratio"], COMMON[:1], [1, 2], sample_weight=crabs["count"]))
    assert recommend(cells).fit.log_likelihood == pytest.approx(2567.5789, abs=1e-3)
    assert_replays(cells[1], crabs["forehead ratio"], sample_weight=crabs["count"])


def test_mixed_columns_with_blanks(data):
    frame = data("penguins")[["bill_length_mm", "flipper_length_mm", "species"]]
    families = [Product([(family, [0, 1]), (Categorical(), [2])]) for family in COMMON[:2]]
    advice = recommend(grid(frame, families, range(1, 5)))
    assert advice.best.k == 3
    assert_replays(advice.best, frame)


def test_the_number_of_states(data):
    counts = data("earthquakes")["earthquakes"]
    cells = latest(grid(counts, [Poisson()], range(1, 5), model=HMM, lengths=[107]))
    likelihoods = [cell.result.log_likelihood for cell in cells[1:3]]
    assert likelihoods == pytest.approx([-341.8787, -328.5275], abs=1e-3)
    assert_replays(recommend(cells).best, counts, lengths=[107])


def test_models_that_cannot_be_fitted_say_why(hard):
    x = hard("three_distinct_rows")
    cells = latest(grid(x, [Gaussian("diag"), Poisson()], [1, 5]))
    assert "3 distinct rows" in cells[1].result.reason
    cells = latest(grid(hard("more_columns_than_rows"), [Gaussian()], [1, 2]))
    assert all(isinstance(cell.result, Refusal) for cell in cells)
    assert "461 parameters" in cells[1].result.reason
    with pytest.raises(ValueError, match="12 rows cannot support"):
        recommend(cells)


@pytest.mark.parametrize("ks", [[], [0], [1.5], [1000]])
def test_bad_ranges_are_refused(ks):
    with pytest.raises(ValueError, match="k"):
        list(grid([1.0, 2.0, 4.0], COMMON, ks))


def test_large_data_takes_few_passes_and_leaves_light_results(monkeypatch):
    x, passes, evaluate = synthesis.blobs(20_000, 4, 4).x, Counter(), MixtureEM.evaluate

    def counted(self, parameters):
        passes[self.n] += 1
        return evaluate(self, parameters)

    monkeypatch.setattr(MixtureEM, "evaluate", counted)
    cells = list(grid(x, COMMON, range(1, 7)))
    assert sum(n * count for n, count in passes.items()) < 20 * 24 * len(x)
    assert len(pickle.dumps(cells)) < 100_000
    advice = recommend(cells)
    assert advice.best.k == 4
    assert advice.fit.bic <= Mixture(Gaussian(), 4).fit(x).bic + 0.1
    assert_replays(advice.best, x)


def test_a_small_remote_cluster_survives_sampling():
    x = synthesis.blobs(30_000, 8, 2, seed=7).x.copy()
    x[:60] = x[:60] * 0.3 + 12
    advice = recommend(grid(x, COMMON[:1], range(1, 5)))
    assert advice.best.k == 3
    assert advice.fit.parameters["weights"].min() * len(x) == pytest.approx(60)
