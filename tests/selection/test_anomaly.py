import numpy as np
import pytest
from scipy import stats

from emcore import Gaussian, Mixture, synthesis
from emcore.anomaly import AnomalyScale
from emcore.families.categorical import Categorical
from emcore.families.poisson import Poisson
from emcore.families.product import Product


def scale_of(trace):
    return AnomalyScale(trace.model, trace.parameters())


def standard(d):
    parameters = {"weights": np.ones(1), "means": np.zeros((1, d)), "covariances": np.eye(d)[None]}
    return AnomalyScale(Mixture(Gaussian(), 1), parameters)


def test_full_rows_rank_as_their_density_does(iris):
    trace = Mixture(Gaussian(), 3).fit(iris[0])
    x = np.vstack([np.unique(iris[0], axis=0), trace.parameters()["means"], iris[0][:3] * 50])
    density, scores = trace.model.score(trace.parameters(), x)[0], scale_of(trace).scores(x)
    assert np.array_equal(scores.argsort(), (-density).argsort())
    assert scores.min() > 0


@pytest.mark.parametrize("filled", [1, 3, 6])
def test_one_gaussian_gives_the_chi_squared_tail(filled):
    tails = np.array([0.5, 0.1, 0.01, 0.001])
    x = np.full((4, 6), np.nan)
    x[:, :filled] = np.sqrt(stats.chi2.isf(tails, filled) / filled)[:, None]
    assert standard(6).scores(x) == pytest.approx(-np.log10(tails), rel=0.1)


@pytest.mark.parametrize(("d", "n"), [(4, 20_000), (11, 3000)])
def test_blanks_and_units_do_not_make_rows_anomalous(d, n):
    x = synthesis.blobs(n, d, 3).x
    gappy = np.where(np.random.default_rng(0).random(x.shape) < 0.15, np.nan, x)
    trace, units = Mixture(Gaussian(), 3).fit(x, start="kmeans"), np.geomspace(1e-6, 1e6, d)
    scores, blanks = scale_of(trace).scores(gappy), np.isnan(gappy).sum(axis=1)
    for rows in (blanks == 0, blanks == 1, blanks > 1):
        assert np.mean(scores[rows] > 1) == pytest.approx(0.1, abs=0.03)
    rescaled = trace.parameters()
    rescaled["means"] *= units
    rescaled["covariances"] *= np.outer(units, units)
    again = AnomalyScale(trace.model, rescaled).scores(gappy[:30] * units)
    assert again == pytest.approx(scale_of(trace).scores(gappy[:30]), abs=1e-6)


@pytest.mark.parametrize("columns", [None, [0, 2]])
@pytest.mark.parametrize("far", [0.01, 1, 6])
def test_a_row_lies_on_the_contour_of_its_own_score(columns, far):
    scale, row = standard(3), np.array([far, np.nan if columns else 0, far])
    expected = np.nansum(stats.norm.logpdf(row))
    assert scale.log_density_at(scale.scores([row])[0], columns) == pytest.approx(expected)


def test_words_and_counts(data):
    frame = data("penguins")[["body_mass_g", "flipper_length_mm", "sex"]]
    family = Product([(Gaussian(), [0]), (Poisson(), [1]), (Categorical(), [2])])
    scale = scale_of(Mixture(family, 2).fit(frame))
    assert np.isfinite(scale.scores(frame)).all()
    new = [[3700, 190, None], [None, None, "male"], [9000, None, None], [None, None, None]]
    usual, word, heavy, blank = scale.scores(np.array(new, dtype=object))
    assert blank == 0 < max(usual, word) < 1 < 4 < heavy
