"""Clustering metrics beside scikit-learn."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn import metrics as peer

from benchmarks.timing import Result, duration, fastest, peak_megabytes, race
from emcore import metrics, synthesis

Metric = Callable[..., object]

EXTERNAL: list[tuple[Metric, Metric]] = [
    (metrics.pair_counts, peer.pair_confusion_matrix),
    (metrics.rand, peer.rand_score),
    (metrics.adjusted_rand, peer.adjusted_rand_score),
    (metrics.fowlkes_mallows, peer.fowlkes_mallows_score),
    (metrics.mutual_information, peer.mutual_info_score),
    (metrics.nmi, peer.normalized_mutual_info_score),
]
BY_CENTRES: list[tuple[Metric, Metric]] = [
    (metrics.davies_bouldin, peer.davies_bouldin_score),
    (metrics.calinski_harabasz, peer.calinski_harabasz_score),
]


def versus(case: str, pair: tuple[Metric, Metric], target: float, *arguments: object) -> Result:
    ours, theirs = (partial(metric, *arguments) for metric in pair)
    return race(f"{pair[0].__name__}, {case}", ours, theirs, "scikit-learn", target)


def run(small: int = 5000, large: int = 50_000, huge: int = 2_000_000) -> Iterator[Result]:
    for n, d in [(small, 2), (small, 8), (large, 8)]:
        data = synthesis.blobs(n, d, 5)
        pair = metrics.silhouette, peer.silhouette_score
        yield versus(f"{n:,} × {d}", pair, 3, data.x, data.labels)
    megabytes = peak_megabytes(partial(metrics.silhouette, data.x, data.labels))
    yield Result(f"silhouette, {large:,} × 8", f"{megabytes:.0f} MB", "500 MB", megabytes < 500)
    for metric in (metrics.dunn, metrics.davies_bouldin_pairwise):
        seconds = fastest(partial(metric, data.x, data.labels))[0]
        yield Result(f"{metric.__name__}, {large:,} × 8", duration(seconds))

    for n in (small, huge):
        data = synthesis.blobs(n, 8, 5)
        labels = np.where(np.arange(n) % 3, data.labels, np.arange(n) % 7)
        for peers in BY_CENTRES:
            yield versus(f"{n:,} × 8", peers, 0.5, data.x, data.labels)
        for peers in EXTERNAL:
            yield versus(f"{n:,} rows", peers, 0.5, data.labels, labels)
