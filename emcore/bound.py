"""The lower bound that EM climbs in place of a mixture's log-likelihood.

With r the responsibilities at some parameters θ', for every θ:

    log L(θ) = Q(θ | θ') + H(θ') + gap,   H = -Σ r log r,   gap = KL(r ‖ p(z | x, θ)) ≥ 0.

The gap is zero at θ = θ'. With a prior, the log prior is part of both log L and Q.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Parameters
from emcore.mixture import MixtureEM
from emcore.progress import report


class Split(NamedTuple):
    """The objective at some parameters, split by one set of responsibilities."""

    objective: float
    q: float
    entropy: float

    @property
    def bound(self) -> float:
        return self.q + self.entropy

    @property
    def gap(self) -> float:
        return self.objective - self.bound


def entropy(method: MixtureEM, given: Parameters) -> float:
    """H = -Σ_i w_i Σ_j r_ij log r_ij, where 0 log 0 = 0."""
    shares = method.responsibilities(given)
    by_row = -np.einsum("ij,ij->i", shares, np.log(np.where(shares > 0, shares, 1)))
    weights = method.observations.weights
    return float(by_row.sum() if weights is None else by_row @ weights)


def split(method: MixtureEM, parameters: Parameters, given: Parameters) -> Split:
    """At `parameters`, with the responsibilities of `given`."""
    objective = method.evaluate(parameters).objective
    return Split(objective, method.q(parameters, given), entropy(method, given))


def between(first: Parameters, second: Parameters, share: float) -> Parameters:
    """The point on the straight line that is `first` at 0 and `second` at 1."""
    if share == 1:  # Exactly: rounding could turn a tiny probability into 0.
        return second
    return {name: value + share * (second[name] - value) for name, value in first.items()}


class Line(NamedTuple):
    shares: Floats  # (places,): those of the places asked for that are valid parameters.
    objective: Floats  # (places,)
    bounds: Floats  # (givens, places)


def along(
    method: MixtureEM,
    first: Parameters,
    second: Parameters,
    shares: ArrayLike,
    givens: Sequence[Parameters],
) -> Line:
    """The objective along a line, and the bound that touches it at each of `givens`."""
    entropies = [entropy(method, given) for given in givens]
    places, found = np.asarray(shares, dtype=float), []
    for number, share in enumerate(places, start=1):
        report(f"Point {number} of {len(places)} on the bound")
        point = between(first, second, share)
        try:
            if not 0 <= share <= 1:  # Between two valid points, every point is valid.
                method.checked_hidden(point)
                method.observations.checked(point, method.k, frozenset(method.names))
            objective = method.evaluate(point).objective
        except ValueError:  # The line has left the parameters' range, as with a negative weight.
            continue
        bounds = [method.q(point, given) + h for given, h in zip(givens, entropies, strict=True)]
        found.append([share, objective, *bounds])
    table = np.reshape(found, (-1, 2 + len(givens))).T
    return Line(table[0], table[1], table[2:])


def jensen(values: Floats, shares: Floats) -> tuple[float, float, float]:
    """The mean Σ r y, its logarithm, and the mean logarithm Σ r log y, which is never above it."""
    mean = float(shares @ values)
    return mean, float(np.log(mean)), float(shares @ np.log(values))
