"""One EM step of a small mixture, with every intermediate number that a hand calculation has."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats, Ints, Parameters, log
from emcore.families.base import Observations
from emcore.families.binomial import BinomialObservations
from emcore.families.categorical import CategoricalObservations
from emcore.families.counts import CountObservations
from emcore.families.gaussian.observations import GaussianObservations
from emcore.families.gaussian.structures import from_diagonals
from emcore.families.product import ProductObservations
from emcore.families.symbols import BLANK
from emcore.mixture import MixtureEM
from emcore.trace import Trace

MOST_ROWS = 2000
MOST_COLUMNS = 30


@dataclass(frozen=True, eq=False)
class Piece:
    """The columns that one family models, with that family's parameters under its own names."""

    data: Observations
    columns: tuple[int, ...]
    names: dict[str, str]  # Each of the family's parameters, with its name in the whole model.
    before: Parameters
    after: Parameters

    @cached_property
    def log_densities(self) -> Floats:
        """(n, k): log p(these columns of x_i | component j)."""
        sweep, k = self.data.sweep(self.before), len(next(iter(self.before.values())))
        return np.hstack([sweep.log_density(rows) for rows in self.data.blocks(k)]).T


class HandStep:
    """Step t: the E-step at the parameters of step t - 1, then the M-step. Tables are (n, k)."""

    def __init__(self, trace: Trace, step: int) -> None:
        method = trace.method
        if not isinstance(method, MixtureEM):
            raise ValueError("The working is shown for mixtures only.")
        n, d = method.observations.x.shape
        if n > MOST_ROWS or d > MOST_COLUMNS:
            raise ValueError(
                f"The working is shown for up to {MOST_ROWS:,} rows and {MOST_COLUMNS} columns, "
                f"and this fit has {n:,} and {d}. Fit a smaller table to follow it by hand."
            )
        if not 1 <= step <= trace.n_steps:
            raise ValueError(f"This run has no step {step} to work through. Let it run more steps.")
        self.method, self.step, self.objective = method, step, float(trace.objective[step - 1])
        self.before, self.after = trace.state(step - 1), trace.state(step)
        self.troubles = method.evaluate(self.before).update().troubles
        self.pieces = _pieces(method.observations, self.before, self.after)

        self.log_densities = np.sum([piece.log_densities for piece in self.pieces], axis=0)
        self.log_joints = self.log_densities + log(self.before["weights"])
        self.log_totals, self.responsibilities = method.scores(self.before)
        self.weights = method.observations.weights
        self.counts = self.responsibilities * self.weighted(np.ones(n))[:, None]  # w_i r_ij
        self.sizes = self.counts.sum(axis=0)  # N_j

    def weighted(self, values: Floats) -> Floats:
        return values if self.weights is None else values * self.weights

    def has(self, kind: str, component: int) -> bool:
        """Whether this step found the component empty, or collapsed."""
        return (kind, component) in self.troubles


def _pieces(data: Observations, before: Parameters, after: Parameters) -> list[Piece]:
    if not isinstance(data, ProductObservations):
        names = {name: name for name in data.family.names}
        return [Piece(data, tuple(range(data.x.shape[1])), names, before, after)]
    family = data.family
    return [
        Piece(piece, part.columns, names, names.own(before), names.own(after))
        for piece, part, names in zip(data.pieces, family.parts, family.part_names, strict=True)
    ]


class Bell(NamedTuple):
    """What goes into one row's density under one Gaussian."""

    columns: Ints  # Those that count: filled, and not redundant.
    offset: Floats  # x - μ
    covariance: Floats
    log_determinant: float
    distance: float  # (x - μ)ᵀ Σ⁻¹ (x - μ)


def bell(data: GaussianObservations, parameters: Parameters, i: int, j: int) -> Bell:
    columns = data.kept[~np.isnan(data.values[i])]
    offset = (data.x[i] - parameters["means"][j])[columns]
    covariance = parameters["covariances"][j][np.ix_(columns, columns)]
    distance = float(offset @ np.linalg.solve(covariance, offset))
    return Bell(columns, offset, covariance, float(np.linalg.slogdet(covariance)[1]), distance)


def completed(data: GaussianObservations, parameters: Parameters, j: int) -> tuple[Floats, Floats]:
    """The rows as component j expects them, (n, d), and what stays uncertain, (n, d, d).

    For blank columns m and filled columns o, with B = Σ_mo Σ_oo⁻¹:
        E[x_m | x_o] = μ_m + B (x_o - μ_o),   Cov[x_m | x_o] = Σ_mm - B Σ_om.
    """
    mean, covariance = (value[j] for value in data.narrowed(parameters))
    rows, doubts = data.values.copy(), np.zeros((data.n, data.d, data.d))
    blank = np.isnan(rows)
    for m in np.unique(blank[blank.any(axis=1)], axis=0):
        alike = (blank == m).all(axis=1)
        across = covariance[np.ix_(~m, m)]
        slopes = np.linalg.solve(covariance[np.ix_(~m, ~m)], across)  # Bᵀ
        rows[np.ix_(alike, m)] = mean[m] + (rows[np.ix_(alike, ~m)] - mean[~m]) @ slopes
        doubts[np.ix_(alike, m, m)] = covariance[np.ix_(m, m)] - slopes.T @ across
    return rows, doubts


class Scatter(NamedTuple):
    """What goes into one component's covariance, over the columns that are not redundant."""

    offsets: Floats  # (n, d): from the new mean.
    doubts: Floats  # (n, d, d): the covariance of each row's blanks.
    imaginary: Floats  # (d, d): what the prior adds.
    total: Floats  # (d, d): W = Σ_i w_i r_ij (offset offsetᵀ + doubt) + imaginary


def scatter(data: GaussianObservations, piece: Piece, counts: Floats, j: int) -> Scatter:
    rows, doubts = completed(data, piece.before, j)
    offsets = rows - piece.after["means"][j, data.kept]
    imaginary = data.family.prior * from_diagonals(data.broad(counts.shape[1]))[j]
    total = (offsets.T * counts[:, j]) @ offsets + np.tensordot(counts[:, j], doubts, 1)
    return Scatter(offsets, doubts, imaginary, total + imaginary)


class Tally(NamedTuple):
    """A rate or probability is (Σ w r hits + prior_hits) / (Σ w r tries + prior_tries)."""

    hits: Floats  # (n,)
    tries: Floats  # (n,): 0 for a blank.
    prior_hits: float
    prior_tries: float


def tally(data: CountObservations | CategoricalObservations, entry: int) -> Tally:
    if isinstance(data, CategoricalObservations):
        cells = data.positions[np.repeat(np.arange(len(data.sizes)), data.sizes)[entry]]
        hits, tries = (cells == entry) * 1.0, (cells != BLANK) * 1.0
    else:
        trials = data.trials if isinstance(data, BinomialObservations) else 1
        hits, tries = np.nan_to_num(data.x[:, entry]), ~np.isnan(data.x[:, entry]) * float(trials)
    above, below = (
        data.prior * np.broadcast_to(part, (1, data.width))[0, entry]
        for part in data.fraction(data.imaginary)
    )
    return Tally(hits, tries, above, below)
