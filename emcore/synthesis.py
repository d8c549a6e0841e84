"""Synthetic data with a known answer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, Parameters, as_count, as_distribution
from emcore.clustering.result import NOISE
from emcore.families.gaussian import Gaussian
from emcore.families.gaussian.structures import diagonals, symmetric
from emcore.mixture import Mixture


@dataclass(frozen=True, eq=False)
class Synthetic:
    x: Floats
    labels: Ints  # The generating component; NOISE for scattered rows.
    truth: Parameters | None = None  # The generating mixture, if it is Gaussian.


def from_mixture(
    weights: ArrayLike, means: ArrayLike, covariances: ArrayLike, n: int, seed: int = 0
) -> Synthetic:
    """n rows from the Gaussian mixture with exactly these parameters."""
    k, family = len(np.atleast_1d(weights)), Gaussian()
    values = {"means": means, "covariances": covariances}
    width = max(1, np.size(means) // max(k, 1))
    truth = {"weights": as_distribution(weights, (k,), "The weights")}
    truth |= family.observe(np.zeros((1, width))).checked(values, k, frozenset(values))
    x, labels = Mixture(family, k).sample(truth, n, seed)
    return Synthetic(x, labels, truth)


def blobs(n: int, d: int, k: int, overlap: float = 0.3, seed: int = 0) -> Synthetic:
    """A random mixture with unequal weights and shapes.

    overlap, from 0 to 1, puts the closest two means from 8 down to 1 standard deviations apart.
    """
    _require_share(overlap, "The overlap")
    rng, d, k = np.random.default_rng(seed), as_count(d, "d"), as_count(k, "k")
    axes = np.linalg.qr(rng.standard_normal((k, d, d)))[0]
    covariances = symmetric(axes * rng.uniform(0.5, 1.4, (k, 1, d)) ** 2 @ axes.swapaxes(1, 2))
    # Of many layouts take the most even, so that one close pair does not push the rest far away.
    layouts = rng.uniform(-1, 1, (30, k, d))
    means = max(layouts, key=lambda layout: _separation(layout, covariances))
    if k > 1:
        means = means * 8 ** (1 - overlap) / _separation(means, covariances)
    return from_mixture(rng.dirichlet(np.full(k, 8.0)), means, covariances, n, seed)


def _separation(means: Floats, covariances: Floats) -> float:
    """The least distance between two means, in their mean standard deviation along that line."""
    i, j = np.triu_indices(len(means), 1)
    gaps = means[None] - means[:, None]
    lengths = np.linalg.norm(gaps, axis=2)
    spreads = np.sqrt(((gaps @ covariances) * gaps).sum(axis=2))
    return float((2 * lengths[i, j] ** 2 / (spreads[i, j] + spreads[j, i])).min(initial=np.inf))


def uneven_blobs(n: int, seed: int = 0) -> Synthetic:
    """One wide, heavy cluster beside two small, tight ones, which k-means cuts wrongly."""
    covariances = np.array([4.0, 0.12, 0.12])[:, None, None] * np.eye(2)
    means = np.array([[0, 0], [6, 1.2], [6, -1.2]])
    return from_mixture([0.76, 0.12, 0.12], means, covariances, n, seed)


def moons(n: int, blur: float = 0.07, seed: int = 0) -> Synthetic:
    """Two half circles that hook into each other."""
    rng = np.random.default_rng(seed)
    labels, angles = rng.integers(2, size=as_count(n, "n")), rng.uniform(0, np.pi, n)
    arcs = np.column_stack([np.cos(angles), np.sin(angles)])
    x = np.where(labels[:, None] == 0, arcs, [1, 0.5] - arcs)
    return Synthetic(x + rng.normal(0, blur, (n, 2)), labels)


def rings(n: int, blur: float = 0.07, seed: int = 0) -> Synthetic:
    """One circle inside another."""
    rng = np.random.default_rng(seed)
    labels = (rng.random(as_count(n, "n")) < 0.65).astype(np.intp)
    angles, radii = rng.uniform(0, 2 * np.pi, n), np.array([0.5, 1.4])[labels]
    x = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return Synthetic(x + rng.normal(0, blur, (n, 2)), labels)


def with_noise(data: Synthetic, share: float, seed: int = 0) -> Synthetic:
    """Replace a share of the rows by points scattered evenly over and around the data."""
    _require_share(share, "The share of noise")
    rng = np.random.default_rng([seed, 1])
    rows = rng.permutation(len(data.x))[: round(share * len(data.x))]
    low, high = data.x.min(axis=0), data.x.max(axis=0)
    x, labels = data.x.copy(), data.labels.copy()
    x[rows] = low + (high - low) * rng.uniform(-0.1, 1.1, (len(rows), x.shape[1]))
    labels[rows] = NOISE
    return Synthetic(x, labels, data.truth)


def _require_share(value: float, what: str) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{what} must be between 0 and 1, not {value!r}.")


def matched(truth: Parameters, estimate: Parameters) -> list[tuple[int, int]]:
    """Pairs (true component, estimated component), taking the closest means first."""
    scale = np.sqrt(diagonals(truth["covariances"]).mean(axis=0))
    gaps = np.linalg.norm((truth["means"][:, None] - estimate["means"]) / scale, axis=2)
    pairs = []
    for _ in range(min(gaps.shape)):
        true, estimated = np.unravel_index(gaps.argmin(), gaps.shape)
        pairs.append((int(true), int(estimated)))
        gaps[true], gaps[:, estimated] = np.inf, np.inf
    return sorted(pairs)
