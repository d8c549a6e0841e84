"""A run as a few lines of Python that give the same result."""

import ast
from collections.abc import Sequence
from typing import Any

from emview.exports.literals import Code, call, changed, literal
from emview.options import resolved
from emview.recipe import OWN
from emview.results import NOISE_NAME, is_soft
from emview.runs import Run
from emview.sources import SOURCES
from emview.tables import Reading, Table, read_table

DATA_FILE = "data.csv"  # For data that no file holds as it now is.
IMPORTS = {
    "Path": "from pathlib import Path",
    "np": "import numpy as np",
    "example": "from emview.exports import example",
    "Reading": "from emview.tables import Reading, read_table",
    "read_table": "from emview.tables import read_table",
}


def reading_of(table: Table, raw: bytes | None) -> Reading | None:
    """The simplest way to read the file as this table. None if it was drawn or edited."""
    for reading in (Reading(), table.reading) if raw else ():
        try:
            if read_table(raw or b"", table.name, reading).frame.equals(table.frame):
                return reading
        except ValueError:  # A file may be readable only with the user's choices.
            continue
    return None


def script(run: Run, names: Sequence[str], reading: Reading | None = None) -> str:
    """reading: how the user's file is read. Without one, their table is read from DATA_FILE."""
    inputs = run.inputs
    arguments = _arguments(run)
    arrays = {}
    for name, value in arguments.items():
        if value is inputs.weights:
            weight = run.dataset.table.columns("weight")
            arrays["weights"] = f"{call('table.numbers', weight)}[:, 0]"
            arguments[name] = Code("weights")
        elif value is inputs.labels:
            codes = call("table.codes", run.dataset.table.columns("label")[0])
            arrays["given"] = f"np.nan_to_num({codes}[0], nan=-1).astype(int)"
            arguments[name] = Code("given")
    data = [f"table = {_table(run, reading)}", *_features(run)]
    data += [f"{name} = {code}" for name, code in arrays.items()]
    if inputs.rows is not None:
        data += [*_rows(run), *(f"{name} = {name}[rows]" for name in ["x", *arrays])]
    fit = [f"model = {literal(run.model)}", f"result = {call('model.fit', Code('x'), **arguments)}"]
    body = "\n\n".join("\n".join(lines) for lines in (data, fit, _outcome(run, names)))
    return f"{_imports(body)}\n\n{body}\n"


def _table(run: Run, reading: Reading | None) -> str:
    recipe = run.recipe
    if recipe.source != OWN:
        options = SOURCES[recipe.source].options
        values = resolved(options, recipe.data)
        settings = {o.name: values[o.name] for o in options if values[o.name] != o.default}
        return call("example", recipe.source, **settings)
    name = DATA_FILE if reading is None else run.dataset.table.name
    if reading is None:
        reading = Reading(encoding="utf_8", separator=",", decimal=".", header=True, skip_rows=0)
    contents = Code(f"{call('Path', name)}.read_bytes()")
    return call("read_table", contents, name, *[reading] * (reading != Reading()))


def _features(run: Run) -> list[str]:
    inputs = run.inputs
    numbers = [inputs.columns[j] for j in inputs.numeric]
    lines = [f"numbers = {literal(numbers)}"] * bool(numbers)
    if not inputs.symbols:
        return [*lines, "x = table.numbers(numbers)"]
    return [
        *lines,
        f"words = {literal(list(inputs.symbols))}",
        "codes = [table.codes(name)[0] for name in words]",
        f"x = np.column_stack({'[table.numbers(numbers), *codes]' if numbers else 'codes'})",
    ]


def _rows(run: Run) -> list[str]:
    """The lines that choose the rows as `catalog.clustering_entry.usable_rows` does."""
    complete = run.dataset.table.frame[run.inputs.columns].notna().all(axis=1)
    if len(run.inputs.x) == complete.sum():
        return ["rows = np.flatnonzero(~np.isnan(x).any(axis=1))  # Those without blanks."]
    return [
        "rows = np.random.default_rng(0).permutation(len(x))  # A sample, without blanks.",
        f"rows = np.sort(rows[~np.isnan(x[rows]).any(axis=1)][:{len(run.inputs.x)}])",
    ]


def _arguments(run: Run) -> dict[str, Any]:
    arguments = run.entry.arguments(run.recipe, run.inputs, run.options)
    if isinstance(start := arguments.get("start"), dict) and list(start) == ["strategy"]:
        arguments["start"] = start["strategy"]
    learners = run.model, getattr(run.model, "distance", None)
    if not any(getattr(learner, "needs_labels", False) for learner in learners):
        arguments.pop("labels", None)
    return changed(run.model.fit, arguments)


def _outcome(run: Run, names: Sequence[str]) -> list[str]:
    noise = bool((run.labels < 0).any())
    lines = [
        f"labels = result.labels{'()' * run.iterates}  # From 0{', and -1 for noise' * noise}.",
        f"clusters = {call('np.array', [*names] + [NOISE_NAME] * noise)}[labels]",
    ]
    if is_soft(run):
        lines.append("probabilities = result.responsibilities()")
    shown = "result.objective[-1], result.parameters()" if run.iterates else "clusters"
    return [*lines, f"print({shown})"]


def _imports(body: str) -> str:
    used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
    if "Reading" in used:
        used.remove("read_table")
    classes = sorted(name for name in used - set(IMPORTS) if name[0].isupper())
    lines = [line for name, line in IMPORTS.items() if name in used]
    own = [line for line in lines if line.startswith("from emview")]
    others = [line for line in lines if line not in own]
    return "\n".join([*others, f"from emcore import {', '.join(classes)}", *own])
