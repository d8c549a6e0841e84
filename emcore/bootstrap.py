"""How sure a mixture's fit is: refit it to resampled rows, and see how far things move."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from emcore.arrays import Floats, Ints, Parameters, as_count
from emcore.loop import run
from emcore.method import Method
from emcore.metrics.matching import assignment
from emcore.mixture import MixtureEM
from emcore.outcome import on_one_value
from emcore.stopping import Stopping, has_settled
from emcore.trace import Trace

MOST_REPLICATES = 2000
FEWEST_REPLICATES = 20
USUAL_WORK = 500_000_000  # Rows × components × steps, over all replicates.
CLOSE_ENOUGH = 1e-3  # Nats. That leaves each estimate within 0.05 standard errors of its optimum.
STILL_CLIMBING = 0.1  # Nats that a fit could still gain, beyond which it is not at an optimum.

Obstacle = Literal["collapse", "climbing"]
OBSTACLE_MESSAGES: dict[Obstacle, str] = {
    "collapse": "A component of this fit collapses or is empty, so intervals would mean nothing. "
    "Try another start or fewer clusters.",
    "climbing": "This fit stopped while it was still improving, so intervals would be about a "
    "different result. Run it until it converges.",
}


@dataclass(frozen=True, eq=False)
class Bootstrap:
    level: float
    lower: Parameters  # In the shapes of `trace.parameters()`.
    upper: Parameters
    stability: Floats  # (k,): mean Jaccard index, over all replicates. NaN if it holds no row.
    replicates: int
    collapsed: int  # Replicates in which a component collapsed or emptied; not in the intervals.
    unfinished: int  # Replicates that ran out of steps; in the intervals, which they narrow.


class _CloseEnough(Stopping):
    """The default stop, without polishing small data to digits that resampling drowns."""

    def is_met(
        self, method: Method, objective: list[float], before: Parameters, after: Parameters
    ) -> bool:
        nat = min(1, method.total_weight / method.n)
        return has_settled(objective, max(CLOSE_ENOUGH * nat, method.negligible_change))


class _UntilClimbing(Stopping):
    """The default stop, or sooner once the run has clearly gained."""

    def is_met(
        self, method: Method, objective: list[float], before: Parameters, after: Parameters
    ) -> bool:
        return _climbed(method, objective) or super().is_met(method, objective, before, after)


def _climbed(method: Method, objective: list[float]) -> bool:
    return objective[-1] - objective[0] > STILL_CLIMBING * max(1, method.total_weight / method.n)


def bootstrap(
    trace: Trace, replicates: int | None = None, level: float = 0.95, seed: int = 0
) -> Bootstrap:
    """Percentile intervals for every parameter, and each cluster's stability.

    replicates: 200 by default, or 100 on more than 10,000 rows, or as few as 40 if refits are slow.
    """
    method, fitted = _checked(trace), trace.state()
    budget = USUAL_WORK if replicates is None else np.inf
    if replicates is None:
        replicates = 200 if method.n <= 10_000 else 100
    if as_count(replicates, "The number of replicates", FEWEST_REPLICATES) > MOST_REPLICATES:
        raise ValueError(f"Choose {MOST_REPLICATES} replicates or fewer.")
    if not 0 < level < 1:
        raise ValueError(f"The level must be between 0 and 1, such as 0.95, not {level!r}.")
    # Spawned, because synthetic data made with the same seed would steer the resampling.
    rng = np.random.default_rng(as_count(seed, "The seed", least=0)).spawn(1)[0]
    shares, labels = trace.responsibilities(), trace.labels()
    estimates, jaccards, unfinished = [], [], 0
    for number in range(1, replicates + 1):
        rows, weights, again = _resampled(method, rng)
        refit = run(again, fitted, _CloseEnough(), f"Resample {number} of {replicates}, step")
        new_shares, order = refit.responsibilities(), np.arange(method.k)
        if not method.fixed and method.known is None:  # Either would pin the components' numbers.
            order = assignment((shares[rows].T * weights) @ new_shares)[1]
        new_labels = order.argsort()[new_shares.argmax(axis=1)]
        jaccards.append(_jaccards(labels[rows], new_labels, weights, method.k))
        if not refit.troubles:
            estimates.append(method.reordered(refit.parameters(), order))
            unfinished += not refit.converged
        budget -= refit.n_steps * again.n * method.k
        if budget < 0 and number >= 2 * FEWEST_REPLICATES:
            break
    replicates = len(jaccards)
    method.observations.release()
    collapsed = replicates - len(estimates)
    if len(estimates) < FEWEST_REPLICATES / 2:
        raise ValueError(
            f"A component collapsed or emptied in {collapsed} of {replicates} resamples, which "
            "leaves too few for intervals. Try fewer clusters or a simpler covariance."
        )
    lower, upper, tails = {}, {}, [(1 - level) / 2, (1 + level) / 2]
    for name in estimates[0]:
        values = np.array([estimate[name] for estimate in estimates])
        # The (B + 1) q-th of B values. The usual rule would cut too much off each tail.
        lower[name], upper[name] = np.quantile(values, tails, axis=0, method="weibull")
    stability = np.ma.masked_invalid(jaccards).mean(axis=0).filled(np.nan)
    return Bootstrap(level, lower, upper, stability, replicates, collapsed, unfinished)


def obstacle(trace: Trace) -> Obstacle | None:
    """Why a mixture's fit cannot be resampled, found by running it on from where it stopped."""
    method = trace.method
    assert isinstance(method, MixtureEM)
    if trace.troubles or on_one_value(method, trace.state()):
        return "collapse"
    # Even a fit that met its tolerance may have far to go, if the tolerance was loose.
    further = run(method, trace.state(), _UntilClimbing(), "Checking convergence, step")
    method.observations.release()
    if further.troubles:
        return "collapse"
    return "climbing" if _climbed(method, further.objective.tolist()) else None


def _checked(trace: Trace) -> MixtureEM:
    if not isinstance(trace.method, MixtureEM):
        raise ValueError("The bootstrap resamples independent rows, so it needs a mixture.")
    if found := obstacle(trace):
        raise ValueError(OBSTACLE_MESSAGES[found])
    return trace.method


def _resampled(method: MixtureEM, rng: np.random.Generator) -> tuple[Ints, Floats, MixtureEM]:
    """The rows that were drawn, their weights for how often, and the method on them.

    Whole-number weights are counts of individuals, who are drawn one by one. With other weights
    the rows are drawn, and keep their weights.
    """
    observations, n = method.observations, method.n
    own = observations.weights
    if own is not None and (own == own.round()).all() and own.sum() < 2**53:
        weights = rng.multinomial(int(own.sum()), own / own.sum()).astype(np.float64)
    else:
        own = np.ones(n) if own is None else own
        times = np.bincount(rng.choice(np.flatnonzero(own), np.count_nonzero(own)), minlength=n)
        weights = times * own
    rows = np.flatnonzero(weights)
    drawn = observations.family.observe(observations.x[rows], weights[rows])
    known = None if method.known is None else method.known[rows]
    return rows, weights[rows], MixtureEM(method.model, drawn, method.fixed, known)


def _jaccards(before: Ints, after: Ints, weights: Floats, k: int) -> Floats:
    """(k,): |A ∩ B| / |A ∪ B| of each cluster's rows before and after, or NaN if it had none."""
    table = np.bincount(before * k + after, weights, k * k).reshape(k, k)
    sizes, both = table.sum(axis=1), table.diagonal()
    either = sizes + table.sum(axis=0) - both
    jaccards: Floats = np.divide(both, either, out=np.full(k, np.nan), where=sizes > 0)
    return jaccards
