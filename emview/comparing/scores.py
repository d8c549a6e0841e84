"""Several results measured on the same rows, in the same way."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from emcore.clustering.result import NOISE
from emcore.progress import report
from emview import wording
from emview.catalog.columns import word_inputs
from emview.comparing.entrant import Entrant
from emview.inputs import Inputs, gather
from emview.measures import ADJUSTED_RAND, MEASURES, SILHOUETTE, Judge, Measure, Reading
from emview.tables import Table

Readings = Mapping[Measure, Reading]


def common_inputs(table: Table, entrants: Sequence[Entrant]) -> Inputs:
    """The rows that every entrant fitted: their numbers, or their words if they have none."""
    numbers = table.columns("feature")
    inputs = gather(table, numbers) if numbers else word_inputs(table)
    partial = [entrant.rows for entrant in entrants if len(entrant.rows) < len(inputs.x)]
    if not partial:
        return inputs
    rows = reduce(np.intersect1d, partial)
    if not len(rows):
        raise ValueError(
            "These methods fitted no row in common, because each left out rows with blanks in "
            "its own columns. Take one of them out."
        )
    return inputs.taken(rows)


def readings(judge: Judge, entrant: Entrant) -> Readings:
    """Every metric that the data allows, the two best known first."""
    inputs, found = judge.inputs, {}
    labels = entrant.labels_of(inputs.table_rows)
    for measure in dict.fromkeys([SILHOUETTE, ADJUSTED_RAND, *MEASURES]):
        if inputs.labels is not None if measure.kind == "external" else inputs.numeric:
            report(f"Measuring: {measure.name}")
            found[measure] = judge.measure(measure, labels)
    return found


def facts(entrants: Mapping[str, Entrant], with_objective: bool) -> pd.DataFrame:
    """What each run found and took, as text."""
    lines = []
    for entrant in entrants.values():
        steps = entrant.iterations
        line = {"Clusters": f"{len(np.setdiff1d(entrant.labels, [NOISE])):,}"}
        if any((other.labels == NOISE).any() for other in entrants.values()):
            line["Noise"] = f"{(entrant.labels == NOISE).sum():,}"
        if any(other.iterations for other in entrants.values()):
            line["Steps"] = (
                f"{steps.count:,}" + ", stopped" * (not steps.converged) if steps else ""
            )
        line["Time"] = f"{1000 * entrant.seconds:,.0f} ms" if entrant.seconds >= 0.001 else "< 1 ms"
        if with_objective and steps:
            value = "inflated" if np.isnan(steps.objective) else wording.score(steps.objective)
            line[wording.capitalised(steps.objective_name)] = value
        lines.append(line)
    return pd.DataFrame(lines, index=list(entrants))


def values(measured: Mapping[str, Readings]) -> pd.DataFrame:
    lines = [{m.name: reading.value for m, reading in line.items()} for line in measured.values()]
    return pd.DataFrame(lines, index=list(measured))


def best(measure: Measure, column: pd.Series) -> list[bool]:
    """Which values are the best, unless they all are."""
    gains = column.round(3) * (1 if measure.better == "higher" else -1)
    return list((gains == gains.max()) & (gains.nunique(dropna=False) > 1))


def reasons(measured: Mapping[str, Readings]) -> list[str]:
    """Why values are undefined, each reason once."""
    titles: dict[str, dict[str, None]] = {}
    for title, line in measured.items():
        for reading in line.values():
            if np.isnan(reading.value):
                titles.setdefault(reading.note, {})[title] = None
    return [f"Undefined for {'; '.join(names)}: {note}" for note, names in titles.items()]
