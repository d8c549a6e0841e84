"""The default start: sets of 30 random mixtures, ending within 2 nats of EM from the truth."""

import time
from collections.abc import Iterator

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.timing import Result, duration
from emcore import Gaussian, Mixture, synthesis

ROWS = 1500


def random_mixture(rng: np.random.Generator, room: float) -> synthesis.Synthetic:
    """k 3 to 8, d 2 to 4, unequal weights and shapes. Less room means more overlap."""
    k, d = rng.integers(3, 9), rng.integers(2, 5)
    axes = np.linalg.qr(rng.standard_normal((k, d, d)))[0]
    covariances = axes * np.exp(rng.uniform(-2.4, 1.4, (k, 1, d))) @ axes.swapaxes(1, 2)
    weights = 0.15 / k + 0.85 * rng.dirichlet(np.full(k, 2.0))
    means = rng.uniform(-room, room, (k, d))
    return synthesis.from_mixture(weights, means, covariances, ROWS, int(rng.integers(2**31)))


def run() -> Iterator[Result]:
    for seed, room in enumerate([3, 4, 5, 6, 8, 10], start=100):
        rng, found, seconds = np.random.default_rng(seed), np.zeros(2, dtype=int), np.zeros(2)
        for _ in range(30):
            data = random_mixture(rng, room)
            assert data.truth is not None
            model = Mixture(Gaussian(), len(data.truth["weights"]))
            goal = model.fit(data.x, start=data.truth).log_likelihood
            began = time.perf_counter()
            ours = model.fit(data.x).log_likelihood
            between = time.perf_counter()
            peer = GaussianMixture(model.k, n_init=10, random_state=0).fit(data.x)
            seconds += between - began, time.perf_counter() - between
            found += np.array([ours, peer.score(data.x) * ROWS]) > goal - 2
        yield Result(
            f"Means within ±{room}",
            f"{found[0]} of 30 in {duration(seconds[0])}; scikit-learn `n_init=10` "
            f"{found[1]} in {duration(seconds[1])}",
            "29, in less time",
            bool(found[0] >= 29 and seconds[0] < seconds[1]),
        )
