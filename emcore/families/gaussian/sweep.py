"""One EM pass for Gaussians: by features where that is accurate, by differences elsewhere."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from emcore.arrays import Floats, Parameters
from emcore.families.base import EMPTY_SHARE, Replay, Sweep
from emcore.families.gaussian import guard
from emcore.families.gaussian.exact import Block, Gaussians
from emcore.families.gaussian.moments import Moments, outer
from emcore.families.gaussian.structures import diagonals, from_diagonals
from emcore.method import Trouble, Update

if TYPE_CHECKING:
    from emcore.families.gaussian.observations import GaussianObservations

# Features lose a factor (distance from the centre / spread)² of accuracy. Allow five digits of 16.
MOST_CANCELLATION = 1e5


class Factored(NamedTuple):
    gaussians: Gaussians
    cancellation: float  # The factor of accuracy that features would lose.


def factored(data: "GaussianObservations", means: Floats, covariances: Floats) -> Factored:
    """The M-step factors its result to check it, and the next E-step picks that up here."""
    latest = data.latest
    if latest and latest.gaussians.covariances is covariances and latest.gaussians.means is means:
        return latest
    gaussians = Gaussians(means, covariances, data.diagonal(covariances))
    reach = np.square(means - data.centre) + diagonals(covariances)
    return Factored(gaussians, (reach * diagonals(gaussians.precisions)).max())


class GaussianSweep(Sweep):
    def __init__(self, data: "GaussianObservations", parameters: Parameters) -> None:
        self.data, self.parameters = data, parameters
        self.gaussians, cancellation = factored(data, *data.narrowed(parameters))
        gaussians, features = self.gaussians, data.features_for(self.gaussians)
        self.ceiling = max(gaussians.log_peaks.tolist())
        if data.has_blanks:  # A row's density in fewer columns can be higher.
            self.ceiling = max(self.ceiling, np.maximum(-np.log(gaussians.roots), 0).sum(1).max())
        self.coefficients: Floats | None = None
        if features is not None and cancellation < MOST_CANCELLATION:
            self.coefficients = features.coefficients(
                gaussians.means, gaussians.precisions, gaussians.log_peaks
            )
        self.sums: Floats | None = None
        self.exact: Moments | None = None
        # A mixture absorbs a block right after scoring it, so the last one is worth keeping.
        self.last: tuple[slice, Floats | None, Block | None] | None = None
        self._offset: tuple[Floats, Floats] | None = None

    def _visit(self, rows: slice) -> tuple[Floats | None, Block | None]:
        """The block's features, if they are in use, and the rows that they do not cover."""
        if self.last is not None and self.last[0] == rows:
            return self.last[1:]
        data = self.data
        if self.coefficients is None or data.features is None:
            return None, Block(self.gaussians, data.values[rows], data.gaps(rows).in_block)
        gaps = data.gaps(rows)
        block = Block(self.gaussians, gaps.values, gaps.groups) if gaps.groups else None
        return data.features.of(rows), block

    def log_density(self, rows: slice) -> Floats:
        return self.log_joint(rows, np.zeros(len(self.gaussians.means)))

    def log_joint(self, rows: slice, offsets: Floats) -> Floats:
        features, block = self._visit(rows)
        self.last = rows, features, block
        exact = None if block is None else block.log_density() + offsets[:, None]
        if features is None or self.coefficients is None:
            assert exact is not None
            return exact
        if self._offset is None or self._offset[0] is not offsets:
            self._offset = offsets, self.coefficients.copy()
            # A matrix product cannot carry -inf.
            self._offset[1][:, 0] += np.maximum(offsets, -1e300)
        joint = self._offset[1] @ features
        if exact is not None:
            joint[:, self.data.gaps(rows).rows] = exact
        return joint

    def absorb(self, rows: slice, responsibilities: Floats) -> None:
        features, block = self._visit(rows)
        self.last = None
        if features is not None:
            sums = responsibilities @ features.T
            self.sums = sums if self.sums is None else self.sums + sums
        if block is not None:
            if features is not None:
                responsibilities = responsibilities.take(self.data.gaps(rows).rows, axis=1)
            self.exact = block.moments(responsibilities).merged(self.exact)

    def estimate(self, fixed: frozenset[str], replay: Replay) -> Update:
        data, previous = self.data, self.gaussians
        if self.sums is None or data.features is None:
            assert self.exact is not None
            sizes, means, scatters = self.exact
        else:
            sizes, means, scatters = data.features.moments(self.sums).merged(self.exact)

        least = EMPTY_SHARE * data.total_weight
        if sizes.min() < least:
            empty = sizes < least
            sizes = np.where(empty, least, sizes)
            means = np.where(empty[:, None], previous.means, means)
            scatters = np.where(empty[:, None, None], least * previous.covariances, scatters)
        if "means" in fixed:  # Σ r (x - μ)(x - μ)ᵀ = scatter + n (mean - μ)(mean - μ)ᵀ
            scatters = scatters + outer(means - previous.means) * sizes[:, None, None]
            means = previous.means
        if "covariances" in fixed:
            return Update(data.widened(means, previous.covariances, self.parameters, fixed))

        if data.family.prior:
            scatters = scatters + data.family.prior * from_diagonals(data.broad(len(sizes)))
            sizes = sizes + data.family.prior
        spreads = scatters / sizes[:, None, None]  # S_k = Σ r (x - μ)(x - μ)ᵀ / n_k
        covariances = data.constrained(spreads, sizes, previous.covariances)

        troubles: tuple[Trouble, ...] = ()
        if not self._plainly_sound(means, covariances):
            reach = np.square(means - data.centre) + diagonals(covariances)
            trusted = np.maximum(data.floor, reach / MOST_CANCELLATION / 10)
            if not guard.exceeds(covariances, trusted, data.structure.axis_aligned):
                if self.sums is not None:
                    return self._again_exactly(fixed, replay)
                covariances, troubles = self._guarded(covariances, spreads, sizes)
        return Update(data.widened(means, covariances, self.parameters, fixed), troubles)

    def _plainly_sound(self, means: Floats, covariances: Floats) -> bool:
        """A quick test that nearly every step passes: Σ is above the floor F if tr(Σ⁻¹F) < 1."""
        if not (diagonals(covariances) > self.data.rough_floor).all():
            return False
        try:
            result = factored(self.data, means, covariances)
        except np.linalg.LinAlgError:
            return False
        closeness = diagonals(result.gaussians.precisions) @ self.data.rough_floor
        if result.cancellation < MOST_CANCELLATION and max(closeness.tolist()) < 1:
            self.data.latest = result
            return True
        return False

    def _again_exactly(self, fixed: frozenset[str], replay: Replay) -> Update:
        """A component has just become too tight for the features to measure."""
        careful = GaussianSweep(self.data, self.parameters)
        careful.coefficients = None
        for rows, responsibilities in replay():
            careful.absorb(rows, responsibilities)
        return careful.estimate(fixed, replay)

    def _guarded(
        self, covariances: Floats, spreads: Floats, sizes: Floats
    ) -> tuple[Floats, tuple[Trouble, ...]]:
        structure, previous = self.data.structure, self.gaussians.covariances
        covariances, collapsed = guard.floored(covariances, self.data.floor, structure.axis_aligned)
        if collapsed.any():
            # The floor moves with the component, so check that the step still goes uphill.
            loss = sizes * (guard.cost(covariances, spreads) - guard.cost(previous, spreads))
            worse = np.full(len(sizes), loss.sum() > 0) if "E" in structure.code else loss > 0
            covariances = np.where(worse[:, None, None], previous, covariances)
        return covariances, tuple(Trouble("collapse", int(j)) for j in np.flatnonzero(collapsed))
