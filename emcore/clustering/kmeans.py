"""k-means: give each row to its nearest mean, then move each mean to the centre of its rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, Parameters
from emcore.clustering.partition import Partition
from emcore.clustering.prototype_model import DistanceModel
from emcore.clustering.prototypes import FreePrototypes, empties
from emcore.distances import EUCLIDEAN, Distance, Space
from emcore.method import Evaluation, Update

RESOLVED = 1e-4  # J from the running sums keeps about 12 digits down to this share of Σ w |x|².


@dataclass(frozen=True)
class KMeans(DistanceModel):
    """Minimises J = Σ_i w_i min_j |x_i - mean_j|², by Lloyd's algorithm."""

    distance: Distance = EUCLIDEAN

    name = "k-means"

    def _method(
        self, space: Space, weights: Floats | None, labels: ArrayLike | None, seed: int
    ) -> "Lloyd":
        return Lloyd(self, space, weights)


class Lloyd(FreePrototypes):
    objective_name = "sum of squared distances"

    def __init__(self, model: KMeans, space: Space, weights: Floats | None) -> None:
        super().__init__(model, space, weights)
        # A partition is taken out while in use, so that threads which share a trace cannot mix.
        self._idle: list[Partition] = []

    @property
    def default_max_iter(self) -> int:
        return max(1000, super().default_max_iter)  # Late steps look at few rows.

    def nearest(self, parameters: Parameters, points: Floats | None = None) -> Ints:
        points = self.space.points if points is None else points
        partition = Partition(points, points[:, :0], None, self.k)
        partition.move_to(self.centres(parameters))
        return partition.labels

    def evaluate(self, parameters: Parameters) -> Evaluation:
        centres = self.centres(parameters)
        try:
            partition = self._idle.pop()
        except IndexError:
            weights = self.weights if self.weighted else None
            partition = Partition(self.space.points, self.offsets, weights, self.k)
        partition.move_to(centres)
        sums, sizes = partition.totals()
        # J = Σ w |x|² - Σ_j c_j · (2 Σ_{i in j} w x - size_j c_j)
        pulls = 2 * self.linear.stretched(sums) - sizes[:, None] * centres
        objective = partition.scatter - float((centres * pulls).sum())
        if objective < RESOLVED * partition.scatter or not partition.sums_are_precise:
            objective, sums, sizes = self._from_rows(centres, partition.labels)
        self._idle.append(partition)

        def update() -> Update:
            return Update({"means": self.averaged(sums, sizes, parameters)}, empties(sizes))

        return Evaluation(objective, update)

    def _from_rows(self, centres: Floats, labels: Ints) -> tuple[float, Floats, Floats]:
        """The objective, sums and sizes the long way, for clusters too tight or too light to show
        in the running sums."""
        objective, sums = 0.0, np.zeros((self.k, self.offsets.shape[1]))
        for rows in self.blocks:
            gaps = self.space.points[rows].T - centres.T.take(labels[rows], axis=1)
            objective += float(np.einsum("ji,ji->i", gaps, gaps) @ self.weights[rows])
            sums += self.members(labels[rows], rows) @ self.offsets[rows]
        return objective, sums, self.sizes(labels)

    def release(self) -> None:
        self._idle.clear()
