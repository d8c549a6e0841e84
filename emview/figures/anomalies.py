"""Unusual rows: where they lie beside the threshold, and whether there are more than chance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emcore import Gaussian, Mixture
from emcore.anomaly import AnomalyScale
from emcore.arrays import Floats, Ints, Parameters
from emcore.projection import density_at
from emview.anomalies import MOST_LISTED, Anomalies
from emview.figures import style
from emview.figures.gaussians import gaussian_columns, gaussian_stage
from emview.figures.histogram import SAMPLES, bars
from emview.figures.snapshots import spaced
from emview.figures.stage import Stage
from emview.options import Values
from emview.player.scene import Figure, Mark, Plot, Scene
from emview.runs import Run
from emview.wording import counted

GRID = 140
REACH = 0.6  # How far the view may extend beyond the contour, as a share of its width.
THRESHOLD_LINE = {"color": style.INK, "width": 1.6, "dash": "dash"}


def anomaly_scene(found: Anomalies, threshold: float, look: Values, names: Sequence[str]) -> Scene:
    run, tail = found.run, _tail(found, threshold)
    if set(gaussian_columns(run)) <= set(run.trace.method.redundant_columns):
        return style.single(tail)
    stage, rows = gaussian_stage(run, look), found.flagged(threshold)[:MOST_LISTED]
    return Scene(
        {"map": _Map(run, stage, threshold, rows).plot(), "tail": tail},
        ["map tail"],
        "minmax(0, 13fr) minmax(0, 7fr)",
        names=names,
        height=380,
        view=repr([run.key, stage.titles, threshold]),
    )


def level_in_view(run: Run, stage: Stage, threshold: float) -> float:
    """The log-density, along the stage's axes alone, under which a row scores above this."""
    model, parameters = run.trace.model, run.trace.parameters()
    if len(stage.titles) < len(run.inputs.columns):
        model, parameters = Mixture(Gaussian(), run.k), stage.projection.marginal(parameters)
    return AnomalyScale(model, parameters).log_density_at(threshold)


class _Map:
    def __init__(self, run: Run, stage: Stage, threshold: float, flagged: Ints) -> None:
        self.run, self.flagged = run, flagged
        self.marginal = stage.projection.marginal(run.trace.parameters())
        self.level = level_in_view(run, stage, threshold)
        self.box = _box_around(self.marginal, self.level)
        x = run.inputs.x[flagged][:, stage.columns]
        if np.count_nonzero(stage.projection.basis) > len(stage.titles):
            x = np.where(np.isnan(x), stage.projection.origin, x)  # As the stage places its rows.
        places = stage.projection.places(x).T  # Also of rows that the stage leaves out.
        self.places = _within_reach(places, self.box)
        self.moved = int((np.abs(self.places - places) > 0).any(axis=0).sum())
        self.stage = stage = replace(
            stage,
            places=_within_reach(stage.places, self.box),
            ranges=_within_reach(np.array(stage.ranges), self.box).tolist(),
        )
        self.ranges = [
            style.padded(np.nanmin([*drawn, *box, *own]), np.nanmax([*drawn, *box, *own]), 0.02)
            for drawn, box, own in zip(stage.ranges, self.box, self.places, strict=False)
        ]

    def plot(self) -> Plot:
        line = "level" if self.stage.flat else "contour"
        caption = f"ringed rows are those beyond the dashed {line}"
        if len(self.stage.titles) < len(self.run.inputs.columns):
            caption = f"rings use all columns and the {line} only this view, so they can disagree"
        if self.moved:
            caption = f"{counted(self.moved, 'far row')} at the edge; {caption}"
        data, layout, marks = self._line() if self.stage.flat else self._plane()
        return Plot("Threshold", data, layout, marks=marks, caption=caption)

    def _log_density(self, places: Floats) -> Floats:
        return density_at(places, self.run.k).scores(self.marginal).log_density

    def _marks(self, drawn: Floats, flagged: Floats) -> list[Mark]:
        stage, labels = self.stage, self.run.labels
        usual = stage.points(places=drawn[None], labels=labels[stage.rows][None], opacity=0.5)
        if len(self.flagged) == 0:
            return [usual]
        rare = replace(
            usual,
            places=flagged[None],
            labels=labels[self.flagged][None],
            rows=self.run.inputs.table_rows[self.flagged],
            opacity=1,
        )
        return [usual, rare, replace(rare, symbol="circle-open", size=rare.size + 7, rows=None)]

    def _plane(self) -> tuple[list[Figure], Figure, list[Mark]]:
        x, y, crossings = replace(self.stage, ranges=self.box).grid(GRID)
        above = (self._log_density(crossings) - self.level).reshape(GRID, GRID).clip(-20, 20)
        contour = {
            "type": "contour",
            "x": x,
            "y": y,
            "z": above,
            "autocontour": False,
            "contours": {"start": 0, "end": 0, "size": 1, "coloring": "none"},
            "line": THRESHOLD_LINE,
            "hoverinfo": "skip",
        }
        layout = replace(self.stage, ranges=self.ranges).layout()
        return [contour], layout, self._marks(self.stage.places, self.places)

    def _line(self) -> tuple[list[Figure], Figure, list[Mark]]:
        stage, inputs, limits = self.stage, self.run.inputs, self.ranges[0]
        x = np.unique([np.linspace(low, high, SAMPLES) for low, high in (limits, self.box[0])])
        curve = np.exp(self._log_density(x[:, None]))
        values = stage.projection.places(inputs.x[:, stage.columns])[:, 0]
        histogram, tallest = bars(values, inputs.weights, stage.ranges[0])
        top, level = 1.1 * max(tallest, min(curve.max(), 2 * tallest)), np.exp(self.level)
        beyond = np.flatnonzero(np.diff(curve < level, prepend=False, append=False)).reshape(-1, 2)
        shade = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "line": {"width": 0}}
        shapes = [
            shade | {"x0": x[first], "x1": x[stop - 1], "fillcolor": "rgba(213,94,0,0.09)"}
            for first, stop in beyond
        ]
        data = [
            histogram,
            {"x": x, "y": curve, "mode": "lines", "line": {"color": style.INK}},
            {"x": limits, "y": [level, level], "mode": "lines", "line": THRESHOLD_LINE},
        ]
        layout = replace(stage, ranges=[limits, [0, 1]]).layout() | {
            "yaxis": style.axis("density", range=[-0.13 * top, top]),
            "shapes": shapes,
        }
        heights = np.full(len(inputs.x), -0.06 * top)
        heights[stage.rows] = -0.12 * top * stage.places[1]
        drawn = np.stack([stage.places[0], heights[stage.rows]])
        return data, layout, self._marks(drawn, np.stack([self.places[0], heights[self.flagged]]))


def _within_reach(places: Floats, box: list[list[float]]) -> Floats:
    """One absurd row would otherwise squeeze all the others into a corner."""
    near = places.copy()
    for axis, (low, high) in enumerate(box):
        near[axis] = near[axis].clip(low - REACH * (high - low), high + REACH * (high - low))
    return near


def _box_around(marginal: Parameters, level: float) -> list[list[float]]:
    """Limits that hold the whole contour: on it, some component has at least 1/k of the level."""
    weights, means, covariances = (marginal[n] for n in ("weights", "means", "covariances"))
    log_volumes = np.linalg.slogdet(2 * np.pi * covariances)[1]
    peaks = np.log(np.maximum(len(weights) * weights, 1e-300)) - log_volumes / 2
    reach = np.sqrt(2 * np.maximum(peaks - level, 0)[:, None] * covariances.diagonal(0, 1, 2))
    lows, highs = (means - reach).min(axis=0), (means + reach).max(axis=0)
    return [style.padded(low, high, 0.02) for low, high in zip(lows, highs, strict=True)]


def _tail(found: Anomalies, threshold: float) -> Plot:
    """How many rows score at least so much, beside how many of the model's own rows would."""
    drawn = spaced(len(found.ranked) - 1, 300)
    scores, counts = found.scores[found.ranked][drawn], found.weights[found.ranked].cumsum()[drawn]
    total, least = counts[-1], counts[0] / 2
    # One absurd row would otherwise squeeze all the others against the axis.
    right = min(1.05 * max(scores[0], threshold + 0.5), max(12, 2 * np.log10(total / least)))
    data: list[Figure] = [
        {
            "x": [0, np.log10(total / least)],
            "y": [total, least],
            "name": "by chance",
            "mode": "lines",
            "line": {"color": style.FAINT, "width": 4},
        },
        {
            "x": np.minimum(scores, right),
            "y": counts,
            "name": "in the data",
            "mode": "lines+markers",
            "line": {"color": style.WARNING, "width": 1.5},
            "marker": {"size": 4},
        },
    ]
    limit = {"type": "line", "x0": threshold, "x1": threshold, "yref": "paper", "y0": 0, "y1": 1}
    layout = style.layout(
        style.axis("anomaly score", range=[0, 1.02 * right]),
        style.axis(
            "rows above it",
            type="log",
            range=np.log10([least, 1.3 * total]),
            dtick=1,
            exponentformat="none",
        ),
        shapes=[limit | {"line": THRESHOLD_LINE}],
        showlegend=True,
        legend={"orientation": "h", "y": 1.01, "yanchor": "bottom"},
        hovermode=False,
    )
    caption = f"scores over {right:.0f} at the edge" if scores[0] > right else ""
    return Plot("More than chance?", data, layout, caption=caption)
