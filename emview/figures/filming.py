"""Fits one entrant of a comparison, and records the frames that its panel will play."""

from collections.abc import Callable

import numpy as np

from emcore.arrays import Ints, Parameters
from emcore.clustering.prototypes import Prototypes
from emcore.em import EM
from emcore.outcome import on_one_value
from emview import runs, wording
from emview.catalog.clustering_entry import first_drawn, remarks
from emview.comparing.entrant import LADDER, MOST_DRAWN, Entrant, Iterations
from emview.comparing.plan import described
from emview.figures.gaussians import gaussian_columns, responsibilities_of
from emview.options import Values
from emview.recipe import Recipe
from emview.runs import Run
from emview.sources import Dataset

FEW_ROWS = 10_000  # Up to here it is as quick to label every row as only the drawn ones.
MOST_ELLIPSE_COLUMNS = 12


def entered(recipe: Recipe, dataset: Dataset) -> Entrant | str:
    """The result, or the reason that there is none."""
    try:
        run = runs.fit(recipe, dataset)
    except ValueError as problem:
        return str(problem)
    rows = run.inputs.table_rows
    wanted = first_drawn(np.ones(len(dataset.table.frame), dtype=bool), MOST_DRAWN)
    drawn = np.flatnonzero(np.isin(rows, wanted))
    film, iterations = run.labels[None, drawn], None
    if run.iterates:
        last = run.trace.n_steps
        states = [run.trace.state(step) for step in [*LADDER[last > LADDER], last]]
        film = np.array(list(map(_labeller(run, drawn), states)))
        iterations = _iterations(run, states)
    holder = run.trace.model if run.iterates else run.result
    empty = [name for name, value in run.options.items() if value is None]
    automatic = {name: value for name in empty if (value := getattr(holder, name, None))}
    return Entrant(
        run.key,
        rows,
        run.labels,
        run.k,
        run.seconds,
        rows[drawn],
        film,
        iterations,
        automatic,
        _settings(run, automatic),
        remarks(run.entry, dataset.table, run.inputs, run.options),
    )


def _labeller(run: Run, drawn: Ints) -> Callable[[Parameters], Ints]:
    method = run.trace.method
    if method.n <= FEW_ROWS or not len(drawn):
        return lambda state: method.labels(state)[drawn]
    if isinstance(method, Prototypes):
        return lambda state: method.nearest(state, method.space.points[drawn])
    shares = responsibilities_of(run, drawn)
    return lambda state: shares(state).argmax(axis=0)


def _iterations(run: Run, states: list[Parameters]) -> Iterations:
    trace, likely = run.trace, run.entry.has_likelihood
    columns = gaussian_columns(run) if likely else range(len(run.inputs.columns))
    names = ["means", *["weights", "covariances"] * (len(columns) <= MOST_ELLIPSE_COLUMNS)]
    method = trace.method
    inflated = trace.collapsed or (isinstance(method, EM) and on_one_value(method, trace.state()))
    return Iterations(
        trace.n_steps,
        trace.converged,
        wording.objective_name(trace),
        np.nan if inflated else float(trace.objective[-1]),
        [run.inputs.columns[c] for c in columns],
        [{name: state[name] for name in names if name in state} for state in states],
    )


def _settings(run: Run, automatic: Values) -> list[str]:
    said = []
    for option in run.entry.options(run.dataset):
        value = run.options[option.name]
        if option.name in automatic:
            said.append(described(option, float(f"{automatic[option.name]:.3g}")))
        elif option.name not in ("k", "standardise", "sample") and value != option.default:
            said += [described(option, value)] * option.applies(run.options)
    return said
