"""A kernel density as it looks in a flat view."""

import numpy as np

from emcore.arrays import Floats, slices
from emcore.clustering.denclue import FURTHEST
from emcore.distances import pairwise_squared


def kernel_sums(rows: Floats, places: Floats, axes: Floats) -> Floats:
    """Σ_i exp(-(place - row_i)ᵀ C⁻¹ (place - row_i) / 2) at each place, where C = axesᵀ axes.

    axes: the kernel's axes, each one bandwidth long, as the view shows them. A linear map of a
    Gaussian is a Gaussian, so this is the exact marginal, up to a factor.
    """
    lengths = np.linalg.norm(axes, axis=0)
    lengths[lengths == 0] = 1
    whiten = np.linalg.pinv(np.linalg.qr(axes / lengths, mode="r")) / lengths[:, None]
    points, at = (rows - rows[0]) @ whiten, (places - rows[0]) @ whiten
    sums = np.empty(len(at))
    for some in slices(len(at), 1 + 100_000 // len(points)):
        squares = np.minimum(pairwise_squared(at[some], points), FURTHEST**2)
        sums[some] = np.exp(-0.5 * squares).sum(axis=1)
    return sums
