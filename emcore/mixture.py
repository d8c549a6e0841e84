"""Mixtures: each row comes, on its own, from one of k components."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import (
    Floats,
    Ints,
    Parameters,
    as_count,
    as_distribution,
    as_prior,
    log,
    require_distinct_rows,
)
from emcore.em import EM, as_known, observed
from emcore.families.base import Family, Observations, Sweep
from emcore.method import Evaluation, Update
from emcore.search import Search, fit_from
from emcore.starts import Start
from emcore.stopping import Rule, Stopping
from emcore.trace import Trace

# Smaller responsibilities are rounded up to e⁻⁵⁰⁰ while fitting: processors slow down near zero.
LEAST_LOG_SHARE = -500.0
LEAST_TOTAL = 1e-180  # Far enough above e⁻⁵⁰⁰ for that rounding to be lost in a row's total.


class Scores(NamedTuple):
    log_density: Floats  # (n,): log p(x)
    responsibilities: Floats  # (n, k)


@dataclass(frozen=True)
class Mixture:
    """p(x) = Σ_j weight_j p(x | component j).

    prior: how many imaginary rows to add to each component when estimating the weights.
    """

    family: Family
    k: int
    prior: float = 0.0

    def __post_init__(self) -> None:
        as_count(self.k, "k")
        as_prior(self.prior)

    def fit(
        self,
        x: ArrayLike,
        *,
        start: Start = "best",
        fixed: Iterable[str] = (),
        sample_weight: ArrayLike | None = None,
        known: ArrayLike | None = None,
        stop: Rule = "objective",
        tol: float | None = None,
        max_iter: int | None = None,
        seed: int = 0,
    ) -> Trace:
        """Run EM on x, of shape (n,) or (n, d) with NaN for blanks.

        fixed: names of parameters that keep their starting values.
        known: (n,), the component that each row is known to belong to, or -1.
        """
        stopping = Stopping(stop, tol, max_iter)
        observations, held = observed(self.family, x, sample_weight, fixed, start)
        rows, weights = observations.x, observations.weights
        require_distinct_rows(rows if weights is None else rows[weights > 0], self.k)
        model = replace(self, family=observations.family)
        method = MixtureEM(model, observations, held, as_known(known, len(rows), self.k))
        return fit_from(method, start, stopping, seed, Search)

    def score(self, parameters: Mapping[str, ArrayLike], x: ArrayLike) -> Scores:
        """The density and the responsibilities of any rows. Call it on `trace.model`."""
        return MixtureEM(self, self.family.observe(x), frozenset()).scores(_arrays(parameters))

    def sample(
        self, parameters: Mapping[str, ArrayLike], n: int, seed: int = 0
    ) -> tuple[NDArray[Any], Ints]:
        """Draw n rows, and say which component each came from."""
        rng, arrays = np.random.default_rng(seed), _arrays(parameters)
        labels = rng.choice(self.k, size=as_count(n, "n"), p=arrays["weights"])
        return self.family.sample(arrays, labels, rng), labels


def _arrays(parameters: Mapping[str, ArrayLike]) -> Parameters:
    return {name: np.asarray(value, dtype=np.float64) for name, value in parameters.items()}


class MixtureEM(EM):
    hidden_names = ("weights",)

    def __init__(
        self,
        model: Mixture,
        observations: Observations,
        fixed: frozenset[str],
        known: Ints | None = None,
    ) -> None:
        super().__init__(model, observations, fixed)
        self.known = known
        self.blocks = observations.blocks(self.k)
        self._least = np.full(self.blocks[0].stop, LEAST_LOG_SHARE)  # Quicker than a scalar.
        # Products with ones are quicker than sums.
        self._ones, self._across = np.ones(self.blocks[0].stop), np.ones(self.k)

    def _log_joint(self, sweep: Sweep, log_weights: Floats, rows: slice) -> Floats:
        """(k, rows): log weight_j + log p(x | j), and -inf where a row is pinned elsewhere."""
        joint = sweep.log_joint(rows, log_weights)
        if self.known is not None:
            known = self.known[rows]
            joint[(known >= 0) & (known != np.arange(self.k)[:, None])] = -np.inf
        return joint

    def _e_step(
        self, sweep: Sweep, log_weights: Floats, exact: bool = False
    ) -> Iterator[tuple[slice, Floats, Floats]]:
        """For each block, r_ij = weight_j p(x_i | j) / p(x_i) and log p(x_i).

        Joint densities are divided by a shift so that they stay in range. One shift for all rows
        is quickest; if that leaves a remote row too small, each row gets its own.
        """
        offsets, shared = log_weights - sweep.ceiling, not exact
        for rows in self.blocks:
            shift: Floats | float = sweep.ceiling
            if shared:
                shares, totals = self._exponentiated(self._log_joint(sweep, offsets, rows), exact)
                shared = totals.min() > LEAST_TOTAL
            if not shared:
                joint = self._log_joint(sweep, log_weights, rows)
                shift = peaks = joint.max(axis=0)
                if peaks.min() <= -1e300:
                    self._explain_impossible(rows, joint, peaks)
                joint -= peaks
                shares, totals = self._exponentiated(joint, exact)
            log_density = np.log(totals)
            log_density += shift
            shares *= np.reciprocal(totals, out=totals)
            yield rows, shares, log_density

    def _exponentiated(self, joint: Floats, exact: bool) -> tuple[Floats, Floats]:
        if not exact:
            np.maximum(joint, self._least[: joint.shape[1]], out=joint)
        np.exp(joint, out=joint)
        return joint, self._across @ joint

    def _explain_impossible(self, rows: slice, joint: Floats, peak: Floats) -> None:
        impossible = peak <= -1e300
        if self.observations.weights is not None:  # A row of weight zero was never seen.
            unseen = impossible & (self.observations.weights[rows] == 0)
            joint[:, unseen], peak[unseen], impossible[unseen] = 0, 0, False
        if impossible.any():
            raise ValueError(
                f"Row {rows.start + int(impossible.argmax()) + 1} is impossible under these "
                "parameters: every component gives it probability 0. Avoid probabilities of "
                "exactly 0 or 1, or add a prior."
            )

    def evaluate(self, parameters: Parameters) -> Evaluation:
        sweep, log_weights = self.observations.sweep(parameters), log(parameters["weights"])
        weights = self.observations.weights
        objective, sizes = self.log_prior(parameters), np.zeros(self.k)
        for rows, shares, log_density in self._e_step(sweep, log_weights):
            if weights is not None:
                shares *= weights[rows]
                log_density *= weights[rows]
            objective += log_density.sum()
            sizes += shares @ self._ones[: shares.shape[1]]
            sweep.absorb(rows, shares)

        def replay() -> Iterator[tuple[slice, Floats]]:
            for rows, shares, _ in self._e_step(sweep, log_weights):
                yield rows, shares if weights is None else shares * weights[rows]

        def m_step() -> Update:
            counts = sizes + self.model.prior  # weight_j = n_j / n
            shares = parameters["weights"] if "weights" in self.fixed else counts / counts.sum()
            return self.with_empties(sweep.estimate(self.fixed, replay), {"weights": shares}, sizes)

        return Evaluation(float(objective), m_step)

    def scores(self, parameters: Parameters) -> Scores:
        sweep, log_weights = self.observations.sweep(parameters), log(parameters["weights"])
        densities, responsibilities = np.empty(self.n), np.empty((self.k, self.n))
        for rows, shares, log_density in self._e_step(sweep, log_weights, exact=True):
            responsibilities[:, rows], densities[rows] = shares, log_density
        return Scores(densities, responsibilities.T)

    def responsibilities(self, parameters: Parameters) -> Floats:
        return self.scores(parameters).responsibilities

    def labels(self, parameters: Parameters) -> Ints:
        sweep, log_weights = self.observations.sweep(parameters), log(parameters["weights"])
        joints = (self._log_joint(sweep, log_weights, rows) for rows in self.blocks)
        return np.concatenate([joint.argmax(axis=0) for joint in joints])

    def q(self, parameters: Parameters, given: Parameters) -> float:
        """Q = Σ_ij r_ij (log weight_j + log p(x_i | j)), with the responsibilities of `given`."""
        sweep, log_weights = self.observations.sweep(parameters), log(parameters["weights"])
        weights, total = self.observations.weights, self.log_prior(parameters)
        earlier = self._e_step(self.observations.sweep(given), log(given["weights"]), True)
        for rows, shares, _ in earlier:
            if weights is not None:
                shares *= weights[rows]
            counted = shares > 0  # 0 log 0 = 0
            total += float(shares[counted] @ self._log_joint(sweep, log_weights, rows)[counted])
        return float(total)

    def log_prior(self, parameters: Parameters) -> float:
        total = self.observations.log_prior(parameters)
        if self.model.prior and "weights" not in self.fixed:
            # A Dirichlet kernel, shifted to peak at 0 for equal weights.
            total += self.model.prior * float(log(parameters["weights"] * self.k).sum())
        return total

    @property
    def n_parameters(self) -> int:
        weights = 0 if "weights" in self.fixed else self.k - 1
        return weights + self.observations.n_parameters(self.k, self.fixed)

    def shares(self, parameters: Parameters) -> Floats:
        return super().shares(parameters) if "weights" in self.fixed else parameters["weights"]

    def even(self) -> Parameters:
        return {"weights": np.full(self.k, 1 / self.k)}

    def hidden_from(self, responsibilities: Floats) -> Parameters:
        weights = self.observations.weights
        sizes = responsibilities.sum(axis=1) if weights is None else responsibilities @ weights
        sizes += self.total_weight / self.n * 1e-3  # A weight of zero could never grow.
        return {"weights": sizes / sizes.sum()}

    def checked_hidden(self, values: Mapping[str, ArrayLike]) -> Parameters:
        if "weights" not in values:
            return {}
        return {"weights": as_distribution(values["weights"], (self.k,), "The weights")}

    def sampled(self, size: int, rng: np.random.Generator) -> Self:
        rows, weights = self.observations.representatives(size, rng)
        observations = self.observations.family.observe(self.observations.x[rows], weights)
        known = None if self.known is None else self.known[rows]
        return type(self)(self.model, observations, self.fixed, known)
