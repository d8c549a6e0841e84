"""Other sequences under a fitted model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from emcore.arrays import CellError, Floats
from emcore.markov import episodes
from emcore.markov.logspace import ImpossibleRows
from emcore.progress import report
from emview.inputs import Inputs
from emview.runs import Run
from emview.sequences.inputs import in_time, only, order_of
from emview.sequences.order import sequences_of, splitting_column
from emview.sequences.typed import as_frame, split_lines
from emview.tables import Role, Table, from_frame
from emview.tables.phrases import listed, quoted

MOST_SEQUENCES = 1000
MOST_LISTED = 40  # States or episodes of one path.
COLUMNS = ["sequence", "steps", "log-likelihood", "per step", "Viterbi path", "problem"]


def typed_table(run: Run, text: str) -> Table:
    """Typed lines as values of the model's one column."""
    (name,) = run.inputs.columns
    symbols = run.inputs.symbols.get(name)
    letters = all(len(symbol) == 1 for symbol in symbols) if symbols else False
    frame = as_frame(split_lines(text, letters))
    if not symbols:
        numbers = pd.to_numeric(frame["symbol"], errors="coerce")
        if len(wrong := frame["symbol"][frame["symbol"].notna() & ~np.isfinite(numbers)]):
            raise ValueError(f"{quoted(wrong.iloc[0])} is not a number.")
        frame["symbol"] = numbers
    line = "line" if name != "line" else "sequence"
    return from_frame(frame.set_axis([line, name], axis=1), "typed", {line: "id", name: "ignored"})


def left_out_table(run: Run) -> Table:
    groups, names = sequences_of(run.dataset.table)
    return only(run.dataset.table, np.isin(names, run.options["left_out"])[groups])


def like_the_fit(run: Run, table: Table) -> Table:
    """Another table, ordered and split by the same columns as the fitted one where it has them."""
    if missing := [quoted(name) for name in run.inputs.columns if name not in table.roles]:
        raise ValueError(f"The model needs {listed(missing)}, which this table does not have.")
    fitted, roles = run.dataset.table, dict(table.roles)
    wanted: dict[Role, list[Any]] = {
        "time": fitted.columns("time"),
        "id": [splitting_column(fitted)],
    }
    for role, names in wanted.items():
        if names and names[0] in roles:
            roles.update(dict.fromkeys(table.columns(role), "ignored"))
            roles[names[0]] = role
    return replace(table, roles=roles | dict.fromkeys(run.inputs.columns, "ignored"))


def scores(run: Run, table: Table) -> pd.DataFrame:
    """One row for each sequence: its likelihood and best path, or the reason that it has none."""
    inputs = in_time(table, lambda table: _coded(run, table))
    order, parameters = order_of(inputs), run.trace.parameters()
    if len(order.lengths) > MOST_SEQUENCES:
        raise ValueError(
            f"That is {len(order.lengths):,} sequences. Score {MOST_SEQUENCES:,} at most at a time."
        )

    def scored(span: slice) -> dict[str, Any]:
        x = inputs.x[span]
        if len(unseen := np.argwhere(np.isinf(x))):
            step, name = unseen[0, 0], inputs.columns[unseen[0, 1]]
            cell = str(table.frame[name].iloc[order.rows[span][step]]).removesuffix(".0")
            return {"problem": f"Step {step + 1} is {quoted(cell)}, which the model never saw."}
        try:
            found = run.trace.model.score(parameters, x)
        except CellError as error:
            column = quoted(inputs.columns[error.column])
            return {"problem": f"Step {error.row + 1}, column {column} {error.problem}"}
        except ImpossibleRows as error:
            return {"problem": f"No path of this model can produce step {error.rows.argmax() + 1}."}
        total = found.log_likelihood
        return {
            "log-likelihood": total,
            "per step": total / len(x),
            "Viterbi path": _told(found.path),
        }

    rows = []
    for s, (name, length) in enumerate(zip(order.names, order.lengths, strict=True)):
        report(f"Scoring sequence {s + 1:,} of {len(order.names):,}")
        rows.append({"sequence": name, "steps": length} | scored(order.span(s)))
    return pd.DataFrame(rows, columns=COLUMNS).dropna(axis=1, how="all")


def _coded(run: Run, table: Table) -> Inputs:
    """The model's columns, with its own codes for symbols and inf for one that it never saw."""

    def column(name: str) -> Floats:
        if name not in run.inputs.symbols:
            return table.numbers([name])[:, 0]
        known = {symbol: code for code, symbol in enumerate(run.inputs.symbols[name])}
        codes, symbols = table.codes(name)
        recoded = np.array([*(known.get(symbol, np.inf) for symbol in symbols), np.nan])
        return recoded[np.nan_to_num(codes, nan=-1).astype(np.intp)]

    return Inputs(run.inputs.columns, np.column_stack([*map(column, run.inputs.columns)]))


def _told(path: np.ndarray) -> str:
    """A short path state by state, and a long one as its episodes: 1 (×30), 2 (×70)."""
    if len(path) <= MOST_LISTED:
        return " ".join(map(str, path + 1))
    _, states, first, last = (values[: MOST_LISTED + 1] for values in episodes(path))
    parts = [f"{state + 1} (×{n:,})" for state, n in zip(states, last - first + 1, strict=True)]
    return ", ".join(parts[:MOST_LISTED] + ["…"] * (len(parts) > MOST_LISTED))
