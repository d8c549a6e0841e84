"""Numeric data as the Gaussian family sees it: scales, blanks, features and checks."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from emcore.arrays import LARGEST_VALUE, Floats, Ints, Parameters, as_shaped
from emcore.families.base import Observations
from emcore.families.gaussian import guard, redundancy
from emcore.families.gaussian.exact import GapGroup, Gaussians, gap_groups
from emcore.families.gaussian.moments import Features
from emcore.families.gaussian.structures import Structure, diagonals, from_diagonals, symmetric
from emcore.families.gaussian.sweep import Factored, GaussianSweep

if TYPE_CHECKING:
    from emcore.families.gaussian.family import Gaussian

MOST_FEATURE_COLUMNS = 40  # Beyond this, d²/2 features cost more than differences do.


class Gaps(NamedTuple):
    """The rows of one block that have blanks."""

    rows: Ints
    values: Floats
    groups: list[GapGroup]  # Positions count within `rows`.

    @property
    def in_block(self) -> list[GapGroup]:
        return [group._replace(rows=self.rows[group.rows]) for group in self.groups]


NO_GAPS = Gaps(np.empty(0, dtype=np.intp), np.empty((0, 0)), [])


class GaussianObservations(Observations):
    """`x` and the parameters have every column; `values` and the sweeps only those that count."""

    family: "Gaussian"

    def __init__(self, family: "Gaussian", x: Floats, weights: Floats | None) -> None:
        super().__init__(family, x, weights)
        self.structure = Structure.named(family.covariance)
        self.kept = np.array([j for j in range(x.shape[1]) if j not in family.redundant], np.intp)
        self.values = x[:, self.kept] if family.redundant else x
        self.d = len(self.kept)
        self.has_blanks = bool(np.isnan(self.values.sum()))
        self.centre, self.variances = _centres_and_variances(self.values, weights)
        self.features = None
        if self.structure.axis_aligned or self.d <= MOST_FEATURE_COLUMNS:
            self.features = Features(
                self.values, self.centre, self.structure.axis_aligned, self.has_blanks
            )
        self.latest: Factored | None = None
        self._gaps: dict[tuple[int, int], Gaps] = {}

    def features_for(self, gaussians: Gaussians) -> Features | None:
        """The features, if they suit these Gaussians and beat the k × d differences."""
        if self.features is None or self.features.axis_aligned != gaussians.axis_aligned:
            return None
        few_columns = self.d <= max(16, 5 * len(gaussians.means))
        return self.features if few_columns or gaussians.axis_aligned else None

    def sweep(self, parameters: Parameters) -> GaussianSweep:
        width = parameters["means"].shape[1]
        if width != self.x.shape[1]:
            raise ValueError(f"The model has {width} columns, but the data has {self.x.shape[1]}.")
        return GaussianSweep(self, parameters)

    @property
    def values_per_row(self) -> int:
        # Blanks add a fixed cost to each block, which outweighs leaving the cache.
        count = 8 * self.d if self.features is None else self.features.count
        return count // 8 if self.has_blanks else count

    @property
    def redundant_columns(self) -> tuple[int, ...]:
        return self.family.redundant

    def release(self) -> None:
        self._gaps, self.latest = {}, None
        if self.features is not None:
            self.features.release()

    def gaps(self, rows: slice) -> Gaps:
        if not self.has_blanks:
            return NO_GAPS
        key = rows.start, rows.stop
        if key not in self._gaps:
            blank = np.isnan(self.values[rows])
            gappy = np.flatnonzero(blank.any(axis=1))
            values = np.asfortranarray(self.values[rows][gappy])
            self._gaps[key] = Gaps(gappy, values, gap_groups(blank[gappy]))
        return self._gaps[key]

    def diagonal(self, covariances: Floats) -> bool:
        """Whether the diagonal formulas apply. Fixed covariances may break the structure."""
        return self.structure.axis_aligned and (
            np.count_nonzero(covariances) == len(covariances) * self.d
        )

    @cached_property
    def units(self) -> Floats:
        """(d,): the variances that count as equal, for structures that compare columns."""
        rescale = self.family.standardise or self.structure.unit_free
        return self.variances if rescale else np.ones(self.d)

    @cached_property
    def floor(self) -> Floats:
        """(d,): the least variance that a component may have in each column."""
        floor = guard.FLOOR_SHARE * np.array([guard.resolution(c) for c in self.values.T]) ** 2
        return (floor / self.units).min() * self.units if self.structure.shape == "I" else floor

    @cached_property
    def rough_floor(self) -> Floats:
        """No lower than the floor, and found without sorting every row."""
        ends = np.sort(self.values[:: 1 + self.n // 64], axis=0)
        gaps = ends[1:] - ends[:-1]
        real = gaps > guard.NOISE * np.abs(ends[1:])
        steps = gaps.min(axis=0, where=real, initial=np.inf)
        if np.isinf(steps).any():
            return self.floor
        spans = np.sqrt(self.n * self.variances)
        return np.maximum(guard.FLOOR_SHARE * steps**2, np.maximum(1e-30 * spans**2, 1e-290))

    def constrained(self, spreads: Floats, sizes: Floats, previous: Floats) -> Floats:
        """The best covariances that have the family's structure."""
        if self.structure.code in ("VVV", "EEE"):  # The same in any units.
            return self.structure.estimate(spreads, sizes, previous, 0.0)
        units = np.outer(np.sqrt(self.units), np.sqrt(self.units))
        clear = self.structure.axis_aligned and (diagonals(spreads) > self.rough_floor).all()
        least = 0.0 if clear else 1e-6 * float((self.floor / self.units).min())
        return self.structure.estimate(spreads / units, sizes, previous / units, least) * units

    def broad(self, k: int) -> Floats:
        """(k, d): the variances of k components that share the data's volume equally."""
        return np.tile(self.variances / k ** (2 / self.d), (k, 1))

    def narrowed(self, parameters: Parameters) -> tuple[Floats, Floats]:
        """Means and covariances without the redundant columns."""
        means, covariances = parameters["means"], parameters["covariances"]
        if not self.family.redundant:
            return means, covariances
        return means[:, self.kept], covariances[:, self.kept[:, None], self.kept]

    def widened(
        self, means: Floats, covariances: Floats, before: Parameters, fixed: frozenset[str]
    ) -> Parameters:
        """Parameters for every column, with redundant ones as the others imply."""
        if not self.family.redundant:
            return {"means": means, "covariances": covariances}
        slopes, intercepts = self._regression
        wide = {
            "means": means @ slopes + intercepts,
            "covariances": slopes.T @ covariances @ slopes,
        }
        return {name: before[name] if name in fixed else wide[name] for name in wide}

    @cached_property
    def _regression(self) -> tuple[Floats, Floats]:
        return redundancy.regression(self.x, self.kept, _centres_and_variances(self.x, None)[0])

    def points(self, rows: slice) -> Floats:
        points = (self.values[rows] - self.centre) / np.sqrt(self.variances)
        return np.nan_to_num(points, copy=False) if self.has_blanks else points

    def around(self, rows: Ints) -> Parameters:
        means = np.where(np.isnan(self.values[rows]), self.centre, self.values[rows])
        spreads = from_diagonals(self.broad(len(rows)))
        covariances = self.constrained(spreads, np.ones(len(rows)), spreads)
        return self.widened(means, covariances, {}, frozenset())

    def checked(self, values: Mapping[str, ArrayLike], k: int, fixed: frozenset[str]) -> Parameters:
        width, checked = self.x.shape[1], {}
        if "means" in values:
            checked["means"] = as_shaped(values["means"], (k, width), "The means")
            if np.abs(checked["means"]).max() > LARGEST_VALUE:
                raise ValueError("The means are too large. Start them nearer to the data.")
        if "covariances" in values:
            full = as_covariances(values["covariances"], k, width)
            given = full[:, self.kept[:, None], self.kept]
            least = np.full((k, self.d), 1e-295)
            if not guard.exceeds(given, least, axis_aligned=False):
                sound = [guard.exceeds(one[None], least[:1], axis_aligned=False) for one in given]
                raise ValueError(
                    f"Covariance {sound.index(False) + 1} is not positive definite: variances "
                    "must be above zero, and correlations between -1 and 1."
                )
            if "covariances" not in fixed and self.structure.code != "VVV":
                # A start outside the structure would make the first step look like a fall.
                nearest = self.constrained(given, np.ones(k), given)
                scale = np.sqrt(diagonals(given))
                if np.abs((nearest - given) / scale[:, :, None] / scale[:, None, :]).max() > 1e-6:
                    full = self.widened(self.broad(k), nearest, {}, frozenset())["covariances"]
            checked["covariances"] = full
        return checked

    def n_parameters(self, k: int, fixed: frozenset[str]) -> int:
        counts = {"means": k * self.d, "covariances": self.structure.n_parameters(k, self.d)}
        return sum(count for name, count in counts.items() if name not in fixed)

    def log_prior(self, parameters: Parameters) -> float:
        """An inverse-Wishart kernel, -s/2 (log|Σ| + tr(Σ⁻¹Λ)), shifted to peak at 0 when Σ = Λ."""
        if not self.family.prior:
            return 0.0
        covariances = self.narrowed(parameters)[1]
        broad = self.broad(len(covariances))
        excess = guard.cost(covariances, from_diagonals(broad)) - np.log(broad).sum(axis=1) - self.d
        return -0.5 * self.family.prior * float(excess.sum())

    def optimism(self, sizes: Floats, fixed: frozenset[str]) -> float:
        """A Gaussian's p parameters overstate the likelihood of n rows by p n / (n - d - 2) on
        average. This is the part beyond p, which only small components have."""
        if "covariances" in fixed or self.structure.volume == "E":
            return 0.0
        d = self.d if self.structure.code == "VVV" else 1
        own = (
            self.d + self.structure.n_parameters(2, self.d) - self.structure.n_parameters(1, self.d)
        )
        return float((own * (d + 2) / np.maximum(sizes + self.family.prior - d - 2, 0.5)).sum())

    def shortage(self, k: int, fixed: frozenset[str]) -> str | None:
        needed = {"VVV": k * (self.d + 1), "EVV": k * (self.d + 1)}.get(
            self.structure.code, k + (1 if self.structure.axis_aligned else self.d)
        )
        if "covariances" in fixed or self.family.prior or self.n >= needed:
            return None
        simpler = "" if self.structure.axis_aligned else "diagonal or spherical covariances, "
        return f"This model needs {needed} rows or more. Use {simpler}fewer columns or a smaller k."


def _centres_and_variances(x: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Of each column's filled cells. A column with no spread gets a variance of 1."""
    centres, variances = np.zeros(x.shape[1]), np.ones(x.shape[1])
    for j, column in enumerate(x.T):
        shares = weights
        if np.isnan(column.sum()):
            filled = ~np.isnan(column)
            column, shares = column[filled], None if weights is None else weights[filled]
        total = len(column) if shares is None else shares.sum()
        if total > 0:
            centres[j] = (column if shares is None else column * shares).sum() / total
            squares = np.square(column - centres[j])
            variances[j] = (squares if shares is None else squares * shares).sum() / total or 1.0
    return centres, variances


def as_covariances(value: ArrayLike, k: int, d: int) -> Floats:
    """(k, d, d) from that, from one (d, d) matrix for all, or from one variance."""
    shape = np.array(value, dtype=object).shape
    if shape == ():
        covariances = np.tile(as_shaped(value, (), "The covariances") * np.eye(d), (k, 1, 1))
    elif shape == (d, d):
        covariances = np.tile(as_shaped(value, (d, d), "The covariances"), (k, 1, 1))
    else:
        covariances = as_shaped(value, (k, d, d), "The covariances")
    scale = np.sqrt(np.abs(diagonals(covariances)))
    skew = np.abs(covariances - covariances.swapaxes(1, 2))
    if (skew > 1e-6 * scale[:, :, None] * scale[:, None, :]).any():
        raise ValueError("Each covariance must be symmetric: entry (i, j) must equal entry (j, i).")
    return symmetric(covariances)
