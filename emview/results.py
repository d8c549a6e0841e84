"""A run's results as tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from emcore import FuzzyCMeans, Mixture
from emcore.anomaly import AnomalyScale
from emcore.arrays import Floats, Ints, Parameters, log
from emview import parameter_table, wording
from emview.runs import Run
from emview.wording import distinct

NOISE_NAME = "Noise"
NO_CLUSTER = -2  # A row that was left out of a fit, or that a model cannot place.
MOST_HISTORY_CELLS = 2_000_000
LEAST_SHARE = 1e-300  # Spreadsheets have no numbers below about 1e-308.


def cluster_names(names: Sequence[str]) -> list[str]:
    """Names that tell the clusters apart, then that of noise, so that label -1 finds it."""
    return distinct([*names, NOISE_NAME])


def memberships(labels: Ints, shares: Floats | None, names: Sequence[str]) -> pd.DataFrame:
    """Each row's cluster by name, and its probability for each cluster if there are any."""
    *own, noise = cluster_names(names)
    frame = pd.DataFrame({"cluster": np.array([*own, None, noise], dtype=object)[labels]})
    if shares is None:
        return frame
    shares = np.where(shares < LEAST_SHARE, 0.0, shares)
    return frame.join(pd.DataFrame(shares, columns=[f"P({name})" for name in own]))


def beside(own: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """The user's rows and columns, then the added ones, renamed where the user has their name."""
    return own.join(added.set_axis(distinct(added.columns, own.columns), axis=1))


def likeliest(model: Mixture, parameters: Parameters, x: Floats) -> Ints:
    """Each row's cluster, or NO_CLUSTER where every component gives it probability 0."""
    observations, labels = model.family.observe(x), np.empty(len(x), dtype=np.intp)
    with np.errstate(over="ignore", invalid="ignore"):  # Far rows overflow, and are impossible.
        sweep, log_weights = observations.sweep(parameters), log(parameters["weights"])
        for rows in observations.blocks(model.k):
            joint = sweep.log_joint(rows, log_weights)
            labels[rows] = np.where(joint.max(axis=0) > -1e300, joint.argmax(axis=0), NO_CLUSTER)
    return labels


def anomaly_scores(model: Mixture, parameters: Parameters, x: Floats, labels: Ints) -> Floats:
    """Blank for the rows that `likeliest` could not place."""
    scores, placed = np.full(len(x), np.nan), labels != NO_CLUSTER
    if placed.any():
        scores[placed] = AnomalyScale(model, parameters).scores(x if placed.all() else x[placed])
    return scores


def row_results(run: Run, names: Sequence[str], rows: Ints | slice = slice(None)) -> pd.DataFrame:
    """The cluster and responsibilities of these fitted rows, indexed as in the table."""
    shares = run.responsibilities[rows] if is_soft(run) else None
    return memberships(run.labels[rows], shares, names).set_axis(run.inputs.table_rows[rows])


def is_soft(run: Run) -> bool:
    """Whether rows have a share in each cluster, and not only a label."""
    return run.entry.has_likelihood or isinstance(run.model, FuzzyCMeans)


def labelled_table(run: Run, names: Sequence[str]) -> pd.DataFrame:
    """The user's whole table with all that the run says about each row it saw."""
    added = row_results(run, names)
    if isinstance(run.model, Mixture):
        fitted = run.trace.model, run.trace.parameters(), run.inputs.x
        # A row of weight 0 was never seen, so it may be impossible.
        labels = run.labels if run.inputs.weights is None else likeliest(*fitted)
        added["anomaly score"] = anomaly_scores(*fitted, labels)
    return beside(run.dataset.table.original(), added)


def history_has_parameters(run: Run) -> bool:
    """Not if they are very many."""
    sizes = [value.size for value in run.trace.parameters().values()]
    steps = len(run.trace.objective)
    return len(run.trace.kept) == steps and 0 < sum(sizes) * steps <= MOST_HISTORY_CELLS


def history(run: Run, names: Sequence[str]) -> pd.DataFrame:
    """One row for each step: the objective, its change, and every cluster's parameters."""
    trace = run.trace
    steps = range(len(trace.objective))
    columns = {
        "step": np.array(steps),
        wording.objective_name(trace): trace.objective,
        "change": np.diff(trace.objective, prepend=np.nan),
    }
    if history_has_parameters(run):
        last = trace.parameters()
        series = {name: np.array([trace.state(step)[name] for step in steps]) for name in last}
        cells = parameter_table.layout(last, run.parameter_labels)
        for j, cluster in enumerate(cluster_names(names)[:-1]):
            for heading, (name, index) in cells.items():
                columns[f"{cluster}: {heading}"] = series[name].T[index[::-1]][j]
    return pd.DataFrame(columns)
