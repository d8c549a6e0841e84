"""k-medoids: each prototype is one of the rows, so any distance will do."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, Parameters, slices
from emcore.clustering.norms import TILE
from emcore.clustering.prototype_model import DistanceModel
from emcore.clustering.prototypes import Prototypes, as_prototypes, empties, two_least
from emcore.distances import EUCLIDEAN, Distance, Space, pairwise
from emcore.method import Evaluation, Update
from emcore.progress import report

REAL_GAIN = 1e-12  # A share of the objective that rounding cannot explain.


@dataclass(frozen=True)
class KMedoids(DistanceModel):
    """Minimises Σ_i w_i min_j d(x_i, medoid_j) by swapping medoids for other rows.

    A step tries every row in place of every medoid, in batches, and makes each batch's best swap.
    Up to 362 rows are one batch, which is PAM; more give the eager swaps of FasterPAM.
    """

    distance: Distance = EUCLIDEAN

    name = "k-medoids"
    max_rows = 10_000
    any_order = True
    takes_categories = True

    def _method(
        self, space: Space, weights: Floats | None, labels: ArrayLike | None, seed: int
    ) -> "Swaps":
        return Swaps(self, space, weights)


class Served(NamedTuple):
    members: Floats  # (k, n): each row's weight at its nearest medoid.
    first: Floats  # (n,): the distance to that medoid,
    second: Floats  # and to the next.


class Swaps(Prototypes):
    """`_rows` holds the medoids' row numbers, and `means` those rows. Only the first `_untried`
    candidates have yet to be tried against these medoids."""

    objective_name = "sum of distances"
    search_rows = 400
    search_starts = 4  # Swaps get out of most of the optima that trap k-means.
    search_patience = 0

    def _from(self, rows: Ints, points: Floats | None = None) -> Floats:
        own = self.space.points
        return pairwise(own[rows], own if points is None else points, self.space.p)

    def costs(self, parameters: Parameters, points: Floats | None = None) -> Floats:
        return self._from(parameters["_rows"], points)

    def at_rows(self, rows: Ints) -> Parameters:
        return {"means": self.space.x[rows], "_rows": rows, "_untried": np.full(self.k, self.n)}

    def at(self, prototypes: ArrayLike) -> Parameters:
        """Each prototype moves to its nearest row."""
        points = self.space.embed(as_prototypes(prototypes, self.k, self.space.x.shape[1]))
        distances = pairwise(points, self.space.points, self.space.p)
        return self.at_rows(np.where(self.weights > 0, distances, np.inf).argmin(axis=1))

    def _served(self, distances: Floats) -> Served:
        labels, first, second = two_least(distances)
        return Served(self.members(labels), first, second)

    def evaluate(self, parameters: Parameters) -> Evaluation:
        objective = float(self.costs(parameters).min(axis=0) @ self.weights)
        return Evaluation(objective, lambda: self._swept(parameters))

    def _swept(self, parameters: Parameters) -> Update:
        medoids, untried, swapped_at = parameters["_rows"].copy(), parameters["_untried"][0], 0
        distances = self._from(medoids)
        served = self._served(distances)
        troubles = empties(served.members.sum(axis=1))
        candidates = np.flatnonzero(self.weights)
        # Sorted data would drag a medoid along one small swap at a time.
        candidates = candidates[np.random.default_rng(0).permutation(len(candidates))]
        for batch in slices(len(candidates), 4 * TILE // self.n):
            if batch.start >= untried and not swapped_at:
                break
            report("Trying other rows as medoids")
            rows = np.sort(candidates[batch])
            totals = self._after_swaps(rows, served)
            newcomer, leaver = np.unravel_index(totals.argmin(), totals.shape)
            if totals[newcomer, leaver] < (served.first @ self.weights) * (1 - REAL_GAIN):
                medoids[leaver], swapped_at = rows[newcomer], batch.stop
                distances[leaver] = self._from(medoids[[leaver]])[0]
                served = self._served(distances)
        return Update(self.at_rows(medoids) | {"_untried": np.full(self.k, swapped_at)}, troubles)

    def _after_swaps(self, rows: Ints, served: Served) -> Floats:
        """(rows, k): the objective with each of these rows in place of each medoid."""
        offered = self._from(rows)
        # A row goes to the newcomer or its own medoid; if that one leaves, to its second.
        leaving = np.minimum(offered, served.second, out=offered) @ served.members.T
        staying = np.minimum(offered, served.first, out=offered) @ served.members.T
        totals: Floats = leaving - staying + staying.sum(axis=1, keepdims=True)
        return totals
