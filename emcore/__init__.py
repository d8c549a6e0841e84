"""EM and clustering in pure NumPy. The names here are the public API."""

from emcore.families.gaussian import Gaussian
from emcore.mixture import Mixture
from emcore.trace import Trace

__all__ = ["Gaussian", "Mixture", "Trace"]
