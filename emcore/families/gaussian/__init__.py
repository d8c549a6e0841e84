"""The Gaussian family."""

from emcore.families.gaussian.family import Gaussian

__all__ = ["Gaussian"]
