"""DBSCAN and OPTICS: clusters that spread from row to neighbouring row."""

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.clustering.dbscan import DBSCANClustering
from emcore.clustering.optics import OPTICSClustering
from emcore.clustering.result import NOISE
from emcore.distances import pairwise
from emview import wording
from emview.figures import style
from emview.figures.cluster_stage import placed, shows_everything
from emview.figures.finished_view import (
    MOST_NAMED,
    FinishedView,
    dots_and_crosses,
    level_line,
    some_points,
)
from emview.figures.regions import Layer
from emview.figures.snapshots import MOST_SLOTS
from emview.palette import colour
from emview.player.scene import Coarse, Cursor, Figure, Plot, Scene, Timeline, Track

MOST_BARS = 500


def evenly(last: int, count: int) -> Ints:
    """At most `count` of the numbers 0 to last, both ends included."""
    return np.unique(np.linspace(0, last, min(count, last + 1)).round().astype(np.intp))


class DBSCANView(FinishedView):
    @property
    def result(self) -> DBSCANClustering:
        assert isinstance(self.run.result, DBSCANClustering)
        return self.run.result

    def summary(self) -> str:
        return self.found(self.setting("radius"), self.setting("min_points", "points to a core"))

    def scene(self) -> Scene:
        result, rows = self.result, self.stage.rows
        waves = evenly(result.reached.max() + 1, MOST_SLOTS)  # How many are complete at each slot.
        labels = np.where(result.reached[rows] < waves[:, None], result.labels[rows], NOISE)
        marks = some_points(self.stage, result.noise[rows], labels, symbol="x-thin")
        for kind, mask, symbol in (
            ("core", result.core, None),
            ("border", result.border, "circle-open"),
        ):
            names = [f"{name}, {kind}" for name in self.names[:MOST_NAMED]]
            marks += some_points(self.stage, mask[rows], labels, symbol=symbol, names=names)
        data, tracks = self.neighbourhood(waves)
        caption = self.caption("● core  ○ border  × noise", "dashes show the radius" * bool(data))
        main = Plot("Clusters growing", data, self.stage.layout(), tracks, marks, caption)
        timeline = Timeline([f"Wave {wave:,} of {waves[-1]:,}" for wave in waves])
        sizes = self.sizes(cores=result.core, borders=result.border)
        return self.arranged(main, self.k_distances(), sizes, timeline)

    def neighbourhood(self, waves: Ints) -> Layer:
        """All that lies within the radius of the core that was reached last."""
        result, stage, inputs = self.result, self.stage, self.run.inputs
        if stage.flat or not shows_everything(stage) or not result.core.any():
            return [], []
        space = self.run.model.distance.space(inputs.x, inputs.labels)
        if space.points.shape[1] < 2 or not np.ptp(space.points, axis=0).all():
            return [], []
        angles = np.linspace(0, 2 * np.pi, 65)
        ring = np.column_stack([np.cos(angles), np.sin(angles)])
        ring *= result.radius / pairwise(np.zeros((1, 2)), ring, space.p).T
        cores = np.flatnonzero(result.core)
        cores = cores[result.reached[cores].argsort(kind="stable")]
        latest = cores[np.maximum(result.reached[cores].searchsorted(waves) - 1, 0)]
        rings = np.stack([placed(stage, space.restore(space.points[row] + ring)) for row in latest])
        trace = {"mode": "lines", "line": {"color": style.INK, "dash": "dot", "width": 1}}
        return [trace], [Track(0, name, Coarse(rings[:, :, j])) for j, name in enumerate("xy")]

    def k_distances(self) -> Plot:
        result = self.result
        heights, knee = result.k_distances, result.knee
        shown = np.union1d(evenly(len(heights) - 1, MOST_BARS), [knee])
        top = max(min(heights[-1], 4 * heights[knee]), result.radius)
        hover = {"hovertemplate": "%{x:,} rows are cores at radius %{y:.3g}<extra></extra>"}
        curve = {"x": shown + 1, "y": heights[shown], "mode": "lines", "line": {"color": colour(0)}}
        bend: Figure = {
            "x": [knee + 1],
            "y": [heights[knee]],
            "mode": "markers+text",
            "text": [f"knee<br>{wording.number(heights[knee], 3)}"],
            "textposition": "bottom right",  # Clear of the curve and of the automatic radius.
            "marker": {"color": style.WARNING, "size": 9},
        }
        right = max(1.02 * len(heights), 1.18 * (knee + 1))  # With room for the knee's label.
        layout = style.layout(
            style.axis("rows, the most crowded first", range=[0, right]),
            style.axis(f"distance that holds {result.min_points} rows", range=style.padded(0, top)),
            **level_line(result.radius, self.setting("radius")),
        )
        caption = "rows under the line are cores"
        return Plot("k-distances", [curve | hover, bend | hover], layout, caption=caption)


class OPTICSView(FinishedView):
    @property
    def result(self) -> OPTICSClustering:
        assert isinstance(self.run.result, OPTICSClustering)
        return self.run.result

    def summary(self) -> str:
        return self.found(self.setting("cut"), self.setting("min_points", "points to a core"))

    def scene(self) -> Scene:
        result, stage = self.result, self.stage
        n = len(result.ordering)
        visited = 1 + evenly(n - 1, MOST_SLOTS)
        turns = result.ordering.argsort()[stage.rows]
        labels = np.where(turns < visited[:, None], result.labels[stage.rows], NOISE)
        latest = placed(stage, self.run.inputs.x[result.ordering[visited - 1]])
        marks = dots_and_crosses(stage, labels)
        if not stage.flat:
            ring = {"rows": None, "symbol": "circle-open", "size": 20, "opacity": 1}
            marks.append(stage.points(places=latest[:, :, None], **ring))
        caption = self.caption("× noise")
        main = Plot("The walk through the rows", [], stage.layout(), [], marks, caption)
        timeline = Timeline([f"Visit {count:,} of {n:,}" for count in visited])
        return self.arranged(main, self.reachability(visited), self.sizes(), timeline)

    def reachability(self, visited: Ints) -> Plot:
        result = self.result
        heights: Floats = result.reachability[result.ordering]
        top = max(min(heights[1:].max(initial=0), 4 * result.cut), result.cut) or 1.0
        heights = np.minimum(heights, 1.1 * top)
        # Where a bar stands for several rows it shows the highest, so that no wall goes missing.
        groups = np.array_split(np.arange(len(heights)), min(len(heights), MOST_BARS))
        highest = np.array([group[heights[group].argmax()] for group in groups])
        bars = {
            "type": "bar",
            "x": np.array([group.mean() + 1 for group in groups]),
            "y": heights[highest],
            "width": np.array([len(group) * (0.85 if len(groups) < 80 else 1) for group in groups]),
            "marker": {
                "color": [colour(j) for j in result.labels[result.ordering[highest]]],
                "line": {"width": 0},
            },
        }
        layout = style.layout(
            style.axis("rows, in the order of the walk", range=[0, len(heights) + 1]),
            style.axis("reachability", range=[0, 1.1 * top]),
            dragmode=False,
            hovermode=False,
            **level_line(result.cut, self.setting("cut")),
        )
        reached = result.reachability[result.ordering[visited - 1]]
        texts = [wording.number(value, 3) for value in reached]
        cursor = Cursor(np.column_stack([visited, heights[visited - 1]]), texts)
        caption = "valleys under the cut are clusters; click to jump"
        return Plot("Reachability", [bars], layout, marks=[cursor], caption=caption)
