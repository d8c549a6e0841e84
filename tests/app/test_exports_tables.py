"""The user's table with its clusters, the history, and the offline page."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from export_runs import HOSTILE, customers, example_run, method_run, own_run, table_of

from emcore.anomaly import AnomalyScale
from emview import results
from emview.catalog import CATALOG
from emview.exports.report import report
from emview.measures import Judge
from emview.recipe import Recipe
from emview.tables import read_table, to_csv, to_xlsx


def test_the_table_keeps_every_cell_and_gains_the_results():
    table = table_of(customers())
    run = own_run(table)
    frame = results.labelled_table(run, ["富", "Thrifty"])
    added = ["cluster (2)", "P(富)", "P(Thrifty)", "anomaly score"]
    assert list(frame) == [*customers(), *added]
    pd.testing.assert_frame_equal(frame.iloc[:, :6], table.original())
    assert frame.loc[3, "spend"] == "refused"
    assert list(frame["cluster (2)"]) == [["富", "Thrifty"][j] for j in run.labels]
    assert np.array_equal(frame[added[1:3]], run.trace.responsibilities())
    scale = AnomalyScale(run.trace.model, run.trace.parameters())
    assert np.array_equal(frame["anomaly score"], scale.scores(run.inputs.x))

    assert to_csv(frame).startswith("\ufeffid,收入".encode())
    again = read_table(to_csv(frame), "again.csv").frame
    pd.testing.assert_series_equal(again["城市"], table.frame["城市"])
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx(frame))).active
    assert [cell.value for cell in sheet[1]] == list(frame)
    assert {cell.data_type for cell in sheet["E"] if cell.value} == {"s"}


def test_an_export_can_be_fitted_and_exported_again():
    once = results.labelled_table(own_run(table_of(customers())), ["a", "b"])
    twice = results.labelled_table(own_run(table_of(once), "gaussian"), ["a", "b"])
    assert list(twice)[-4:] == ["cluster (3)", "P(a) (2)", "P(b) (2)", "anomaly score (2)"]


def test_clusters_with_one_name_stay_apart():
    frame = results.row_results(example_run("iris"), ["Noise", "x", "X"])
    assert list(frame) == ["cluster", "P(Noise)", "P(x)", "P(X (2))"]
    named = results.memberships(np.array([0, -1, results.NO_CLUSTER]), None, ["Noise"])
    assert named["cluster"].fillna("").tolist() == ["Noise", "Noise (2)", ""]


def test_a_probability_too_small_for_a_spreadsheet_is_zero():
    shares = np.array([[1, 1.38e-321], [1, 1e-88], [np.nan, np.nan]])
    frame = results.memberships(np.array([0, 0, results.NO_CLUSTER]), shares, ["a", "b"])
    np.testing.assert_array_equal(frame["P(b)"], [0, 1e-88, np.nan])


def test_rows_left_out_of_a_fit_stay_in_the_table():
    table = table_of(customers())
    frame = results.labelled_table(own_run(table, "kmeans"), ["a", "b"])
    blank = table.frame[["收入", "spend"]].isna().any(axis=1)
    assert blank.any()
    assert frame["cluster (2)"].isna().equals(blank)
    assert list(frame)[6:] == ["cluster (2)"]


def test_an_impossible_row_of_weight_zero_has_no_score():
    frame = pd.DataFrame({"a": [*"xxyyz"], "b": [*"ppqqp"], "w": [3, 2, 4, 1, 0]})
    roles = {"a": "category", "b": "category", "w": "weight"}
    run = own_run(table_of(frame), "categorical", roles)
    scores = results.labelled_table(run, ["a", "b"])["anomaly score"]
    assert scores.isna().tolist() == [False] * 4 + [True]


def test_the_history_has_every_step_and_parameter():
    run = example_run("watermelon")
    frame = results.history(run, ["甜", "b", "c"])
    assert frame["step"].tolist() == list(range(51))
    assert np.array_equal(frame["log-likelihood"], run.trace.objective)
    # Zhou Zhihua's first step.
    first = frame.loc[1, ["甜: weight", "甜: mean density", "甜: mean sugar content"]]
    assert first.tolist() == pytest.approx([0.361, 0.491, 0.251], abs=5e-4)
    assert frame.shape[1] == 3 + 3 * 6


def test_a_history_of_very_many_values_keeps_only_the_objective(monkeypatch):
    monkeypatch.setattr(results, "MOST_HISTORY_CELLS", 100)
    frame = results.history(example_run("watermelon"), [*"abc"])
    assert list(frame) == ["step", "log-likelihood", "change"]


@pytest.mark.parametrize("method", CATALOG)
def test_every_method_exports(method):
    run = method_run(method)
    names = run.names(["第一"])
    frame = results.labelled_table(run, names)
    assert len(frame) == len(run.dataset.table.frame)
    assert frame["cluster"].tolist() == [[*names, "Noise"][j] for j in run.labels]
    if run.iterates:
        assert len(results.history(run, names)) == run.trace.n_steps + 1
    page = report(run, Recipe("", names=["第一"]), Judge(run.inputs, False)).decode()
    assert "</i>第一</td>" in page
    assert f", in {run.k} cluster" in page
    assert ("expected to be in the wrong one" in page) == run.entry.has_likelihood


def test_users_text_stays_text_in_the_page():
    frame = customers().rename(columns={"spend": HOSTILE}).replace("北京", HOSTILE)
    run = own_run(table_of(frame, HOSTILE))
    page = report(run, Recipe("", names=[HOSTILE]), Judge(run.inputs, True)).decode()
    assert "<img src=x" not in page
    assert page.count("&lt;img src=x") >= 6  # Title, heading, column, symbol and cluster.
    assert "C00001" not in page
