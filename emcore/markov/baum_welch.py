"""Baum-Welch: EM whose hidden labels form a Markov chain."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, Parameters, as_distribution, log
from emcore.em import EM
from emcore.families.base import EMPTY_SHARE, Observations, Sweep
from emcore.markov import excerpts, logspace, scaled
from emcore.markov.grid import Grid, first_rows
from emcore.markov.logspace import IMPOSSIBLE, ImpossibleRows, Trellis
from emcore.markov.scaled import Expectations
from emcore.method import Evaluation, Update

if TYPE_CHECKING:
    from emcore.markov.model import HMM

Answer = TypeVar("Answer")

STAY = 0.8  # A start's extra chance of staying put. Regimes show only if states persist.


class BaumWelch(EM):
    hidden_names = ("initial", "transitions")

    def __init__(
        self,
        model: "HMM",
        observations: Observations,
        fixed: frozenset[str],
        lengths: Ints,
        known: Ints | None = None,
        start: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        super().__init__(model, observations, fixed)
        self.lengths, self.known = lengths, known
        self.blocks, self.grid = observations.blocks(self.k), scaled.grid_for(lengths, self.k)
        self.copies = _sequence_weights(observations.weights, lengths)
        # The zeros of the start are the chain's structure: not estimated, and given no prior.
        self.chain = self.even() | self.checked_hidden(start or {})
        self.allowed = {name: value > 0 for name, value in self.chain.items()}

    def _log_density(self, sweep: Sweep, rows: slice) -> Floats:
        """(k, rows): log p(x | j), and -inf where a row is pinned elsewhere."""
        densities = sweep.log_density(rows)
        if self.known is not None:
            known = self.known[rows]
            densities[(known >= 0) & (known != np.arange(self.k)[:, None])] = -np.inf
        return densities

    def log_densities(self, parameters: Parameters) -> Floats:
        sweep = self.observations.sweep(parameters)
        return np.concatenate([self._log_density(sweep, rows) for rows in self.blocks], axis=1)

    @cached_property
    def _log_grid(self) -> Grid:
        return logspace.grid_for(self.lengths)

    def in_logs(self, parameters: Parameters, ask: Callable[[Trellis], Answer]) -> Answer:
        densities = self.log_densities(parameters)
        chain = parameters["initial"], parameters["transitions"]
        try:
            return ask(Trellis(self._log_grid, densities, *chain))
        except ImpossibleRows as impossible:
            if self.observations.weights is None:
                raise
            # A sequence of weight zero was never seen, so it may be impossible: treat it as blank.
            blocked = np.logical_or.reduceat(impossible.rows, first_rows(self.lengths))
            densities[:, (blocked & (self.copies == 0)).repeat(self.lengths)] = 0
        return ask(Trellis(self._log_grid, densities, *chain))

    def _scaled(
        self, sweep: Sweep, parameters: Parameters, copies: Floats | None
    ) -> Expectations | None:
        densities, shift = np.empty((self.k, self.n)), 0.0
        weights = None if copies is None else self.observations.weights
        for rows in self.blocks:
            block = self._log_density(sweep, rows)
            peaks = np.maximum.reduce(block)
            if peaks.min() <= IMPOSSIBLE:
                return None
            shift += peaks.sum() if weights is None else peaks @ weights[rows]
            scaled.exponentiate(block, peaks, densities[:, rows])
        densities = self.grid.spread(densities, 1)
        chain = parameters["initial"], parameters["transitions"]
        found = scaled.expectations(self.grid, densities, *chain, copies)
        return found and Expectations(found.log_likelihood + shift, *found[1:])

    def expectations(
        self, parameters: Parameters, copies: Floats | None = None, sweep: Sweep | None = None
    ) -> Expectations:
        found = self._scaled(sweep or self.observations.sweep(parameters), parameters, copies)
        return found or self.in_logs(parameters, lambda trellis: trellis.expectations(copies))

    def evaluate(self, parameters: Parameters) -> Evaluation:
        sweep = self.observations.sweep(parameters)
        log_likelihood, grid, states, firsts, moves = self.expectations(
            parameters, self.copies, sweep
        )

        def replay() -> Iterator[tuple[slice, Floats]]:
            return ((rows, grid.gathered(states, rows)) for rows in self.blocks)

        def m_step() -> Update:
            for rows, shares in replay():
                sweep.absorb(rows, shares)
            hidden = {
                "initial": self._estimated("initial", firsts, parameters),
                "transitions": self._estimated("transitions", moves, parameters),
            }
            sizes = firsts + np.add.reduce(moves)
            return self.with_empties(sweep.estimate(self.fixed, replay), hidden, sizes)

        return Evaluation(float(log_likelihood) + self.log_prior(parameters), m_step)

    def _estimated(self, name: str, counts: Floats, previous: Parameters) -> Floats:
        """A_ij = Σ_t ξ_t(i, j) / Σ_t γ_t(i). A state that is never left keeps its row."""
        if name in self.fixed:
            return previous[name]
        if self.model.prior:
            counts = counts + self.model.prior * self.allowed[name]
        totals = np.add.reduce(counts, axis=-1, keepdims=True)
        counted = totals > EMPTY_SHARE * self.total_weight / self.n
        estimate: Floats = np.divide(counts, totals, out=previous[name].copy(), where=counted)
        return estimate

    def responsibilities(self, parameters: Parameters) -> Floats:
        found = self.expectations(parameters)
        return found.grid.gathered(found.states).T

    def labels(self, parameters: Parameters) -> Ints:
        return self.in_logs(parameters, Trellis.viterbi)

    def q(self, parameters: Parameters, given: Parameters) -> float:
        """Q = Σ γ_1(j) log π_j + Σ ξ_t(i, j) log A_ij + Σ γ_t(j) log p(x_t | j)."""
        found, total = self.expectations(given, self.copies), self.log_prior(parameters)
        for counts, logs in (
            (found.firsts, log(parameters["initial"])),
            (found.moves, log(parameters["transitions"])),
            (found.grid.gathered(found.states), self.log_densities(parameters)),
        ):
            # 0 log 0 = 0, and so small a count can underflow to a probability of 0.
            counted = counts > scaled.LEAK * self.total_weight
            total += float(counts[counted] @ logs[counted])
        return float(total)

    def log_prior(self, parameters: Parameters) -> float:
        total = self.observations.log_prior(parameters)
        if self.model.prior:
            for name, allowed in self.allowed.items():
                if name not in self.fixed:  # Dirichlet kernels, shifted to peak at 0.
                    relative = parameters[name] * allowed.sum(axis=-1, keepdims=True)
                    total += self.model.prior * float(log(relative[allowed]).sum())
        return total

    @property
    def n_parameters(self) -> int:
        free = (allowed for name, allowed in self.allowed.items() if name not in self.fixed)
        hidden = sum(int((allowed.sum(axis=-1) - 1).sum()) for allowed in free)
        return hidden + self.observations.n_parameters(self.k, self.fixed)

    def reordered(self, parameters: Parameters, order: Ints) -> Parameters:
        renumbered = super().reordered(parameters, order)
        return renumbered | {"transitions": renumbered["transitions"][:, order]}

    def even(self) -> Parameters:
        transitions = STAY * np.eye(self.k) + (1 - STAY) / self.k
        return {"initial": np.full(self.k, 1 / self.k), "transitions": transitions}

    def hidden_from(self, responsibilities: Floats) -> Parameters:
        """Count the moves between rough states, and add some of every move so that it can grow."""
        weights = self.observations.weights
        arrivals = responsibilities * (1 if weights is None else weights / weights.mean())
        arrivals[:, first_rows(self.lengths)] = 0
        even = self.even()
        moves = responsibilities[:, :-1] @ arrivals[:, 1:].T + even["transitions"]
        counted = moves / moves.sum(axis=1, keepdims=True)
        return even | {"transitions": 0.9 * counted + 0.1 * even["transitions"]}

    def checked_hidden(self, values: Mapping[str, ArrayLike]) -> Parameters:
        return checked_chain(values, self.k)

    @cached_property
    def stages(self) -> Ints | None:
        """The states in the order of their turns, if the chain never returns to one it has left."""
        moves = self.allowed["transitions"] | np.eye(self.k, dtype=bool)
        reachable = np.linalg.matrix_power(moves, self.k)
        if (reachable & reachable.T).sum() > self.k:
            return None
        return np.argsort(-reachable.sum(axis=1), kind="stable")

    def admitting(self, parameters: Parameters) -> Parameters:
        """Parameters fitted on excerpts, changed a little to admit what only other rows show."""
        chain = {name: 0.999 * parameters[name] + 0.001 * own for name, own in self.chain.items()}
        return super().admitting(parameters | chain)

    def sampled(self, size: int, rng: np.random.Generator) -> Self:
        if self.known is not None and not all(mask.all() for mask in self.allowed.values()):
            return self  # An excerpt could ask for a forbidden move between pinned rows.
        one_way = self.stages is not None
        rows, lengths = excerpts.chosen(self.observations, self.lengths, size, one_way, rng)
        observations = self.observations.family.observe(self.observations.x[rows])
        known = None if self.known is None else self.known[rows]
        return type(self)(self.model, observations, self.fixed, lengths, known, self.chain)


def checked_chain(values: Mapping[str, ArrayLike], k: int) -> Parameters:
    """Whichever of the initial probabilities and the transitions values holds, checked."""
    forms = {
        "initial": ((k,), "The initial probabilities"),
        "transitions": ((k, k), "The transitions from each state"),
    }
    return {name: as_distribution(values[name], *forms[name]) for name in forms if name in values}


def _sequence_weights(weights: Floats | None, lengths: Ints) -> Floats | None:
    if weights is None:
        return None
    copies = weights[first_rows(lengths)]
    uneven = weights != copies.repeat(lengths)
    if uneven.any():
        raise ValueError(
            f"Row {int(uneven.argmax()) + 1} has a different weight from the row before it. A "
            "weight counts copies of a whole sequence, so it must be the same all along one."
        )
    return copies
