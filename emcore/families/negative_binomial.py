"""The negative binomial family: counts that may vary more than a Poisson allows.

Each row has a Poisson rate of its own, drawn from a gamma distribution. With the mean λ and the
dispersion α, the variance is λ + α λ², and α = 0 is the Poisson. The M-step needs only how much of
each distinct count a component holds, so densities are worked out once for each distinct count.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import EPSILON, Bools, Floats, Ints, Parameters, as_numbers, as_shaped, log
from emcore.families.base import EMPTY_SHARE, Replay
from emcore.families.categorical import Coded
from emcore.families.counts import LARGEST_COUNT, log_peak, stirling_error
from emcore.families.linear import LOG_TINIEST, LinearSweep
from emcore.families.poisson import Poisson, PoissonObservations
from emcore.families.symbols import BLANK
from emcore.method import Update

MOST_DISPERSION = 1e12
# With more, a component of zeros would also explain the odd huge count, and so claim its row.
MOST_ESTIMATED = 20.0
LARGEST_LADDER = 500
PROBE = 1e-3  # The spacing of the points from which a slope and a curvature are read.
MOST_NEWTON_STEPS = 40


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    """Independent counts in each column, with the parameters `rates` and `dispersions`, (k, d).

    prior: as for Poisson. The imaginary rows' counts vary as the whole column's do.
    """

    @property
    def names(self) -> tuple[str, ...]:
        return ("rates", "dispersions")

    @property
    def locations(self) -> tuple[str, ...]:
        return ("rates",)

    def observe(self, x: ArrayLike, weights: Floats | None = None) -> "DispersedObservations":
        return DispersedObservations(self, as_numbers(x), weights)

    def sample(self, parameters: Parameters, labels: Ints, rng: np.random.Generator) -> Floats:
        dispersions = np.maximum(parameters["dispersions"][labels], 1e-100)
        rates = parameters["rates"][labels] * rng.gamma(1 / dispersions, dispersions)
        return rng.poisson(np.minimum(rates, LARGEST_COUNT / 2)).astype(np.float64)


def log_probability(x: Floats, rate: Floats, dispersion: Floats) -> Floats:
    """In a form where no large terms cancel. With r = 1/α and Stirling's error s:

    log p = log_peak(x) - x log(x (1 + αλ) / (λ (1 + αx))) + r log((1 + αx) / (1 + αλ))
            - ½ log(1 + αx) + s(x + r) - s(r)
    """
    alpha, mean = np.maximum(dispersion, 1e-100), np.maximum(rate, 1e-290)
    r, gap = 1 / alpha, x - mean
    values = log_peak(x) - x * np.log1p(np.maximum(gap / (mean * (1 + alpha * x)), EPSILON - 1))
    grown = np.log1p(alpha * np.abs(gap) / (1 + alpha * np.minimum(x, mean)))
    values += r * np.copysign(grown, gap) - 0.5 * np.log1p(alpha * x)
    values += stirling_error(x + r) - stirling_error(r)
    return np.where((rate == 0) & (x > 0), -np.inf, values)


class DispersedObservations(PoissonObservations):
    """The features say which of its column's distinct counts each cell holds."""

    def __init__(self, family: NegativeBinomial, x: Floats, weights: Floats | None) -> None:
        super().__init__(family, x, weights)
        # With a 0 in each, so that a blank column has a place too.
        distinct = [np.union1d(column[column == column], [0.0]) for column in x.T]
        edges = np.cumsum([0, *map(len, distinct)])
        self.counts, self.firsts = np.concatenate(distinct), edges[:-1]
        self.owners = np.repeat(np.arange(self.width), np.diff(edges))
        largest = self.counts.max()
        self.ladder = np.arange(largest + 1) if largest <= LARGEST_LADDER else None
        self.positions = np.empty(x.shape[::-1], dtype=np.intp)
        for j, (first, end) in enumerate(pairwise(edges)):
            found = first + np.searchsorted(self.counts[first:end], x[:, j])
            self.positions[j] = np.where(found < end, found, BLANK)

    def sweep(self, parameters: Parameters) -> "DispersedSweep":
        return DispersedSweep(self, self.checked(parameters, len(parameters["rates"]), frozenset()))

    def features(self, rows: slice) -> Coded:
        return Coded(self.positions[:, rows])

    def by_columns(self, values: Floats) -> Floats:
        """(..., d): sums over each column's distinct counts."""
        return np.add.reduceat(values, self.firsts, axis=-1)

    def table(self, rates: Floats, dispersions: Floats) -> Floats:
        """(..., k, distinct counts): their log-probabilities. For small counts it is quicker to add
        up log p(x) - log p(x - 1) = log(λ (1 + α (x - 1)) / ((1 + αλ) x))."""
        if self.ladder is None:
            own = rates[..., self.owners], dispersions[..., self.owners]
            return log_probability(self.counts, *own)
        x, rate, alpha = self.ladder, rates[..., None], np.maximum(dispersions, 1e-100)[..., None]
        excess = alpha * rate
        rises = log(rate / (1 + excess) * ((1 + alpha * np.abs(x - 1)) / np.maximum(x, 1)))
        rises[..., :1] = -np.log1p(excess) / alpha  # log p(0)
        return rises.cumsum(axis=-1)[..., self.owners, self.counts.astype(np.intp)]

    @cached_property
    def frequencies(self) -> Floats:
        """(1, distinct counts): each one's share of its column."""
        held = np.zeros((1, len(self.counts)))
        weights = np.ones(self.n) if self.weights is None else self.weights
        self.features(slice(0, self.n)).add_to(held, weights[None])
        return held / np.maximum(self.by_columns(held), 1e-300)[:, self.owners]

    @cached_property
    def imaginary_rows(self) -> Floats:
        """(1, distinct counts): what the prior adds to a component."""
        means = self.by_columns(self.frequencies * self.counts)
        return self.prior * self.frequencies / np.maximum(means, 1)[:, self.owners]

    def around(self, rows: Ints) -> Parameters:
        """As dispersed as the whole column, α = (variance - λ) / λ², up to a geometric's 1."""
        means = self.centre
        variances = self.by_columns(self.frequencies * (self.counts - means[:, self.owners]) ** 2)
        broad = np.clip((variances - means) / np.maximum(means, 1e-100) ** 2, 0, 1)
        return super().around(rows) | {"dispersions": np.repeat(broad, len(rows), axis=0)}

    def checked(self, values: Mapping[str, ArrayLike], k: int, fixed: frozenset[str]) -> Parameters:
        found = super().checked(values, k, fixed)
        if "dispersions" in values:
            spreads = as_shaped(values["dispersions"], (k, self.width), "The dispersions")
            if spreads.min() < 0 or spreads.max() > MOST_DISPERSION:
                raise ValueError(f"The dispersions must be from 0 to {MOST_DISPERSION:g}.")
            found["dispersions"] = spreads
        return found

    def n_parameters(self, k: int, fixed: frozenset[str]) -> int:
        return len(set(self.family.names) - fixed) * super().n_parameters(k, frozenset())

    def log_prior(self, parameters: Parameters) -> float:
        """The imaginary rows' log-likelihood, less the most that any distribution gives them."""
        if not self.prior:
            return 0.0
        here = self.table(parameters["rates"], parameters["dispersions"])
        here[here == -np.inf] = LOG_TINIEST
        return float(((here - log(self.frequencies).clip(LOG_TINIEST)) * self.imaginary_rows).sum())


class DispersedSweep(LinearSweep):
    data: DispersedObservations

    def __init__(self, data: DispersedObservations, parameters: Parameters) -> None:
        self.data, self._last = data, None
        self.values, self.dispersions = parameters["rates"], parameters["dispersions"]
        self.coefficients = data.table(self.values, self.dispersions)
        self.sums = np.zeros(self.coefficients.shape)

    def estimate(self, fixed: frozenset[str], replay: Replay) -> Update:
        data, held = self.data, self.counted()
        empty = data.by_columns(held).max(axis=1) < EMPTY_SHARE * data.total_weight
        held = np.where(empty[:, None], 0, held + data.imaginary_rows)
        sizes, totals = data.by_columns(held), data.by_columns(held * data.counts)
        rates, spreads = self.values.copy(), self.dispersions
        if "rates" not in fixed:  # λ = Σ r x / Σ r, whatever α is.
            np.divide(totals, sizes, out=rates, where=sizes > 0)
        if "dispersions" not in fixed:
            found, better = self._likeliest(held, rates)
            found[totals < EPSILON * sizes] = 0  # Counts that are all 0 have no spread.
            spreads = np.where(better & (sizes > 0), found, spreads)
        return Update({"rates": rates, "dispersions": spreads})

    def _likeliest(self, held: Floats, rates: Floats) -> tuple[Floats, Bools]:
        """The best α, by Newton's method in u = log(variance / λ) kept inside a bracket, and
        whether it is as good as the present one."""
        data, scale = self.data, np.maximum(rates, 1e-100)

        def q(dispersions: Floats) -> Floats:
            table = data.table(rates, dispersions)
            return data.by_columns(held * np.where(table == -np.inf, 0, table))

        top = np.log1p(MOST_ESTIMATED * scale)
        u, low, high = np.minimum(np.log1p(self.dispersions * rates), top), np.zeros(top.shape), top
        offsets = PROBE * np.arange(-1, 2)[:, None, None]
        for _ in range(MOST_NEWTON_STEPS):
            at = np.maximum(u, PROBE)
            below, here, above = q(np.expm1(at + offsets) / scale)
            slope, bend = (above - below) / 2, np.minimum(above - 2 * here + below, -1e-200)
            low, high = np.where(slope > 0, np.minimum(at, high), low), np.where(slope > 0, high, u)
            aim = np.clip(at + np.clip(-PROBE * slope / bend, -2, 2), 0, top)
            before, u = u, np.where((low <= aim) & (aim <= high), aim, (low + high) / 2)
            if np.abs(u - before).max() < 10 * PROBE:
                break
        found = np.minimum(np.expm1(u) / scale, MOST_ESTIMATED)
        new, old = q(np.stack([found, self.dispersions]))
        return found, new >= old
