"""Fuzzy c-means (Bezdek): every row belongs to every cluster, the more so the nearer it is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Parameters
from emcore.clustering.prototype_model import DistanceModel, require_between
from emcore.clustering.prototypes import FreePrototypes, empties
from emcore.distances import EUCLIDEAN, Distance, Space, pairwise_squared
from emcore.method import Evaluation, Update

NEGLIGIBLE = 1e-10  # A share of the objective.


@dataclass(frozen=True)
class FuzzyCMeans(DistanceModel):
    """Minimises J = Σ_ij w_i u_ij^m |x_i - mean_j|², where m is the fuzziness and Σ_j u_ij = 1.

    As the fuzziness nears 1 this becomes k-means.
    """

    fuzziness: float = 2
    distance: Distance = EUCLIDEAN

    name = "Fuzzy c-means"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between(self.fuzziness, 1, 10, "The fuzziness")

    def _method(
        self, space: Space, weights: Floats | None, labels: ArrayLike | None, seed: int
    ) -> "Fuzzy":
        return Fuzzy(self, space, weights)


class Fuzzy(FreePrototypes):
    objective_name = "fuzzy sum of squared distances"
    search_rows = 2000
    search_starts = 4  # Soft memberships leave fewer poor optima than hard ones.

    def _memberships(self, squares: Floats) -> tuple[Floats, Floats]:
        """u_ij ∝ d_ij^(-2 / (m - 1)), and each point's Σ_j u_ij^m d_ij². Overwrites `squares`."""
        m, least = self.model.fuzziness, squares.min(axis=0)
        if least.all():  # Ratios to the nearest cannot overflow.
            ratios = np.divide(least, squares, out=squares)
        else:  # A point at a prototype belongs to it alone.
            ratios = np.divide(least, squares, out=np.ones_like(squares), where=squares > 0)
        if m != 2:
            ratios **= 1 / (m - 1)
        largest = 1 / ratios.sum(axis=0)
        ratios *= largest
        return ratios, least * largest ** (m - 1)

    def shares(self, parameters: Parameters, points: Floats | None = None) -> Floats:
        return self._memberships(self.costs(parameters, points))[0]

    def evaluate(self, parameters: Parameters) -> Evaluation:
        centres, objective = self.centres(parameters), 0.0
        sums, sizes = np.zeros((self.k, self.offsets.shape[1])), np.zeros(self.k)
        for rows in self.blocks:
            pulls, costs = self._memberships(pairwise_squared(centres, self.space.points[rows]))
            objective += float(costs @ self.weights[rows])
            pulls **= self.model.fuzziness  # mean_j = Σ_i w u^m x / Σ_i w u^m
            if self.weighted:
                pulls *= self.weights[rows]
            sums += pulls @ self.offsets[rows]
            sizes += pulls.sum(axis=1)

        def update() -> Update:
            return Update({"means": self.averaged(sums, sizes, parameters)}, empties(sizes))

        return Evaluation(objective, update)

    @cached_property
    def negligible_change(self) -> float:
        # The data's whole spread would be too coarse a scale where clusters lie far apart.
        return NEGLIGIBLE * self.evaluate(self.drawn(np.random.default_rng(0))).objective
