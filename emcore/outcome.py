"""What is worth keeping of a run when there are many: its scores, and the way back to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np

from emcore.arrays import Floats, Parameters
from emcore.em import EM
from emcore.families.gaussian.guard import FLOOR_SHARE
from emcore.families.gaussian.observations import GaussianObservations
from emcore.families.gaussian.structures import diagonals
from emcore.families.product import Names, ProductObservations
from emcore.trace import Trace

Flaw = Literal["collapse", "empty", "few_rows"]

FLAW_MESSAGES: dict[Flaw, str] = {
    "collapse": "A component shrank onto too few distinct values, which inflates the likelihood.",
    "empty": "A component is empty, so the fit has fewer clusters than it claims.",
    "few_rows": "A component has too few rows for a spread of its own, so it fits their accidents.",
}


@dataclass(frozen=True, eq=False)
class Outcome:
    """One run in brief. It holds nothing that grows with the data."""

    model: Any
    start: Parameters = field(repr=False)
    parameters: Parameters = field(repr=False)
    n_steps: int
    converged: bool
    flaws: tuple[Flaw, ...]  # A run with any flaw must not be ranked with the others.
    n_parameters: int
    log_likelihood: float
    aic: float
    bic: float
    icl: float

    @classmethod
    def of(cls, trace: Trace, responsibilities: Floats) -> Self:
        method = trace.method
        assert isinstance(method, EM)
        weights = method.observations.weights
        weights = np.ones(method.n) if weights is None else weights
        flaws: tuple[Flaw, ...] = tuple(sorted({trouble.kind for trouble in trace.troubles}))
        if not flaws and on_one_value(method, trace.state()):
            flaws = ("collapse",)
        if not flaws and (weights @ responsibilities).min() < fewest_rows(method):
            flaws = ("few_rows",)
        # ICL = BIC - 2 Σ_i log max_j r_ij: it also charges for each row whose cluster is in doubt.
        doubt = -2 * float(weights @ np.log(responsibilities.max(axis=1)))
        return cls(
            trace.model,
            trace.parameters(0),
            trace.parameters(),
            trace.n_steps,
            trace.converged,
            flaws,
            trace.n_parameters,
            trace.log_likelihood,
            trace.aic,
            trace.bic,
            trace.bic + doubt,
        )

    @property
    def k(self) -> int:
        return int(self.model.k)

    @property
    def replay(self) -> dict[str, Any]:
        """`model.fit(x, **replay)`, with the same row weights or lengths, is this very run."""
        return {"start": self.start, "max_iter": self.n_steps} | (
            {} if self.converged else {"tol": 0}
        )


def fewest_rows(method: EM) -> float:
    """How many rows a component needs before its likelihood can be believed.

    Among many rows, some handful always lies close to a line or a point by chance. A component
    with a spread of its own is asked for two values for each of its parameters, and two rows more.
    One that has only a location gains nothing that way, and may hold a single outlier.
    """
    fewest = 0.0
    for part, _ in _free_spreads(method):
        own = part.n_parameters(2, frozenset()) - part.n_parameters(1, frozenset())
        if own > part.d:
            fewest = max(fewest, 2 * own / part.d + 2)
    return fewest


def on_one_value(method: EM, parameters: Parameters) -> bool:
    """Whether a component is narrower than the rounding of a column, such as a rating.

    Most of it then sits on one value, and its densities at the possible values add up to over 1.07.
    A shared covariance can do this without ever falling to the floor that fitting guards.
    """
    for part, names in _free_spreads(method):
        variances = diagonals(part.narrowed(names.own(parameters))[1])
        rounding = part.floor / FLOOR_SHARE / 6  # step² / 6
        # A column that is nearly constant throughout is as narrow in every model.
        if (variances < np.minimum(rounding, part.variances / 2)).any():
            return True
    return False


def _free_spreads(method: EM) -> Iterator[tuple[GaussianObservations, Names]]:
    """The Gaussian parts of a model whose components could shrink, with their parameters' names."""
    whole = method.observations
    parts = [(whole, Names({name: name for name in whole.family.names}))]
    for part, names in whole.named if isinstance(whole, ProductObservations) else parts:
        free = method.k > 1 and "covariances" not in names.held(method.fixed)
        if isinstance(part, GaussianObservations) and free:
            yield part, names
