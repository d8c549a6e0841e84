"""The record of one run."""

import math
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal

from emcore.arrays import Floats, Ints, Parameters
from emcore.clustering.result import Clustering
from emcore.method import Method, Trouble

# The first three name the rule that was met; "count" is a set number of steps; "max_iter" the cap.
StopReason = Literal["objective", "parameters", "q", "count", "max_iter"]

_EVENT_MESSAGES = {
    "collapse": "Component {} collapsed: it shrank onto too few distinct values to have a spread, "
    "which inflates the likelihood without describing the data better.",
    "empty": "Component {} is empty: no row belongs to it, so it stays where it was.",
    "redundant": "Column {} adds nothing: it is constant or follows from the other columns, so the "
    "fit leaves it out.",
}


@dataclass(frozen=True)
class Event:
    """Something a user should know about a run, at the step where it first happened."""

    step: int
    kind: Literal["collapse", "empty", "redundant"]
    index: int  # Of the component, or for "redundant" the column, counted from 0.

    @property
    def message(self) -> str:
        return _EVENT_MESSAGES[self.kind].format(self.index + 1)


@dataclass(frozen=True, eq=False)
class Trace:
    """Parameters and objective at each step. Step 0 is the start; step t follows t updates."""

    method: Method = field(repr=False)
    kept: dict[int, Parameters] = field(repr=False)  # Every step, unless they are very large.
    objective: Floats = field(repr=False)
    events: tuple[Event, ...]
    troubles: tuple[Trouble, ...]  # Those that still hold at the last step.
    stop_reason: StopReason

    @property
    def model(self) -> Any:
        """The fitted model's settings, with what it learnt about the columns."""
        return self.method.model

    @property
    def n_steps(self) -> int:
        return len(self.objective) - 1

    @property
    def converged(self) -> bool:
        return self.stop_reason not in ("count", "max_iter")

    @property
    def collapsed(self) -> bool:
        """Whether a component ended collapsed. If so, the likelihood must not be compared."""
        return any(trouble.kind == "collapse" for trouble in self.troubles)

    def state(self, step: int = -1) -> Parameters:
        """The method's own parameters at a step, private ones included. Do not edit them."""
        if not (isinstance(step, Integral) and -len(self.objective) <= step <= self.n_steps):
            raise ValueError(f"There is no step {step}: this run has steps 0 to {self.n_steps}.")
        step %= len(self.objective)
        nearest = step if step in self.kept else max(at for at in self.kept if at < step)
        state = self.kept[nearest]
        for _ in range(step - nearest):
            state = self.method.evaluate(state).update().parameters
        return state

    def parameters(self, step: int = -1) -> Parameters:
        """Arrays by name, in the data's units. `fit(start=...)` takes the same."""
        return {name: value.copy() for name, value in self.state(step).items() if name[0] != "_"}

    def responsibilities(self, step: int = -1) -> Floats:
        return self.method.responsibilities(self.state(step))

    def labels(self, step: int = -1) -> Ints:
        return self.method.labels(self.state(step))

    def clustering(self, step: int = -1) -> Clustering:
        return Clustering(self.labels(step))

    @property
    def n_parameters(self) -> int:
        """How many free numbers were estimated. Fixed parameters do not count."""
        return self.method.n_parameters

    @property
    def log_likelihood(self) -> float:
        """The last objective without any prior."""
        return float(self.objective[-1]) - self.method.log_prior(self.state())

    @property
    def aic(self) -> float:
        """AIC = 2p - 2 log L. Lower is better."""
        return 2 * self.n_parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """BIC = p log n - 2 log L. Lower is better."""
        return self.n_parameters * math.log(self.method.total_weight) - 2 * self.log_likelihood
