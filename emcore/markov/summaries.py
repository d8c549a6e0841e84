"""What a fitted chain says in a user's terms: how long states last, and when each one held."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints
from emcore.markov.baum_welch import BaumWelch
from emcore.markov.grid import as_lengths, first_rows
from emcore.markov.logspace import Trellis
from emcore.trace import Trace


class Episodes(NamedTuple):
    """One entry for each unbroken stay in a state. Everything counts from 0."""

    sequence: Ints
    state: Ints
    first: Ints  # A row of the whole data, as is `last`.
    last: Ints  # The stay includes this row.


def filtered(trace: Trace, step: int = -1) -> Floats:
    """(n, k): P(state at t | the rows up to t), under the parameters of one step of a fit."""
    if not isinstance(trace.method, BaumWelch):
        raise ValueError("Only a hidden Markov model has filtered probabilities.")
    return trace.method.in_logs(trace.state(step), Trellis.filtered).T


def durations(transitions: ArrayLike) -> Floats:
    """(k,): the mean stay in each state, 1 / (1 - A_ii) steps; inf if it is never left."""
    leaving = _departures(transitions).sum(axis=1)
    with np.errstate(divide="ignore", over="ignore"):
        stays: Floats = 1 / leaving
    return stays


def next_state_odds(transitions: ArrayLike) -> Floats:
    """(k, k): where each state leads when it ends, A_ij / (1 - A_ii); zeros if it never does."""
    departures = _departures(transitions)
    leaving = departures.sum(axis=1, keepdims=True)
    odds: Floats = np.divide(departures, leaving, out=departures, where=leaving > 0)
    return odds


def episodes(path: ArrayLike, lengths: ArrayLike | None = None) -> Episodes:
    """Cut a path wherever its state changes or a new sequence begins."""
    states = np.asarray(path, dtype=np.intp)
    openings = first_rows(as_lengths(lengths, len(states)))
    first = np.union1d(openings, np.flatnonzero(np.diff(states)) + 1)
    last = np.append(first[1:], len(states)) - 1
    return Episodes(openings.searchsorted(first, side="right") - 1, states[first], first, last)


def _departures(transitions: ArrayLike) -> Floats:
    departures = np.array(transitions, dtype=np.float64)
    np.fill_diagonal(departures, 0)
    return departures
