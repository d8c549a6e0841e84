"""A Gaussian mixture on two axes: contours with the points, and the 3-D surface."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from emcore.arrays import Floats
from emcore.projection import density_at, ellipses
from emview.figures import style
from emview.figures.gaussians import StagedGaussians
from emview.figures.stage import Stage
from emview.inputs import sample_of
from emview.options import Values
from emview.player.scene import Centres, Coarse, Ellipses, Figure, Mark, Plot, Track

GRID = 60
MOST_SURFACE_POINTS = 500
CONTOUR_LEVELS = 9
SURFACE_COLOURS = [[0, "#b9c6d8"], [0.15, "#9db2d0"], [0.5, "#6f8cba"], [1, "#35507f"]]


def bytes_per_step(stage: Stage, k: int) -> int:
    solid = min(len(stage.rows), MOST_SURFACE_POINTS)
    return 2 * (k * len(stage.rows) + 2 * GRID**2 + (k + 1) * solid) + 180 * k


def contour_trace(x: Floats, y: Floats) -> Figure:
    """Contours of a `z` that runs from 0 to 1."""
    size = 1 / (CONTOUR_LEVELS + 1)
    return {
        "type": "contour",
        "x": x,
        "y": y,
        "zmin": 0,
        "zmax": 1,
        "autocontour": False,
        "contours": {"start": size, "end": 1 - size / 2, "size": size},
        # Each level is painted over the ones below, so one faint colour deepens towards a peak.
        "colorscale": [
            [0, style.CLEAR],
            [0.05, style.CLEAR],
            [0.1, "rgba(105,135,180,0.075)"],
            [1, "rgba(105,135,180,0.075)"],
        ],
        "line": {"color": "rgba(115,135,170,0.35)", "width": 0.7},
        "showscale": False,
        "hoverinfo": "skip",
    }


def surface_trace(x: Floats, y: Floats, top: float) -> Figure:
    return {
        "type": "surface",
        "x": x,
        "y": y,
        "cmin": 0,
        "cmax": top,
        "colorscale": SURFACE_COLOURS,
        "showscale": False,
        "hoverinfo": "skip",
        "contours": {name: {"highlight": False} for name in "xyz"},
        "lighting": {"ambient": 0.68, "diffuse": 0.5, "specular": 0.05},
    }


class Density:
    def __init__(self, staged: StagedGaussians) -> None:
        self.staged, self.stage = staged, staged.stage
        self.x, self.y, self.crossings = self.stage.grid(GRID)

    def _at(self, places: Floats) -> Floats:
        scorer = density_at(places, self.staged.run.k)
        return np.exp(self.staged.each(lambda marginal: scorer.scores(marginal).log_density))

    @cached_property
    def heights(self) -> Floats:
        return self._at(self.crossings).reshape(-1, GRID, GRID)

    @cached_property
    def top(self) -> float:
        """One scale for the whole run. A passing spike is cut off sooner than flatten the rest."""
        return float(min(self.heights.max(), 1.5 * self.heights[-1].max())) or 1.0

    def contours(self, look: Values, draggable: bool = True) -> Plot:
        staged = self.staged
        marks: list[Mark] = [self.stage.points(shares=Coarse(staged.shares))]
        if (truth := staged.truth(look)) is not None:
            marks.append(Ellipses(ellipses(truth)[None], dashed=True))
        marks += [
            Ellipses(staged.each(ellipses)),
            Centres(staged.each(lambda marginal: marginal["means"]), draggable),
        ]
        # Levels are even in the root of the density, so that low, wide components show too.
        levels = Coarse(np.sqrt(np.minimum(self.heights / self.top, 1)))
        return Plot(
            "Density contours",
            [contour_trace(self.x, self.y)],
            self.stage.layout(),
            [Track(0, "z", levels)],
            marks,
            self.stage.caption or "ellipses at 2σ",
        )

    def surface(self) -> Plot:
        stage, ceiling = self.stage, 1.05 * self.top
        plot = Plot(
            "Density in 3-D",
            [surface_trace(self.x, self.y, self.top)],
            style.layout_3d(
                stage.titles[0], stage.titles[1], "p(x)", [*stage.ranges, [0, ceiling * 1.03]]
            ),
            [Track(0, "z", Coarse(np.minimum(self.heights, ceiling)))],
            caption="drag to turn",
        )
        if len(stage.rows) == 0:
            return plot
        chosen = sample_of(len(stage.rows), MOST_SURFACE_POINTS)
        x, y = stage.places[:, chosen]
        # A little above the surface, which would otherwise swallow half of each point.
        lifted = np.minimum(self._at(np.column_stack([x, y])), ceiling) + 0.03 * self.top
        marker = {"size": 5 if len(x) <= 60 else 3, "line": {"width": 0}}
        points = {"type": "scatter3d", "mode": "markers", "x": x, "y": y, "marker": marker}
        tracks = [
            Track(1, "z", Coarse(lifted)),
            Track(1, "marker.color", Coarse(self.staged.shares[:, :, chosen]), "assigned", True),
        ]
        return replace(
            plot, data=[*plot.data, points | {"hoverinfo": "skip"}], tracks=[*plot.tracks, *tracks]
        )
