"""What the relatives of k-means show differently."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from emcore.arrays import Bools, Floats, Ints, Parameters
from emcore.clustering.lvq import Kohonen
from emview import wording
from emview.figures import regions, style
from emview.figures.cluster_stage import SHARES_MAP
from emview.figures.prototype_view import PrototypeView
from emview.figures.stage import MOST_POINTS, MOST_SHARES
from emview.palette import colour
from emview.player.scene import Coarse, Figure, Mark, Plot, Table, Track

MOST_BARS = 150
MOST_MODE_COLUMNS = 12
KERNEL_VALUES = 12_000_000  # For the regions of a whole run.


class MedoidView(PrototypeView):
    centre = "medoid"
    update = "a medoid is swapped for another row wherever that shortens the distances"

    def distances(self, costs: Floats) -> Floats:
        return costs

    def extra_cells(self, state: Parameters) -> dict[str, list[str]]:
        return {"is row": [f"{row + 1:,}" for row in self.run.inputs.table_rows[state["_rows"]]]}


class ModeView(PrototypeView):
    centre = "mode"
    update = "each mode takes its rows' commonest answer in every column"

    @property
    def bytes_a_cluster(self) -> int:
        return super().bytes_a_cluster + 90 * MOST_MODE_COLUMNS

    def side(self) -> Plot:
        inputs, k = self.run.inputs, self.run.k
        names = inputs.columns[:MOST_MODE_COLUMNS]
        x, weights = inputs.x[self.stage.rows, : len(names)], self.method.weights[self.stage.rows]
        shares, words = [], []
        for state, labels in zip(self.snapshots.states, self.labels, strict=True):
            modes, members = state["modes"][:, : len(names)], np.eye(k)[labels].T * weights
            sizes = members.sum(axis=1)
            shares.append((members @ (x == modes[labels])).T / np.where(sizes > 0, sizes, np.nan))
            words.append(
                [
                    [style.plain(inputs.symbols[name][int(code)], 10) for code in codes]
                    for name, codes in zip(names, modes.T, strict=True)
                ]
            )
        heat = SHARES_MAP | {"x": np.arange(1, k + 1), "texttemplate": "%{text}" * (k <= 10)}
        heat |= {"textfont": {"color": style.INK}, "xgap": 2, "ygap": 2}
        ticks: Figure = {
            "tickvals": list(range(len(names))),
            "ticktext": [style.plain(n, 16) for n in names],
        }
        return Plot(
            "Each mode's answers",
            [heat | {"hovertemplate": "%{text}: %{z:.0%} of the cluster<extra></extra>"}],
            style.layout(
                style.axis("cluster", dtick=1 + k // 15, showgrid=False),
                style.axis(autorange="reversed", showgrid=False, **ticks),
                dragmode=False,
            ),
            [Track(0, "z", Coarse(np.array(shares))), Track(0, "text", words)],
            caption="deeper where more of its rows agree"
            + f"; the first {len(names)} columns" * (len(names) < len(inputs.columns)),
        )


class FuzzyView(PrototypeView):
    centre = "centre"
    assign = "each row is shared among the centres, the nearer ones getting more"
    update = "each centre moves to the middle of the rows, weighted by their memberships"

    @property
    def most_points(self) -> int:
        return min(MOST_POINTS, MOST_SHARES // self.run.k)

    @property
    def bytes_a_cluster(self) -> int:
        return super().bytes_a_cluster + 2 * (len(self.stage.rows) + MOST_BARS)

    @cached_property
    def shares(self) -> Floats:
        points = self.method.space.points[self.stage.rows]
        return self.snapshots.each(lambda state: self.method.shares(state, points))

    def marks(self) -> list[Mark]:
        return [self.stage.points(shares=Coarse(self.shares))]

    def side(self) -> Plot:
        order = np.lexsort([-self.shares[-1].max(axis=0), self.labels[-1]])
        order = order[np.linspace(0, len(order) - 1, min(len(order), MOST_BARS)).astype(int)]
        band = {"x": np.arange(len(order)), "mode": "none", "stackgroup": "all"}
        return Plot(
            "Memberships",
            [
                band | {"fillcolor": colour(j, 0.8), "line": {"shape": "hvh"}}
                for j in range(self.run.k)
            ],
            style.layout(
                style.axis("rows, by final cluster, the surest first", showticklabels=False),
                style.axis("membership", range=[0, 1]),
                hovermode=False,
            ),
            [
                Track(j, "y", Coarse(self.shares[:, j, order]), "assigned")
                for j in range(self.run.k)
            ],
            caption="how each row is shared among the clusters",
        )


class KernelView(PrototypeView):
    centre = "centre"
    update = "each centre becomes the mean of its rows in the kernel's feature space"

    @property
    def straight_borders(self) -> bool:
        return False

    def costs(self, state: Parameters) -> Floats:
        return self.method.costs(state)[:, self.stage.rows]  # A state holds these ready.

    @cached_property
    def labels(self) -> Ints:
        return np.stack([self.method.nearest(s)[self.stage.rows] for s in self.snapshots.states])

    def painted(self) -> regions.Layer:
        """Each place costs a pass over the rows, so more rows get a coarser grid."""
        places = KERNEL_VALUES / (len(self.run.inputs.x) * len(self.snapshots.steps))
        return self.painted_on(int(np.clip(places**0.5, 30, self.grid)))

    def table(self) -> Table:
        width = wording.number(self.run.trace.model.width, 3)
        automatic = " (automatic)" * (self.run.options["width"] is None)
        caption = f"kernel width {width}{automatic}; a disc marks its rows' mean"
        return replace(super().table(), caption=caption)


class LVQView(PrototypeView):
    centre = "prototype"
    update = "prototypes move towards rows with their own label, and away from others"

    @property
    def method(self) -> Kohonen:
        method = self.run.trace.method
        assert isinstance(method, Kohonen)
        return method

    def distances(self, costs: Floats) -> Floats:
        return costs

    def agreeing(self, state: Parameters) -> Bools:
        """(k, drawn rows): whether each prototype has each row's label."""
        return np.equal(state["_classes"][:, None], self.method.classes.codes[self.stage.rows])

    def rivals(self, state: Parameters) -> Floats:
        costs, agrees = self.costs(state), self.agreeing(state)
        both = np.stack([np.where(mask, costs, np.inf).min(axis=0) for mask in (agrees, ~agrees)])
        return np.where(np.isinf(both), np.nan, both)

    def marks(self) -> list[Mark]:
        stage, dots = self.stage, self.stage.points(labels=self.labels)
        classes = self.method.classes.codes[stage.rows]
        given = np.take_along_axis(self.snapshots.each(lambda s: s["_classes"]), self.labels, 1)
        wrong = (given != classes) & (classes >= 0)
        ever = np.flatnonzero(wrong.any(axis=0))[:400]
        if not len(ever):
            return [dots]
        places = np.where(wrong[:, None, ever], stage.places[:, ever], np.nan)
        rings = {"rows": None, "symbol": "circle-open", "size": dots.size + 6}
        return [dots, stage.points(places=Coarse(places), **rings)]

    @property
    def bytes_a_cluster(self) -> int:
        return super().bytes_a_cluster + 1600 // self.run.k

    def side(self) -> Plot:
        return self.margins(
            "Right against wrong",
            "to the nearest prototype with its label",
            "to the nearest with another label",
            "rows below the line, ringed on the map, are misclassified",
        )

    def extra_cells(self, state: Parameters) -> dict[str, list[str]]:
        names = self.run.inputs.label_names
        return {"label": [names[code][:20] for code in self.method.prototype_labels(state)]}

    def dragged(self, event: Mapping[str, Any]) -> Parameters:
        labels = self.method.prototype_labels(self.run.trace.state(0))
        return super().dragged(event) | {"labels": np.array(labels)}
