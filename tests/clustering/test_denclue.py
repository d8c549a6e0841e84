import numpy as np
import pytest
from scipy.optimize import brentq
from sklearn.neighbors import KernelDensity

from emcore.clustering.denclue import DENCLUE
from emcore.distances import Minkowski


def test_two_rows_have_one_peak_up_to_two_bandwidths_apart_and_then_two():
    assert DENCLUE(1, 0.1).fit([-0.8, 0.8]).attractors.ravel() == pytest.approx([0], abs=0.01)
    peak = brentq(lambda x: x - 1.5 * np.tanh(1.5 * x), 0.1, 2)  # Where the slope of f is 0.
    result = DENCLUE(1, 0.1).fit([-1.5, 1.5])
    assert result.attractors.ravel() == pytest.approx([-peak, peak], abs=1e-3)


def test_the_threshold_joins_peaks_parts_them_and_then_makes_them_noise():
    # f is 2 exp(-1.125) = 0.649 at the pass, and 1.012 at the peaks.
    for threshold, labels in [(0.64, [0, 0]), (0.66, [0, 1]), (1.02, [-1, -1])]:
        assert DENCLUE(1, threshold).fit([-1.5, 1.5]).labels.tolist() == labels


def test_density_agrees_with_scikit_learn(watermelon):
    places = np.random.default_rng(0).random((50, 2))
    expected = np.exp(KernelDensity(bandwidth=0.07).fit(watermelon).score_samples(places))
    density = DENCLUE(0.07).fit(watermelon).density(places)
    assert density / (30 * 2 * np.pi * 0.07**2) == pytest.approx(expected)


def test_rows_climb_from_the_data_to_peaks_in_the_datas_units(data):
    x = data("faithful").to_numpy()
    result = DENCLUE(distance=Minkowski(standardise=True)).fit(x)
    assert result.stages[0] == pytest.approx(x)
    assert result.stages[-1] == pytest.approx(result.attractors[result.attractor_of])
    heights = np.array([result.density(stage) for stage in result.stages])
    assert (heights[1:] > 0.99 * heights[:-1]).all()  # A climber may step aside to join another.
    assert result.density(result.attractors) == pytest.approx(result.heights)
    for nudge in np.vstack([np.eye(2), -np.eye(2)]) * 0.2 * result.bandwidth * x.std(axis=0):
        assert (result.density(result.attractors + nudge) < result.heights).all()


def test_rows_reach_the_peak_that_a_lone_climb_reaches(data):
    x = data("faithful").to_numpy()
    x = places = x / x.std(axis=0)
    for _ in range(200):
        kernels = np.exp(-np.square(places[:, None] - x).sum(axis=2) / (2 * 0.3**2))
        places = kernels @ x / kernels.sum(axis=1, keepdims=True)
    assert DENCLUE(0.3).fit(x).stages[-1] == pytest.approx(places, abs=0.01)


def test_refusals(watermelon):
    with pytest.raises(ValueError, match="Euclidean"):
        DENCLUE(distance=Minkowski(1)).fit(watermelon)
    with pytest.raises(ValueError, match="too small"):
        DENCLUE(1e-200).fit(watermelon)
