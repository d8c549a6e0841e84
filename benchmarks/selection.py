"""Choosing a model: the grid beside a loop over scikit-learn, and what follows a fit."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from sklearn.datasets import load_iris
from sklearn.mixture import GaussianMixture

from benchmarks.timing import Job, Result, duration, fastest
from emcore import Gaussian, Mixture, synthesis
from emcore.anomaly import AnomalyScale
from emcore.arrays import Floats
from emcore.bootstrap import bootstrap
from emcore.families.gaussian.structures import CODES
from emcore.profiles import profiles
from emcore.selection import grid, recommend

COMMON = ("full", "tied", "diag", "spherical")
KS = range(1, 10)


def ours(x: Floats, structures: Sequence[str] = COMMON) -> float:
    return recommend(grid(x, [Gaussian(name) for name in structures], KS)).fit.bic


def scikit_learn(x: Floats) -> float:
    models = (GaussianMixture(k, covariance_type=c, random_state=0) for c in COMMON for k in KS)
    return float(min(model.fit(x).bic(x) for model in models))


def versus(case: str, x: Floats) -> Iterator[Result]:
    bics: dict[str, float] = {}
    mine, theirs = fastest(
        lambda: bics.update(ours=ours(x)), lambda: bics.update(peer=scikit_learn(x))
    )
    measured = f"{duration(mine)}; scikit-learn {duration(theirs)}; {theirs / mine:.1f}×"
    yield Result(f"{case}, k=1..9 × 4 structures", measured, "5×", theirs >= 5 * mine)
    measured = f"{bics['ours']:.1f}; scikit-learn {bics['peer']:.1f}"
    yield Result(f"{case}, best BIC", measured, "no higher", bics["ours"] <= bics["peer"] + 0.05)


def run(n: int = 50_000) -> Iterator[Result]:
    for k, overlap in [(7, 0.7), (5, 0.4)]:
        x = synthesis.blobs(n, 8, k, overlap, seed=k).x
        yield from versus(f"{n:,} × 8, {k} clusters, overlap {overlap}", x)

    gappy = np.where(np.random.default_rng(0).random(x.shape) < 0.05, np.nan, x)
    trace, iris = Mixture(Gaussian(), 5).fit(x), load_iris().data
    jobs: dict[str, Job] = {
        "iris, k=1..9 × 4 structures": partial(ours, iris),
        "iris, k=1..9 × 14 structures": partial(ours, iris, CODES),
        f"{n:,} × 8, 5% blank, k=1..9 × 4 structures": partial(ours, gappy),
        f"{n:,} × 8, k=5, bootstrap": partial(bootstrap, trace),
        f"{n:,} × 8, k=5, 5% blank, profiles": partial(profiles, trace.responsibilities(), gappy),
        f"{n:,} × 8, k=5, 5% blank, anomaly scores": lambda: AnomalyScale(
            trace.model, trace.parameters()
        ).scores(gappy),
    }
    for case, job in jobs.items():
        yield Result(case, duration(fastest(job)[0]))
