"""Gaussian mixtures: a whole fit of 20 steps from the same start."""

import importlib.util
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.timing import Result, duration, fastest, peak_megabytes, race
from emcore import Gaussian, Mixture, synthesis
from emcore.arrays import Floats

STEPS = 20
# Rows, columns, k, covariance, and the target against scikit-learn.
CASES = [
    (300, 2, 3, "full", 3),
    (10_000, 2, 3, "full", 12),
    (10_000, 4, 4, "full", 12),
    (10_000, 8, 5, "full", 12),
    (100_000, 2, 4, "full", 20),
    (100_000, 8, 5, "full", 20),
    (1_000_000, 8, 5, "full", 20),
    (20_000, 32, 5, "full", 4),
    (20_000, 3, 50, "full", 12),
    (5000, 200, 4, "full", None),
    (100_000, 8, 5, "tied", 12),
    (100_000, 8, 5, "diag", 12),
    (100_000, 8, 5, "spherical", 12),
]


def ours(x: Floats, means: Floats, covariance: str = "full", weights: Floats | None = None) -> None:
    start = {"means": means, "covariances": 1.0}
    model = Mixture(Gaussian(covariance), len(means))
    model.fit(x, start=start, sample_weight=weights, max_iter=STEPS, tol=0)


def scikit_learn(x: Floats, means: Floats, covariance: str) -> None:
    k, d = means.shape
    precisions = {
        "full": np.tile(np.eye(d), (k, 1, 1)),
        "tied": np.eye(d),
        "diag": np.ones((k, d)),
        "spherical": np.ones(k),
    }
    GaussianMixture(
        k,
        covariance_type=covariance,
        max_iter=STEPS,
        tol=0,
        init_params="random_from_data",
        weights_init=np.full(k, 1 / k),
        means_init=means,
        precisions_init=precisions[covariance],
    ).fit(x)


def pomegranate(x: Floats, means: Floats) -> None:
    from pomegranate.distributions import Normal
    from pomegranate.gmm import GeneralMixtureModel

    unit = np.eye(x.shape[1], dtype=np.float32)
    parts = [Normal(mean.astype(np.float32), unit.copy()) for mean in means]
    GeneralMixtureModel(parts, max_iter=STEPS, tol=-np.inf).fit(x.astype(np.float32))


def problem(n: int, d: int, k: int) -> tuple[Floats, Floats]:
    data = synthesis.blobs(n, d, k, overlap=0.4, seed=n + d)
    return data.x, data.x[[np.flatnonzero(data.labels == j)[0] for j in range(k)]]


def run() -> Iterator[Result]:
    for n, d, k, covariance, target in CASES:
        job = (*problem(n, d, k), covariance)
        case = f"{n:,} × {d}, k={k}, {covariance}"
        yield race(case, partial(ours, *job), partial(scikit_learn, *job), "scikit-learn", target)

    if importlib.util.find_spec("pomegranate"):
        for n, d, k, target in [(100_000, 2, 4, 2), (100_000, 8, 5, 2), (20_000, 32, 5, 1)]:
            x, means = problem(n, d, k)
            mine, theirs = partial(ours, x, means), partial(pomegranate, x, means)
            yield race(f"{n:,} × {d}, k={k}, full", mine, theirs, "pomegranate", target)

    rng = np.random.default_rng(0)
    for n in (50_000, 500_000):
        x, means = problem(n, 8, 5)
        gappy = np.where(rng.random(x.shape) < 0.05, np.nan, x)
        for case, work in {
            "row weights": partial(ours, x, means, weights=rng.random(n)),
            "5% blank cells": partial(ours, gappy, means),
        }.items():
            measured = f"{duration(fastest(work)[0])}; {peak_megabytes(work):.0f} MB"
            yield Result(f"{n:,} × 8, k=5, full, {case}", measured)
