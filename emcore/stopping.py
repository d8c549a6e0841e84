"""When a run ends."""

from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

import numpy as np

from emcore.arrays import EPSILON, Parameters, as_count
from emcore.method import Method

Rule = Literal["objective", "parameters", "q"]


@dataclass(frozen=True)
class Stopping:
    """Stop when the rule's quantity changes by less than tol, or after max_iter steps.

    tol=0 runs exactly max_iter steps. With tol=None the objective rule looks at the change that is
    still to come instead of the last one, which carries a run across plateaus.
    """

    rule: Rule = "objective"
    tol: float | None = None
    max_iter: int | None = None

    def __post_init__(self) -> None:
        if self.rule not in get_args(Rule):
            raise ValueError(f"stop must be one of {get_args(Rule)}, not {self.rule!r}.")
        if self.tol is not None and not (isinstance(self.tol, Real) and float(self.tol) >= 0):
            raise ValueError(f"tol must be zero or more, not {self.tol!r}.")
        if self.max_iter is not None:
            as_count(self.max_iter, "max_iter", least=0)

    def is_met(
        self, method: Method, objective: list[float], before: Parameters, after: Parameters
    ) -> bool:
        if self.tol == 0:
            return False
        tol = 1e-6 if self.tol is None else self.tol
        if self.rule == "parameters":
            names = (name for name in after if not name.startswith("_"))
            return all(np.abs(after[name] - before[name]).sum() < tol for name in names)
        if self.rule == "q":
            return abs(method.q(after, before) - method.q(before, before)) < tol
        if self.tol is None:
            return has_settled(objective, method.negligible_change)
        return abs(objective[-1] - objective[-2]) < tol


def has_settled(objective: list[float], negligible: float) -> bool:
    """Whether the objective has stopped moving, or twice in a row is forecast to move negligibly.

    Changes that shrink by a ratio ρ each step add up to change / (1 - ρ). On a plateau ρ is near or
    above 1, so the forecast stays large however small the change.
    """
    last = abs(objective[-1] - objective[-2])
    if last <= 4 * EPSILON * abs(objective[-1]):
        return True
    if len(objective) < 4:
        return False
    second, third = abs(objective[-2] - objective[-3]), abs(objective[-3] - objective[-4])
    return all(
        change * earlier < negligible * (earlier - change)
        for change, earlier in ((last, second), (second, third))
    )
