"""DENCLUE: rows climbing the density."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from emcore.arrays import Floats
from emcore.clustering.denclue import DENCLUEClustering
from emcore.clustering.kernel_density import kernel_sums
from emview.figures import style
from emview.figures.cluster_stage import placed, shows_everything
from emview.figures.density import GRID, MOST_SURFACE_POINTS, contour_trace, surface_trace
from emview.figures.finished_view import FinishedView, dots_and_crosses, level_line
from emview.inputs import sample_of
from emview.palette import colour
from emview.player.scene import Coarse, Figure, Plot, Scene, Timeline, Track

MOST_PEAKS = 40


class DENCLUEView(FinishedView):
    @property
    def result(self) -> DENCLUEClustering:
        assert isinstance(self.run.result, DENCLUEClustering)
        return self.run.result

    def summary(self) -> str:
        return self.found(self.setting("bandwidth"), self.setting("threshold"))

    def density(self, places: Floats) -> Floats:
        """At (n, 2) places in the view. With hidden columns it is the marginal density."""
        space, stage, width = self.result.space, self.stage, len(self.stage.titles)
        steps = self.result.bandwidth * np.eye(space.points.shape[1])
        axes = (space.restore(steps) - space.restore(0 * steps)) @ stage.projection.basis
        return kernel_sums(placed(stage, space.x)[:, :width], places[:, :width], axes)

    @cached_property
    def climbs(self) -> Floats:
        """(slots, drawn rows, 2). As moves from each row, so a column of weight 0 stays put."""
        stages = [placed(self.stage, stage[self.stage.rows]) for stage in self.result.stages]
        climbs: Floats = self.stage.places.T + (np.array(stages) - stages[0])
        return climbs

    def scene(self) -> Scene:
        steps = self.result.stage_steps
        timeline = Timeline([f"Step {step} of {steps[-1]}" for step in steps])
        if self.stage.flat:
            return self.arranged(self.curve(), self.peaks(), self.sizes(), timeline)
        x, y, crossings = self.stage.grid(GRID)
        heights = self.density(crossings).reshape(GRID, GRID)
        pictures = self.contours(x, y, heights), self.surface(x, y, heights)
        return self.arranged(*pictures, self.sizes(), timeline)

    def climbing(self, data: list[Figure], layout: Figure, places: Floats, hint: str) -> Plot:
        labels = self.result.labels[None, self.stage.rows]
        climbers = self.stage.points(places=Coarse(places.swapaxes(1, 2)), labels=labels, rows=None)
        homes = [replace(dots, opacity=0.4) for dots in dots_and_crosses(self.stage, labels)]
        marks = [*homes, replace(climbers, size=climbers.size + 1.5)]
        caption = self.caption("pale where they started", hint)
        return Plot("Rows climbing the density", data, layout, [], marks, caption)

    def contours(self, x: Floats, y: Floats, heights: Floats) -> Plot:
        data = [contour_trace(x, y) | {"z": Coarse(np.sqrt(heights / heights.max()))}]
        hint = "the density is as seen in this plane"
        if shows_everything(self.stage):
            level, hint = self.result.threshold, "the dotted line is the threshold"
            edge = {
                "z": Coarse(heights),
                "zmax": float(heights.max()),
                "contours": {"start": level, "end": level, "size": level, "coloring": "none"},
                "line": {"color": style.INK, "dash": "dot", "width": 1},
            }
            data.append(contour_trace(x, y) | edge)
        return self.climbing(data, self.stage.layout(), self.climbs, hint)

    def surface(self, x: Floats, y: Floats, heights: Floats) -> Plot:
        stage = self.stage
        chosen = sample_of(len(stage.rows), MOST_SURFACE_POINTS)
        climbs = self.climbs[:, chosen]
        up = self.density(climbs.reshape(-1, 2)).reshape(len(climbs), -1)
        top = float(max(heights.max(), up.max()))
        colours = [colour(j) for j in self.result.labels[stage.rows[chosen]]]
        marker = {"size": 5 if len(chosen) <= 60 else 3.5, "color": colours, "line": {"width": 0}}
        points = {"type": "scatter3d", "mode": "markers", "marker": marker, "hoverinfo": "skip"}
        along = {"x": climbs[:, :, 0], "y": climbs[:, :, 1], "z": up + 0.02 * top}
        return Plot(
            "Density in 3-D",
            [surface_trace(x, y, top) | {"z": Coarse(heights)}, points],
            style.layout_3d(
                stage.titles[0], stage.titles[1], "f", [*stage.ranges, [0, 1.08 * top]]
            ),
            [Track(1, name, Coarse(values)) for name, values in along.items()],
            caption="drag to turn",
        )

    def curve(self) -> Plot:
        x = np.linspace(self.stage.ranges[0][0], self.stage.ranges[0][1], 600)
        heights = self.density(x[:, None])
        top, across = heights.max(), self.climbs[:, :, 0]
        # The rows lie between heights 0 and 1, so the curve is drawn above them.
        lifted = 1 + 7 * heights / top
        line = {"x": x, "y": lifted, "mode": "lines", "line": {"color": style.INK}}
        layout = self.stage.layout() | {"yaxis": style.axis(range=[0, 8.6], visible=False)}
        layout |= level_line(1 + 7 * self.result.threshold / top, self.setting("threshold"))
        places = np.stack([across, np.interp(across, x, lifted)], axis=-1)
        return self.climbing([line], layout, places, "")

    def peaks(self) -> Plot:
        result = self.result
        cluster_of = np.empty(len(result.heights), dtype=np.intp)
        cluster_of[result.attractor_of] = result.labels
        order = np.argsort(-result.heights)[:MOST_PEAKS]
        bars = {"type": "bar", "x": np.arange(len(order)) + 1, "y": result.heights[order]}
        layout = style.layout(
            style.axis("peaks, the highest first", showticklabels=False),
            style.axis("density"),
            **level_line(result.threshold, "threshold"),
        )
        marker = {"color": [colour(j) for j in cluster_of[order]]}
        caption = "peaks under the line are noise"
        return Plot("Peaks", [bars | {"marker": marker}], layout, caption=caption)
