"""Density, tree, spectral and ensemble clustering."""

from collections.abc import Iterator
from functools import partial

from scipy.cluster.hierarchy import linkage
from sklearn import cluster

from benchmarks.timing import Job, Result, duration, fastest, peak_megabytes, race
from emcore import synthesis
from emcore.arrays import Floats
from emcore.clustering.agnes import AGNES, LINKAGES
from emcore.clustering.dbscan import DBSCAN
from emcore.clustering.denclue import DENCLUE
from emcore.clustering.ensemble import Ensemble
from emcore.clustering.optics import OPTICS
from emcore.clustering.spectral import Spectral

TARGET = 0.5
K = 4


def races(x: Floats) -> Iterator[tuple[str, Job, Job, str]]:
    """Each peer is given the settings that our method takes from the data."""
    chosen = DBSCAN().fit(x)
    radius, count = chosen.radius, chosen.min_points
    neighbours = Spectral(K).fit(x).neighbours
    peer = cluster.DBSCAN(radius, min_samples=count)
    pairs = {
        "DBSCAN": (DBSCAN(radius, count).fit, peer),
        "DBSCAN, choosing its radius": (DBSCAN().fit, peer),
        "OPTICS": (OPTICS().fit, cluster.OPTICS(min_samples=count, cluster_method="dbscan")),
        "spectral": (
            Spectral(K).fit,
            cluster.SpectralClustering(K, affinity="nearest_neighbors", n_neighbors=neighbours + 1),
        ),
    }
    for name, (fit, theirs) in pairs.items():
        yield name, partial(fit, x), partial(theirs.fit, x), "scikit-learn"
    for name in LINKAGES:
        yield f"AGNES, {name}", partial(AGNES(K, name).fit, x), partial(linkage, x, name), "SciPy"


def alone(case: str, job: Job, most_megabytes: float) -> Result:
    peak = peak_megabytes(job)
    measured = f"{duration(fastest(job)[0])}; {peak:.0f} MB"
    return Result(case, measured, f"{most_megabytes:g} MB", peak <= most_megabytes)


def run(n: int = 5000, large: int = 100_000) -> Iterator[Result]:
    for d in (2, 8):
        x = synthesis.blobs(n, d, K).x
        for name, ours, theirs, peer in races(x):
            yield race(f"{n:,} × {d}, {name}", ours, theirs, peer, TARGET)
        yield alone(f"{n:,} × {d}, DENCLUE", partial(DENCLUE().fit, x), 250)
        yield alone(f"{n:,} × {d}, ensemble of 30 runs", partial(Ensemble(K).fit, x), 250)

    x = synthesis.with_noise(synthesis.moons(large), 0.05).x
    for radius in (None, 0.5, 10.0):
        case = f"{large:,} × 2, DBSCAN, radius {radius or 'from the data'}"
        yield alone(case, partial(DBSCAN(radius).fit, x), 500)
