"""Pictures of mixtures of tosses, counts and words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emcore.arrays import Floats
from emview import wording
from emview.figures import style
from emview.figures.gaussians import responsibilities_of
from emview.figures.histogram import bars
from emview.figures.snapshots import Snapshots
from emview.inputs import sample_of
from emview.palette import colour
from emview.player.scene import Coarse, Figure, Plot, Points, Table, Track
from emview.runs import Run

MOST_ROWS = 120
MOST_BARS = 36
MOST_ENTRIES = 24
MOST_TABLE_ENTRIES = 3
MOST_VALUES = 200
HEAT = [[0, "rgba(26,127,193,0.04)"], [1, "rgba(26,127,193,0.75)"]]


def bytes_per_step(k: int) -> int:
    return k * (2 * MOST_VALUES + 14 * MOST_ENTRIES + 100)


class Entries(NamedTuple):
    """A run's rates and probabilities, side by side."""

    labels: list[str]
    values: Floats  # (slots, k, entries)
    is_rate: np.ndarray

    @classmethod
    def of(cls, run: Run, snapshots: Snapshots) -> "Entries":
        names = [name for name in ("rates", "probabilities") if name in snapshots.states[0]]
        labels = [run.parameter_labels[name] for name in names]
        return cls(
            [label for group in labels for label in group],
            snapshots.each(lambda state: np.hstack([state[name] for name in names])),
            np.repeat([name == "rates" for name in names], [len(group) for group in labels]),
        )

    @property
    def relative(self) -> Floats:
        """From 0 to 1: probabilities as they are, and rates as a share of their highest."""
        tops = np.maximum(self.values.max(axis=(0, 1)), 1e-300)
        return self.values / np.where(self.is_rate, tops, 1)

    @property
    def title(self) -> str:
        if self.is_rate.all():
            return "Rates"
        return "Rates and probabilities" if self.is_rate.any() else "Probabilities"

    def most_telling(self, count: int) -> "Entries":
        """The entries on which the components differ most in the end, in their own order."""
        kept = np.sort(np.argsort(-np.ptp(self.relative[-1], axis=0), kind="stable")[:count])
        return Entries([self.labels[i] for i in kept], self.values[:, :, kept], self.is_rate[kept])


def pictures(run: Run, snapshots: Snapshots, names: Sequence[str]) -> tuple[Plot, Plot]:
    one_number = len(run.inputs.columns) == len(run.inputs.numeric) == 1
    if not one_number:
        return _by_row(run, snapshots, names), parameter_panel(run, snapshots, names)
    many = run.trace.method.total_weight > MOST_ROWS / 2 and np.nanmax(run.inputs.x) > 1
    first = _distribution(run, snapshots) if many else _by_row(run, snapshots, names)
    return first, _paths(run, snapshots)


def parameter_panel(run: Run, snapshots: Snapshots, names: Sequence[str]) -> Plot:
    """Bars for a few rates or probabilities, and a heat map for many."""
    every = Entries.of(run, snapshots)
    entries, k = every.most_telling(MOST_ENTRIES), every.values.shape[1]
    count, caption = len(entries.labels), ""
    if count < len(every.labels):
        caption = f"the {count} of {len(every.labels):,} that differ most"
    ticks = {
        "tickvals": list(range(count)),
        "ticktext": [style.plain(t, 24) for t in entries.labels],
    }
    listed = style.axis(range=[count - 0.5, -0.5], showgrid=False, tickfont={"size": 11}) | ticks
    if count * k <= MOST_BARS and len(set(entries.is_rate)) == 1:
        top = entries.values.max() if entries.is_rate.any() else 1.0
        data = [
            {
                "type": "bar",
                "orientation": "h",
                "y": np.arange(count),
                "marker": {"color": colour(j)},
            }
            | {"name": style.plain(name), "hovertemplate": "%{x:.3f}"}
            for j, name in enumerate(names)
        ]
        tracks = [Track(j, "x", entries.values[:, j]) for j in range(k)]
        layout = style.layout(style.axis(range=[0, 1.03 * top]), listed, dragmode=False)
        return Plot(entries.title, data, layout, tracks, caption=caption)
    heat: Figure = {"type": "heatmap", "zmin": 0, "zmax": 1, "colorscale": HEAT, "showscale": False}
    heat |= {"xgap": 2, "ygap": 1, "hovertemplate": "%{text}<extra></extra>"}
    if k <= 10:
        heat |= {"texttemplate": "%{text}", "textfont": {"size": 11, "color": style.INK}}
    texts = np.char.mod("%.2f", entries.values.swapaxes(1, 2)).tolist()
    tracks = [Track(0, "z", Coarse(entries.relative.swapaxes(1, 2))), Track(0, "text", texts)]
    short = [style.plain(name, 48 // k + 1) if k <= 6 else j + 1 for j, name in enumerate(names)]
    heads = [f'<span style="color:{colour(j)}">●</span> {name}' for j, name in enumerate(short)]
    across = style.axis(tickvals=list(range(k)), ticktext=heads, showgrid=False, tickangle=0)
    layout = style.layout(across, listed, dragmode=False, margin={"l": 8, "r": 12, "t": 4, "b": 24})
    return Plot(entries.title, [heat], layout, tracks, caption=caption)


def parameter_rows(run: Run, snapshots: Snapshots, names: Sequence[str]) -> Table:
    every = Entries.of(run, snapshots)
    entries = every.most_telling(MOST_TABLE_ENTRIES)
    heads = [
        f"rate of {label}" if rate else f"P({label})"
        for label, rate in zip(entries.labels, entries.is_rate, strict=True)
    ]
    caption, numbers = "those that differ most" * (len(heads) < len(every.labels)), entries.values
    spreads = run.parameter_labels.get("dispersions", [])
    if spreads and len(every.labels) < MOST_TABLE_ENTRIES:
        heads += [f"dispersion of {label}" for label in spreads]
        numbers = np.dstack([numbers, snapshots.each(lambda state: state["dispersions"])])
    rows = [
        [
            [name, f"{weight:.4f}", *(wording.number(value, 5, max(value, 1)) for value in values)]
            for name, weight, values in zip(names, state["weights"], step, strict=True)
        ]
        for state, step in zip(snapshots.states, numbers, strict=True)
    ]
    return Table("Parameters", ["", "weight", *heads], rows, caption=caption)


def _by_row(run: Run, snapshots: Snapshots, names: Sequence[str]) -> Plot:
    """One bar a row, divided among the components."""
    inputs = run.inputs
    rows = sample_of(len(inputs.x), min(MOST_ROWS, 800 // run.k))
    shares, few = snapshots.each(responsibilities_of(run, rows)), len(rows) <= 30
    caption = ""
    if not few:
        order = np.lexsort((-shares[-1].max(axis=0), shares[-1].argmax(axis=0)))
        rows, shares = rows[order], shares[:, :, order]
        caption = f"{len(rows):,} of {len(inputs.x):,} rows, " * (len(rows) < len(inputs.x))
        caption += "sorted by their final cluster"
    numbers = inputs.table_rows[rows] + 1
    ticks, title = [str(number) for number in numbers], "row"
    if len(inputs.columns) == len(inputs.numeric) == 1:
        ticks = ["blank" if np.isnan(value) else f"{value:g}" for value in inputs.x[rows, 0]]
        title = f"{inputs.columns[0]}, row by row"
    hover = {"customdata": numbers, "hovertemplate": "Row %{customdata}: %{y:.3f}"}
    if len(rows) <= 12:
        hover |= {
            "texttemplate": "%{y:.2f}",
            "textfont": {"color": "#fff"},
            "textposition": "inside",
        }
    data = [
        {"type": "bar", "name": style.plain(name), "marker": {"color": colour(j)}} | hover
        for j, name in enumerate(names)
    ]
    x = style.axis(
        title, tickvals=list(range(len(rows))), ticktext=ticks, showticklabels=few, showgrid=False
    )
    layout = style.layout(
        x, style.axis("responsibility", range=[0, 1]), barmode="stack", bargap=0.15 * few
    )
    tracks = [Track(j, "y", Coarse(shares[:, j]), "assigned") for j in range(run.k)]
    return Plot("Responsibilities by row", data, layout, tracks, caption=caption)


def _distribution(run: Run, snapshots: Snapshots) -> Plot:
    """How often each count occurs, with each component's probabilities and their sum."""
    column = run.inputs.x[:, 0]
    low, high = np.nanmin(column), np.nanmax(column)
    limits = style.padded(low - 0.5, high + 0.5, 0.02)
    values = np.unique(np.linspace(low, high, MOST_VALUES).round())

    def parts(state: dict) -> Floats:
        log_density, shares = run.trace.model.score(state, values)
        return np.vstack([np.exp(log_density), shares.T * np.exp(log_density)])

    histogram, tallest = bars(column, run.inputs.weights, limits)
    try:
        heights = snapshots.each(parts)
    except ValueError:  # A rate or a probability of exactly 0 rules out a value in between.
        return _by_row(run, snapshots, run.names([]))
    mode = "lines+markers" if len(values) <= 50 else "lines"
    lines = [
        {"x": values, "mode": mode, "line": {"color": shade, "width": 2}, "marker": {"size": 5}}
        for shade in (style.INK, *map(colour, range(run.k)))
    ]
    top = 1.1 * max(tallest, min(heights[-1].max(), 2 * tallest))
    x, y = (
        style.axis(run.inputs.columns[0], range=limits),
        style.axis("probability", range=[0, top]),
    )
    tracks = [Track(1 + j, "y", Coarse(heights[:, j])) for j in range(run.k + 1)]
    return Plot(
        "Components and their sum", [histogram, *lines], style.layout(x, y, hovermode=False), tracks
    )


def _paths(run: Run, snapshots: Snapshots) -> Plot:
    """Each component's one parameter over the steps, and the weights beside probabilities."""
    entries, steps = Entries.of(run, snapshots), np.array(snapshots.steps)
    paths, is_rate = entries.values[:, :, 0], entries.is_rate[0]
    dashes = ["solid"] * run.k
    if not is_rate and "weights" not in run.recipe.fixed:
        paths = np.hstack([paths, snapshots.each(lambda state: state["weights"])])
        dashes += ["dot"] * run.k
    components = np.arange(len(dashes)) % run.k
    data = [
        {"x": steps, "y": path, "mode": "lines", "line": {"color": colour(int(j)), "dash": dash}}
        for path, j, dash in zip(paths.T, components, dashes, strict=True)
    ]
    now = np.stack([np.broadcast_to(steps[:, None], paths.shape), paths], axis=1)
    whole: Figure = {"dtick": 1} if steps[-1] < 8 else {}
    x = style.axis("step", range=style.padded(0, steps[-1], 0.04), **whole)
    y = style.axis(
        "rate" if is_rate else "probability", range=style.padded(paths.min(), paths.max(), 0.12)
    )
    return Plot(
        "The parameters' paths",
        data,
        style.layout(x, y, hovermode=False),
        marks=[Points(now, labels=np.tile(components, (1, 1)), size=11)],
        caption=f"solid: P({entries.labels[0]}); dotted: weight" * (len(dashes) > run.k),
    )
