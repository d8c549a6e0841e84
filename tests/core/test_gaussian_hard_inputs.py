"""Tables of the kinds that give other mixture tools wrong results."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from emcore import Gaussian, Mixture
from emcore.families.gaussian.structures import CODES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def fit(frame, k=2, covariance="full", **options):
    x = frame.drop(columns="truth", errors="ignore")
    return Mixture(Gaussian(covariance), k).fit(x, **options)


def agreement(frame, trace):
    return adjusted_rand_score(frame["truth"], trace.labels())


def test_mixed_units(hard):
    frame = hard("mixed_units")
    assert agreement(frame, fit(frame)) >= 0.95


def test_tiny_scale(hard):
    frame = hard("tiny_scale")
    trace = fit(frame)
    assert agreement(frame, trace) == 1
    assert_allclose(trace.parameters()["covariances"].diagonal(0, 1, 2), 1e-10, rtol=0.3)


@pytest.mark.parametrize("code", CODES)
def test_epoch_timestamps(hard, code):
    frame = hard("epoch_timestamps")
    trace = fit(frame, covariance=code)
    assert agreement(frame, trace) == 1
    if code == "VVV":
        variances = trace.parameters()["covariances"][:, 0, 0]
        assert_allclose(np.sort(variances), [1.10, 1.14], atol=0.005)


def test_collinear_and_constant_columns_add_nothing(hard):
    frame = hard("collinear_and_constant")
    trace, own = fit(frame), frame[["a", "b"]].to_numpy(float)
    assert agreement(frame, trace) == 1
    assert {frame.columns[event.index] for event in trace.events} == {"const", "total"}
    peer = GaussianMixture(2, tol=1e-10, reg_covar=0, random_state=0).fit(own)
    assert trace.log_likelihood == pytest.approx(peer.score(own) * len(own), abs=1e-6)
    assert trace.bic == pytest.approx(peer.bic(own))
    again = fit(frame, start=trace.parameters(), max_iter=0)
    assert again.log_likelihood == pytest.approx(trace.log_likelihood)
    drawn = dict(zip(frame, trace.model.sample(trace.parameters(), 9)[0].T, strict=False))
    assert_allclose(drawn["total"], drawn["a"] + drawn["b"], rtol=1e-6)


def test_a_collapse_onto_a_repeated_rating_is_marked(hard):
    frame = hard("ratings_repeated_values")
    assert not fit(frame, 1).collapsed
    assert fit(frame, 5, start="kmeans").collapsed


def test_more_columns_than_rows(hard):
    with pytest.raises(ValueError, match=r"12 rows cannot support 461 parameters.*diagonal"):
        fit(hard("more_columns_than_rows"))
    assert fit(hard("more_columns_than_rows"), covariance="diag").converged


def test_three_distinct_rows(hard):
    with pytest.raises(ValueError, match="only 3 distinct rows"):
        fit(hard("three_distinct_rows"), 5)


def test_an_empty_component_is_an_event_and_stays_put(hard):
    start = {"means": [[100, 100], [106, 106], [200, 200]]}
    trace = fit(hard("empty_component"), 3, start=start)
    assert [(event.step, event.kind, event.index) for event in trace.events] == [(1, "empty", 2)]
    assert "Component 3 is empty" in trace.events[0].message
    assert_array_equal(trace.parameters()["means"][2], [200, 200])


def test_slow_overlap(hard):
    trace = fit(hard("slow_overlap"))
    assert trace.log_likelihood == pytest.approx(-5077.4, abs=0.05)
    assert np.min(trace.parameters()["weights"]) == pytest.approx(0.22, abs=0.02)


def test_parameter_counts(hard):
    frame, counts = (
        hard("bic_parameter_count"),
        {"full": 62, "tied": 32, "diag": 32, "spherical": 20},
    )
    assert {name: fit(frame, 3, name).n_parameters for name in counts} == counts
