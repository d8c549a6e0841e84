"""Where a clustering's rows are drawn, whether they hold numbers or words."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from emcore.arrays import Floats
from emcore.projection import principal_plane
from emview.catalog.clustering_entry import remarks
from emview.figures import style
from emview.figures.stage import MOST_POINTS, Stage, stage_for
from emview.figures.view import View
from emview.inputs import Inputs, sample_of
from emview.player.scene import Figure, Scene, Table

MOST_ANSWERS = 200  # Words are laid out by this many of the commonest answers.
SHARES_MAP: Figure = {  # A heat map of values from 0 to 1.
    "type": "heatmap",
    "zmin": 0,
    "zmax": 1,
    "colorscale": [[0, "rgba(70,120,190,0.03)"], [1, "rgba(70,120,190,0.75)"]],
    "showscale": False,
}


@dataclass(frozen=True, eq=False)
class WordStage(Stage):
    """Rows of words, on the principal plane of whether they give each answer."""

    answers: Floats  # (2, answers): a column, and a code in it.


def _given(x: Floats, answers: Floats) -> Floats:
    return np.asarray(x[..., answers[0].astype(np.intp)] == answers[1], dtype=float)


def word_stage(inputs: Inputs, most: int) -> WordStage:
    rows = sample_of(len(inputs.x), most)
    x = inputs.x[rows]
    columns = np.broadcast_to(np.arange(x.shape[1]), x.shape)
    seen, counts = np.unique((columns + 1j * x)[~np.isnan(x)], return_counts=True)
    common = np.resize(
        seen[np.argsort(-counts, kind="stable")], np.clip(len(seen), 2, MOST_ANSWERS)
    )
    answers = np.array([common.real, common.imag])
    projection, _ = principal_plane(_given(x, answers), list(range(len(common))))
    places = projection.places(_given(x, answers)).T
    # Equal rows would hide each other.
    places += np.random.default_rng(0).normal(0, 0.012 * (np.ptp(places) or 1), places.shape)
    ranges = [style.padded(along.min(), along.max(), 0.09) for along in places]
    titles = ["rows with similar answers lie close", ""]
    every = list(range(x.shape[1]))
    return WordStage(inputs, every, projection, titles, rows, places, ranges, "", answers)


def cluster_stage(
    inputs: Inputs, axes: object, also: Floats | None = None, most: int = MOST_POINTS
) -> Stage:
    """also: rows, in all the columns, to keep in view."""
    if numeric := inputs.numeric:
        extra = None if also is None else also[:, numeric]
        stage = stage_for(inputs, numeric, axes, also=extra, most=most)
    else:
        stage = word_stage(inputs, most)
    drawn, n = len(stage.rows), len(inputs.x)
    return replace(stage, caption=f"{drawn:,} of {n:,} fitted rows drawn" * (drawn < n))


def placed(stage: Stage, x: Floats) -> Floats:
    """(..., 2): where any rows appear. On one axis they get the middle height."""
    if isinstance(stage, WordStage):
        return stage.projection.places(_given(x, stage.answers))
    places = stage.projection.places(x[..., stage.columns])
    return np.concatenate([places, np.full_like(places, 0.5)], axis=-1) if stage.flat else places


def unplaced(stage: Stage, places: Floats) -> Floats:
    """The rows at these (n, 2) places, for a stage that shows every column."""
    projection = stage.projection
    return projection.origin + places[:, : len(stage.titles)] @ projection.inverse


def shows_everything(stage: Stage) -> bool:
    return not stage.inputs.symbols and len(stage.inputs.columns) == len(stage.titles)


class ClusterView(View):
    """What the views of all clustering methods share."""

    @cached_property
    def stage(self) -> Stage:
        return cluster_stage(self.run.inputs, self.look.get("axes"))

    @property
    def axis_choices(self) -> list[str]:
        return [self.run.inputs.columns[c] for c in self.run.inputs.numeric]

    def caption(self, *hints: str) -> str:
        return "; ".join(filter(None, [self.stage.caption, *hints]))

    def remarks(self) -> list[str]:
        run = self.run
        return remarks(run.entry, run.dataset.table, run.inputs, run.options)

    def with_remarks(self, scene: Scene) -> Scene:
        """The scene over a line on what the fit left out, so that an exported copy says it too."""
        if not (said := self.remarks()):
            return scene
        line = Table("Left out", [], [[]], caption=" ".join(said))
        return replace(
            scene,
            panels={**scene.panels, "remarks": line},
            areas=[*scene.areas, " ".join(["remarks"] * len(scene.areas[0].split()))],
            rows=f"{scene.rows} 30px",
        )
