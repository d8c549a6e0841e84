"""What each state gives out in one column, whatever the family."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emcore.arrays import Floats
from emview.figures import discrete, histogram, style
from emview.figures.gaussians import gaussian_columns
from emview.figures.sequences.series import value_limits
from emview.figures.snapshots import Snapshots
from emview.palette import colour
from emview.player.scene import Coarse, Plot, Track
from emview.runs import Run

SAMPLES = 150
MARGIN = {"l": 10, "r": 8, "t": 6, "b": 22}


def bytes_per_step(k: int) -> int:
    return max(2 * k * SAMPLES, discrete.bytes_per_step(k))


def densities(run: Run, snapshots: Snapshots, column: int, values: Floats) -> Floats:
    """(slots, k, values): p(value | state). The other columns are blank, so they integrate out."""
    x = np.full((len(values), len(run.inputs.columns)), np.nan)
    x[:, column] = values
    observations = run.trace.model.family.observe(x)
    every = slice(0, len(x))
    return np.exp(snapshots.each(lambda state: observations.sweep(state).log_density(every)))


def emissions(run: Run, snapshots: Snapshots, column: int, names: Sequence[str]) -> Plot:
    if column not in run.inputs.numeric:
        plot = discrete.parameter_panel(run, snapshots, names)
        return replace(plot, title="Emissions", layout=plot.layout | {"margin": MARGIN})
    seen = run.inputs.x[:, column]
    low, high = value_limits(seen)
    limits = style.padded(low, high)
    values = np.linspace(limits[0], limits[1], SAMPLES)
    whole = column not in gaussian_columns(run)
    if whole:
        values = np.unique(values.round().clip(0, high))
        limits = [min(limits[0], low - 0.6), max(limits[1], high + 0.6)]
    heights = densities(run, snapshots, column, values)
    backdrop, tallest = histogram.bars(seen, None, [low, high])
    top = 1.08 * max(tallest, min(heights[-1].max(), 4 * tallest))
    data = [backdrop] + [
        {"x": values, "mode": "lines+markers" if len(values) <= 25 else "lines"}
        | {"line": {"color": colour(j), "width": 2}, "fill": "tozeroy", "fillcolor": colour(j, 0.1)}
        for j in range(run.k)
    ]
    tracks = [Track(1 + j, "y", Coarse(heights[:, j].clip(max=2 * top))) for j in range(run.k)]
    x = style.axis(range=limits, nticks=5)
    y = style.axis(range=[0, top], showticklabels=False, showgrid=False, showline=False)
    layout = style.layout(x, y, margin=MARGIN, hovermode=False, dragmode=False)
    return Plot("Emissions", data, layout, tracks, caption="P(value | state)", short=True)
