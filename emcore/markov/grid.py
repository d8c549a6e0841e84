"""Sequences cut into chunks and laid side by side, so that one NumPy call advances them all."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import Floats, Ints, as_shaped, slices

TILE_VALUES = 30_000  # Transposing this many values at a time stays within a core's cache.


def as_lengths(lengths: ArrayLike | None, n: int) -> Ints:
    """Check the lengths of the sequences that n rows hold, one after another."""
    if lengths is None:
        return np.array([n])
    sizes = as_shaped(lengths, (np.array(lengths, dtype=object).size,), "The sequence lengths")
    if (sizes < 1).any() or (sizes != sizes.round()).any():
        raise ValueError("Each sequence length must be a whole number, 1 or more.")
    if sizes.sum() != n:
        raise ValueError(
            f"The sequence lengths add up to {sizes.sum():.0f}, but the data has {n} rows."
        )
    return sizes.astype(np.intp)


def first_rows(lengths: Ints) -> Ints:
    firsts: Ints = lengths.cumsum() - lengths
    return firsts


def positions(lengths: Ints) -> Ints:
    """Each row's place in its own sequence."""
    places: Ints = np.arange(lengths.sum()) - first_rows(lengths).repeat(lengths)
    return places


class Grid:
    """Arrays on the grid are (depth, k, chunks): step within the chunk, state, chunk.

    Every sequence opens a new chunk, and its last chunk is padded with steps that observe nothing.
    """

    def __init__(self, lengths: Ints, deepest: int) -> None:
        self.lengths, self.n = lengths, int(lengths.sum())
        self.depth = _depth(lengths, deepest)
        self.pieces = -(-lengths // self.depth)  # How many chunks each sequence takes.
        self.chunks = int(self.pieces.sum())
        self.openers = first_rows(self.pieces)  # The chunk with which each sequence begins.
        self.opens = np.bincount(self.openers, minlength=self.chunks) > 0
        self.opening = self.openers if len(lengths) > 1 else slice(0, 1)  # Quicker to index with.
        self.joined = self.chunks > len(lengths)  # Whether any sequence spans several chunks.
        self.cells: Ints | None = None  # Each row's chunk × depth + step, unless that is the row.
        if (lengths[:-1] % self.depth).any():
            shifts = self.openers * self.depth - first_rows(lengths)
            self.cells = np.arange(self.n) + shifts.repeat(lengths)

    @cached_property
    def padding(self) -> tuple[Ints | slice, Ints | int]:
        """The step and the chunk of each cell that holds no row."""
        if self.cells is None:
            return slice((self.n - 1) % self.depth + 1, None), -1
        spare = self.pieces * self.depth - self.lengths
        steps = self.depth - 1 - positions(spare)
        return steps, (self.openers + self.pieces - 1).repeat(spare)

    @cached_property
    def _rows(self) -> Ints:
        """The row in each cell; any row will do in the padding."""
        rows = np.zeros(self.chunks * self.depth, dtype=np.intp)
        rows[self.cells] = np.arange(self.n)
        return rows

    def spread(self, values: NDArray[Any], padding: float) -> NDArray[Any]:
        """(k, n) values, on the grid."""
        k, depth = len(values), self.depth
        laid = np.empty((depth, k, self.chunks), dtype=values.dtype)
        whole = self.n // depth if self.cells is None else self.chunks
        for tile in slices(whole, max(16, TILE_VALUES // (k * depth))):
            cells = slice(tile.start * depth, tile.stop * depth)
            part = values[:, cells] if self.cells is None else values.take(self._rows[cells], 1)
            laid[:, :, tile] = part.reshape(k, -1, depth).transpose(2, 0, 1)
        if whole < self.chunks:
            laid[: self.n % depth, :, -1] = values[:, whole * depth :].T
        self.pad(laid, padding)
        return laid

    def pad(self, laid: NDArray[Any], value: float) -> None:
        steps, chunks = self.padding
        laid[steps, :, chunks] = value

    def gathered(self, laid: NDArray[Any], rows: slice | None = None) -> NDArray[Any]:
        """(k, rows): values on the grid, back in the order of the rows."""
        first, last = (0, self.n - 1) if rows is None else (rows.start, rows.stop - 1)
        cells = None if self.cells is None else self.cells[first : last + 1]
        if cells is not None:
            first, last = cells[0], cells[-1]
        part = laid[:, :, first // self.depth : last // self.depth + 1]
        flat, skipped = part.transpose(1, 2, 0).reshape(laid.shape[1], -1), first % self.depth
        if cells is None:
            return flat[:, skipped : skipped + last - first + 1]
        return flat.take(cells - (first - skipped), axis=1)

    def by_chunk(self, weights: Floats | None) -> Floats:
        """One weight for each sequence, repeated for its chunks."""
        return np.ones(self.chunks) if weights is None else weights.repeat(self.pieces)


def _depth(lengths: Ints, deepest: int) -> int:
    """A depth that leaves little padding, and if it can, every sequence in a chunk of its own."""
    n, longest = int(lengths.sum()), int(lengths.max())
    if longest <= deepest and longest * len(lengths) <= 2 * n:
        return longest
    # The mean length bounds the padding by n, however ragged the sequences are.
    deepest = min(deepest, -(-n // len(lengths)))
    return -(-longest // -(-longest // deepest))


def followed(maps: NDArray[Any]) -> Ints:
    """(depth, 1, chunks): the path state[t] = maps[t, state[t - 1]] through the chunks in order.

    The very first map must not depend on the state before it. Each chunk is followed from every
    state at once; a short loop then finds which of those paths each chunk really takes.
    """
    depth, _, chunks = maps.shape
    paths, columns = np.empty_like(maps), np.arange(chunks)
    paths[0] = maps[0]
    for t in range(1, depth):
        paths[t] = maps[t].take(paths[t - 1].astype(np.intp) * chunks + columns)
    entries = [0]
    for exits in paths[-1, :, :-1].T.tolist():
        entries.append(exits[entries[-1]])
    return paths[:, np.array(entries), columns].astype(np.intp).reshape(depth, 1, chunks)
