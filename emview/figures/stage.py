"""The flat view in which rows are drawn: which rows, along which axes, within which limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.projection import Projection, onto_columns, principal_plane
from emview.figures import style
from emview.inputs import Inputs, sample_of
from emview.player.scene import Figure, Points

MOST_POINTS = 5000
MOST_SHARES = 40_000  # Points × components in one step.
GOLDEN = 0.6180339887  # Its multiples spread evenly and without pattern.
PRINCIPAL = ""  # In place of a column's name.


@dataclass(frozen=True, eq=False)
class Stage:
    inputs: Inputs
    columns: list[int]  # The columns of inputs.x that the projection takes.
    projection: Projection
    titles: list[str]  # One title means one axis; the rows then get an arbitrary height.
    rows: Ints  # The drawn rows of inputs.x.
    places: Floats  # (2, drawn rows)
    ranges: list[list[float]]
    caption: str  # Says which rows are not drawn.

    @property
    def flat(self) -> bool:
        return len(self.titles) == 1

    def layout(self) -> Figure:
        x = style.axis(self.titles[0], range=self.ranges[0])
        y = style.axis(self.titles[-1], range=self.ranges[1], visible=not self.flat)
        return style.layout(x, y, hovermode=False)

    def points(self, **settings: Any) -> Points:
        """The drawn rows. Give `shares` or `labels` to colour them."""
        n = len(self.rows)
        size = 10 if n <= 60 else 7.5 if n <= 400 else 5.5 if n <= 1500 else 4
        usual: dict[str, Any] = {
            "places": self.places[None],
            "rows": self.inputs.table_rows[self.rows],
            "size": size,
            "opacity": 0.95 if n <= 400 else 0.75,
            "flat": self.flat,
        }
        return Points(**usual | settings)

    def grid(self, size: int) -> tuple[Floats, Floats, Floats]:
        """Ticks along both axes, and the (size², 2) places where they cross, x varying first."""
        x, y = (np.linspace(low, high, size) for low, high in self.ranges)
        return x, y, np.column_stack([np.tile(x, size), np.repeat(y, size)])


def chosen_axes(names: Sequence[str], axes: object) -> list[str]:
    """The two columns that the user asked for if the data has them, or the usual view."""
    pair = axes if isinstance(axes, list) and len(axes) == 2 else ["", ""]
    if pair[0] != pair[1] and all(name in names for name in pair):
        return pair
    return list(names) if len(names) <= 2 else [PRINCIPAL, PRINCIPAL]


def stage_for(
    inputs: Inputs,
    columns: Sequence[int],
    axes: object = None,
    *,
    k: int = 1,
    hidden: Sequence[int] = (),
    also: Floats | None = None,
    most: int = MOST_POINTS,
) -> Stage:
    """A view of these numeric columns.

    hidden: columns that add nothing, and so are no axes.
    also: points in these columns, such as means, to keep in view unless they are far away.
    """
    n, columns = len(inputs.x), list(columns)
    usable = {inputs.columns[c]: j for j, c in enumerate(columns) if c not in hidden}
    titles = chosen_axes(list(usable), axes)
    rows = sample_of(n, min(most, MOST_SHARES // k))
    x = inputs.x[rows][:, columns]
    if principal := titles[0] == PRINCIPAL:
        basis_rows = inputs.x[sample_of(n, MOST_POINTS)][:, columns]  # The same for every k.
        projection, shares = principal_plane(basis_rows, list(usable.values()))
        titles = [f"principal axis {j + 1} ({share:.0%})" for j, share in enumerate(shares)]
        # A row with some blanks is placed by the cells that it has.
        x = np.where(np.isnan(x) & ~np.isnan(x).all(axis=1, keepdims=True), projection.origin, x)
    else:
        projection = onto_columns(len(columns), [usable[name] for name in titles])

    places = projection.places(x)
    visible = np.isfinite(places.sum(axis=1))
    rows, places = rows[visible], places[visible]
    extra = np.empty((0, len(titles))) if also is None else projection.places(also)
    ranges = [_limits(along, more) for along, more in zip(places.T, extra.T, strict=True)]
    if len(titles) == 1:
        heights = 0.15 + 0.7 * (np.arange(len(rows)) * GOLDEN % 1)
        places, ranges = np.column_stack([places, heights]), [*ranges, [0.0, 1.0]]
    caption = ""
    if len(visible) < n:
        caption = f"{len(rows):,} of {n:,} rows drawn; the fit uses all"
    elif len(rows) < n:
        caption = f"{n - len(rows):,} with blanks here not drawn; the fit uses all rows"
    if principal and len(columns) < len(inputs.columns):
        drawn = f"{len(usable)} of {len(inputs.columns)} columns"
        sampled = f"{drawn}, {len(rows):,} rows drawn; the fit uses all"
        caption = sampled if len(rows) < n else f"{drawn} drawn; the fit uses all"
    return Stage(inputs, columns, projection, titles, rows, places.T, ranges, caption)


def _limits(values: Floats, extra: Floats) -> list[float]:
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    near = extra[np.abs(extra - (low + high) / 2) <= 1.5 * (high - low)]
    margin = 0.05 + 0.7 / np.sqrt(
        len(values) + 10
    )  # Few rows understate how far a cluster reaches.
    return style.padded(near.min(initial=low), near.max(initial=high), margin)
