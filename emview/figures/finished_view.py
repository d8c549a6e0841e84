"""What the views of methods without iterations share."""

from collections.abc import Sequence

import numpy as np

from emcore.arrays import Ints
from emcore.clustering.result import NOISE
from emview import wording
from emview.figures import style
from emview.figures.cluster_stage import ClusterView
from emview.figures.stage import Stage
from emview.player.scene import Figure, Plot, Points, Scene, Table, Timeline

MOST_NAMED = 200  # The player numbers any further clusters itself.
STACKED_RIGHT = ("main side", "main numbers")
STACKED_LEFT = ("main side", "numbers side")


def dots_and_crosses(stage: Stage, labels: Ints) -> list[Points]:
    """labels: (slots, drawn rows). Rows that end as noise are crosses."""
    noise = labels[-1] == NOISE
    return some_points(stage, ~noise, labels) + some_points(stage, noise, labels, symbol="x-thin")


def some_points(stage: Stage, chosen: np.ndarray, labels: Ints, **settings: object) -> list[Points]:
    if not chosen.any():
        return []
    rows = stage.inputs.table_rows[stage.rows[chosen]]
    places = stage.places[None, :, chosen]
    return [stage.points(places=places, rows=rows, labels=labels[:, chosen], **settings)]


def level_line(height: float, text: str) -> Figure:
    """Layout for a dashed line across a plot, with its name."""
    line = {"color": style.INK, "dash": "dash", "width": 1.2}
    across = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": height, "y1": height}
    label = {"text": text, "textposition": "start", "yanchor": "bottom"}
    return {"shapes": [across | {"line": line, "label": label}]}


class FinishedView(ClusterView):
    def setting(self, name: str, noun: str = "") -> str:
        """A setting as it was used, such as "radius 0.11 (automatic)"."""
        value = getattr(self.run.result, name)
        shown = f"{value:,}" if isinstance(value, int) else wording.number(value, 3)
        text = f"{shown} {noun}" if noun else f"{name} {shown}"
        return text + " (automatic)" * (self.run.options[name] is None)

    def found(self, *settings: str) -> str:
        noise = int((self.run.labels == NOISE).sum())
        found = wording.counted(self.run.k, "cluster")
        found += f" and {wording.counted(noise, 'noise row')}" * (noise > 0)
        return f"Found {found}, with {' and '.join(settings)}."

    def sizes(self, **masks: np.ndarray) -> Table:
        """Each cluster's rows, and how many of them are of each given kind."""
        labels, k = self.run.labels, self.run.k
        kinds = [np.ones(len(labels)), *masks.values()]
        counts = np.array([np.bincount(labels - NOISE, kind, k + 1)[1:] for kind in kinds])
        rows = [
            [name, *(f"{count:,.0f}" for count in own), f"{own[0] / len(labels):.1%}"]
            for name, own in zip(self.names[:MOST_NAMED], counts.T, strict=False)
        ]
        noise = int((labels == NOISE).sum())
        notes = [f"the first {MOST_NAMED} of {k:,}"] * (k > MOST_NAMED)
        notes += [wording.counted(noise, "noise row") + " besides"] * (noise > 0)
        return Table("The result", ["", "rows", *masks, "share"], [rows], caption=", ".join(notes))

    def arranged(
        self,
        main: Plot,
        side: Plot,
        numbers: Plot | Table,
        timeline: Timeline,
        areas: Sequence[str] = STACKED_RIGHT,
    ) -> Scene:
        scene = Scene(
            {"main": main, "side": side, "numbers": numbers},
            areas,
            "minmax(0, 11fr) minmax(0, 9fr)",
            "minmax(0, 1fr) max(138px, 24%)",
            timeline,
            self.names[:MOST_NAMED],
            view=repr([self.run.dataset.key, self.stage.titles, self.run.entry.view]),
            run=self.run.key,
        )
        return self.with_remarks(scene)
