"""The categorical family: one of a few symbols in each column."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import (
    Floats,
    Ints,
    Parameters,
    as_distribution,
    as_prior,
    as_rows,
    as_shaped,
    log,
)
from emcore.families.base import Family
from emcore.families.linear import Dense, Features, LinearObservations
from emcore.families.symbols import BLANK, Symbols, as_symbols, encoded, found_in
from emcore.seeding import draw

MOST_DENSE_SYMBOLS = 8  # For each column, on average. With more, looking up beats multiplying.
MOST_AXES = 16  # Of the space in which starts look for groups.
AXIS_ROWS = 5000
AXIS_ROUNDS = 4


@dataclass(frozen=True)
class Categorical(Family):
    """Independent symbols in each column: words, whole numbers or codes, with None or NaN blank.

    The parameter `probabilities` is (k, symbols), with several columns' blocks side by side.

    symbols: each column's symbols, in the order of its block. Fitting finds and sorts them if they
        are not given. Given ones are kept, whether or not they occur.
    prior: how many imaginary sightings of every symbol to add to each component.
    """

    symbols: Symbols | None = None
    prior: float = 0.0

    def __post_init__(self) -> None:
        if self.symbols is not None:
            object.__setattr__(self, "symbols", as_symbols(self.symbols))
        as_prior(self.prior)

    @property
    def names(self) -> tuple[str, ...]:
        return ("probabilities",)

    @property
    def spans(self) -> list[slice]:
        """Where each column's block lies in `probabilities`, once the symbols are known."""
        edges = np.cumsum([0, *map(len, self.symbols or ())]).tolist()
        return [slice(*pair) for pair in pairwise(edges)]

    def expecting(self, x: NDArray[Any], start: Mapping[str, Any]) -> Self:
        """m starting probabilities for one column of whole numbers mean the symbols 0 to m - 1,
        or 1 to m if m occurs, even where some of them do not occur."""
        if self.symbols is not None or x.shape[1] > 1 or "probabilities" not in start:
            return self
        shape, found = np.array(start["probabilities"], dtype=object).shape, set(found_in(x[:, 0]))
        for first in (0, 1) if shape and shape[-1] > len(found) else ():
            codes = tuple(range(first, first + shape[-1]))
            if found <= set(codes):
                return replace(self, symbols=(codes,))
        return self

    def learn(self, x: NDArray[Any], weights: Floats | None, fixed: frozenset[str]) -> Self:
        if self.symbols is not None:
            return self
        return replace(self, symbols=tuple(found_in(column) for column in x.T))

    def observe(self, x: ArrayLike, weights: Floats | None = None) -> "CategoricalObservations":
        rows = as_rows(x)
        return CategoricalObservations(self.learn(rows, weights, frozenset()), rows, weights)

    def sample(
        self, parameters: Parameters, labels: Ints, rng: np.random.Generator
    ) -> NDArray[Any]:
        """Symbols, as numbers if all are numbers. Unnamed symbols are 0, 1, ... in one column."""
        probabilities = parameters["probabilities"]
        if self.symbols is None:
            codes = tuple(range(probabilities.shape[1]))
            return replace(self, symbols=(codes,)).sample(parameters, labels, rng)
        probabilities = _as_probabilities(probabilities, len(probabilities), self.spans)
        rows = np.full((len(labels), len(self.symbols)), None)
        for j, odds in enumerate(probabilities):
            members = np.flatnonzero(labels == j)
            for column, (symbols, span) in enumerate(zip(self.symbols, self.spans, strict=True)):
                if symbols:
                    drawn = draw(odds[span], len(members), rng)
                    rows[members, column] = np.array(symbols, dtype=object)[drawn]
        numeric = all(own and not any(isinstance(s, str) for s in own) for own in self.symbols)
        return np.array(rows.tolist()) if numeric else rows


class Coded:
    """Indicator features, kept as the (d, rows) positions of their ones."""

    def __init__(self, positions: Ints) -> None:
        self.positions = positions
        self.filled = [None if column.min() > BLANK else column > BLANK for column in positions]

    def log_joint(self, coefficients: Floats, offsets: Floats) -> Floats:
        joint = np.repeat(offsets[:, None], self.positions.shape[1], axis=1)
        for column, filled in zip(self.positions, self.filled, strict=True):
            terms = coefficients.take(column, axis=1)
            joint += terms if filled is None else np.where(filled, terms, 0)
        return joint

    def add_to(self, sums: Floats, responsibilities: Floats) -> None:
        for column, filled in zip(self.positions, self.filled, strict=True):
            counted = responsibilities if filled is None else responsibilities * filled
            for total, shares in zip(sums, counted, strict=True):
                np.add.at(total, column, shares)


class CategoricalObservations(LinearObservations):
    """log p = Σ log p(symbol). The features say which symbol each column holds."""

    def __init__(self, family: Categorical, x: NDArray[Any], weights: Floats | None) -> None:
        super().__init__(family, x, weights)
        symbols, self.spans, self.prior = family.symbols or (), family.spans, family.prior
        if len(symbols) != x.shape[1]:
            raise ValueError(
                f"The data has {x.shape[1]} columns of symbols, but the model lists symbols for "
                f"{len(symbols)}. Give one list for each column."
            )
        self.sizes = np.array([len(own) for own in symbols])
        self.firsts = np.array([span.start for span in self.spans if span.stop > span.start], int)
        self.width = self.n_features = int(self.sizes.sum())
        self.dense = self.width <= MOST_DENSE_SYMBOLS * len(symbols)
        self.positions = np.empty(x.shape[::-1], dtype=np.intp)  # (d, n), among all the symbols.
        for j, span in enumerate(self.spans):
            codes = encoded(x[:, j], symbols[j], j)
            self.positions[j] = np.where(codes == BLANK, BLANK, codes + span.start)

    @property
    def values_per_row(self) -> int:
        return super().values_per_row if self.dense else len(self.spans)

    def build(self, rows: slice | Ints) -> Features:
        positions = self.positions[:, rows]
        if not self.dense:
            return Coded(positions)
        features = Dense(self.width, positions.shape[1])
        features.matrix[positions, np.arange(positions.shape[1])] = 1
        features.constants[:] = 0  # The last row, where the blanks landed.
        return features

    def coefficients(self, values: Floats) -> Floats:
        return log(values)

    def fraction(self, sums: Floats) -> tuple[Floats, Floats]:
        """p = the symbol's count / its column's count."""
        totals = np.add.reduceat(sums, self.firsts, axis=1)
        return sums, np.repeat(totals, self.sizes[self.sizes > 0], axis=1)

    @property
    def softness(self) -> float:
        """More than usual: a row's own rare symbols would hold it in the group where it starts."""
        return 0.5

    def valid(self, value: ArrayLike, k: int) -> Floats:
        return _as_probabilities(value, k, self.spans)

    @property
    def redundant_columns(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.sizes <= 1).tolist())

    def n_parameters(self, k: int, fixed: frozenset[str]) -> int:
        return 0 if self.name in fixed else k * (self.width - len(self.firsts))

    @cached_property
    def _axes(self) -> Floats:
        """(axes, symbols): the indicators' leading principal axes, by subspace iteration.

        They hold what columns have in common, which is where groups show, in few coordinates.
        """
        rng, centre = np.random.default_rng(0), self.centre
        rows = rng.permutation(self.n)[:AXIS_ROWS]
        features, count = self.build(rows), min(MOST_AXES, self.width)
        weights = np.ones(len(rows)) if self.weights is None else self.weights[rows]
        axes = rng.standard_normal((count, self.width))
        for _ in range(AXIS_ROUNDS):
            along = features.log_joint(axes, -axes @ centre[0]) * weights
            sums = -along.sum(axis=1, keepdims=True) * centre
            features.add_to(sums, along)
            axes = np.linalg.svd(sums, full_matrices=False)[2]
        return axes

    def points(self, rows: slice) -> Floats:
        """Two different symbols lie about as far apart as a standardised column's two halves."""
        axes = np.sqrt(2) * self._axes
        filled = (self.positions[:, rows] != BLANK).astype(np.float64)
        centres = np.column_stack([axes[:, span] @ self.centre[0, span] for span in self.spans])
        along = Coded(self.positions[:, rows]).log_joint(axes, np.zeros(len(axes)))
        return (along - centres @ filled).T


def _as_probabilities(value: ArrayLike, k: int, spans: list[slice]) -> Floats:
    what = "The probabilities (for each component, one for each of the columns' symbols)"
    probabilities = as_shaped(value, (k, spans[-1].stop), what)
    for span in spans:
        if span.stop > span.start:
            block = probabilities[:, span]
            block[:] = as_distribution(block, block.shape, "Each column's probabilities")
    return probabilities
