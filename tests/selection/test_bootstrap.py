import numpy as np
import pytest

from emcore import Gaussian, Mixture
from emcore.bootstrap import bootstrap
from emcore.families.categorical import Categorical
from emcore.families.poisson import Poisson
from emcore.families.product import Product
from emcore.markov import HMM


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    rng, covered = np.random.default_rng(0), []
    truth = {"weights": [0.4, 0.6], "means": [0, 5], "covariances": [1, 1]}
    for seed in range(40):
        x = rng.normal(5 * (rng.random(400) < 0.6))
        result = bootstrap(Mixture(Gaussian(), 2).fit(x, start=truth), 39, level=0.8, seed=seed)
        for name, values in truth.items():
            low, high = result.lower[name].ravel(), result.upper[name].ravel()
            covered += list((low < values) & (values < high))
    assert 0.72 < np.mean(covered) < 0.88


@pytest.mark.parametrize("counted", [False, True])
def test_one_mean_has_its_textbook_standard_error(counted):
    x = np.random.default_rng(0).poisson(20, 2000).astype(float)
    values, counts = np.unique(x, return_counts=True) if counted else (x, None)
    result = bootstrap(Mixture(Gaussian(), 1).fit(values, sample_weight=counts), 400)
    width = (result.upper["means"] - result.lower["means"]).item()
    assert width == pytest.approx(2 * 1.96 * x.std() / np.sqrt(len(x)), rel=0.12)


def test_the_separate_species_is_the_stable_one_and_seeds_repeat(iris):
    trace = Mixture(Gaussian(), 3).fit(iris[0])
    result, again = bootstrap(trace, 30), bootstrap(trace, 30)
    setosa = trace.labels()[0]
    assert result.stability[setosa] == 1
    assert all(0.7 < value < 1 for value in np.delete(result.stability, setosa))
    assert np.array_equal(result.lower["means"], again.lower["means"])
    assert not np.array_equal(result.lower["means"], bootstrap(trace, 30, seed=1).lower["means"])


def test_mixed_columns_with_blanks_and_fixed_parameters(data):
    frame = data("penguins")[["flipper_length_mm", "island"]]
    model = Mixture(Product([(Gaussian(), [0]), (Categorical(), [1])]), 2)
    trace = model.fit(frame, start={"weights": [0.6, 0.4]}, fixed={"weights"})
    result = bootstrap(trace, 20)
    assert result.lower["weights"].tolist() == result.upper["weights"].tolist() == [0.6, 0.4]
    assert (result.lower["means"] < trace.parameters()["means"]).all()
    assert (result.upper["means"] > trace.parameters()["means"]).all()


def test_collapsed_replicates_are_counted():
    x = np.append(np.random.default_rng(0).normal(size=60), [20, 21, 23])
    result = bootstrap(Mixture(Gaussian(), 2).fit(x, start={"means": [0, 21]}), 60)
    assert 5 < result.collapsed < 30  # Fewer than two of the three are drawn a third of the time.


def test_fits_that_cannot_be_resampled_say_why(watermelon, hard):
    start = {"means": watermelon[[5, 21, 26]], "covariances": 0.1}
    for trace, reason in [
        (Mixture(Gaussian(), 3).fit(watermelon, start=start, max_iter=50), "still improving"),
        (Mixture(Gaussian(), 5).fit(hard("ratings_repeated_values"), start="kmeans"), "collapses"),
        (HMM(Poisson(), 1).fit([1, 2, 3]), "needs a mixture"),
    ]:
        with pytest.raises(ValueError, match=reason):
            bootstrap(trace)


def test_a_loose_tolerance_is_not_taken_for_convergence(watermelon):
    start = {"means": watermelon[[5, 21, 26]], "covariances": 0.1}
    trace = Mixture(Gaussian(), 3).fit(watermelon, start=start, tol=0.1)
    assert trace.converged
    with pytest.raises(ValueError, match="still improving"):
        bootstrap(trace)


def test_slow_refits_shorten_only_the_default_count(iris, monkeypatch):
    monkeypatch.setattr("emcore.bootstrap.USUAL_WORK", 1)
    trace = Mixture(Gaussian(), 2).fit(iris[0])
    assert (bootstrap(trace).replicates, bootstrap(trace, 45).replicates) == (40, 45)
