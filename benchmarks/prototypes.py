"""Prototype methods and distances.

scikit-learn and SciPy have only k-means and the distances. The other methods meet their peers if
`kmedoids`, `kmodes` and `scikit-fuzzy` are installed, and are otherwise timed alone.
"""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import cluster

from benchmarks.timing import Job, Result, duration, fastest, peak_megabytes, race
from emcore import synthesis
from emcore.arrays import Floats
from emcore.clustering.fuzzy import FuzzyCMeans
from emcore.clustering.kernel_kmeans import KernelKMeans
from emcore.clustering.kmeans import KMeans
from emcore.clustering.kmedoids import KMedoids
from emcore.clustering.kmodes import KModes
from emcore.clustering.lvq import LVQ
from emcore.distances import pairwise

SMALL, LARGE = 5000, 200_000
STEPS = 20


def problem(n: int, d: int, k: int) -> Floats:
    return np.ascontiguousarray(synthesis.blobs(n, d, k, overlap=0.6, seed=1).x)


def k_means(n: int, d: int, k: int, target: float) -> Iterator[Result]:
    """From one start both take the same steps. Neither stops early on a tolerance."""
    x, case = problem(n, d, k), f"k-means, {n:,} × {d}, k={k}"
    for steps, name in (STEPS, f"at most {STEPS} steps"), (1000, "to the end"):
        ours = partial(KMeans(k).fit, x, start={"means": x[:k]}, max_iter=steps)
        peer = partial(cluster.KMeans(k, init=x[:k], max_iter=steps, tol=0).fit, x)
        yield race(f"{case}, {name}", ours, peer, "scikit-learn", target)
    if d == 8:
        ours = partial(KMeans(k).fit, x)
        peer = partial(cluster.KMeans(k, n_init=10, random_state=0).fit, x)
        yield race(f"{case}, best of several starts", ours, peer, "scikit-learn, 10 starts", target)
        peer = partial(cluster.KMeans(k, random_state=0).fit, x)
        yield race(f"{case}, best of several starts", ours, peer, "scikit-learn, 1 start")


def alone(case: str, job: Job) -> Result:
    return Result(case, f"{duration(fastest(job)[0])}; {peak_megabytes(job):.0f} MB")


def beside(case: str, ours: Job, package: str, peer: Job) -> Result:
    return race(case, ours, peer, package, 0.5) if find_spec(package) else alone(case, ours)


def others(n: int, d: int, k: int) -> Iterator[Result]:
    data, size = synthesis.blobs(n, d, k, overlap=0.6, seed=1), f"{n:,} × {d}, k={k}"
    x, categories = data.x, np.floor(data.x).astype(int)
    yield beside(
        f"k-medoids, {size}, one start",
        partial(KMedoids(k).fit, x, start={"rows": range(k)}),
        "kmedoids",
        lambda: import_module("kmedoids").fasterpam(cdist(x, x), np.arange(k)),
    )
    yield beside(
        f"k-modes, {size}, one start",
        partial(KModes(k).fit, categories, start="random_rows"),
        "kmodes",
        lambda: import_module("kmodes.kmodes").KModes(k, init="random", n_init=1).fit(categories),
    )
    yield beside(
        f"fuzzy c-means, {size}, {STEPS} steps",
        partial(FuzzyCMeans(k).fit, x, start="random_rows", tol=0, max_iter=STEPS),
        "skfuzzy",
        lambda: import_module("skfuzzy").cmeans(x.T, k, 2, error=0, maxiter=STEPS, seed=0),
    )
    for model in KMedoids(k), FuzzyCMeans(k), KernelKMeans(k), LVQ(k):
        yield alone(f"{model.name}, {size}, defaults", partial(model.fit, x, labels=data.labels))


def run() -> Iterator[Result]:
    for d, k in (2, 4), (8, 8), (32, 10), (3, 50):
        yield from k_means(LARGE, d, k, 1)
    for d, k in (2, 4), (8, 5):
        yield from k_means(SMALL, d, k, 0.5)
    yield from others(SMALL, 8, 5)
    for d, p in (2, 2), (8, 2), (8, 1), (8, 3), (8, np.inf):
        x = problem(SMALL, d, 3)
        ours = partial(pairwise, x[:1000], x, p)
        peer = partial(cdist, x[:1000], x, "minkowski", p=p)
        yield race(f"distances, 1,000 × {SMALL:,} rows, d={d}, p={p}", ours, peer, "SciPy")
