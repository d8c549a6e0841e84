"""Several clusterings of the same rows in one scene, with matched colours."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from itertools import count

import numpy as np

from emcore import metrics
from emcore.arrays import Ints
from emcore.clustering.result import NOISE
from emcore.projection import ellipses
from emview.comparing.entrant import LADDER, Entrant, Iterations
from emview.figures import style
from emview.figures.cluster_stage import cluster_stage, placed
from emview.figures.finished_view import dots_and_crosses
from emview.figures.stage import Stage
from emview.inputs import Inputs
from emview.player.scene import Centres, Ellipses, Figure, Mark, Plot, Scene, Timeline
from emview.wording import counted

HEIGHTS = {1: 350, 2: 410}  # In pixels, by rows of panels. The table's top stays in sight.
MOST_COLOURS = 60  # Of ellipses.


def side_by_side(
    results: Mapping[str, Entrant | str], inputs: Inputs | None, axes: object
) -> Scene:
    """results: by title, an entrant or why there is none. inputs: the rows that all fitted."""
    entrants = {title: found for title, found in results.items() if isinstance(found, Entrant)}
    plots = {title: _refusal(title, why) for title, why in results.items() if isinstance(why, str)}
    view = ""
    if inputs is not None:
        drawn = reduce(np.intersect1d, [entrant.drawn for entrant in entrants.values()])
        stage = cluster_stage(inputs.taken(inputs.table_rows.searchsorted(drawn)), axes)
        reference = next(iter(entrants.values())).labels_of(stage.inputs.table_rows[stage.rows])
        plots |= {title: _plot(title, e, stage, reference) for title, e in entrants.items()}
        view = repr([stage.titles, stage.ranges, len(results)])

    last = max((e.iterations.count for e in entrants.values() if e.iterations), default=0)
    across = len(results) if len(results) <= 3 else (len(results) + 1) // 2
    names = [f"p{i}" if i < len(results) else "." for i in range(across * (1 + (len(results) > 3)))]
    areas = [" ".join(names[at : at + across]) for at in range(0, len(names), across)]
    return Scene(
        {name: plots[title] for name, title in zip(names, results, strict=False)},
        areas,
        f"repeat({across}, minmax(0, 1fr))",
        f"repeat({len(areas)}, minmax(0, 1fr))",
        Timeline([f"Step {step:,} of {last:,}" for step in [*LADDER[last > LADDER], last]]),
        height=HEIGHTS[len(areas)],
        view=view,
        run=" ".join(entrant.key for entrant in entrants.values()),
    )


def matched(reference: Ints, labels: Ints, k: int) -> Ints:
    """(k + 1,): each cluster's new number, and last that of noise, which stays noise."""
    numbers = metrics.match(reference, labels) if len(labels) else {}
    taken = {*numbers.values(), *reference.tolist()}
    free = (number for number in count() if number not in taken)
    return np.array([*(numbers[j] if j in numbers else next(free) for j in range(k)), NOISE])


def _plot(title: str, entrant: Entrant, stage: Stage, reference: Ints) -> Plot:
    film = entrant.film[:, entrant.drawn.searchsorted(stage.inputs.table_rows[stage.rows])]
    numbers = matched(reference, film[-1], entrant.k)
    marks = [
        replace(dots, size=0.75 * dots.size) for dots in dots_and_crosses(stage, numbers[film])
    ]
    steps = entrant.iterations
    said = [counted(steps.count, "step")] if steps else []
    said += [setting for setting in entrant.settings if setting != title]
    small = {"nticks": 5, "tickfont": {"size": 10}}
    layout: Figure = stage.layout() | {"margin": {"l": 30, "r": 8, "t": 4, "b": 20}}
    for name in ("xaxis", "yaxis"):
        layout[name] |= small | {"title": layout[name]["title"] | {"font": {"size": 11}}}
    moving = _components(steps, stage, numbers[:-1]) if steps else []
    return Plot(title, [], layout, [], [*marks, *moving], "; ".join(said))


def _components(steps: Iterations, stage: Stage, numbers: Ints) -> list[Mark]:
    """Means and ellipses, where the method has them in the stage's columns."""
    names = [stage.inputs.columns[c] for c in stage.columns]
    if "means" not in steps.states[0] or steps.columns[: len(names)] != names:
        return []
    places = np.array([placed(stage, state["means"]) for state in steps.states])
    centres = Centres(places, components=numbers.tolist())
    if stage.flat or "covariances" not in steps.states[0]:
        return [centres]
    # An ellipse takes the colour of its position in the list.
    shapes = np.full((len(places), min(numbers.max() + 1, MOST_COLOURS), 6), np.nan)
    shown = numbers < shapes.shape[1]
    for slot, state in enumerate(steps.states):
        shapes[slot, numbers[shown]] = ellipses(stage.projection.marginal(state))[shown]
    return [Ellipses(shapes), centres]


def _refusal(title: str, why: str) -> Plot:
    text = "<br>".join(style.plain(line, 60) for line in textwrap.wrap(why, 48))
    note = {"text": text, "showarrow": False, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    hidden = style.axis(visible=False, fixedrange=True)
    margin = {"l": 4, "r": 4, "t": 4, "b": 4}
    layout = style.layout(hidden, hidden, annotations=[note], margin=margin, dragmode=False)
    return Plot(title, [], layout, caption="cannot run", short=True)
