"""Discrete and mixed families: a whole fit of 20 steps from the same start."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, softmax

from benchmarks.timing import Result, duration, fastest, peak_megabytes, race
from emcore import Gaussian, Mixture
from emcore.arrays import Floats, Parameters
from emcore.families.base import Family
from emcore.families.binomial import Binomial
from emcore.families.categorical import Categorical
from emcore.families.negative_binomial import NegativeBinomial
from emcore.families.poisson import Poisson
from emcore.families.product import Product

STEPS = 20
K = 5
SIZES = (10_000, 200_000)

# Plain whole-array EM is the peer: scikit-learn has no discrete mixtures. Each function gives the
# log-densities and the M-step, for one kind of data.
Textbook = tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]


def bernoulli(x: Floats) -> Textbook:
    return (
        lambda p: x @ np.log(p / (1 - p)).T + np.log(1 - p).sum(axis=1),
        lambda r: r.T @ x / r.sum(axis=0)[:, None],
    )


def poisson(x: Floats) -> Textbook:
    constants = gammaln(x + 1).sum(axis=1, keepdims=True)
    return (
        lambda rates: x @ np.log(rates).T - rates.sum(axis=1) - constants,
        lambda r: r.T @ x / r.sum(axis=0)[:, None],
    )


def categorical(x: NDArray[Any]) -> Textbook:
    hot = np.hstack([column[:, None] == np.unique(column) for column in x.T]).astype(float)
    return lambda p: hot @ np.log(p).T, lambda r: r.T @ hot / r.sum(axis=0)[:, None]


def textbook(kind: Callable[[Any], Textbook], x: NDArray[Any], values: Floats) -> Floats:
    (log_density, estimate), weights = kind(x), np.full(K, 1 / K)
    for _ in range(STEPS):
        responsibilities = softmax(log_density(values) + np.log(weights), axis=1)
        weights, values = responsibilities.mean(axis=0), estimate(responsibilities)
    return values


def ours(family: Family, x: NDArray[Any], start: Parameters) -> Parameters:
    return Mixture(family, K).fit(x, start=start, max_iter=STEPS, tol=0).parameters()


def drawn(family: Family, values: Parameters, n: int) -> NDArray[Any]:
    return Mixture(family, K).sample(values | {"weights": np.full(K, 1 / K)}, n)[0]


def run() -> Iterator[Result]:
    rng = np.random.default_rng(0)

    def words(d: int, size: int) -> tuple[Family, Floats]:
        odds = rng.dirichlet(np.full(size, 3.0), (K, d)).reshape(K, -1)
        return Categorical((tuple(range(size)),) * d), odds

    rates = rng.uniform(1, 20, (K, 4))
    for name, kind, family, values in [
        ("30 Bernoulli", bernoulli, Binomial(), rng.uniform(0.1, 0.9, (K, 30))),
        ("4 Poisson", poisson, Poisson(), rates),
        ("8 of 4 symbols", categorical, *words(8, 4)),
        ("3 of 50 symbols", categorical, *words(3, 50)),
    ]:
        start = {family.names[0]: values}
        for n in SIZES:
            x = drawn(family, start, n)
            mine, theirs = partial(ours, family, x, start), partial(textbook, kind, x, values)
            np.testing.assert_allclose(mine()[family.names[0]], theirs(), atol=1e-8)
            yield race(f"{n:,} × {name}, k={K}", mine, theirs, "plain NumPy")

    symbols, odds = words(2, 5)
    mixed = Product([(Gaussian(), range(3)), (Poisson(), range(3, 7)), (symbols, (7, 8))])
    normal = {"means": rng.normal(0, 2, (K, 3)), "covariances": np.tile(np.eye(3), (K, 1, 1))}
    many, rare = words(1, 10_000)
    for name, family, start in [
        (
            "3 numbers, 4 counts, 2 of 5 symbols",
            mixed,
            normal | {"rates": rates, "probabilities": odds},
        ),
        ("4 Poisson near 10¹²", Poisson(), {"rates": 1e12 + 1e5 * rates}),
        ("4 negative binomial", NegativeBinomial(), {"rates": rates, "dispersions": rates / 40}),
        ("1 of 10,000 symbols", many, {"probabilities": rare}),
    ]:
        for n in SIZES:
            work = partial(ours, family, drawn(family, start, n), start)
            measured = f"{duration(fastest(work)[0])}; {peak_megabytes(work):.0f} MB"
            yield Result(f"{n:,} × {name}, k={K}", measured)
