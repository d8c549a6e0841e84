"""Hidden Markov models: each row comes from one of k states, and each state from the last."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import (
    Floats,
    Ints,
    Parameters,
    as_count,
    as_prior,
    as_shaped,
    require_distinct_rows,
)
from emcore.em import as_known, observed
from emcore.families.base import Family
from emcore.markov.baum_welch import BaumWelch, checked_chain
from emcore.markov.grid import Grid, as_lengths, followed
from emcore.markov.logspace import Trellis
from emcore.markov.search import ChainSearch
from emcore.search import fit_from
from emcore.starts import Start
from emcore.stopping import Rule, Stopping
from emcore.trace import Trace

MOST_STATES = 100


class SequenceScores(NamedTuple):
    log_likelihood: float  # log p(x), over all the sequences
    smoothed: Floats  # (n, k): P(state at t | the whole sequence)
    filtered: Floats  # (n, k): P(state at t | the rows up to t)
    path: Ints  # (n,): the Viterbi path
    path_log_probability: float  # log p(x, path)


@dataclass(frozen=True)
class HMM:
    """p(x) = Σ over paths z of initial(z_1) Π_t transitions(z_t-1, z_t) Π_t p(x_t | state z_t).

    prior: how many imaginary counts to add to each allowed first state and transition.
    """

    family: Family
    k: int
    prior: float = 0.0

    def __post_init__(self) -> None:
        if as_count(self.k, "k") > MOST_STATES:
            raise ValueError(f"A hidden Markov model can have {MOST_STATES} states at most.")
        as_prior(self.prior)

    def fit(
        self,
        x: ArrayLike,
        *,
        lengths: ArrayLike | None = None,
        start: Start = "best",
        fixed: Iterable[str] = (),
        sample_weight: ArrayLike | None = None,
        known: ArrayLike | None = None,
        stop: Rule = "objective",
        tol: float | None = None,
        max_iter: int | None = None,
        seed: int = 0,
    ) -> Trace:
        """Run Baum-Welch on x, of shape (n,) or (n, d) in time order, with NaN for blanks.

        lengths: of the sequences that x holds one after another. By default it holds one.
        fixed: names of parameters that keep their starting values.
        sample_weight: (n,), the same all along a sequence: how many copies of it there are.
        known: (n,), the state that each row is known to be in, or -1.
        """
        stopping = Stopping(stop, tol, max_iter)
        observations, held = observed(self.family, x, sample_weight, fixed, start)
        family, rows, weights = observations.family, observations.x, observations.weights
        # Order can tell apart more states than there are symbols, but a spread needs values.
        if set(family.names) - set(family.locations):
            require_distinct_rows(rows if weights is None else rows[weights > 0], self.k)
        method = BaumWelch(
            replace(self, family=family),
            observations,
            held,
            as_lengths(lengths, len(rows)),
            as_known(known, len(rows), self.k),
            start if isinstance(start, Mapping) else None,
        )
        return fit_from(method, start, stopping, seed, ChainSearch)

    def applied(
        self, parameters: Mapping[str, ArrayLike], x: ArrayLike, lengths: ArrayLike | None = None
    ) -> tuple[BaumWelch, Parameters]:
        """The model tied to any rows, and its parameters checked."""
        chain, observations = self._chain(parameters), self.family.observe(x)
        method = BaumWelch(self, observations, frozenset(), as_lengths(lengths, observations.n))
        emissions = observations.checked(parameters, self.k, frozenset(method.names))
        return method, chain | emissions

    def score(
        self, parameters: Mapping[str, ArrayLike], x: ArrayLike, lengths: ArrayLike | None = None
    ) -> SequenceScores:
        """The likelihood and the states of any sequences. Call it on `trace.model`."""
        method, checked = self.applied(parameters, x, lengths)
        found = method.expectations(checked)

        def scores(trellis: Trellis) -> SequenceScores:
            path, smoothed = trellis.viterbi(), found.grid.gathered(found.states).T
            return SequenceScores(
                float(found.log_likelihood),
                smoothed,
                trellis.filtered().T,
                path,
                trellis.log_probability(path),
            )

        return method.in_logs(checked, scores)

    def sample(
        self, parameters: Mapping[str, ArrayLike], n: int, seed: int = 0
    ) -> tuple[NDArray[Any], Ints]:
        """Draw one sequence of n rows, and say which state each came from."""
        rng = np.random.default_rng(as_count(seed, "The seed", least=0))
        chain = self._chain(parameters)
        draws = rng.random(as_count(n, "n"))
        # Where each draw would send each state; the path then only has to follow.
        maps = np.array([_picked(odds, draws) for odds in chain["transitions"]])
        maps[:, 0] = _picked(chain["initial"], draws[:1])
        grid = Grid(np.array([n]), math.isqrt(n))
        states = grid.gathered(followed(grid.spread(maps, 0)))[0]
        arrays = {name: _by_state(parameters[name], name, self.k) for name in self.family.names}
        return self.family.sample(arrays, states, rng), states

    def _chain(self, parameters: Mapping[str, ArrayLike]) -> Parameters:
        names = BaumWelch.hidden_names + self.family.names
        if missing := [name for name in names if name not in parameters]:
            raise ValueError(f"The parameters lack {', '.join(missing)}.")
        return checked_chain(parameters, self.k)


def _by_state(value: ArrayLike, name: str, k: int) -> Floats:
    shape = np.array(value, dtype=object).shape
    if len(shape) < 2 or shape[0] != k:
        raise ValueError(f"The {name} must have a row for each of the {k} states, as a fit's do.")
    return as_shaped(value, shape, f"The {name}")


def _picked(odds: Floats, draws: Floats) -> NDArray[np.uint8]:
    bounds = odds.cumsum()
    return (bounds / bounds[-1]).searchsorted(draws, side="right").astype(np.uint8)
