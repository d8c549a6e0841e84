"""An analyst's path through the Python behind the pages: other readers, the fit and each export."""

import io
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.timing import Job, Result, duration, fastest, race
from emcore import synthesis
from emview import runs
from emview.exports import model_file
from emview.exports.report import report
from emview.exports.saved import saved_model
from emview.exports.script import script
from emview.figures.views import view_of
from emview.measures import Judge
from emview.player.payload import pack
from emview.results import history, labelled_table
from emview.sources import Dataset
from emview.suggestions import first_recipe
from emview.tables import from_frame, read_table, to_csv, to_xlsx

SIZES = (5000, 50_000)


def customers(n: int) -> pd.DataFrame:
    """Six measures, a count and a word, with 3% blank."""
    rng, data = np.random.default_rng(n), synthesis.blobs(n, 6, 4, seed=n)
    frame = pd.DataFrame(data.x.round(3)).add_prefix("measure ")
    frame["orders"] = rng.negative_binomial(3, 1 / (1.5 + data.labels))
    frame["region"] = rng.choice(["华东", "华南", "东北"], n)
    return frame.mask(rng.random(frame.shape) < 0.03)


def _written(write: Callable[..., object]) -> bytes:
    write(file := io.BytesIO(), index=False)
    return file.getvalue()


def _read(read: Callable[[io.BytesIO], object], raw: bytes) -> None:
    read(io.BytesIO(raw))


def _path(n: int) -> Iterator[Result]:
    frame = customers(n)
    for name, raw, peer in (
        ("xlsx", to_xlsx(frame), pd.read_excel),
        ("parquet", _written(frame.to_parquet), pd.read_parquet),
    ):
        mine = partial(read_table, raw, f"customers.{name}")
        yield race(f"{n:,} × 8, read {name}", mine, partial(_read, peer, raw), "pandas")

    dataset = Dataset(from_frame(frame, "customers"), scaled=True, key="customers")
    recipe = first_recipe(dataset)
    run = runs.fit(recipe, dataset)
    names, model = run.names([]), saved_model(run, run.names([]))
    assert model is not None
    jobs: dict[str, Job] = {
        "propose a model and k": partial(first_recipe, dataset),
        "fit": partial(runs.fit, recipe, dataset),
        "the player's payload": lambda: pack(view_of(run, recipe).scene()),
        "label and score the rows": partial(labelled_table, run, names),
        "history": lambda: to_csv(history(run, names)),
        "offline page": lambda: report(run, recipe, Judge(run.inputs, True)),
        "save and load the model": lambda: model_file.load_model(model_file.to_json(model)),
        "apply the model": partial(model.apply, dataset.table),
        "script": partial(script, run, names),
    }
    for case, job in jobs.items():
        yield Result(f"{n:,} × 8, {case}", duration(fastest(job, seconds=0.5)[0]))
    rows = labelled_table(run, names)
    for name, ours, theirs in (("CSV", to_csv, rows.to_csv), ("xlsx", to_xlsx, rows.to_excel)):
        case = f"{n:,} × 8, write the rows as {name}"
        yield race(case, partial(ours, rows), partial(_written, theirs), "pandas")


def run() -> Iterator[Result]:
    for n in SIZES:
        yield from _path(n)
