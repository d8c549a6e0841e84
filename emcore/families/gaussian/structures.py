"""The 14 covariance structures of Celeux and Govaert (1995).

Σ_k = λ_k D_k A_k D_kᵀ has a volume λ, a shape A (diagonal, determinant 1) and an orientation D.
A code's three letters say, in that order, whether each is Equal in all components, Varies, or is
the Identity.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from emcore.arrays import Floats

ALIASES = {"full": "VVV", "tied": "EEE", "diag": "VVI", "spherical": "VII"}
CODES = (
    *ALIASES.values(),
    *("EII", "EEI", "VEI", "EVI", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV"),
)
INNER_STEPS = 3  # Any improvement keeps EM climbing, and the next M-step carries on from here.


@dataclass(frozen=True)
class Structure:
    volume: str
    shape: str
    orientation: str

    @classmethod
    def named(cls, name: str) -> "Structure":
        code = ALIASES.get(name, name)
        if code not in CODES:
            raise ValueError(
                f"Unknown covariance {name!r}. Use one of: {', '.join([*ALIASES, *CODES])}."
            )
        return cls(*code)

    @property
    def code(self) -> str:
        return self.volume + self.shape + self.orientation

    @property
    def axis_aligned(self) -> bool:
        return self.orientation == "I"

    @property
    def unit_free(self) -> bool:
        """Whether rescaling a column leaves the clusters as they are."""
        return self.code not in ("EII", "VII", "EVE", "VVE", "EEV", "VEV")

    def n_parameters(self, k: int, d: int) -> int:
        copies = {"I": 0, "E": 1, "V": k}
        return (
            copies[self.volume]
            + copies[self.shape] * (d - 1)
            + copies[self.orientation] * d * (d - 1) // 2
        )

    def estimate(self, spreads: Floats, sizes: Floats, previous: Floats, least: float) -> Floats:
        """The covariances that minimise Σ_k n_k (log|Σ_k| + tr(Σ_k⁻¹ S_k)).

        spreads: (k, d, d), the unconstrained estimates S_k. sizes: (k,), the n_k.
        previous: where the structures without a closed form start their search.
        least: a variance far below the guard's floor, to keep logarithms finite.
        """
        code, (k, d, _) = self.code, spreads.shape
        if code == "VVV":
            return spreads
        if code == "EEE":
            pooled = (sizes / sizes.sum()) @ spreads.reshape(k, -1)
            return np.repeat(pooled.reshape(1, d, d), k, axis=0)
        volumes = np.ones(k)
        if code[:2] == "VE":
            volumes = np.exp(np.linalg.slogdet(previous)[1] / d)
        if self.axis_aligned:
            along = np.maximum(diagonals(spreads), least)
            return from_diagonals(self._variances(along, sizes, volumes))
        if self.orientation == "V":
            along, axes = _eigen(spreads)
            variances = self._variances(np.maximum(along, least), sizes, volumes)
        elif self.shape == "E":
            return _proportional(spreads, sizes, volumes, least)
        else:
            axes, variances = self._common_axes(spreads, sizes, previous, least)
        return symmetric((axes * variances[:, None, :]) @ axes.swapaxes(-1, -2))

    def _variances(self, along: Floats, sizes: Floats, volumes: Floats) -> Floats:
        """(k, d): λ_k A_k, given each component's variances along its axes."""
        if self.shape == self.volume == "V":
            return along
        for _ in range(INNER_STEPS if self.code[:2] == "VE" else 1):
            if self.shape == "I":
                shapes = np.ones_like(along)
            else:  # A_k ∝ S_k, or A ∝ Σ_k n_k S_k / λ_k.
                shapes = along if self.shape == "V" else ((sizes / volumes) @ along)[None]
                shapes = shapes / np.exp(np.log(shapes).mean(axis=1, keepdims=True))
            volumes = (along / shapes).mean(axis=1)  # λ_k = tr(A_k⁻¹ S_k) / d
            if self.volume == "E":
                volumes = np.full_like(volumes, sizes @ volumes / sizes.sum())
        return volumes[:, None] * shapes

    def _common_axes(
        self, spreads: Floats, sizes: Floats, previous: Floats, least: float
    ) -> tuple[Floats, Floats]:
        """One orientation for differing shapes: turn each pair of axes to its best angle."""
        k, d, _ = spreads.shape
        # Matrices with common axes share them with any blend; an uneven one has no tied variances.
        blend = np.sqrt(np.arange(2, k + 2)) / np.trace(previous, axis1=1, axis2=2)
        along, axes = _eigen(np.tensordot(blend, previous, 1))
        if along[0] > (1 - 1e-9) * along[-1]:  # Spheres: rounding alone would pick their axes.
            axes = _eigen(np.tensordot(sizes, spreads, 1))[1]
        turned = axes.T @ spreads @ axes
        variances = self._variances(np.maximum(diagonals(turned), least), sizes, sizes)
        for pairs in _disjoint_pairs(d):
            i, j = pairs.T
            # The cost of turning (i, j) by t is a cos 2t + b sin 2t.
            pull = sizes[:, None] * (1 / variances[:, i] - 1 / variances[:, j])
            a = (pull * (turned[:, i, i] - turned[:, j, j])).sum(axis=0) / 2
            b = (pull * turned[:, i, j]).sum(axis=0)
            angle = np.arctan2(-b, -a) / 2
            rotation = np.eye(d)
            rotation[i, i] = rotation[j, j] = np.cos(angle)
            rotation[j, i], rotation[i, j] = np.sin(angle), -np.sin(angle)
            axes, turned = axes @ rotation, rotation.T @ turned @ rotation
        return axes, self._variances(np.maximum(diagonals(turned), least), sizes, sizes)


def _eigen(matrices: Floats) -> tuple[Floats, Floats]:
    """Variances along the principal axes, and the axes. The widest columns go first: only in that
    order do the small variances keep their digits when the columns' units are very unequal."""
    order = np.argsort(-diagonals(matrices).reshape(-1, matrices.shape[-1]).sum(axis=0))
    along, axes = np.linalg.eigh(matrices[..., order[:, None], order])
    return along, axes[..., np.argsort(order), :]


def _proportional(spreads: Floats, sizes: Floats, volumes: Floats, least: float) -> Floats:
    """Σ_k = λ_k C, by turns: C = Σ_k n_k S_k / λ_k / n, and λ_k = tr(C⁻¹ S_k) / d."""
    d = spreads.shape[1]
    spreads = spreads + from_diagonals(1e-14 * np.abs(diagonals(spreads)) + least)
    for _ in range(INNER_STEPS):
        common = np.tensordot(sizes / volumes / sizes.sum(), spreads, 1)
        volumes = np.abs((spreads * np.linalg.inv(common)).sum(axis=(1, 2))) / d
    return volumes[:, None, None] * common


def _disjoint_pairs(d: int) -> list[np.ndarray]:
    """Every pair of axes, in rounds whose pairs share no axis and so can turn at once."""
    pairs = np.array(list(combinations(range(d), 2)), dtype=np.intp).reshape(-1, 2)
    rounds = pairs.sum(axis=1) % d
    return [pairs[rounds == number] for number in np.unique(rounds)]


def diagonals(matrices: Floats) -> Floats:
    return matrices.diagonal(0, -2, -1)


def from_diagonals(values: Floats) -> Floats:
    k, d = values.shape
    matrices = np.zeros((k, d * d))
    matrices[:, :: d + 1] = values
    return matrices.reshape(k, d, d)


def symmetric(matrices: Floats) -> Floats:
    return (matrices + matrices.swapaxes(-1, -2)) / 2
