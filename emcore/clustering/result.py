"""The outcome of any clustering method."""

from dataclasses import dataclass

from emcore.arrays import Bools, Ints

NOISE = -1


@dataclass(frozen=True, eq=False)
class Clustering:
    """A cluster for each row, counted from 0. Methods with more to tell return a subclass."""

    labels: Ints

    @property
    def noise(self) -> Bools:
        noise: Bools = self.labels == NOISE
        return noise

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1
