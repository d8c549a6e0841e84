"""Synthetic data is what it says it is."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from emcore import Gaussian, Mixture, synthesis
from emcore.clustering.result import NOISE


def test_rows_follow_the_given_mixture():
    covariances = [[[4, -1.5], [-1.5, 1]], [[1, 0], [0, 9]]]
    data = synthesis.from_mixture([0.25, 0.75], [[0, 5], [-3, 1]], covariances, 40_000)
    assert data.labels.mean() == pytest.approx(0.75, abs=0.01)
    for j, mean in enumerate([[0, 5], [-3, 1]]):
        assert_allclose(data.x[data.labels == j].mean(axis=0), mean, atol=0.06)
        assert_allclose(np.cov(data.x[data.labels == j].T), covariances[j], rtol=0.05, atol=0.05)


@pytest.mark.parametrize(
    "make",
    [partial(synthesis.blobs, d=2, k=1), synthesis.uneven_blobs, synthesis.moons, synthesis.rings],
)
def test_the_seed_decides_the_data(make):
    assert make(50, seed=1).x.shape == (50, 2)
    assert_array_equal(make(50, seed=1).x, make(50, seed=1).x)
    assert not np.array_equal(make(50, seed=1).x, make(50, seed=2).x)


@pytest.mark.parametrize("d", [1, 2, 6])
def test_overlap_makes_rows_harder_to_place(d):
    errors = []
    for overlap in (0, 0.5, 1):
        data = synthesis.blobs(2000, d, 4, overlap)
        shares = Mixture(Gaussian(), 4).score(data.truth, data.x).responsibilities
        errors.append((shares.argmax(axis=1) != data.labels).mean())
    assert errors[0] < 0.002 < errors[1] < errors[2]


def test_moons_and_rings_lie_on_their_circles():
    moons, rings = synthesis.moons(200, blur=0), synthesis.rings(200, blur=0)
    centres = np.array([[0, 0], [1, 0.5]])[moons.labels]
    assert_allclose(np.linalg.norm(moons.x - centres, axis=1), 1)
    assert_allclose(np.linalg.norm(rings.x, axis=1), np.array([0.5, 1.4])[rings.labels])


def test_noise_replaces_its_share_of_the_rows():
    data = synthesis.blobs(200, 2, 3)
    noisy = synthesis.with_noise(data, 0.1)
    assert (noisy.labels == NOISE).sum() == 20
    assert_array_equal((noisy.x != data.x).any(axis=1), noisy.labels == NOISE)


def test_components_are_matched_by_their_means():
    truth = synthesis.blobs(10, 2, 3).truth
    assert synthesis.matched(truth, {"means": truth["means"][[2, 0]] + 0.1}) == [(0, 1), (2, 0)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: synthesis.blobs(0, 2, 2), "n must be"),
        (lambda: synthesis.blobs(9, 2, 2, overlap=2), "overlap"),
        (lambda: synthesis.with_noise(synthesis.moons(9), -0.5), "noise"),
        (lambda: synthesis.from_mixture([0.5, 0.9], [0, 1], 1, 9), "sum to 1"),
        (lambda: synthesis.from_mixture([1], [0, 1], [[1, 2], [2, 1]], 9), "positive definite"),
    ],
)
def test_bad_settings_are_explained(make, message):
    with pytest.raises(ValueError, match=message):
        make()
