"""Many starts: each one's climb, and how often each optimum was reached."""

from collections.abc import Sequence

import numpy as np

from emcore.optima import Optimum, Run
from emview import verdicts, wording
from emview.catalog.entry import STARTS
from emview.figures import style
from emview.figures.snapshots import spaced
from emview.palette import NEUTRAL, colour
from emview.player.scene import Figure, Plot, Scene

CURVE_POINTS = 120
MOST_BARS = 12


def optima_scene(found: Sequence[Optimum], objective: str, shown: Run | None = None) -> Scene:
    """shown: the run to draw in bold."""
    colours = [NEUTRAL if one.degenerate else colour(rank) for rank, one in enumerate(found)]
    panels = {"curves": _curves(found, colours, objective, shown), "bars": _bars(found, colours)}
    return Scene(panels, ["curves bars"], "minmax(0, 3fr) minmax(0, 2fr)", height=400)


def _curves(
    found: Sequence[Optimum], colours: Sequence[str], objective: str, shown: Run | None
) -> Plot:
    data = []
    for one, name, shade in zip(found, verdicts.optimum_names(found), colours, strict=True):
        data += [_curve(run, name, shade, run is shown) for run in one.runs]
    longest = max((run.outcome.n_steps for one in found for run in one.runs), default=10)
    ticks = [first * 10**power for power in range(5) for first in (1, 2, 5)]
    steps = style.axis(
        "step", type="log", range=[0, 1.03 * np.log10(max(longest, 2))], tickvals=ticks
    )
    heights = style.axis(range=_limits(found), showticklabels=bool(found))
    layout = style.layout(steps, heights, hovermode="closest")
    caption = "higher is better; coloured by where it ends"
    return Plot(f"{objective} of each start", data[::-1], layout, caption=caption)


def _limits(found: Sequence[Optimum]) -> list[float]:
    """The true peaks and most of the way up to them. A collapse may leave by the top."""
    judged = [one for one in found if not one.degenerate] or found
    runs = [run for one in judged for run in one.runs]
    if not runs:
        return [0, 1]
    ends = [run.height for run in runs]
    early = np.quantile([run.objective[:2][-1] for run in runs], 0.3)
    return style.padded(min(*ends, float(early)), max(ends))


def _curve(run: Run, name: str, shade: str, bold: bool) -> Figure:
    steps = np.array(spaced(run.outcome.n_steps, CURVE_POINTS)[1:])
    dash = "dot" if shade == NEUTRAL else "solid"
    ending = f"ends at {wording.score(run.height)}, {name}"
    return {
        "x": steps,
        "y": run.objective[steps],
        "mode": "lines+markers",
        "opacity": 1 if bold else 0.65,
        "line": {"color": shade, "width": 3.5 if bold else 1.3, "dash": dash},
        "marker": {
            "color": shade,
            "size": 8 * (steps == run.outcome.n_steps),
            "opacity": 1,
            "line": {"width": 0},
        },
        "hovertext": f"{STARTS[run.strategy]}<br>{ending}",
        "hoverinfo": "text",
    }


def _bars(found: Sequence[Optimum], colours: Sequence[str]) -> Plot:
    peaks, names = [one for one in found if not one.degenerate], verdicts.optimum_names(found)
    bars = [
        (f"{names[rank]}: {wording.score(one.height)}", len(one.runs), colours[rank])
        for rank, one in enumerate(peaks[:MOST_BARS])
    ]
    for name, group in (("others", peaks[MOST_BARS:]), ("collapsed or empty", found[len(peaks) :])):
        if group:
            bars.append((name, sum(len(one.runs) for one in group), NEUTRAL))
    counts = [count for _, count, _ in bars]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": counts,
        "y": [name for name, _, _ in bars],
        "text": counts,
        "textposition": "outside",
        "marker": {"color": [shade for _, _, shade in bars]},
        "hoverinfo": "skip",
    }
    most = max(counts, default=1)
    layout = style.layout(
        style.axis("starts", range=[0, 1.15 * most], dtick=-(-most // 6)),
        style.axis(
            type="category",
            range=[max(len(bars), 6) - 0.5, -0.5],
            showgrid=False,
            ticklabelstandoff=6,
        ),
        dragmode=False,
    )
    return Plot("Optima", [trace], layout, caption="how many starts reached each")
