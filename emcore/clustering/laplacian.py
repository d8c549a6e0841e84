"""The smallest eigenvalues of a sparse graph's normalised Laplacian, L = I - D^-½ W D^-½."""

from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints, slices
from emcore.clustering.graphs import numbered, roots
from emcore.progress import report

DENSE_ROWS = 250  # Up to here a full decomposition is quicker.
SPARE = 4  # Extra vectors, which speed up those that are wanted.
TOLERANCE = (
    1e-3  # Of a residual, against the block's top eigenvalue. Eigenvalues err by its square.
)
GAIN = 1e3  # The most that one filter favours one vector over another.
MOST_DEGREE = 400
MOST_FILTERS = 60
UNRESOLVED = MOST_DEGREE**-2  # Filters cannot part closer eigenvalues; in the end any mix will do.


class Graph(NamedTuple):
    """W[a[i], b[i]] = weights[i], listed both ways and sorted by a. Every W[i, i] is above 0."""

    n: int
    a: Ints
    b: Ints
    weights: Floats


class _Sparse:
    """A matrix whose rows are grouped by length and padded, so that a product takes few calls."""

    def __init__(self, graph: Graph, values: Floats) -> None:
        lengths = np.bincount(graph.a)
        starts, widths = lengths.cumsum() - lengths, -(-lengths // 4) * 4
        self.parts = []
        for width in np.unique(widths):
            rows = np.flatnonzero(widths == width)
            real = np.arange(width) < lengths[rows, None]
            entries = (starts[rows, None] + np.arange(width)) * real
            columns, padded = graph.b[entries], (values[entries] * real)[:, None]
            for some in slices(len(rows), 1 + 8192 // width):
                self.parts.append((rows[some], columns[some], padded[some]))

    def __matmul__(self, vectors: Floats) -> Floats:
        product = np.empty(vectors.shape)
        for rows, columns, values in self.parts:
            product[rows] = (values @ vectors.take(columns, axis=0))[:, 0]
        return product


def lowest(graph: Graph, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The `count` smallest eigenvalues and their (n, count) eigenvectors."""
    n, a, b, weights = graph
    root_degrees = np.sqrt(np.bincount(a, weights))
    entries = (a == b) - weights / (root_degrees[a] * root_degrees[b])
    # Each piece has the eigenvalue 0, with D^½ on its rows and 0 elsewhere.
    piece = numbered(roots(n, a, b))
    known = (piece[:, None] == np.arange(min(piece.max() + 1, count))) * root_degrees[:, None]
    known /= np.linalg.norm(known, axis=0)
    wanted = count - known.shape[1]
    if not wanted:
        return np.zeros(count), known
    if n <= max(DENSE_ROWS, 5 * count):
        matrix = 3 * known @ known.T  # Lifts those above the rest, which are at most 2.
        matrix[a, b] += entries
        values, vectors = np.linalg.eigh(matrix)
    else:
        values, vectors = _iterated(graph, entries, known, wanted, rng)
    values = np.append(np.zeros(known.shape[1]), values[:wanted])
    return values, np.hstack([known, vectors[:, :wanted]])


def _iterated(
    graph: Graph, entries: Floats, known: Floats, wanted: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Subspace iteration with Chebyshev filters. A block finds equal eigenvalues, which Lanczos'
    single vector would miss."""
    laplacian, diagonal = _Sparse(graph, entries), graph.a == graph.b
    top = 2 * entries[diagonal].max()  # No eigenvalue is larger (Gershgorin).
    vectors = rng.standard_normal((graph.n, wanted + SPARE + wanted // 4))
    for filters in range(MOST_FILTERS):
        vectors = np.linalg.qr(np.hstack([known, vectors]))[0][:, known.shape[1] :].copy()
        images = laplacian @ vectors
        values, turn = np.linalg.eigh(vectors.T @ images)
        vectors = vectors @ turn
        residuals = np.linalg.norm(images @ turn - vectors * values, axis=0)
        floor = UNRESOLVED if filters > MOST_FILTERS // 3 else 0
        if (residuals[:wanted] <= max(TOLERANCE * values[-1], floor)).all():
            return values, vectors
        # T_m((centre - L) / half) is within ±1 above the block's top eigenvalue, and soars below.
        half = max(top - values[-1], top / 4) / 2
        centre = values[-1] + half
        degree = min(MOST_DEGREE, 1 + int(np.arccosh(GAIN) / np.arccosh(centre / half)))
        doubled = _Sparse(graph, (centre * diagonal - entries) * (2 / half))
        before, vectors = vectors, doubled @ vectors / 2
        for _ in range(degree - 1):
            report("Finding eigenvectors")
            following = doubled @ vectors
            following -= before  # T_m+1(z) = 2 z T_m(z) - T_m-1(z)
            before, vectors = vectors, following
    raise ValueError(
        "The neighbour graph is too loosely joined for its eigenvectors to settle. Use more "
        "neighbours, or a sample of the rows."
    )
