"""Strokes of the mouse as rows of a table."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from emcore.arrays import Floats
from emview.edits import Edits, edited
from emview.tables import Table, from_frame

Limits = list[list[float]]  # The low and high end of each axis.

CANVAS: Limits = [[0.0, 10.0], [0.0, 10.0]]
CANVAS_COLUMNS = ("x", "y")
PUFF = 30  # Points that the spray gives for a click.
FLOW = 220  # And for a drag as long as an axis.
MOST_POINTS = 2000  # In one stroke.


def can_draw_on(table: Table) -> bool:
    """A point has one or two coordinates, and they must be all that is fitted."""
    plain = all(table.roles[c] == "feature" and table.kind(c) != "date" for c in table.features)
    return plain and 1 <= len(table.features) <= 2


def stroke_points(stroke: Mapping[str, Any], limits: Limits, spread: float, seed: int) -> Floats:
    """(n, axes). spread: the spray's standard deviation as a share of each axis, or 0 for a pen."""
    low, high = np.array(limits).T
    path = np.array([stroke["x"], stroke["y"]], dtype=float).T[:, : len(limits)]
    if spread and len(path):
        # Evenly along the way, however quickly the mouse moved.
        along = np.append(0, np.linalg.norm(np.diff(path, axis=0) / (high - low), axis=1).cumsum())
        places = np.linspace(0, along[-1], int(np.clip(FLOW * along[-1], PUFF, MOST_POINTS)))
        path = np.column_stack([np.interp(places, along, x) for x in path.T])
        path += np.random.default_rng(seed).normal(size=path.shape) * spread * (high - low)
    path = path[((low <= path) & (path <= high)).all(axis=1)][:MOST_POINTS]
    decimals = [4 - math.ceil(math.log10(span)) for span in high - low]  # Finer than a pixel.
    return np.column_stack([x.round(d) for x, d in zip(path.T, decimals, strict=True)])


def new_drawing(points: Floats, name: str) -> Table:
    frame = pd.DataFrame(points, columns=CANVAS_COLUMNS)
    return from_frame(frame, name, dict.fromkeys(CANVAS_COLUMNS, "feature"))


def with_points(table: Table, columns: Sequence[str], points: Floats, name: str) -> Table:
    """A column of counts stays one, so that a model for counts still fits it."""
    cells = {}
    for column, values in zip(columns, points.T, strict=True):
        kind = table.kind(column) if len(table.frame) >= 10 else "number"  # Or it may be chance.
        ceiling = 1 if kind == "binary" else None
        cells[column] = values if kind == "number" else values.round().clip(0, ceiling)
    rows: Any = pd.DataFrame(cells).to_dict("records")
    return edited(table, Edits(added=rows), name)
