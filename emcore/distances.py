"""Distances. Each is a Minkowski distance after a change of coordinates, called its space."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import Bools, Floats, as_count, as_numbers, as_rows, as_shaped
from emcore.clustering.codes import Coded, as_classes, coded
from emcore.clustering.norms import pairwise, pairwise_squared

__all__ = [
    "EUCLIDEAN",
    "VDM",
    "Distance",
    "Mahalanobis",
    "Minkowski",
    "Space",
    "pairwise",
    "pairwise_squared",
]

MOST_VDM_CLASSES = 100  # Each class is one more coordinate for each column of categories.
NO_VARIANCE = 1e-12  # A share of the largest variance that only rounding could have made.


@dataclass(frozen=True, eq=False)
class Space:
    """The data in coordinates where the distance is `pairwise(points, points, p)`."""

    x: NDArray[Any] = field(repr=False)  # (n, d): the checked data, in its own units.
    points: Floats = field(repr=False)  # (n, e), with the origin amid the data (near its median).
    p: float
    transform: Callable[[NDArray[Any]], Floats] = field(repr=False)

    def embed(self, rows: ArrayLike) -> Floats:
        """Any rows, from the data's units into these coordinates."""
        return self.transform(as_rows_like(rows, self.x))

    def restore(self, points: Floats) -> Floats:
        """Points back in the data's units. A column of weight 0 comes back as its middle value."""
        if not isinstance(self.transform, Linear):
            raise ValueError("A point between categories has no value in the data's own units.")
        return self.transform.inverse(points)


@dataclass(frozen=True, eq=False)
class Linear:
    """x -> (x - origin) × scales, then @ matrix if there is one."""

    origin: Floats
    scales: Floats
    matrix: Floats | None = None

    def __call__(self, rows: NDArray[Any]) -> Floats:
        return self.stretched(np.subtract(complete_numbers(rows), self.origin, order="F"))

    @cached_property
    def is_shift(self) -> bool:
        return self.matrix is None and bool((self.scales == 1).all())

    def stretched(self, offsets: Floats) -> Floats:
        """The points at these offsets from the origin."""
        points = offsets if self.is_shift else offsets * self.scales
        return points if self.matrix is None else (self.matrix.T @ points.T).T

    def inverse(self, points: Floats) -> Floats:
        if self.matrix is not None:
            points = points @ np.linalg.pinv(self.matrix)
        return self.origin + points / np.where(self.scales > 0, self.scales, np.inf)


@dataclass(frozen=True)
class Distance(ABC):
    """A way to measure how far apart rows are. Each has an order, `p`."""

    needs_labels: ClassVar[bool] = False

    @abstractmethod
    def space(self, x: ArrayLike, labels: ArrayLike | None = None) -> Space:
        """Learn the coordinates from x. A label of None, NaN or the integer -1 is unknown."""


def _require_order(p: object) -> None:
    if not isinstance(p, Real) or not float(p) >= 1:
        raise ValueError(f"The order p must be 1 or more (infinity for Chebyshev), not {p!r}.")


@dataclass(frozen=True)
class Minkowski(Distance):
    """(Σ_u w_u |a_u - b_u|^p)^(1/p): Manhattan at p = 1, Euclidean at 2, Chebyshev at infinity.

    standardise: first divide each column by its standard deviation.
    """

    p: float = 2
    weights: tuple[float, ...] | None = None
    standardise: bool = False

    def __post_init__(self) -> None:
        _require_order(self.p)
        if self.weights is not None:
            weights = as_shaped(self.weights, (np.size(self.weights),), "The column weights")
            if (weights < 0).any() or not weights.any():
                raise ValueError("Column weights must be zero or more, and one must be above zero.")
            object.__setattr__(self, "weights", tuple(weights.tolist()))

    def space(self, x: ArrayLike, labels: ArrayLike | None = None) -> Space:
        rows = complete_numbers(x)
        origin = middle(rows)
        offsets = np.subtract(rows, origin, order="F")
        scales = _unit_scales(offsets) if self.standardise else np.ones(len(origin))
        if self.weights is not None:
            weights = as_shaped(self.weights, origin.shape, "The column weights")
            scales *= np.where(weights > 0, weights ** (1 / self.p), 0)
        transform = Linear(origin, scales)
        return Space(rows, transform.stretched(offsets), self.p, transform)


EUCLIDEAN = Minkowski()


@dataclass(frozen=True)
class VDM(Distance):
    """The value difference metric: categories are alike when their rows have alike labels.

    A category becomes the point (share of its rows in class 1, in class 2, ...).
    categorical: the columns, from 0, that hold categories; None for all. The rest are numbers,
    which makes this MinkovDM. standardise applies to those.
    """

    p: float = 2
    categorical: tuple[int, ...] | None = None
    standardise: bool = False
    needs_labels: ClassVar[bool] = True

    def __post_init__(self) -> None:
        _require_order(self.p)
        if self.categorical is not None:
            listed = np.ravel(self.categorical).tolist()
            columns = {as_count(u, "A column of categories", least=0) for u in listed}
            object.__setattr__(self, "categorical", tuple(sorted(columns)))

    def space(self, x: ArrayLike, labels: ArrayLike | None = None) -> Space:
        rows = as_mixed_rows(x)
        n, d = rows.shape
        classes = as_classes(labels, n, "The VDM distance")
        if not 2 <= len(classes.levels) <= MOST_VDM_CLASSES:
            raise ValueError(
                f"The VDM distance needs 2 to {MOST_VDM_CLASSES} different labels, not "
                f"{len(classes.levels)}. Choose another label column."
            )
        listed = range(d) if self.categorical is None else self.categorical
        if max(listed, default=0) >= d:
            raise ValueError(f"There is no column {max(listed) + 1}: the data has {d}.")
        categories = complete_categories(rows)
        shares = {u: _class_shares(categories[u], classes) for u in listed}
        numeric = [u for u in range(d) if u not in shares]
        scaled = Minkowski(standardise=self.standardise)
        linear = scaled.space(rows[:, numeric]).transform if numeric else None
        transform = _Mixed(numeric, linear, shares)
        return Space(rows, transform(rows), self.p, transform)


@dataclass(frozen=True, eq=False)
class _Mixed:
    numeric: list[int]
    linear: Callable[[NDArray[Any]], Floats] | None
    shares: dict[int, tuple[dict[Any, int], Floats]]

    def __call__(self, rows: NDArray[Any]) -> Floats:
        categories = complete_categories(rows)
        parts = [] if self.linear is None else [self.linear(rows[:, self.numeric])]
        for u, (positions, table) in self.shares.items():
            codes, levels = categories[u]
            parts.append(table[[positions.get(level, -1) for level in levels]][codes])
        return np.asfortranarray(np.hstack(parts))


def _class_shares(column: Coded, classes: Coded) -> tuple[dict[Any, int], Floats]:
    """Each category's row in a table of m_{a,i} / m_a, less the shares among all rows.

    A category never seen with a label says nothing about the classes, so it lies at those overall
    shares. The last row is for new categories.
    """
    known = classes.codes >= 0
    counts = np.zeros((len(column.levels) + 1, len(classes.levels)))
    np.add.at(counts, (column.codes[known], classes.codes[known]), 1)
    sizes = counts.sum(axis=1, keepdims=True)
    table = (counts / np.maximum(sizes, 1) - counts.sum(axis=0) / known.sum()) * (sizes > 0)
    return {level: position for position, level in enumerate(column.levels)}, table


@dataclass(frozen=True)
class Mahalanobis(Distance):
    """√((a - b)ᵀ S⁻¹ (a - b)), where S is the covariance within classes, pooled.

    Directions in which rows of one class differ count for less. Constant columns, and columns that
    follow from others, add nothing.
    """

    p: ClassVar[float] = 2
    needs_labels: ClassVar[bool] = True

    def space(self, x: ArrayLike, labels: ArrayLike | None = None) -> Space:
        rows = complete_numbers(x)
        codes, levels = as_classes(labels, len(rows), "The Mahalanobis distance")
        origin = middle(rows)
        scales = _unit_scales(rows - origin)
        unit = (rows - origin) * scales
        _, lengths, directions = np.linalg.svd(unit - unit.mean(axis=0), full_matrices=False)
        basis = directions[lengths**2 > NO_VARIANCE * lengths[0] ** 2].T
        if not basis.size:
            raise ValueError("Every row is the same, so there is no distance to learn.")
        within, codes = unit[codes >= 0] @ basis, codes[codes >= 0]
        sums = np.column_stack([np.bincount(codes, column) for column in within.T])
        within -= (sums / np.bincount(codes)[:, None])[codes]
        _, spreads, axes = np.linalg.svd(within, full_matrices=False)
        freedom = len(codes) - len(levels)
        if freedom < basis.shape[1] or spreads[-1] <= NO_VARIANCE * lengths[0]:
            raise ValueError(
                "The Mahalanobis distance cannot be learned: in some direction, rows with the same "
                "label never differ. Label more rows, use fewer columns, or leave out any column "
                "that follows from the label."
            )
        transform = Linear(origin, scales, basis @ axes.T * (np.sqrt(freedom) / spreads))
        return Space(rows, transform(rows), self.p, transform)


def middle(rows: Floats) -> Floats:
    """A value from the middle of each column. Unlike the mean it ignores outliers, and taking it
    away keeps whole numbers whole, so that ties stay ties."""
    sample = np.sort(rows[:: 1 + len(rows) // 1000], axis=0)
    origin: Floats = sample[len(sample) // 2].copy()
    return origin


def _unit_scales(centred: Floats) -> Floats:
    deviations = centred.std(axis=0)
    return 1 / np.where(deviations > 0, deviations, 1)


def as_mixed_rows(x: ArrayLike) -> NDArray[Any]:
    """`as_rows`, but a list that mixes text with numbers or NaN does not turn them into text."""
    rows = as_rows(x)
    return as_rows(np.array(x, dtype=object)) if rows.dtype.kind == "U" else rows


def as_rows_like(rows: ArrayLike, x: NDArray[Any]) -> NDArray[Any]:
    """Check that new rows have the columns of x."""
    new = as_mixed_rows(rows)
    if new.shape[1] != x.shape[1]:
        raise ValueError(f"The rows must have {x.shape[1]} columns, not {new.shape[1]}.")
    return new


def complete_numbers(x: ArrayLike) -> Floats:
    rows = as_numbers(x)
    if np.isnan(rows.sum()):
        _refuse_blanks(np.isnan(rows))
    return rows


def complete_categories(rows: NDArray[Any]) -> list[Coded]:
    columns = [coded(column) for column in rows.T]
    _refuse_blanks(np.column_stack([column.codes < 0 for column in columns]))
    return columns


def _refuse_blanks(blank: Bools) -> None:
    if blank.any():
        row, column = np.unravel_index(blank.argmax(), blank.shape)
        raise ValueError(
            f"Row {row + 1}, column {column + 1} is blank, and a distance needs every value. "
            "Leave out rows with blanks, or use a mixture model, which handles them."
        )
