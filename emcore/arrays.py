"""Array aliases, and the checks that turn a caller's input into arrays or a clear error."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Parameters = dict[str, NDArray[Any]]

EPSILON = float(np.finfo(np.float64).eps)
LARGEST_VALUE = 1e140  # Sums of squares of anything larger overflow.


class CellError(ValueError):
    """A fault in one cell. It keeps its place, so that a caller that passed on only some of its
    columns can name the cell in the whole table."""

    def __init__(self, row: int, column: int, problem: str) -> None:
        super().__init__(row, column, problem)
        self.row, self.column, self.problem = row, column, problem

    def __str__(self) -> str:
        return f"Row {self.row + 1}, column {self.column + 1} {self.problem}"


def is_blank(value: Any) -> bool:
    """Whether a cell is None, or does not equal itself, like NaN and pandas' NA and NaT."""
    same = value == value
    return value is None or not (same is True or same is np.True_)


def as_rows(x: ArrayLike) -> NDArray[Any]:
    """Return x as a read-only (n, d) array of any type. A writeable array is copied, so that
    editing it later cannot change a finished fit."""
    if isinstance(x, np.ma.MaskedArray):  # Masked cells are blanks.
        x = np.ma.filled(x.astype(np.float64 if x.dtype.kind in "biuf" else object), np.nan)
    try:
        rows = np.asarray(x)
        if rows.dtype.kind == "U" and not isinstance(x, np.ndarray):
            rows = np.array(x, dtype=object)  # NumPy would turn numbers and NaN into words too.
    except ValueError:
        raise ValueError("Every row of the data must have the same number of values.") from None
    if rows.ndim == 1:
        rows = rows[:, None]
    if rows.ndim != 2:
        raise ValueError(f"The data must be rows by columns, but it has {rows.ndim} dimensions.")
    if rows.size == 0:
        raise ValueError("The data is empty: there is nothing to fit.")
    if rows.flags.writeable or not isinstance(x, np.ndarray):  # A DataFrame lends a live view.
        rows = _column_major(rows)
        rows.flags.writeable = False
    return rows


def _column_major(rows: NDArray[Any]) -> NDArray[Any]:
    """A copy. Transposing a little at a time stays in cache, and is several times quicker."""
    copy = np.empty(rows.shape, rows.dtype, order="F")
    for some in slices(len(rows), max(256, 32_768 // rows.shape[1])):
        copy[some] = rows[some]
    return copy


def as_numbers(x: ArrayLike) -> Floats:
    """Return x as a read-only (n, d) float array in which NaN marks a blank."""
    rows = as_rows(x)
    if rows.dtype != np.float64:
        if rows.dtype.kind in "cmM":
            raise ValueError("The data must be real numbers; convert dates and times first.")
        try:
            rows = rows.astype(np.float64, order="F")
        except (TypeError, ValueError, OverflowError):
            rows = _numbers_by_cell(rows)
        rows.flags.writeable = False
    # Blanks make the quick test fail too.
    if not max(rows.max(), -rows.min()) <= LARGEST_VALUE and (np.abs(rows) > LARGEST_VALUE).any():
        row, column = np.argwhere(np.abs(rows) > LARGEST_VALUE)[0]
        problem = "which is too large to fit. Correct it or leave it blank."
        raise CellError(row, column, f"holds {rows[row, column]}, {problem}")
    return rows


def _numbers_by_cell(rows: NDArray[Any]) -> Floats:
    """The slow conversion, which knows every kind of blank and can name a faulty cell."""
    numbers = np.empty(rows.shape, order="F")
    for (row, column), value in np.ndenumerate(rows):
        try:
            numbers[row, column] = np.nan if is_blank(value) else float(value)
        except (TypeError, ValueError, OverflowError):
            problem = "but this method needs numbers. Correct it or leave it blank."
            raise CellError(row, column, f"holds {str(value)[:40]!r}, {problem}") from None
    return numbers


def as_row_weights(sample_weight: ArrayLike | None, n: int) -> Floats | None:
    """Check row weights. A row of weight w counts as w copies of the row."""
    if sample_weight is None:
        return None
    weights = as_shaped(sample_weight, (n,), "The row weights")
    if weights.min() < 0 or weights.sum() == 0:
        raise ValueError("Row weights must be zero or more, and at least one must be above zero.")
    return weights


def as_shaped(value: ArrayLike, shape: tuple[int, ...], what: str) -> Floats:
    """Return a finite float copy of value with this shape. Axes of length one may be left out."""
    try:
        array = np.array(value, dtype=np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{what} must be numbers, in the shape {shape}.") from None
    if array.squeeze().shape != tuple(size for size in shape if size != 1):
        raise ValueError(f"{what} must have the shape {shape}, not {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{what} must be finite numbers, with no blanks.")
    return array.reshape(shape)


def as_distribution(value: ArrayLike, shape: tuple[int, ...], what: str) -> Floats:
    """Check probabilities that sum to 1 along the last axis, as far as typed decimals can."""
    array = as_shaped(value, shape, what)
    totals = array.sum(axis=-1, keepdims=True)
    if array.min() < 0 or np.abs(totals - 1).max() > 0.011:
        raise ValueError(f"{what} must be zero or more and sum to 1.")
    return array if np.abs(totals - 1).max() < 1e-12 else array / totals


def as_start_rows(value: ArrayLike, k: int, n: int) -> Ints:
    rows = as_shaped(value, (k,), "The starting rows")
    if (rows != rows.round()).any() or rows.min() < 0 or rows.max() >= n:
        raise ValueError(f"The starting rows must be among the data's {n} rows.")
    return rows.astype(np.intp)


def as_count(value: object, what: str, least: int = 1) -> int:
    """Check a whole number such as k."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{what} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def as_prior(value: object) -> float:
    """Check the strength of a prior."""
    if not isinstance(value, int | float | np.integer | np.floating) or not 0 <= value < np.inf:
        raise ValueError(f"The prior must be zero or more, not {value!r}.")
    return float(value)


def require_distinct_rows(x: NDArray[Any], k: int) -> None:
    """Refuse to look for more clusters than the data has different rows."""
    seen: set[tuple[Any, ...]] = set()
    for rows in slices(len(x), 4 * k + 16):
        seen.update(tuple(None if is_blank(v) else v for v in row) for row in x[rows].tolist())
        if len(seen) >= k:
            return
    count = f"{len(seen)} distinct row" + "s" * (len(seen) != 1)
    most = f"{len(seen)} or fewer" if len(seen) > 1 else "1"
    raise ValueError(f"The data has only {count}, too few for {k} clusters. Choose k = {most}.")


def slices(n: int, size: int) -> Iterator[slice]:
    """Cut range(n) into consecutive slices of at most this size."""
    return (slice(start, min(start + size, n)) for start in range(0, n, size))


def log(values: Floats) -> Floats:
    """The logarithm, with log 0 = -inf and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(values)
