"""A run as one HTML file: the player, how the run ended, its metrics and its clusters."""

import math
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from emcore.em import EM
from emcore.outcome import FLAW_MESSAGES, on_one_value
from emcore.profiles import profiles
from emview import wording
from emview.figures.views import view_of
from emview.measures import ADJUSTED_RAND, SILHOUETTE, Judge
from emview.palette import colour
from emview.player.standalone import standalone
from emview.recipe import Recipe
from emview.results import NOISE_NAME
from emview.runs import Run

MOST_COLUMNS = 30


def report(run: Run, recipe: Recipe, judge: Judge) -> bytes:
    """recipe: for the current look and names."""
    view, table = view_of(run, recipe), run.dataset.table
    n, fitted = len(table.frame), len(run.inputs.x)
    rows = wording.counted(n, "row") if fitted == n else f"{fitted:,} of the {n:,} rows"
    summary = [
        f"{run.entry.name} of {rows} and {wording.counted(len(run.inputs.columns), 'column')}.",
        wording.ending(run.trace) if run.iterates else view.summary(),
        *_warnings(run),
    ]
    below = [
        "<h2>Summary</h2>",
        f"<p>{escape(' '.join(summary))}</p>",
        f"<p>{escape(run.dataset.about)}</p>" * bool(run.dataset.about),
        "<h2>Clusters</h2>",
        _clusters(run, view.names),
        "<h2>Metrics</h2>",
        _table(["Metric", "Value", "Meaning"], _metrics(run, judge)),
    ]
    return standalone(view.scene(), f"{table.name}: {run.entry.name}", "\n".join(below))


def _inflated(run: Run) -> bool:
    trace = run.trace
    return trace.collapsed or (
        isinstance(trace.method, EM) and on_one_value(trace.method, trace.state())
    )


def _warnings(run: Run) -> list[str]:
    if not run.iterates:
        return []
    trace = run.trace
    lasting = [event for event in trace.events if (event.kind, event.index) in trace.troubles]
    messages = [wording.event_message(event) for event in lasting]
    return messages or [FLAW_MESSAGES["collapse"]] * _inflated(run)


def _metrics(run: Run, judge: Judge) -> list[list[str]]:
    lines = []
    if run.entry.has_likelihood:
        trace, inflated = run.trace, _inflated(run)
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


def _clusters(run: Run, names: Sequence[str]) -> str:
    """Each cluster's size, and its mean or commonest symbol in each column."""
    inputs = run.inputs
    weights = np.ones(len(inputs.x)) if inputs.weights is None else inputs.weights
    sizes = np.bincount(run.labels + 1, weights, run.k + 1)  # Noise first.
    lines = [
        [name, f"{size:,.0f}", f"{size / sizes.sum():.1%}"]
        for name, size in zip([*names, NOISE_NAME], np.roll(sizes, -1), strict=True)
    ]
    shown = inputs.columns[:MOST_COLUMNS]
    members = run.responsibilities if run.entry.has_likelihood else run.labels
    numeric = sum(name not in inputs.symbols for name in shown)  # Numbers come first.
    if run.k:
        x = inputs.x[:, : len(shown)]
        found = profiles(members, x[:, :numeric], x[:, numeric:], inputs.weights, run.k)
    for j, line in enumerate(lines[: run.k]):
        pairs = zip(found.means[j], np.nan_to_num(found.overall_spreads), strict=True)
        line += [wording.number(mean, 3, spread) for mean, spread in pairs]
        for name, shares in zip(shown[numeric:], found.category_shares, strict=True):
            line.append(_commonest(inputs.symbols[name], shares[j]))
    colours = [*map(colour, range(run.k)), colour(-1)]
    table = _table(["Cluster", "Rows", "Share", *shown], lines[: run.k + bool(sizes[0])], colours)
    note = "Each column shows the cluster’s mean, or its commonest value."
    if len(shown) < len(inputs.columns):
        note += f" These are the first {len(shown)} of {len(inputs.columns)} columns."
    return f"{table}<p><small>{note}</small></p>"


def _commonest(symbols: Sequence[str], shares: np.ndarray) -> str:
    if not (shares > 0).any():
        return "–"
    return f"{symbols[shares.argmax()]} ({shares.max():.0%})"


def _table(
    headings: Sequence[str], lines: Iterable[Sequence[str]], colours: Sequence[str] = ()
) -> str:
    rows = ["".join(f"<th>{escape(heading)}</th>" for heading in headings)]
    for j, (first, *rest) in enumerate(lines):
        swatch = f'<i style="background: {colours[j]}"></i>' if colours else ""
        cells = [swatch + escape(first), *map(escape, rest)]
        rows.append("".join(f"<td>{cell}</td>" for cell in cells))
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
