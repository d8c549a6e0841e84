"""k-modes (Huang): k-means for categories, with mismatches for distance and modes for means."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import Floats, Parameters
from emcore.clustering.prototype_model import PrototypeModel
from emcore.clustering.prototypes import Prototypes, as_prototypes, empties
from emcore.distances import Space, as_mixed_rows, complete_categories
from emcore.method import Evaluation, Update

SEED_WIDTH = 8  # The most coordinates for one column when choosing a start.


@dataclass(frozen=True)
class KModes(PrototypeModel):
    """Minimises Σ_i w_i min_j (the number of columns in which x_i differs from mode_j).

    Every column is read as categories, whatever its type.
    """

    name = "k-modes"

    def _space(self, x: ArrayLike, labels: ArrayLike | None) -> Space:
        rows = as_mixed_rows(x)
        columns = complete_categories(rows)
        numbering = Numbering([{v: i for i, v in enumerate(column.levels)} for column in columns])
        points = np.array([column.codes for column in columns], dtype=np.float64).T
        return Space(rows, points, 0, numbering)  # Order 0 counts the gaps that are not zero.

    def _method(
        self, space: Space, weights: Floats | None, labels: ArrayLike | None, seed: int
    ) -> "Modes":
        return Modes(self, space, weights)


@dataclass(frozen=True, eq=False)
class Numbering:
    """Categories as numbers. One that the data does not hold is -1, which matches no row."""

    positions: list[dict[Any, int]]

    def __call__(self, rows: NDArray[Any]) -> Floats:
        columns = zip(self.positions, complete_categories(rows), strict=True)
        return np.array(
            [
                np.take([known.get(level, -1) for level in column.levels], column.codes)
                for known, column in columns
            ],
            dtype=np.float64,
        ).T


class Modes(Prototypes):
    """`modes` holds the categories themselves, and `_codes` their numbers."""

    objective_name = "mismatches"
    location = "modes"

    @cached_property
    def _columns(self) -> NDArray[np.intp]:
        return self.space.points.T.astype(np.intp)

    def costs(self, parameters: Parameters, points: Floats | None = None) -> Floats:
        points = self.space.points if points is None else points
        mismatches = np.zeros((self.k, len(points)), dtype=np.min_scalar_type(points.shape[1]))
        for modes, column in zip(parameters["_codes"].T, points.T, strict=True):
            mismatches += modes[:, None] != column
        return mismatches.astype(np.float64)

    def at(self, prototypes: ArrayLike) -> Parameters:
        modes = as_prototypes(prototypes, self.k, self.space.x.shape[1])
        codes = self.space.embed(modes)
        if codes.min() < 0:
            j, u = np.argwhere(codes < 0)[0]
            raise ValueError(f"Mode {j + 1} holds a value that column {u + 1} does not have.")
        return {"modes": modes.astype(self.space.x.dtype), "_codes": codes}

    @property
    def seed_points(self) -> Floats:
        """A direction for each category, so that squared distance follows the mismatches: exactly
        for a few categories, and roughly, by random directions, for many."""
        rng, parts = np.random.default_rng(0), []
        for column in self._columns:
            count = column.max() + 1
            many = count > SEED_WIDTH
            table = rng.normal(0, SEED_WIDTH**-0.5, (count, SEED_WIDTH)) if many else np.eye(count)
            parts.append(table.T.take(column, axis=1))
        return np.concatenate(parts).T

    def evaluate(self, parameters: Parameters) -> Evaluation:
        costs = self.costs(parameters)
        objective, labels = float(costs.min(axis=0) @ self.weights), costs.argmin(axis=0)

        def update() -> Update:
            modes, codes = parameters["modes"].copy(), parameters["_codes"].copy()
            for u, column in enumerate(self._columns):
                held = codes[:, u].astype(np.intp)
                count = max(column.max(), held.max()) + 1
                tally = np.bincount(labels * count + column, self.weights, self.k * count)
                for j, counts in enumerate(tally.reshape(self.k, count)):
                    if counts.max() > counts[held[j]]:  # A tie changes nothing, so runs end.
                        row = (column == counts.argmax()).argmax()
                        modes[j, u], codes[j, u] = self.space.x[row, u], column[row]
            return Update({"modes": modes, "_codes": codes}, empties(self.sizes(labels)))

        return Evaluation(objective, update)
