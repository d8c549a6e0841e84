"""The answers that single tosses of two coins cannot tell apart."""

import numpy as np

from emcore.arrays import Floats


def equally_likely(heads: float, size: int = 25) -> Floats:
    """(3, size, size): a grid of (π, p, q) on the surface πp + (1 - π)q = heads.

    For each π the surface holds the line (p, q) = (heads + s (1 - π), heads - s π), as far as
    both stay between 0 and 1.
    """
    pi = np.linspace(0, 1, size)
    with np.errstate(divide="ignore"):
        least = np.maximum(-heads / (1 - pi), (heads - 1) / pi)
        most = np.minimum((1 - heads) / (1 - pi), heads / pi)
    s = np.linspace(least, most, size)
    return np.stack([np.broadcast_to(pi, s.shape), heads + s * (1 - pi), heads - s * pi])
