"""The recursions in logarithms, where nothing underflows: forward-backward and Viterbi.

They differ only in how paths combine (a sum or a maximum) and in their direction.
"""

import math
from collections.abc import Callable

import numpy as np

from emcore.arrays import Bools, Floats, Ints, log, slices
from emcore.families.base import CACHE_VALUES
from emcore.markov.grid import Grid, first_rows, followed
from emcore.markov.scaled import Expectations
from emcore.progress import report

Combine = Callable[[Floats], Floats]  # Reduces the first axis, and may overwrite its argument.

IMPOSSIBLE = -1e300  # A log-probability this low stands for log 0.
WARM_UP = 64  # Steps after which most chains have forgotten where they began.
REPAIRS = 3
MOST_TRANSFER_STATES = 12  # Past this, k³ work for each step costs more than a plain loop.


def grid_for(lengths: Ints) -> Grid:
    return Grid(lengths, min(math.isqrt(int(lengths.sum())) + WARM_UP // 2, 4 * WARM_UP))


def _best(terms: Floats) -> Floats:
    best: Floats = np.maximum.reduce(terms)
    return best


def _peak(terms: Floats) -> Floats:
    """The largest term, but finite, so that it can be subtracted from log 0."""
    peak: Floats = np.maximum.reduce(terms, initial=IMPOSSIBLE)
    return peak


def _total(terms: Floats) -> Floats:
    """log Σ exp. Terms that cannot count are raised a little, as exp is slow near underflow."""
    best = _best(terms)
    terms -= np.maximum(best, IMPOSSIBLE)
    np.exp(np.maximum(terms, -100, out=terms), out=terms)
    total: Floats = np.log(np.add.reduce(terms)) + best
    return total


class Recursion:
    """message[t + 1](j) = combine over i of (message[t](i) + density[t](i) + move(i, j))."""

    def __init__(self, densities: Floats, moves: Floats, combine: Combine) -> None:
        self.densities, self.moves, self.combine = densities, moves, combine
        self.depth, self.k, self.chunks = densities.shape

    def messages(self, openers: Ints, opening: Floats) -> Floats:
        """On the grid: the message that reaches each step, up to a constant for each step.

        Chains forget, so each chunk starts from a guess made over the end of the chunk before it.
        Once every chunk starts with what the one before it ends with, all of them are exact.
        """

        def entering(leaving: Floats) -> Floats:
            entries = np.roll(leaving, 1, axis=1)
            entries[:, openers] = opening[:, None]
            return entries

        messages, flat = np.empty(self.densities.shape), np.zeros((self.k, self.chunks))
        if len(openers) == self.chunks:
            self._through(entering(flat), self.densities, messages)
            return messages
        entries = entering(self._through(flat, self.densities[-WARM_UP:]))
        for _ in range(REPAIRS):
            guesses, entries = entries, entering(self._through(entries, self.densities, messages))
            if np.allclose(guesses, entries, rtol=1e-13, atol=1e-12):
                return messages
        self._through(self._in_turn(entries, openers), self.densities, messages)
        return messages

    def _through(self, entries: Floats, densities: Floats, record: Floats | None = None) -> Floats:
        """Carry (k, chunks) messages through their chunks."""
        leaving, moves = np.empty_like(entries), self.moves[:, :, None]
        for tile in slices(entries.shape[1], max(16, CACHE_VALUES // (2 * self.k**2))):
            report("Following the sequence")
            message = entries[:, tile]
            for t, density in enumerate(densities[:, :, tile]):
                if record is not None:
                    record[t, :, tile] = message
                joint = message + density
                joint -= _peak(joint)
                message = self.combine(joint[:, None] + moves)
            leaving[:, tile] = message
        return leaving

    def _in_turn(self, entries: Floats, openers: Ints) -> Floats:
        """Exact entries for a chain that does not forget, such as a left-to-right one."""
        transfers = self._transfers() if self.k <= MOST_TRANSFER_STATES else None
        for chunk in np.setdiff1d(np.arange(self.chunks), openers).tolist():
            before = slice(chunk - 1, chunk)
            if transfers is None:
                message = self._through(entries[:, before], self.densities[:, :, before])[:, 0]
            else:
                message = self.combine(entries[:, before] + transfers[chunk - 1])
            entries[:, chunk] = message - _peak(message)
        return entries

    def _transfers(self) -> Floats:
        """[chunk, i, j]: what a message of 0 in state i alone becomes in state j."""
        transfers, moves = np.empty((self.chunks, self.k, self.k)), self.moves[:, :, None, None]
        for tile in slices(self.chunks, max(16, CACHE_VALUES // (2 * self.k**3))):
            report("Following the sequence")
            product = log(np.eye(self.k))[:, :, None]
            for density in self.densities[:, :, None, tile]:
                product = self.combine((product + density)[:, None] + moves)
            transfers[tile] = product.T
        return transfers


class Trellis:
    """Sequences with their (k, n) log-densities, under one chain."""

    def __init__(self, grid: Grid, densities: Floats, initial: Floats, transitions: Floats) -> None:
        self.grid, self.densities = grid, grid.spread(densities, 0)
        self.densities[self.densities <= IMPOSSIBLE] = -np.inf
        self.peaks = _peak(self.densities.swapaxes(0, 1))[:, None]
        self.densities -= self.peaks
        self.initial, self.moves = log(initial), log(transitions)

    def _forward(self, combine: Combine) -> tuple[Floats, Floats]:
        """What is expected of each step before its row is seen, and after."""
        recursion = Recursion(self.densities, self.moves, combine)
        predicted = recursion.messages(self.grid.openers, self.initial)
        joint = predicted + self.densities
        if joint.max(axis=1).min() == -np.inf:
            raise ImpossibleRows(self.grid.gathered(joint).max(axis=0) == -np.inf)
        return predicted, joint

    def filtered(self) -> Floats:
        """(k, n): P(state at t | rows up to t)."""
        return self.grid.gathered(_normalised(self._forward(_total)[1]))

    def expectations(self, weights: Floats | None) -> Expectations:
        grid, shares = self.grid, self.grid.by_chunk(weights)
        predicted, forward = self._forward(_total)
        surprises = _total(forward.swapaxes(0, 1).copy())[:, None]
        forward -= surprises
        steps = surprises - _total(predicted.swapaxes(0, 1))[:, None] + self.peaks
        del predicted

        # An outlier's likeliest state may be out of reach. Measuring from those within reach keeps
        # the digits that tell them apart.
        densities = np.where(forward == -np.inf, -np.inf, self.densities - surprises)
        closers = grid.chunks - grid.openers - grid.pieces
        recursion = Recursion(densities[::-1, :, ::-1], self.moves.T, _total)
        backward = recursion.messages(closers, np.zeros(len(self.moves)))[::-1, :, ::-1]
        states = _normalised(forward + backward) * shares
        grid.pad(states, 0)
        firsts = states[0][:, grid.openers].sum(axis=1)
        return Expectations(
            float(steps.sum(axis=(0, 1)) @ shares),
            grid,
            states,
            firsts,
            self._expected_moves(forward, states),
        )

    def _expected_moves(self, forward: Floats, states: Floats) -> Floats:
        """Σ_t ξ_t(i, j), with ξ_t(i, j) = γ_t(j) P(i at t - 1 | j at t, rows before t)."""
        total, arrivals = np.zeros_like(self.moves), states[0].copy()
        arrivals[:, self.grid.openers] = 0
        befores = [np.roll(forward[-1], 1, axis=1), *forward[:-1]]
        for before, arrived in zip(befores, [arrivals, *states[1:]], strict=True):
            origins = before[:, None] + self.moves[:, :, None]
            origins -= _peak(origins)
            np.exp(origins, out=origins)
            total += np.einsum("ijc,jc->ij", origins, arrived / np.maximum(origins.sum(axis=0), 1))
        return total

    def viterbi(self) -> Ints:
        """(n,): the most probable path. Ties go to the lower state."""
        grid, k = self.grid, len(self.moves)
        best = self._forward(_best)[1]
        origins = np.zeros(best.shape, dtype=np.uint8)  # The state now, given the state next.
        for steps in slices(grid.depth, max(1, CACHE_VALUES // (3 * k * grid.chunks))):
            leading = best[steps, :1] + self.moves[0, :, None]
            for i in range(1, k):
                rival = best[steps, i : i + 1] + self.moves[i, :, None]
                np.maximum(origins[steps], (rival > leading) * np.uint8(i), out=origins[steps])
                np.maximum(leading, rival, out=leading)
        ends, closers = (grid.lengths - 1) % grid.depth, grid.openers + grid.pieces - 1
        origins[ends, :, closers] = best[ends, :, closers].argmax(axis=1)[:, None]
        path: Ints = grid.gathered(followed(origins[::-1, :, ::-1])[::-1, :, ::-1])[0]
        return path

    def log_probability(self, path: Ints) -> float:
        """log p(x, path)"""
        grid, moves = self.grid, np.empty(len(path))
        moves[1:] = self.moves[path[:-1], path[1:]]
        moves[first_rows(grid.lengths)] = self.initial[path[first_rows(grid.lengths)]]
        emitted = np.take_along_axis(self.densities, grid.spread(path[None], 0), axis=1)
        return float(moves.sum() + emitted.sum() + self.peaks.sum())


class ImpossibleRows(ValueError):
    """No path gets as far as these rows."""

    def __init__(self, rows: Bools) -> None:
        self.rows = rows
        super().__init__(
            f"Row {int(rows.argmax()) + 1} is impossible under these parameters: no state that "
            "the chain can be in by then could produce it. Avoid probabilities of exactly 0 or 1, "
            "or add a prior."
        )


def _normalised(logs: Floats) -> Floats:
    """Probabilities over the states, in place of their logarithms on the grid."""
    logs -= logs.max(axis=1, keepdims=True)
    np.exp(logs, out=logs)
    logs /= logs.sum(axis=1, keepdims=True)
    return logs
