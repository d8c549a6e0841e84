"""Starts, stopping, the trace and bad input."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal

from emcore import Gaussian, Mixture, loop, synthesis
from emcore.starts import STRATEGIES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
MODEL = Mixture(Gaussian(), 3)
BOOK_START = {"rows": [5, 21, 26], "covariances": 0.1}


@pytest.mark.parametrize("start", STRATEGIES)
def test_every_start_follows_its_seed_and_finds_old_faithful(data, start):
    x, model = data("faithful"), Mixture(Gaussian(), 2)
    first, again = (model.fit(x, start=start, seed=1) for _ in range(2))
    assert_array_equal(first.objective, again.objective)
    assert first.log_likelihood == pytest.approx(-1130.2640, abs=1e-4)
    if start not in ("best", "kmeans"):  # Those two lead most seeds to the same start.
        assert model.fit(x, start=start, seed=2).objective[0] != first.objective[0]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_given_values_are_part_of_every_start(iris, strategy):
    start = {"strategy": strategy, "weights": [0.2, 0.3, 0.5], "covariances": 0.25}
    found = MODEL.fit(iris[0], start=start, max_iter=0).parameters()
    assert_array_equal(found["weights"], [0.2, 0.3, 0.5])
    assert_array_equal(found["covariances"], [0.25 * np.eye(4)] * 3)


def test_the_best_start_plays_as_plain_em_from_step_0(iris):
    best = MODEL.fit(iris[0])
    assert_allclose(MODEL.fit(iris[0], start=best.parameters(0)).objective, best.objective)


@pytest.mark.parametrize(("n", "k"), [(1500, 4), (1500, 7), (20_000, 5)])
def test_the_best_start_does_as_well_as_the_truth(n, k):
    data, model = synthesis.blobs(n, 3, k, 0.4, seed=k), Mixture(Gaussian(), k)
    assert model.fit(data.x).log_likelihood > model.fit(data.x, start=data.truth).log_likelihood - 2


def q(x, parameters, responsibilities):
    parts = zip(*(parameters[name] for name in ("weights", "means", "covariances")), strict=True)
    joint = [np.log(weight) + multivariate_normal.logpdf(x, *shape) for weight, *shape in parts]
    return (responsibilities.T * joint).sum()


@pytest.mark.parametrize("rule", ["objective", "parameters", "q"])
def test_a_rule_stops_at_the_first_small_change(watermelon, rule):
    trace = MODEL.fit(watermelon, start=BOOK_START, stop=rule, tol=0.005)

    def change(step):
        before, after = trace.parameters(step - 1), trace.parameters(step)
        if rule == "parameters":
            return max(np.abs(after[name] - before[name]).sum() for name in after)
        if rule == "q":
            shares = trace.responsibilities(step - 1)
            return q(watermelon, after, shares) - q(watermelon, before, shares)
        return trace.objective[step] - trace.objective[step - 1]

    small = [change(step) < 0.005 for step in range(1, trace.n_steps + 1)]
    assert small == [False] * (trace.n_steps - 1) + [True]
    assert (trace.converged, trace.stop_reason) == (True, rule)


@pytest.mark.parametrize("rule", ["objective", "parameters", "q"])
@pytest.mark.parametrize("cap", [0, 3])
def test_the_cap_is_never_called_converged(watermelon, rule, cap):
    trace = MODEL.fit(watermelon, start=BOOK_START, stop=rule, max_iter=cap)
    assert (trace.n_steps, trace.converged, trace.stop_reason) == (cap, False, "max_iter")


def test_a_set_count_runs_on_past_convergence(watermelon):
    trace = Mixture(Gaussian(), 1).fit(watermelon, max_iter=9, tol=0)
    assert (trace.n_steps, trace.converged, trace.stop_reason) == (9, False, "count")


def test_a_trace_replays_the_steps_that_it_did_not_keep(watermelon, monkeypatch):
    whole = MODEL.fit(watermelon, start=BOOK_START, max_iter=37, tol=0)
    monkeypatch.setattr(loop, "HISTORY_BYTES", 800)
    thin = MODEL.fit(watermelon, start=BOOK_START, max_iter=37, tol=0)
    assert len(thin.kept) <= 5
    for step in range(-2, 38):
        for name, value in whole.parameters(step).items():
            assert_array_equal(thin.parameters(step)[name], value)
    with pytest.raises(ValueError, match="no step 38"):
        thin.parameters(38)


@pytest.mark.parametrize("as_frame", [False, True])
def test_later_edits_do_not_reach_a_trace(data, as_frame):
    frame = data("faithful").astype(float).copy()
    x = frame if as_frame else frame.to_numpy(copy=True)
    trace = Mixture(Gaussian(), 2).fit(x)
    labels = trace.labels()
    (x.iloc if as_frame else x)[:100] = 0.0
    trace.parameters()["means"][:] = 0
    assert_array_equal(trace.labels(), labels)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([], "empty"),
        (None, "dimensions"),
        ([[1, 2], [3]], "same number of values"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        ([[1, 2], [3, "four"]], "Row 2, column 2 holds 'four'"),
        ([1, 2, -np.inf], "Row 3, column 1"),
        ([1j, 2, 3], "real numbers"),
        (np.arange(9).astype("datetime64[D]"), "dates"),
        ([5] * 20, "1 distinct row"),
        ([np.nan] * 20, "constant or blank"),
        ([1, 2] * 10, "only 2 distinct rows"),
    ],
)
def test_bad_data_is_explained(x, message):
    with pytest.raises(ValueError, match=message):
        MODEL.fit(x)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "luck"}, "Unknown start"),
        ({"start": 3}, "name or a dict"),
        ({"start": {"centres": 1}}, "centres"),
        ({"start": {"means": [1, 2]}}, "shape"),
        ({"start": {"means": np.full((3, 2), np.nan)}}, "finite"),
        ({"start": {"means": np.full((3, 2), 1e200)}}, "too large"),
        ({"start": {"weights": [1, 1, 1]}}, "sum to 1"),
        ({"start": {"covariances": -1}}, "positive definite"),
        ({"start": {"covariances": [[1, 2], [2, 1]]}}, "positive definite"),
        ({"start": {"covariances": [[1, 0.5], [0, 1]]}}, "symmetric"),
        ({"start": {"covariances": [[1, 0], [1]]}}, "shape"),
        ({"start": {"rows": [0, 1, 30]}}, "30 rows"),
        ({"fixed": {"rates"}}, "Cannot fix rates"),
        ({"fixed": 3}, "names"),
        ({"sample_weight": [1, 2]}, "shape"),
        ({"sample_weight": -np.ones(30)}, "zero or more"),
        ({"sample_weight": np.zeros(30)}, "above zero"),
        ({"known": np.full(30, 3)}, "Known labels"),
        ({"stop": "soon"}, "stop must be"),
        ({"tol": -1}, "tol"),
        ({"tol": "small"}, "tol"),
        ({"max_iter": 2.5}, "max_iter"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options_are_explained(watermelon, options, message):
    with pytest.raises(ValueError, match=message):
        MODEL.fit(watermelon, **options)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Mixture(Gaussian(), 0), "k must be"),
        (lambda: Mixture(Gaussian(), 2, prior=-1), "prior"),
        (lambda: Mixture("gaussian", 2).fit([1, 2, 3]), "family"),
        (lambda: Gaussian("round"), "Unknown covariance"),
    ],
)
def test_bad_models_are_explained(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("columns", [1, 3])
def test_scoring_needs_the_columns_of_the_fit(iris, columns):
    trace = MODEL.fit(iris[0])
    assert trace.model.score(trace.parameters(), iris[0][:1]).responsibilities.shape == (1, 3)
    with pytest.raises(ValueError, match="4 columns"):
        trace.model.score(trace.parameters(), iris[0][:, :columns])


def test_masked_cells_are_blanks():
    x = np.random.default_rng(0).normal(size=(40, 2))
    hidden = x > 1.2
    masked, blank = np.ma.masked_array(x, hidden), np.where(hidden, np.nan, x)
    assert Mixture(Gaussian(), 1).fit(masked).bic == Mixture(Gaussian(), 1).fit(blank).bic
