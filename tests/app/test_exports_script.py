""" "Show the Python" gives this very result."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from export_runs import HOSTILE, customers, example_run, method_run, own_run, table_of

from emview import runs
from emview.catalog import CATALOG
from emview.exports import example
from emview.exports.script import DATA_FILE, reading_of, script
from emview.sources import SOURCES
from emview.tables import Reading, from_frame, read_table, to_csv


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reproduced(run, reading=None):
    names = run.names([HOSTILE + "\n\\"])
    code, found = script(run, names, reading), {}
    exec(code, found)
    assert np.array_equal(found["labels"], run.labels)
    assert found["clusters"].tolist() == [[*names, "Noise"][j] for j in run.labels]
    if run.iterates:
        assert np.array_equal(found["result"].objective, run.trace.objective)
    return script(run, run.names([]), reading)


@pytest.mark.parametrize("source", SOURCES)
def test_every_example(source):
    assert len(reproduced(example_run(source)).splitlines()) < 35


@pytest.mark.parametrize("method", CATALOG)
def test_every_method(method):
    assert len(reproduced(method_run(method)).splitlines()) < 45


@pytest.mark.parametrize(
    ("source", "method", "data", "options"),
    [
        ("synthetic", None, {"shape": "moons", "n": 200, "noise": 10, "seed": 4}, {"pin": True}),
        ("synthetic", None, {"d": 3, "n": 200}, {"covariance": "VEV", "prior": 2.0}),
        ("iris", "kmedoids", None, {"distance": "chebyshev", "column_weights": "1 2 0 1"}),
        ("iris", "kmeans", None, {"distance": "mahalanobis"}),
        ("iris", "lvq", None, {"in_order": True}),
        ("watermelon3", "kmedoids", None, {"distance": "minkovdm"}),
        ("crabs", "fuzzy", None, {}),
        ("penguins", "kmeans", None, {}),
    ],
)
def test_other_settings(source, method, data, options):
    reproduced(example_run(source, method, data, **options))


def test_a_dragged_start_and_a_seed():
    run = example_run("faithful")
    start = run.trace.parameters(0)
    start["means"] += np.pi / 10
    for recipe in (
        run.recipe.with_start(start),
        replace(run.recipe, start={"strategy": "random_rows"}, seed=7),
    ):
        reproduced(runs.fit(recipe, run.dataset))


@pytest.mark.parametrize("method", ["mixed", "gaussian", "categorical", "kmeans"])
def test_an_upload_with_hostile_names(method, tmp_path):
    raw = customers().rename(columns={"spend": HOSTILE}).to_csv(index=False).encode("gbk")
    name = "顾客 \"1'.csv"
    (tmp_path / name).write_bytes(raw)
    table = read_table(raw, name)
    assert "Reading" not in reproduced(own_run(table, method), reading_of(table, raw))


def test_a_file_that_was_read_in_a_chosen_way(tmp_path):
    raw = b"x;y\n" + b"".join(b"%d,5;%d\n" % (i, i * i % 7) for i in range(30))
    (tmp_path / "a.txt").write_bytes(raw)
    table = read_table(raw, "a.txt", Reading(skip_rows=4, header=False))
    assert "skip_rows=4" in reproduced(own_run(table, "gaussian"), reading_of(table, raw))


def test_data_that_no_file_holds(tmp_path):
    drawn = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["1", "2"])
    table = from_frame(drawn, "drawing")
    assert reading_of(table, None) is None
    assert reading_of(table, b"a,b\n1,2\n3,4\n") is None  # Edited since it was read.
    (tmp_path / DATA_FILE).write_bytes(to_csv(table.frame))
    reproduced(own_run(table, "gaussian"))


def test_a_sample_of_the_rows(tmp_path):
    limit = CATALOG["kernel_kmeans"].max_rows
    frame = customers(limit * 6 // 5)
    frame.to_csv(tmp_path / "customers.csv", index=False)
    settings = {"start": {"strategy": "random_rows"}, "stopping": {"max_iter": 2}}
    run = own_run(table_of(frame), "kernel_kmeans", options={"sample": True}, **settings)
    assert len(run.labels) == limit
    reproduced(run, Reading())


def test_wrong_examples_are_refused():
    with pytest.raises(ValueError, match="Choose from watermelon"):
        example("melon")
    with pytest.raises(ValueError, match="n=-1"):
        example("synthetic", n=-1)
