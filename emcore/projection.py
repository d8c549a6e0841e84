"""Flat views of data with many columns, and a Gaussian mixture's exact density in them."""

from dataclasses import dataclass

import numpy as np

from emcore.arrays import Floats, Parameters
from emcore.families.gaussian import Gaussian
from emcore.families.gaussian.structures import symmetric
from emcore.mixture import Mixture, MixtureEM


@dataclass(frozen=True, eq=False)
class Projection:
    """place = (x - origin) @ basis. A step across the view moves x by step @ inverse."""

    origin: Floats  # (d,)
    basis: Floats  # (d, 1 or 2)
    inverse: Floats  # (1 or 2, d)

    def places(self, x: Floats) -> Floats:
        """(..., d) to (..., 1 or 2). Columns that the view does not use may be blank."""
        used = self.basis.any(axis=1)
        return (x[..., used] - self.origin[used]) @ self.basis[used]

    def moved(self, point: Floats, place: Floats) -> Floats:
        """The point, moved within the view until it appears at this place."""
        return point + (place - self.places(point)) @ self.inverse

    def marginal(self, parameters: Parameters) -> Parameters:
        """A linear map of N(μ, Σ) is N(Bᵀμ, BᵀΣB), so this is the mixture's exact marginal."""
        return {
            "weights": parameters["weights"],
            "means": self.places(parameters["means"]),
            "covariances": symmetric(self.basis.T @ parameters["covariances"] @ self.basis),
        }


def onto_columns(d: int, columns: list[int]) -> Projection:
    basis = np.eye(d)[:, columns]
    return Projection(np.zeros(d), basis, basis.T)


def principal_plane(x: Floats, columns: list[int]) -> tuple[Projection, Floats]:
    """The plane in which these columns, standardised, vary most; and each axis's share of that."""
    chosen = x[:, columns]
    counts = np.maximum((~np.isnan(chosen)).sum(axis=0), 1)
    centre = np.nansum(chosen, axis=0) / counts
    centred = np.nan_to_num(chosen - centre)
    scale = np.sqrt(np.square(centred).sum(axis=0) / counts)
    scale[scale == 0] = 1
    variances, axes = np.linalg.eigh((centred / scale).T @ (centred / scale))
    axes = axes[:, :-3:-1]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])  # The same way up every time.
    origin, basis, inverse = np.zeros(x.shape[1]), *np.zeros((2, x.shape[1], 2))
    origin[columns] = centre
    basis[columns], inverse[columns] = axes / scale[:, None], axes * scale[:, None]
    return Projection(origin, basis, inverse.T), variances[:-3:-1] / (variances.sum() or 1)


def ellipses(parameters: Parameters, radius: float = 2.0) -> Floats:
    """(k, 6): each 2-D component's centre and two conjugate half-axes, `radius` deviations long."""
    axes = radius * np.linalg.cholesky(parameters["covariances"]).swapaxes(1, 2)
    return np.concatenate([parameters["means"], axes.reshape(-1, 4)], axis=1)


def density_at(places: Floats, k: int) -> MixtureEM:
    """Fixed places at which to score one Gaussian mixture after another."""
    return MixtureEM(Mixture(Gaussian(), k), Gaussian().observe(places), frozenset())
