"""The view of methods that move prototypes: regions, trails, and how clearly rows belong."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from emcore.arrays import Floats, Ints, Parameters
from emcore.clustering.prototypes import Prototypes, two_least
from emview import wording
from emview.figures import regions, style
from emview.figures.cluster_stage import (
    ClusterView,
    cluster_stage,
    placed,
    shows_everything,
    unplaced,
)
from emview.figures.snapshots import Snapshots, shown_steps
from emview.figures.stage import MOST_POINTS, Stage
from emview.inputs import sample_of
from emview.palette import colour
from emview.player.scene import Centres, Coarse, Half, Mark, Plot, Scene, Table, Track

MOST_SIDE_POINTS = 1500
VALLEY_SAMPLES = 200
TABLE_LETTERS = 40  # The room for the data's columns.


class PrototypeView(ClusterView):
    centre = "mean"
    assign = "each row goes to its nearest {}"
    update = "each mean moves to the middle of its rows"
    grid = 140  # Along each axis, for regions that are not polygons.

    @property
    def most_points(self) -> int:
        return MOST_POINTS

    @property
    def method(self) -> Prototypes:
        method = self.run.trace.method
        assert isinstance(method, Prototypes)
        return method

    @cached_property
    def stage(self) -> Stage:
        ends = [self.run.trace.state(step)[self.method.location] for step in (0, -1)]
        axes = self.look.get("axes")
        return cluster_stage(self.run.inputs, axes, np.concatenate(ends), self.most_points)

    @property
    def straight_borders(self) -> bool:
        return self.stage.flat or self.method.space.p == 2

    @cached_property
    def snapshots(self) -> Snapshots:
        n, k = len(self.stage.rows), self.run.k
        painted = shows_everything(self.stage) and not self.straight_borders
        size = 2 * n + 6 * min(n, MOST_SIDE_POINTS) + 2 * self.grid**2 * painted
        return Snapshots(
            self.run.trace, shown_steps(self.run.trace, size + self.bytes_a_cluster * k)
        )

    @property
    def bytes_a_cluster(self) -> int:
        return 500 + 2 * VALLEY_SAMPLES * self.stage.flat

    def costs(self, state: Parameters) -> Floats:
        """(k, drawn rows)"""
        return self.method.costs(state, self.method.space.points[self.stage.rows])

    @cached_property
    def labels(self) -> Ints:
        """(slots, drawn rows)"""
        points = self.method.space.points[self.stage.rows]
        return np.stack([self.method.nearest(state, points) for state in self.snapshots.states])

    def scene(self) -> Scene:
        halves = (
            Half("Assign", f"Assign: {self.assign.format(self.centre)}"),
            Half("Update", f"Update: {self.update}"),
        )
        panels = self.main(), self.side(), self.snapshots.curve(), self.table()
        return self.with_remarks(self.quartered(panels, self.snapshots.timeline(halves)))

    def marks(self) -> list[Mark]:
        return [self.stage.points(labels=self.labels)]

    def main(self) -> Plot:
        stage, draggable = self.stage, bool(self.run.inputs.numeric)
        places = placed(stage, self.snapshots.each(lambda state: state[self.method.location]))
        data, tracks = self.territories()
        whole = shows_everything(stage)
        return Plot(
            f"Rows and {self.centre}s" + ", with their regions" * whole,
            data,
            stage.layout(),
            tracks,
            [*self.marks(), Centres(places, draggable)],
            self.caption(),
        )

    def territories(self) -> regions.Layer:
        """Regions cannot be drawn where the view hides columns, so clusters get outlines there."""
        stage, method, states = self.stage, self.method, self.snapshots.states
        if not shows_everything(stage):
            outlines = [regions.outlines(stage.places, row, self.run.k) for row in self.labels]
            return regions.filled(outlines, "assigned")
        if self.straight_borders:
            (left, right), (bottom, top) = stage.ranges
            corners = np.array([[left, bottom], [right, bottom], [left, top]])
            points = method.space.embed(unplaced(stage, corners))
            squares = [self.distances(method.costs(state, points)) ** 2 for state in states]
            return regions.filled([regions.cells(costs, stage.ranges) for costs in squares])
        return self.painted()

    def painted(self) -> regions.Layer:
        return self.painted_on(self.grid)

    def painted_on(self, size: int) -> regions.Layer:
        x, y, crossings = self.stage.grid(size)
        points = self.method.space.embed(unplaced(self.stage, crossings))
        labels = np.stack([self.method.nearest(state, points) for state in self.snapshots.states])
        return regions.painted(x, y, labels.reshape(-1, size, size), self.run.k)

    def distances(self, costs: Floats) -> Floats:
        return np.sqrt(costs)

    def rivals(self, state: Parameters) -> Floats:
        """(2, drawn rows): the two distances that decide where each row goes."""
        _, first, second = two_least(self.distances(self.costs(state)))
        return np.stack([first, np.where(np.isinf(second), first, second)])

    def side(self) -> Plot:
        if self.stage.flat and shows_everything(self.stage):
            return self.valleys()
        return self.margins(
            "How clearly each row belongs",
            f"distance to its own {self.centre}",
            f"distance to the next {self.centre}",
            "rows on the line could go either way",
        )

    def valleys(self) -> Plot:
        """On one axis, the distance to every prototype can be drawn whole."""
        x = np.linspace(self.stage.ranges[0][0], self.stage.ranges[0][1], VALLEY_SAMPLES)
        points = self.method.space.embed(x[:, None])
        heights = self.snapshots.each(lambda s: self.distances(self.method.costs(s, points)))
        top = 1.25 * heights[-1].min(axis=0).max()
        return Plot(
            f"Distance to each {self.centre}",
            [{"x": x, "mode": "lines", "line": {"color": colour(j)}} for j in range(self.run.k)],
            self.stage.layout()
            | {"yaxis": style.axis("distance", range=style.padded(0, top, 0.03))},
            [Track(j, "y", Coarse(heights[:, j])) for j in range(self.run.k)],
            caption="a row goes to the lowest line",
        )

    def margins(self, title: str, across: str, up: str, caption: str) -> Plot:
        some = sample_of(len(self.stage.rows), MOST_SIDE_POINTS)
        places = self.snapshots.each(self.rivals)[:, :, some]
        tops = np.nan_to_num(places).max(axis=2)
        right, top = np.minimum(tops.max(axis=0), 1.5 * tops[-1])  # The start may be far out.
        line = {"color": style.FAINT, "dash": "dash", "width": 1.5}
        points = self.stage.points(
            places=Coarse(places),
            labels=self.labels[:, some],
            rows=self.run.inputs.table_rows[self.stage.rows[some]],
            flat=False,
        )
        return Plot(
            title,
            [{"x": [0, 2 * right], "y": [0, 2 * right], "mode": "lines", "line": line}],
            style.layout(
                style.axis(across, range=style.padded(0, right, 0.04)),
                style.axis(up, range=style.padded(0, top, 0.04)),
                hovermode=False,
            ),
            marks=[points],
            caption=caption,
        )

    def extra_cells(self, state: Parameters) -> dict[str, list[str]]:
        """More columns for the table, each with a cell for every cluster."""
        return {}

    def table(self) -> Table:
        inputs, rows, k = self.run.inputs, self.stage.rows, self.run.k
        widths = np.cumsum([max(len(name), 8) for name in inputs.columns])
        columns = inputs.columns[: max(2, int(widths.searchsorted(TABLE_LETTERS)))]
        spans = np.ptp(inputs.x[rows, : len(columns)], axis=0)
        weights, exact = self.method.weights[rows], len(rows) == len(inputs.x)

        def cell(name: str, value: float, span: float) -> str:
            if name in inputs.symbols:
                return inputs.symbols[name][int(value)][:20]
            return wording.number(value, 3, span / 2)

        def lines(state: Parameters, labels: Ints) -> list[list[str]]:
            sizes, extra = np.bincount(labels, weights, k), self.extra_cells(state).values()
            return [
                [
                    self.names[j],
                    f"{sizes[j]:,.10g}" if exact else f"≈{sizes[j] / (sizes.sum() or 1):.0%}",
                    *(cells[j] for cells in extra),
                    *map(cell, columns, state[self.method.location][j], spans),
                ]
                for j in range(k)
            ]

        size = "rows" if inputs.weights is None else "weight"
        return Table(
            f"{wording.capitalised(self.centre)}s",
            ["", size, *self.extra_cells(self.snapshots.states[0]), *columns],
            list(map(lines, self.snapshots.states, self.labels)),
            caption=f"the first {len(columns)} columns" * (len(columns) < len(inputs.columns)),
        )

    def dragged(self, event: Mapping[str, Any]) -> Parameters:
        stage, start = self.stage, self.run.trace.parameters(0)
        place, mean = np.array(event["place"], dtype=float), start["means"][event["index"]]
        mean[stage.columns] = stage.projection.moved(
            mean[stage.columns], place[: len(stage.titles)]
        )
        return start
