"""Learning vector quantisation (Kohonen): labelled prototypes, drawn towards rows of their own
class and pushed away from others."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import LARGEST_VALUE, Floats, Ints, Parameters, as_count
from emcore.clustering.codes import Coded, as_classes
from emcore.clustering.prototype_model import DistanceModel, require_between
from emcore.clustering.prototypes import FreePrototypes, empties
from emcore.distances import EUCLIDEAN, Distance, Space, pairwise
from emcore.method import Evaluation, Update
from emcore.progress import report
from emcore.seeding import different_rows, draw, spread_rows
from emcore.stopping import Stopping

STEPS = 40
# With decay, all the rates of a run add up to at most this for each prototype. Given more, LVQ3
# pushes rival prototypes ever further apart.
BUDGET = 3
CHECK_EVERY = 25  # An update at most doubles a distance, so this many cannot overflow a square.
MOST_UPDATES = 100_000  # For one step.


@dataclass(frozen=True)
class LVQ(DistanceModel):
    """One update shows one row x, and moves prototypes p by ± rate × (x - p).

    variant 1: the nearest prototype moves, towards x if their labels agree and otherwise away.
    variant 2: if the nearest is wrong, the second right and x in the window, both move.
    variant 3: as 2 with either one right; and if both are right, both approach at epsilon × rate.
    window: x is in it if d_nearest / d_second > (1 - window) / (1 + window).
    decay: lower the rate as updates go by, so that the prototypes come to rest.
    order: rows (from 0) to show in turn, over and over; None draws labelled rows at random.
    updates_per_step: None means one pass through `order`, or else 20 for each prototype.
    """

    variant: int = 1
    rate: float = 0.1
    window: float = 0.3
    epsilon: float = 0.3
    decay: bool = True
    order: tuple[int, ...] | None = None
    updates_per_step: int | None = None
    distance: Distance = EUCLIDEAN

    name = "LVQ"
    needs_labels = True
    any_order = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.variant not in (1, 2, 3):
            raise ValueError(f"The LVQ variant must be 1, 2 or 3, not {self.variant!r}.")
        for setting in ("rate", "window", "epsilon"):
            require_between(getattr(self, setting), 0, 1, f"LVQ's {setting}")
        if self.order is not None:
            listed = np.ravel(self.order).tolist()
            rows = tuple(as_count(row, "Each row in the order", least=0) for row in listed)
            as_count(len(rows), "The number of rows in the order")
            object.__setattr__(self, "order", rows)
        if self.updates_per_step is not None:
            count = as_count(self.updates_per_step, "updates_per_step")
            require_between(count, 0, MOST_UPDATES, "updates_per_step")

    def _method(
        self, space: Space, weights: Floats | None, labels: ArrayLike | None, seed: int
    ) -> "Kohonen":
        n = len(space.x)
        method = Kohonen(self, space, weights, as_classes(labels, n, "LVQ"), seed)
        if not method.taught.any():
            raise ValueError("LVQ learns from labels, but every labelled row has weight 0.")
        for row in self.order or ():
            if row >= n or not method.taught[row]:
                raise ValueError(f"Row {row + 1} is in the order, but is not a row with a label.")
        return method


class Kohonen(FreePrototypes):
    """`_classes` holds each prototype's class, and `_step` (for each) the steps taken so far."""

    objective_name = "share of labelled rows misclassified"
    search_rows = sys.maxsize  # A sample would save little: a step shows few rows anyway.
    search_starts = 8
    search_steps = 4
    search_patience = 0

    def __init__(
        self, model: LVQ, space: Space, weights: Floats | None, classes: Coded, seed: int
    ) -> None:
        super().__init__(model, space, weights)
        self.classes, self.seed = classes, seed
        self.taught: Floats = self.weights * (classes.codes >= 0)  # The weights of labelled rows.

    def prototype_labels(self, parameters: Parameters) -> list[Any]:
        """Each prototype's label. Pass `trace.state()`."""
        return [self.classes.levels[code] for code in parameters["_classes"]]

    def stopping(self, tol: float | None, max_iter: int | None) -> Stopping:
        """A count of steps: the objective may stand still while the prototypes are moving."""
        return Stopping("objective", tol or 0, STEPS if max_iter is None else max_iter)

    def costs(self, parameters: Parameters, points: Floats | None = None) -> Floats:
        points = self.space.points if points is None else points
        return pairwise(self.centres(parameters), points, self.space.p)

    def _start(self, means: ArrayLike, classes: Ints) -> Parameters:
        return super().at(means) | {"_classes": classes, "_step": np.zeros(self.k, dtype=np.intp)}

    def at_rows(self, rows: Ints) -> Parameters:
        classes = self.classes.codes[rows]
        if classes.min() < 0:
            row = rows[classes.argmin()] + 1
            raise ValueError(f"Row {row} has no label, so an LVQ prototype cannot start there.")
        return self._start(self.space.x[rows], classes)

    def at(self, prototypes: ArrayLike) -> Parameters:
        """Each prototype takes the label of the labelled row nearest to it."""
        distances = self.costs(super().at(prototypes))
        rows = np.where(self.taught > 0, distances, np.inf).argmin(axis=1)
        return self._start(prototypes, self.classes.codes[rows])

    def given(self, values: Mapping[str, Any]) -> Parameters:
        """As for other methods, and "labels" may name each prototype's label."""
        start = super().given({name: values[name] for name in values if name != "labels"})
        if "labels" not in values:
            return start
        labels, levels = np.array(values["labels"], dtype=object).ravel(), self.classes.levels
        if len(labels) != self.k or not all(label in levels for label in labels):
            raise ValueError(f"The start needs {self.k} labels, each one that some row has.")
        return self._start(start["means"], np.array([levels.index(label) for label in labels]))

    def drawn(self, rng: np.random.Generator, spread: bool = True) -> Parameters:
        """Every class gets a prototype, and larger classes get more."""
        known = np.flatnonzero(self.taught)
        codes = self.classes.codes[known]
        sizes, room = np.bincount(codes, self.taught[known]), np.bincount(codes)
        counts = (room > 0).astype(np.intp)
        if counts.sum() > self.k:
            raise ValueError(
                f"LVQ needs a prototype for each of the {counts.sum()} labels, but k is {self.k}. "
                "Raise k, or choose a label column with fewer values."
            )
        if len(known) < self.k:
            raise ValueError(f"Only {len(known)} rows have labels, too few for k = {self.k}.")
        for _ in range(self.k - counts.sum()):
            counts[((counts < room) * sizes / (counts + 0.5)).argmax()] += 1
        choose, chosen = spread_rows if spread else different_rows, []
        for code in np.flatnonzero(counts):
            rows = known[codes == code]
            chosen += list(
                rows[choose(self.space.points[rows], counts[code], rng, self.taught[rows])]
            )
        return self.at_rows(np.array(chosen))

    def evaluate(self, parameters: Parameters) -> Evaluation:
        labels = np.concatenate(
            [self.nearest(parameters, self.space.points[r]) for r in self.blocks]
        )
        wrong = parameters["_classes"][labels] != self.classes.codes
        objective = float(wrong @ self.taught / self.taught.sum())
        troubles = empties(self.sizes(labels))
        return Evaluation(objective, lambda: Update(self._trained(parameters), troubles))

    def _lesson(self, step: int) -> tuple[Ints, Floats]:
        """The rows that a step shows, and the rate for each."""
        model = self.model
        usual = len(model.order) if model.order else 20 * self.k
        count = model.updates_per_step or usual
        updates = step * count + np.arange(count)
        if model.order:
            rows = np.take(model.order, updates % len(model.order))
        else:
            rows = draw(self.taught, count, np.random.default_rng([self.seed, step]))
        return rows, model.rate / (1 + model.decay * model.rate * updates / (BUDGET * self.k)) ** 2

    def _trained(self, parameters: Parameters) -> Parameters:
        rows, rates = self._lesson(int(parameters["_step"][0]))
        classes, e = parameters["_classes"].tolist(), self.space.points.shape[1]
        # Coordinates to measure in, beside the data's own: the same move applies to both.
        start = parameters["means"] - self.linear.origin
        prototypes = np.hstack([self.centres(parameters), start])
        shown = np.hstack([self.space.points[rows], self.offsets[rows]])
        lesson = zip(shown, self.classes.codes[rows].tolist(), rates.tolist(), strict=True)
        for number, (row, label, rate) in enumerate(lesson, 1):
            if number % CHECK_EVERY == 0:
                report("Showing rows to the prototypes")
                _require_in_range(prototypes)
            gaps = row - prototypes
            for j, pull in self._moves(self._lengths(gaps[:, :e]), classes, label):
                prototypes[j] += rate * pull * gaps[j]
        _require_in_range(prototypes)
        means = parameters["means"] + (prototypes[:, e:] - start)
        return parameters | {"means": means, "_step": parameters["_step"] + 1}

    def _lengths(self, gaps: Floats) -> Floats:
        if self.space.p == 2:
            lengths: Floats = np.sqrt(np.square(gaps).sum(axis=1))
            return lengths
        return pairwise(np.zeros((1, gaps.shape[1])), gaps, self.space.p)[0]

    def _moves(self, distances: Floats, classes: list[int], label: int) -> list[tuple[int, float]]:
        """Which prototypes move for one row, and by what multiple of the rate."""
        model = self.model
        if model.variant == 1:
            j = int(distances.argmin())
            return [(j, 1 if classes[j] == label else -1)]
        if self.k == 1:
            return []
        first, second = distances.argsort(kind="stable")[:2].tolist()
        right = classes[first] == label, classes[second] == label
        if model.variant == 3 and all(right):
            return [(first, model.epsilon), (second, model.epsilon)]
        if distances[first] * (1 + model.window) <= distances[second] * (1 - model.window):
            return []
        if right == (False, True):
            return [(first, -1), (second, 1)]
        if right == (True, False) and model.variant == 3:
            return [(first, 1), (second, -1)]
        return []


def _require_in_range(prototypes: Floats) -> None:
    if np.abs(prototypes).max() > 10 * LARGEST_VALUE:
        raise ValueError("LVQ's prototypes flew apart. Lower the rate, or let it decay.")
