"""Gaussian columns that are all constant or blank, beside other columns that vary."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import Floats, Ints, Parameters, as_shaped
from emcore.families.base import Observations, Replay, Sweep
from emcore.families.gaussian.observations import as_covariances
from emcore.method import Update


class ConstantObservations(Observations):
    """Every column is left out of the fit. The means are the constants, with no spread."""

    def sweep(self, parameters: Parameters) -> Sweep:
        return IdleSweep({name: parameters[name] for name in self.family.names})

    @property
    def values_per_row(self) -> int:
        return 0

    @property
    def redundant_columns(self) -> tuple[int, ...]:
        return tuple(range(self.x.shape[1]))

    def points(self, rows: slice) -> Floats:
        return np.zeros((len(self.x[rows]), 0))

    def around(self, rows: Ints) -> Parameters:
        seen = self.x if self.weights is None else self.x[self.weights > 0]
        constants, k, d = np.nan_to_num(np.fmax.reduce(seen, axis=0)), len(rows), self.x.shape[1]
        return {"means": np.tile(constants, (k, 1)), "covariances": np.zeros((k, d, d))}

    def checked(self, values: Mapping[str, ArrayLike], k: int, fixed: frozenset[str]) -> Parameters:
        d, checked = self.x.shape[1], {}
        if "means" in values:
            checked["means"] = as_shaped(values["means"], (k, d), "The means")
        if "covariances" in values:
            checked["covariances"] = as_covariances(values["covariances"], k, d)
        return checked

    def n_parameters(self, k: int, fixed: frozenset[str]) -> int:
        return 0


class IdleSweep(Sweep):
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters

    def log_density(self, rows: slice) -> Floats:
        return np.zeros((len(self.parameters["means"]), rows.stop - rows.start))

    def absorb(self, rows: slice, responsibilities: Floats) -> None:
        pass

    def estimate(self, fixed: frozenset[str], replay: Replay) -> Update:
        return Update(self.parameters)
