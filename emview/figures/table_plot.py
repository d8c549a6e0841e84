"""A table before any fit: its rows coloured by label, or the counts of its words."""

from dataclasses import replace

import numpy as np

from emview.drawing import CANVAS, CANVAS_COLUMNS, Limits
from emview.figures import style
from emview.figures.histogram import bars
from emview.figures.stage import MOST_POINTS, Stage, stage_for
from emview.inputs import gather, sample_of
from emview.palette import NEUTRAL, PALETTE, colour
from emview.player.scene import Figure, Plot
from emview.tables import Table

MOST_CELLS = 400_000
MOST_WORDS = 20
MOST_WORD_COLUMNS = 12


def table_stage(table: Table, axes: object, limits: Limits | None = None) -> Stage:
    """The numeric features. limits: in place of those that fit the rows."""
    n, features = len(table.frame), table.columns("feature")
    rows = sample_of(n, min(MOST_POINTS, MOST_CELLS // len(features)))
    inputs = replace(gather(replace(table, frame=table.frame.iloc[rows]), features), rows=rows)
    stage = stage_for(inputs, range(len(features)), axes)
    caption = f"a sample of {len(stage.rows):,} of {n:,} rows" * (len(rows) < n)
    if not caption and len(stage.rows) < n:
        caption = f"{n - len(stage.rows):,} with blanks here not drawn"
    ranges = stage.ranges if limits is None else [*limits, *stage.ranges[len(limits) :]]
    return replace(stage, ranges=ranges, caption=caption)


def rows_plot(table: Table, stage: Stage) -> Plot:
    inputs, layout, title = stage.inputs, stage.layout(), "Rows"
    data: list[Figure] = []
    points = stage.points()
    if inputs.labels is not None and 0 < len(inputs.label_names) <= len(PALETTE):
        title = f"Rows by {table.columns('label')[0][:40]}"
        points = replace(points, labels=inputs.labels[stage.rows][None], names=inputs.label_names)
        data = [_legend_entry(name, j) for j, name in enumerate(inputs.label_names)]
        legend = {"orientation": "h", "y": 1, "yanchor": "bottom"}
        still = {"itemclick": False, "itemdoubleclick": False}
        layout |= {"showlegend": True, "legend": legend | still}
    if stage.flat and len(stage.rows):
        histogram, top = bars(inputs.x[:, 0], inputs.weights, stage.ranges[0])
        top = top or 1.0
        strip = np.stack([stage.places[0], -0.14 * top * stage.places[1]])
        points = replace(points, places=strip[None])
        data.append(histogram | {"showlegend": False})
        layout["yaxis"] = style.axis("density", range=[-0.15 * top, 1.1 * top])
    return Plot(title, data, layout, marks=[points], caption=stage.caption)


def _legend_entry(name: str, j: int) -> Figure:
    marker = {"color": colour(j), "size": 9}
    return {"x": [None], "y": [None], "mode": "markers", "marker": marker} | {
        "name": style.plain(name, 20)
    }


def blank_canvas() -> Plot:
    x, y = (style.axis(name, range=ends) for name, ends in zip(CANVAS_COLUMNS, CANVAS, strict=True))
    return Plot("Blank canvas", [], style.layout(x, y, hovermode=False))


def words_plot(table: Table) -> Plot:
    """A bar for each column of categories, divided among its commonest values."""
    columns = table.columns("category")
    shown, data = columns[:MOST_WORD_COLUMNS], []
    for place, name in enumerate(shown):
        counts = table.frame[name].value_counts().head(MOST_WORDS)
        data.append(
            {
                "type": "bar",
                "orientation": "h",
                "x": counts.to_numpy(dtype=float),
                "y": [place] * len(counts),
                "text": [style.plain(word, 20) for word in counts.index],
                "textposition": "inside",
                "insidetextanchor": "middle",
                "textangle": 0,
                "textfont": {"color": style.INK},
                "marker": {"color": colour(0, 0.18), "line": {"color": NEUTRAL, "width": 1}},
                "hovertemplate": "%{text}: %{x:,}<extra></extra>",
            }
        )
    names = [style.plain(name, 18) for name in shown]
    y = style.axis(tickvals=list(range(len(shown))), ticktext=names, autorange="reversed")
    layout = style.layout(style.axis("rows"), y, barmode="stack", dragmode=False)
    caption = f"the first {len(shown)} of {len(columns)} columns" * (len(shown) < len(columns))
    return Plot("Commonest values", data, layout, caption=caption)
