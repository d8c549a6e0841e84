"""Labels of any kind as codes, and the table of one labelling against another."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from emcore.arrays import Ints
from emcore.clustering.codes import coded as coded_as_seen

BLANK = -1  # The code of a row with no label.
LARGEST_TABLE = 4_000_000  # Cells.


class Undefined(ValueError):
    """A metric has no value for this clustering. The message says why."""


class Contingency(NamedTuple):
    counts: Ints  # (classes, clusters)
    classes: list[Any]  # The reference's values, one for each row of counts.
    clusters: list[Any]  # The labels' values, one for each column.


@dataclass(frozen=True, eq=False)
class Overlaps:
    """A contingency table without its zeros: at most one cell for each row of data."""

    classes: list[Any]
    clusters: list[Any]
    class_sizes: Ints
    cluster_sizes: Ints
    rows: Ints
    columns: Ints
    counts: Ints


def coded(labels: ArrayLike) -> tuple[list[Any], Ints]:
    """The distinct labels in order, and each row's position among them, or BLANK."""
    array = np.asarray(labels)
    if array.dtype.kind in "US" and not isinstance(labels, np.ndarray):
        array = np.asarray(labels, dtype=object)  # NumPy would turn a NaN among text into "nan".
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or len(array) == 0:
        raise ValueError("Labels must be one column, with one value for each row.")
    if array.dtype.kind in "OUST":
        return _coded_objects(array)
    if array.dtype.kind == "i" and int(array.max()) - int(array.min()) <= len(array):
        offsets = array.astype(np.intp) - int(array.min())  # Counting is quicker than sorting.
        present = np.bincount(offsets) > 0
        return (np.flatnonzero(present) + int(array.min())).tolist(), present.cumsum()[offsets] - 1
    filled = array == array
    codes = np.full(len(array), BLANK)
    values, codes[filled] = np.unique(array[filled], return_inverse=True)
    return values.tolist(), codes


def _coded_objects(array: NDArray[Any]) -> tuple[list[Any], Ints]:
    found, levels = coded_as_seen(array)
    values = [level for level in levels if level != ""]
    try:
        values = sorted(values)
    except TypeError:  # Numbers among text.
        values = sorted(values, key=str)
    places = {value: place for place, value in enumerate(values)}
    return values, np.array([*(places.get(level, BLANK) for level in levels), BLANK])[found]


def compacted(values: list[Any], codes: Ints) -> tuple[list[Any], Ints, Ints]:
    """Values and codes without the values that no row has, and how many rows each has."""
    sizes = np.bincount(codes, minlength=len(values))
    if sizes.all():
        return values, codes, sizes
    kept = np.flatnonzero(sizes)
    return [values[at] for at in kept], (sizes > 0).cumsum()[codes] - 1, sizes[kept]


def overlaps(reference: ArrayLike, labels: ArrayLike) -> Overlaps:
    (classes, rows), (clusters, columns) = coded(reference), coded(labels)
    if len(rows) != len(columns):
        raise ValueError(
            f"The reference has {len(rows)} rows and the labels have {len(columns)}. "
            "They must describe the same rows."
        )
    both = (rows != BLANK) & (columns != BLANK)
    if not both.any():
        raise Undefined("No row has both a reference label and a cluster.")
    if not both.all():
        rows, columns = rows[both], columns[both]
    classes, rows, class_sizes = compacted(classes, rows)
    clusters, columns, cluster_sizes = compacted(clusters, columns)
    keys = rows * len(clusters) + columns
    cells: NDArray[Any]
    if len(classes) * len(clusters) <= len(keys):
        table = np.bincount(keys)
        cells = np.flatnonzero(table)
        counts = table[cells]
    else:
        cells, counts = np.unique(keys, return_counts=True)
    rows, columns = np.divmod(cells, len(clusters))
    return Overlaps(classes, clusters, class_sizes, cluster_sizes, rows, columns, counts)


def contingency(reference: ArrayLike, labels: ArrayLike) -> Contingency:
    """How many rows of each reference class fall in each cluster."""
    found = overlaps(reference, labels)
    shape = len(found.classes), len(found.clusters)
    if shape[0] * shape[1] > LARGEST_TABLE:
        raise Undefined(
            f"{shape[0]:,} classes by {shape[1]:,} clusters is too large a table. "
            "Choose a label column with fewer different values."
        )
    counts = np.zeros(shape, dtype=np.intp)
    counts[found.rows, found.columns] = found.counts
    return Contingency(counts, found.classes, found.clusters)
