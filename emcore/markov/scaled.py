"""Forward-backward in plain probabilities: fast, and it knows when it cannot be trusted.

Scaled recursions fail silently when a state's probability underflows and later evidence needs that
state. So they run here on a chain that leaks: every move, forbidden or not, gains a probability of
LEAK, which keeps every state within range. The expected number of leaked moves comes out of the
same sums. If it is nil, the leak changed nothing and the result is exact. If not, or if a chunk is
too improbable to hold in a float, the caller uses logarithms instead.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints, slices
from emcore.families.base import CACHE_VALUES
from emcore.markov.grid import Grid
from emcore.progress import report

LEAK = 1e-80
MOST_LEAKED = 1e-14  # Expected leaked moves, which bounds the error of every posterior.
LEAST_TOTAL = 1e-130  # Underflow costs at most 1e-308 / (LEAST_TOTAL × LEAK²).
LEAST_LOG_DENSITY = -500.0  # Below the step's best. Two leaks would cost less, so it counts as 0.
HEADROOM = 1e70  # Four matrices that sum to this multiply to between 1e40 and 1e280.
MOST_DOUBLED = 6000  # Of chunks × k³. Past this, chunks are joined in pairs first.


class Expectations(NamedTuple):
    """The E-step. Each sequence counts as often as its weight says."""

    log_likelihood: float
    grid: Grid
    states: Floats  # On the grid: γ_t(j) = P(state j at t | x)
    firsts: Floats  # (k,): Σ γ_1(j) over the sequences
    moves: Floats  # (k, k): Σ_t ξ_t(i, j), the expected number of moves from i to j


def grid_for(lengths: Ints, k: int) -> Grid:
    """Deep chunks cost NumPy calls, and many chunks cost joins. Nothing is rescaled within a chunk,
    where each step loses about a factor k."""
    balanced = math.isqrt(int(lengths.sum()) * min(k, 6) // 28) + 1
    return Grid(lengths, min(balanced, int(130 / (1 + math.log(k + 1)))))


def exponentiate(log_densities: Floats, peaks: Floats, out: Floats) -> None:
    """Densities as a share of each step's highest. Processors slow down near underflow."""
    log_densities -= peaks
    if log_densities.min() > LEAST_LOG_DENSITY:
        np.exp(log_densities, out=out)
    else:
        counted = log_densities > LEAST_LOG_DENSITY
        np.maximum(log_densities, LEAST_LOG_DENSITY, out=log_densities)
        np.multiply(np.exp(log_densities, out=log_densities), counted, out=out)


def expectations(
    grid: Grid, densities: Floats, initial: Floats, transitions: Floats, weights: Floats | None
) -> Expectations | None:
    """The E-step, or None if it would be inexact.

    densities: on the grid, at most 1, and 1 in the padding. They are overwritten.
    weights: one for each sequence.
    """
    leaky, opening = transitions + LEAK, (initial + LEAK)[:, None]
    onward, multiply = leaky.T.copy(), _multiplier(densities[0].size)
    if grid.joined:
        messages = _between_chunks(grid, densities, opening, onward)
        if messages is None:
            return None
        before, after = messages
    else:
        before, after = np.zeros_like(densities[0]), np.ones_like(densities[0])

    # α_t = (Aᵀ α_t-1) b_t
    forward = np.empty_like(densities)
    alphas, emissions = list(forward), list(densities)
    multiply(onward, before, alphas[0])
    alphas[0][:, grid.opening] = opening
    alphas[0] *= emissions[0]
    for previous, alpha, emission in zip(alphas, alphas[1:], emissions[1:], strict=False):
        multiply(onward, previous, alpha)
        alpha *= emission
    totals = np.add.reduce(alphas[-1])  # P(chunk | all before it)
    if not totals.min() > LEAST_TOTAL:
        return None

    # β_t-1 = A (b_t β_t). Σ_j α_t β_t is the same all along a chunk, so one division makes it 1.
    beta = after / np.add.reduce(alphas[-1] * after)
    log_totals, lightest = np.log(totals), 1.0
    if weights is not None:
        shares = grid.by_chunk(weights) / weights.max()
        beta *= shares
        log_totals *= shares
        lightest = shares[shares > 0].min()
    states = np.empty_like(densities)
    betas = list(states)
    betas[-1][:] = beta
    for beta, earlier, emission in zip(betas[::-1], betas[-2::-1], emissions[::-1], strict=False):
        emission *= beta
        multiply(leaky, emission, earlier)
    emissions[0] *= betas[0]

    # ξ_t(i, j) = α_t-1(i) A_ij b_t(j) β_t(j)
    grid.pad(densities, 0)
    firsts = np.add.reduce(emissions[0][:, grid.opening], axis=1)
    before[:, grid.opening] = 0
    moves = np.add.reduce(forward[:-1] @ densities[1:].transpose(0, 2, 1))
    moves += before.dot(emissions[0].T)
    if not LEAK * (moves.sum() + firsts.sum()) < MOST_LEAKED * lightest:
        return None
    states *= forward
    unit = 1.0
    if weights is not None:
        unit = weights.max()
        states *= unit
    return Expectations(
        unit * log_totals.sum(), grid, states, firsts * initial * unit, moves * transitions * unit
    )


def _between_chunks(
    grid: Grid, densities: Floats, opening: Floats, onward: Floats
) -> tuple[Floats, Floats] | None:
    """(k, chunks) twice: α just before each chunk and β at its end, each summing to 1."""
    _, k, chunks = densities.shape
    transfers = np.empty((chunks, k, k))
    for tile in slices(chunks, max(32, CACHE_VALUES // (3 * k * k))):
        if tile.start:
            report("Following the sequence")
        # A new sequence forgets the one before.
        entries = np.where(grid.opens[tile], opening[:, :, None], onward[:, :, None])
        transfers[tile] = _transfers(entries, densities[:, :, None, tile], onward).T
    totals = transfers.reshape(chunks, -1).dot(np.ones(k * k))
    if not totals.min() > LEAST_TOTAL:
        return None
    transfers /= totals[:, None, None]
    messages = _joined(transfers).transpose(0, 2, 1).copy()
    totals = np.add.reduce(messages, axis=1, keepdims=True)
    if not totals.min() > LEAST_TOTAL:
        return None
    messages /= totals
    return messages[0], messages[1]


def _transfers(entries: Floats, densities: Floats, onward: Floats) -> Floats:
    """[j, i, chunk]: P(the chunk's rows, and state j at its end | state i just before it)."""
    product = np.multiply(entries, densities[0], order="C")
    moved = np.empty_like(product)
    flat, flat_moved = product.reshape(len(onward), -1), moved.reshape(len(onward), -1)
    multiply = _multiplier(flat.size)
    for emission in densities[1:]:
        multiply(onward, flat, flat_moved)
        np.multiply(moved, emission, product)
    return product


def _joined(transfers: Floats) -> Floats:
    """(2, chunks, k): 1ᵀ times the matrices before each one, and those after it times 1."""
    count, k, _ = transfers.shape
    if count == 1 or count * k**3 <= MOST_DOUBLED:
        return _doubled(transfers)
    messages = np.empty((2, count, k))
    half = count // 2
    left, right = transfers[: 2 * half : 2], transfers[1::2]
    pairs = np.empty((count - half, k, k))
    pairs[-1] = transfers[-1]  # An odd one out stays as it is.
    np.matmul(left, right, out=pairs[:half])
    pairs /= pairs.reshape(-1, k * k).dot(np.ones(k * k))[:, None, None]
    before_pair, after_pair = _joined(pairs)
    messages[0, ::2] = before_pair
    messages[0, 1::2] = np.einsum("ci,cij->cj", before_pair[:half], left)
    messages[1, 1::2] = after_pair[:half]
    messages[1, : 2 * half : 2] = np.einsum("cij,cj->ci", right, after_pair[:half])
    messages[1, -1] = after_pair[-1]
    return messages


def _doubled(transfers: Floats) -> Floats:
    """The same in fewer calls and more work: each round doubles the span of every product."""
    count, k, _ = transfers.shape
    # Backward is forward, reversed and transposed. A flat matrix begins each direction afresh.
    products = np.ones((k, k, 2 * count))
    products[:, :, 1:count] = transfers[:-1].transpose(1, 2, 0)
    products[:, :, count + 1 :] = transfers[:0:-1].T
    products *= HEADROOM
    flat, measure = products.reshape(k * k, -1), np.full(k * k, 1 / HEADROOM)
    for round_ in range((count - 1).bit_length()):
        later = products[:, :, 2**round_ :]
        later[:] = np.einsum("ijc,jlc->ilc", products[:, :, : -(2**round_)], later)
        if round_ % 2:
            flat /= measure.dot(flat)
    messages: Floats = np.add.reduce(products).T.reshape(2, count, k)
    messages[1] = messages[1, ::-1]
    return messages


def _multiplier(size: int) -> Callable[[Floats, Floats, Floats], object]:
    """`dot` is the cheaper call, but it spends a pass on clearing its output."""
    return np.ndarray.dot if size < 4000 else np.matmul
