"""A run as one HTML file: the player, how the run ended, its metrics and its clusters."""

import math
from collections.abc import Iterable, Sequence
from html import escape

from emview import remedies, wording
from emview.doubts import Doubts
from emview.figures.views import view_of
from emview.measures import ADJUSTED_RAND, SILHOUETTE, Judge
from emview.palette import colour
from emview.player.standalone import standalone
from emview.portraits import Portraits, portraits_of
from emview.recipe import Recipe
from emview.runs import Run

MOST_COLUMNS = 12
MOST_CLUSTERS = 100


def report(run: Run, recipe: Recipe, judge: Judge) -> bytes:
    """recipe: for the current look and names."""
    view, table = view_of(run, recipe), run.dataset.table
    n, fitted = len(table.frame), len(run.inputs.x)
    rows = wording.counted(n, "row") if fitted == n else f"{fitted:,} of the {n:,} rows"
    columns, clusters = len(run.inputs.columns), wording.counted(run.k, "cluster")
    summary = [
        f"{run.entry.name} of {rows} and {wording.counted(columns, 'column')}, in {clusters}.",
        wording.ending(run.trace) if run.iterates else view.summary(),
        *(remedies.complaints(run) if run.iterates else []),
    ]
    if run.entry.has_likelihood and not remedies.inflated(run):  # A collapsed fit is falsely sure.
        summary.append(Doubts(run).summary())
    below = [
        "<h2>Summary</h2>",
        f"<p>{escape(' '.join(summary))}</p>",
        f"<p>{escape(run.dataset.about)}</p>" * bool(run.dataset.about),
        *(
            _clusters(portraits_of(run), view.names, run.inputs.weights is not None)
            if run.k
            else []
        ),
        "<h2>Metrics</h2>",
        _table(["Metric", "Value", "Meaning"], _metrics(run, judge)),
    ]
    return standalone(view.scene(), f"{table.name}: {run.entry.name}", "\n".join(below))


def _metrics(run: Run, judge: Judge) -> list[list[str]]:
    lines = []
    if run.entry.has_likelihood:
        trace, inflated = run.trace, remedies.inflated(run)
        meaning = "How probable the model makes the data, on a log scale. Higher is better."
        name = "Log-likelihood" + " (inflated)" * inflated
        lines.append([name, wording.score(trace.log_likelihood), meaning])
        size = wording.counted(trace.n_parameters, "parameter")
        for name, value in ("AIC", trace.aic), ("BIC", trace.bic):
            shown = "not comparable" if inflated else wording.score(value)
            lines.append([name, shown, f"The misfit, with a charge for {size}. Lower is better."])
    elif run.iterates:
        name = wording.capitalised(run.trace.method.objective_name)
        lines.append([name, wording.score(run.trace.objective[-1]), "What the method improves."])
    measures = [SILHOUETTE] * bool(run.inputs.numeric)
    for measure in measures + [ADJUSTED_RAND] * (run.inputs.labels is not None):
        reading = judge.measure(measure, run.labels)
        shown = "undefined" if math.isnan(reading.value) else wording.number(reading.value, 4, 1)
        lines.append([measure.name, shown, f"{measure.help} {reading.note}"])
    return lines


def _clusters(portraits: Portraits, names: Sequence[str], weighted: bool) -> list[str]:
    """Each cluster's size and traits, then its values in the columns that tell most."""
    found, fitted = portraits.profiles, portraits.fitted
    numbers, words = (
        [u for u in portraits.telling(group, MOST_COLUMNS) if group[u] in fitted]
        for group in (portraits.numbers, portraits.words)
    )
    sizes, values = [], []
    for j, name in enumerate(names[:MOST_CLUSTERS]):
        traits = wording.capitalised("; ".join(portraits.traits(j)))
        sizes.append([name, f"{found.sizes[j]:,.0f}", f"{found.shares[j]:.1%}", traits])
        means = (portraits.typical(u, found.means[j, u], found.spreads[j, u]) for u in numbers)
        commonest = (portraits.commonest(u, found.category_shares[u][j]) for u in words)
        # A narrow cell then breaks before the ±, and not after it.
        values.append([name, *(mean.replace("± ", "±\u00a0") for mean in means), *commonest])
    columns = [portraits.numbers[u] for u in numbers] + [portraits.words[u] for u in words]
    note = "Means ± standard deviations, and commonest values"
    note += " in the columns that differ most." if len(columns) < len(fitted) else "."
    if len(names) > MOST_CLUSTERS:
        note += f" These are the first {MOST_CLUSTERS} of {len(names):,} clusters."
    headings = ["Cluster", "Weight" if weighted else "Rows", "Share", "Compared with other rows"]
    return [
        "<h2>Clusters</h2>",
        _table(headings, sizes, swatches=True),
        "<h2>Typical values</h2>",
        _table(["Cluster", *columns], values, swatches=True),
        f"<p><small>{note}</small></p>",
    ]


def _table(headings: Sequence[str], lines: Iterable[Sequence[str]], swatches: bool = False) -> str:
    rows = ["".join(f"<th>{escape(heading)}</th>" for heading in headings)]
    for j, (first, *rest) in enumerate(lines):
        swatch = f'<i style="background: {colour(j)}"></i>' if swatches else ""
        cells = [swatch + escape(first), *map(escape, rest)]
        rows.append("".join(f"<td>{cell}</td>" for cell in cells))
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
