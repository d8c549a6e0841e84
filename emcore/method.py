"""What the loop needs from an iterative method."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints, Parameters


class Trouble(NamedTuple):
    """Something wrong with one component after an update."""

    kind: Literal["collapse", "empty"]
    component: int


class Update(NamedTuple):
    parameters: Parameters
    troubles: tuple[Trouble, ...] = ()


class Evaluation(NamedTuple):
    """The objective at some parameters, and the update that the same pass over the data gives."""

    objective: float
    update: Callable[[], Update]


class Method(ABC):
    """An iterative method tied to its data.

    `evaluate` must depend on the parameters alone, because a trace replays steps that it has not
    kept. State such as a step counter goes in a parameter whose name starts with "_", which users
    do not see.
    """

    model: Any  # The immutable settings that `fit` was called on.
    n: int
    k: int
    objective_name = "log-likelihood"

    @abstractmethod
    def evaluate(self, parameters: Parameters) -> Evaluation: ...

    @abstractmethod
    def responsibilities(self, parameters: Parameters) -> Floats:
        """(n, k): each row's share in each component; 0 or 1 for a hard method."""

    def labels(self, parameters: Parameters) -> Ints:
        labels: Ints = np.argmax(self.responsibilities(parameters), axis=1)
        return labels

    @property
    def negligible_change(self) -> float:
        """The default stop ends a run once the objective is forecast to move less than this."""
        return 0.0

    @property
    def default_max_iter(self) -> int:
        # Small data can afford the thousands of steps that overlapping components need.
        return min(5000, max(200, 50_000_000 // self.n))

    def q(self, parameters: Parameters, given: Parameters) -> float:
        """Q(θ | θ') = E[log p(x, z | θ)], with the hidden z drawn from p(z | x, θ')."""
        raise ValueError("This method has no Q function. Stop on the objective or the parameters.")

    def log_prior(self, parameters: Parameters) -> float:
        """The part of the objective that comes from priors."""
        return 0.0

    @property
    def n_parameters(self) -> int:
        raise ValueError("This method has no likelihood, so it has no parameter count, AIC or BIC.")

    @property
    def total_weight(self) -> float:
        """How many rows the data stands for."""
        return float(self.n)

    @property
    def redundant_columns(self) -> tuple[int, ...]:
        """Columns that were left out because they add nothing to the others."""
        return ()
