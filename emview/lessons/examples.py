"""The Fit page's own runs and panels, as lessons use them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from emview import changes, runs
from emview.figures.views import view_of
from emview.player.scene import Plot, Scene, Table, undraggable
from emview.recipe import Recipe
from emview.runs import Run

WIDE = ("main main", "curve numbers")  # For when the second picture adds nothing.
WHOLE = ("main side", "curve numbers")


def example(source: str, data: dict[str, Any] | None = None, **settings: Any) -> Run:
    """A built-in dataset as it first appears, with these of its recipe's settings replaced."""
    recipe = Recipe(source, data or {})
    dataset = runs.load(recipe)
    return runs.fit(replace(changes.opened(recipe, dataset), **settings), dataset)


def exactly(steps: int) -> dict[str, int]:
    return {"tol": 0, "max_iter": steps}


def fit_scene(run: Run, areas: Sequence[str] = WHOLE, **others: Plot | Table) -> Scene:
    """The run's scene from the Fit page with only these areas, some filled by other panels."""
    scene, shown = view_of(run, run.recipe).scene(), " ".join(areas).split()
    panels = {**scene.panels, **others}
    kept = {area: undraggable(panel) for area, panel in panels.items() if area in shown}
    columns = "minmax(0, 2fr) minmax(0, 3fr)" if areas == WIDE else "repeat(2, minmax(0, 1fr))"
    return replace(scene, panels=kept, areas=areas, columns=columns, view=run.key)


def to_scale(scene: Scene) -> Scene:
    """The main picture with the same unit on both axes, so that a circle looks like one."""
    plot = scene.panels["main"]
    assert isinstance(plot, Plot)
    x, y = (plot.layout[axis] | {"constrain": "domain"} for axis in ("xaxis", "yaxis"))
    layout = plot.layout | {"xaxis": x, "yaxis": y | {"scaleanchor": "x"}}
    return replace(scene, panels={**scene.panels, "main": replace(plot, layout=layout)})
