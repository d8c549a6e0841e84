"""The forward, backward and Viterbi tables of a short sequence, unscaled, as worked by hand."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints
from emcore.markov.model import HMM

MOST_STEPS = 100
LOG_RANGE = 690.0  # Floats hold e⁻⁶⁹⁰ to e⁶⁹⁰ with all their digits.


class HandTables(NamedTuple):
    """Each table is (n, k): one row a step."""

    emissions: Floats  # b_t(j) = p(x_t | state j)
    forward: Floats  # α_t(j) = p(x_1..t, state j at t)
    backward: Floats  # β_t(j) = p(x_t+1..n | state j at t)
    viterbi: Floats  # δ_t(j): the probability of the best path that is in state j at t
    pointers: Ints  # ψ_t(j): that path's state at t - 1; -1 at the first step, or if there is none
    path: Ints  # (n,)
    probability: float  # p(x) = Σ_j α_n(j)
    path_probability: float  # max_j δ_n(j)


def hand_tables(model: HMM, parameters: Mapping[str, ArrayLike], x: ArrayLike) -> HandTables:
    """The tables of one sequence. For a fit, pass `trace.model` and `trace.parameters(step)`."""
    method, checked = model.applied(parameters, x)
    if method.n > MOST_STEPS:
        raise ValueError(
            f"Tables are worked for {MOST_STEPS} steps at most, and this sequence has {method.n}."
        )
    method.labels(checked)  # Names an impossible row.
    log_densities = method.log_densities(checked).T
    peaks, log_likelihood = log_densities.max(axis=1), method.expectations(checked).log_likelihood
    if max(np.abs(peaks).sum(), abs(log_likelihood)) > LOG_RANGE:
        raise ValueError(
            "This sequence's probability is too extreme to write without scaling. Use fewer steps."
        )

    emissions, transitions = np.exp(log_densities), checked["transitions"]
    forward, viterbi = np.empty_like(emissions), np.empty_like(emissions)
    backward, pointers = np.ones_like(emissions), np.full(emissions.shape, -1)
    forward[0] = viterbi[0] = checked["initial"] * emissions[0]
    for t in range(1, method.n):
        forward[t] = forward[t - 1] @ transitions * emissions[t]
        backward[-1 - t] = transitions @ (emissions[-t] * backward[-t])
        routes = viterbi[t - 1][:, None] * transitions
        viterbi[t] = routes.max(axis=0) * emissions[t]
        pointers[t] = np.where(routes.any(axis=0), routes.argmax(axis=0), -1)
    path = [viterbi[-1].argmax()]
    for pointer in pointers[:0:-1]:
        path.append(pointer[path[-1]])
    totals = float(forward[-1].sum()), float(viterbi[-1].max())
    return HandTables(
        emissions, forward, backward, viterbi, pointers, np.array(path[::-1]), *totals
    )
