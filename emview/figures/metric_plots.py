"""The pictures and tables behind a clustering's metrics."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from emcore import Trace, metrics
from emcore.arrays import Ints
from emcore.clustering.result import NOISE
from emcore.progress import report
from emview import wording
from emview.figures import style
from emview.figures.snapshots import spaced
from emview.measures import ADJUSTED_RAND, SILHOUETTE, Judge, Measure, Reading
from emview.palette import colour
from emview.player.scene import Figure, Plot, Scene, Table

MOST_BARS = 1500
MOST_LISTED = 50  # Clusters or labels.
MOST_TICKS = 12
# Following a metric labels every row, and may compare every pair, once for each step.
FEWEST_STEPS, MOST_STEPS, ROW_BUDGET, PAIR_BUDGET = 10, 101, 2_000_000, 40_000_000


def _sample_note(judge: Judge, measure: Measure) -> str:
    return f"; a sample of {len(judge.rows(measure)):,} rows" * judge.samples(measure)


def pair_table(judge: Judge, labels: Ints) -> Table:
    rows = judge.rows(ADJUSTED_RAND)
    a, b, c, d = metrics.pair_counts(judge.reference(rows), labels[rows])
    cells = [
        ["Same cluster", f"a = {a:,}", f"b = {b:,}"],
        ["Different clusters", f"c = {c:,}", f"d = {d:,}"],
    ]
    return Table(
        "Pair counts",
        ["", "Same label", "Different labels"],
        [cells],
        swatches=False,
        caption=f"{a + b + c + d:,} pairs of rows{_sample_note(judge, ADJUSTED_RAND)}",
    )


def cross_table(judge: Judge, labels: Ints, names: Sequence[str]) -> Table:
    """A row for each cluster, empty ones too, so that each keeps its colour."""
    rows = judge.rows(ADJUSTED_RAND)
    counts, classes, clusters = metrics.contingency(judge.reference(rows), labels[rows])
    largest = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_LISTED])
    found = dict(zip(clusters, counts.T, strict=True))
    listed = [*enumerate(names[:MOST_LISTED]), *[(NOISE, "Noise")] * (NOISE in found)]
    cells = []
    for cluster, name in listed:
        row = found.get(cluster, np.zeros(len(classes), dtype=int))
        cells.append([name, *(f"{count:,}" for count in [*row[largest], row.sum()])])
    caption = "rows in each" + _sample_note(judge, ADJUSTED_RAND)
    caption += f"; the {MOST_LISTED} commonest labels" * (len(classes) > MOST_LISTED)
    caption += f"; the first {MOST_LISTED} clusters" * (len(names) > MOST_LISTED)
    headings = [judge.inputs.label_names[int(classes[i])][:40] for i in largest]
    return Table(
        "Clusters against labels",
        ["", *headings, "All"],
        [cells],
        swatches=NOISE not in found,  # The player would give noise the next cluster's colour.
        caption=caption,
    )


def silhouette_plot(judge: Judge, labels: Ints, names: Sequence[str]) -> Plot:
    """Each cluster's rows as bars, from the best placed to the worst."""
    rows = judge.rows(SILHOUETTE)
    values = metrics.silhouette_values(judge.points(rows), labels[rows])
    kept = np.flatnonzero(~np.isnan(values))
    kept = kept[np.lexsort((-values[kept], labels[rows][kept]))]
    clusters, starts = np.unique(labels[rows][kept], return_index=True)
    gap, data, ticks, top = max(1.0, 0.02 * len(kept)) * min(1, 8 / len(clusters)), [], {}, 0.0
    for cluster, members in zip(clusters, np.split(kept, starts[1:]), strict=True):
        bars = min(len(members), max(2, MOST_BARS * len(members) // len(kept)))
        drawn = members[np.linspace(0, len(members) - 1, bars).round().astype(int)]
        thickness, name = len(members) / bars, style.plain(names[cluster], 18)
        data.append(
            {
                "type": "bar",
                "orientation": "h",
                "x": values[drawn],
                "y": top + thickness * (np.arange(bars) + 0.5),
                "width": thickness * (0.85 if len(kept) <= 60 else 1.2),
                "customdata": judge.inputs.table_rows[rows[drawn]] + 1,
                "marker": {"color": colour(cluster), "line": {"width": 0}},
                "hovertemplate": f"Row %{{customdata}}: %{{x:.3f}}<br>{name}, "
                f"mean {values[members].mean():.3f}<extra></extra>",
            }
        )
        ticks[top + len(members) / 2] = name
        top += len(members) + gap
    mean, lowest = values[kept].mean(), min(0.0, values[kept].min())
    line = {"type": "line", "x0": mean, "x1": mean, "y0": 0, "y1": 1, "yref": "paper"}
    ticks = ticks if len(ticks) <= MOST_TICKS else {}
    layout = style.layout(
        style.axis(range=[lowest - 0.03, 1]),
        style.axis(
            range=[top, -gap], tickvals=list(ticks), ticktext=list(ticks.values()), showgrid=False
        ),
        shapes=[line | {"line": {"color": style.INK, "dash": "dash", "width": 1.2}}],
        margin={"l": 12, "r": 12, "t": 8, "b": 24},
        barmode="overlay",
        dragmode=False,
    )
    caption = "dashed: the mean; below 0: nearer another cluster"
    return Plot("Silhouettes", data, layout, caption=caption + _sample_note(judge, SILHOUETTE))


def details(judge: Judge, labels: Ints, names: Sequence[str]) -> Scene | None:
    """Those of the tables and the silhouette plot that this clustering has."""
    panels: dict[str, Plot | Table] = {}
    # Each of these is undefined only when the metrics beside it are, and they say why.
    with suppress(metrics.Undefined):
        panels["pairs"] = pair_table(judge, labels)
        panels["cross"] = cross_table(judge, labels, names)
    with suppress(metrics.Undefined):
        panels["silhouettes"] = silhouette_plot(judge, labels, names)
    if not panels:
        return None
    if len(panels) < 3:
        return Scene(panels, [" ".join(panels)], " ".join(["1fr"] * len(panels)), height=280)
    areas = ["pairs silhouettes", "cross silhouettes"]
    return Scene(panels, areas, "minmax(0, 1fr) minmax(0, 1fr)", "104px minmax(0, 1fr)", height=300)


def followed(judge: Judge, measure: Measure, trace: Trace) -> Plot:
    """A metric of the clusters at each step. Raises Undefined if no step has a value."""
    pairs = len(judge.rows(measure)) ** 2 if measure.kind == "pairwise" else 1
    affordable = min(
        ROW_BUDGET // max(trace.method.n, len(judge.rows(measure))), PAIR_BUDGET // pairs
    )
    steps = spaced(trace.n_steps, int(np.clip(affordable, FEWEST_STEPS, MOST_STEPS)))
    readings: list[Reading] = []
    before = np.empty(0, dtype=np.intp)
    for step in steps:
        report(f"Measuring step {step} of {trace.n_steps}")
        labels = trace.labels(step)
        same = np.array_equal(labels, before)
        readings.append(readings[-1] if same else judge.measure(measure, labels))
        before = labels
    values = np.array([reading.value for reading in readings])
    reasons = [reading.note for reading in readings if np.isnan(reading.value)]
    if len(reasons) == len(steps):
        raise metrics.Undefined(reasons[-1])
    curve = {
        "x": steps,
        "y": values,
        "mode": "lines+markers",
        "line": {"color": style.INK},
        "marker": {"size": 5},
        "hovertemplate": "Step %{x}: %{y:.4f}<extra></extra>",
    }
    whole: Figure = {"dtick": 1} if trace.n_steps < 8 else {}
    layout = style.layout(
        style.axis("step", range=style.padded(0, trace.n_steps, 0.02), **whole), dragmode=False
    )
    caption = f"{measure.better} is better{_sample_note(judge, measure)}"
    caption += f"; at {len(steps)} of the steps" * (len(steps) <= trace.n_steps)
    if reasons:
        caption += f"; undefined at {wording.counted(len(reasons), 'step')}. {reasons[0]}"
    return Plot(f"{measure.name} by step", [curve], layout, caption=caption, short=True)
