"""Rows become steps in time, and results go back to the rows."""

import numpy as np
import pandas as pd
import pytest

from emview import parameter_table, runs
from emview.catalog.sequences import CHAINS
from emview.sequences import results
from emview.sequences.order import MISSING, arranged, time_labels
from emview.sequences.suggestions import first_recipe
from emview.sequences.typed import split_lines
from emview.sources import Dataset
from emview.tables import from_frame, read_table


def order(**columns):
    roles = {"t": "time", "who": "id"}
    frame = pd.DataFrame(columns).assign(x=0.5)
    return arranged(from_frame(frame, "test", {c: roles[c] for c in columns}))


def uploaded(frame):
    dataset = Dataset(read_table(frame.to_csv(index=False).encode(), "mine.csv"))
    recipe = first_recipe(dataset, {})
    return runs.fit(recipe, runs.with_roles(dataset, recipe), CHAINS[recipe.method])


@pytest.mark.parametrize(
    ("columns", "rows", "lengths"),
    [
        ({"t": [3, 1, 4, 2]}, [1, 3, 0, 2], [4]),
        ({"t": [3, 2, 2, 1]}, [3, 2, 1, 0], [4]),
        ({"t": [1, 2, 3, 5]}, [0, 1, 2, MISSING, 3], [5]),
        ({"t": [1, 2, 3, 1, 2, 3]}, [0, 1, 2, 3, 4, 5], [3, 3]),
        ({"t": [1, None, 3, 4]}, [0, 1, 2, 3], [4]),
        ({"t": [0.3, 1.0, 1.2, 2.9]}, [0, 1, 2, 3], [4]),
        ({"t": [20240130, 20240131, 20240201, 20240202]}, [0, 1, 2, 3], [4]),
        ({"t": ["Jan", "Feb", "Mar", "Apr"]}, [0, 1, 2, 3], [4]),
        ({"t": ["2024年10月", "2024年9月", "2024年8月"]}, [2, 1, 0], [3]),
        ({"who": list("baba"), "t": [2, 1, 1, 2]}, [2, 0, 1, 3], [2, 2]),
        ({"who": list("aabb"), "t": [1, 2, 4, 6]}, [0, 1, 2, MISSING, 3], [2, 3]),
        ({"who": ["a", None, "b", None]}, [0, 1, 2, 3], [2, 2]),
        ({"who": [7, 5, 9, 8]}, [0, 1, 2, 3], [4]),
    ],
)
def test_rows_are_put_in_time_order(columns, rows, lengths):
    found = order(**columns)
    assert (found.rows.tolist(), found.lengths.tolist()) == (rows, lengths)


@pytest.mark.parametrize("every", ["D", "B", "h", "W", "MS", "QS", "YS", "15min"])
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_only_a_missing_date_is_a_gap(every, zone):
    dates = pd.date_range("2021-01-01", periods=30, freq=every, tz=zone)
    assert order(t=dates).notes == ()
    found = order(t=dates.delete(7))
    assert np.flatnonzero(found.rows == MISSING).tolist() == [7]
    assert time_labels(found.times) == time_labels(pd.Series(dates))
    assert "skips 1 " in found.notes[0]


@pytest.mark.parametrize("times", ["year", "date", "t"])
def test_a_shuffled_file_gives_each_row_the_same_state(data, times):
    nile = data("nile")
    when = {"year": nile["year"], "date": pd.date_range("2020-01-01", periods=100), "t": range(100)}
    frame = pd.DataFrame({times: when[times], "flow": nile["flow"]}).sample(frac=1, random_state=0)
    steps = results.step_table(uploaded(frame))
    assert steps["flow"].tolist() == nile["flow"].tolist()
    assert frame.index[steps["row"].to_numpy(dtype=int) - 1].tolist() == list(range(100))
    assert np.flatnonzero(steps["state"] != steps["state"][0]).tolist() == list(range(28, 100))


def test_series_that_share_their_dates_are_split():
    days = pd.date_range("2024-01-01", periods=40).repeat(2)
    sales = np.random.default_rng(0).normal(size=80)
    run = uploaded(pd.DataFrame({"date": days, "shop": ["北京", "上海"] * 40, "sales": sales}))
    assert run.inputs.columns == ["sales"]
    assert run.inputs.order.names == ["北京", "上海"]
    assert run.inputs.x[:, 0] == pytest.approx([*sales[::2], *sales[1::2]])


def test_steps_name_their_sequence_once_and_also_in_a_gap():
    days = pd.date_range("2024-01-01", periods=40).repeat(2)
    sales = np.random.default_rng(0).normal(size=80)
    frame = pd.DataFrame({"date": days, "shop": ["北京", "上海"] * 40, "sales": sales})
    steps = results.step_table(uploaded(frame.drop(index=[20, 23])))
    assert steps["row"].isna().sum() == 2
    assert steps["shop"].tolist() == ["北京"] * 40 + ["上海"] * 40
    assert "in sequence" not in steps


def test_steps_name_the_sequences_that_no_column_names():
    frame = pd.DataFrame({"t": [*range(20)] * 2, "x": np.random.default_rng(0).normal(size=40)})
    assert results.step_table(uploaded(frame))["in sequence"].tolist() == ["1"] * 20 + ["2"] * 20


def test_months_within_years_are_one_series():
    months = pd.date_range("2020-03-01", periods=58, freq="MS")
    sales = np.random.default_rng(0).normal(size=58)
    frame = pd.DataFrame({"year": months.year, "month": months.month, "sales": sales})
    run = uploaded(frame[::-1])
    assert run.inputs.order.lengths.tolist() == [58]
    assert run.inputs.x.ravel() == pytest.approx(sales)


def test_a_skipped_year_is_a_step_without_a_row(data):
    run = uploaded(data("nile").drop(index=[10, 11]).assign(state="Egypt"))
    steps = results.step_table(run)
    assert steps["year"].tolist() == list(range(1871, 1971))
    assert steps["year"][steps["row"].isna()].tolist() == [1881, 1882]
    assert steps["state (HMM)"].notna().all()
    episodes = results.episode_table(run)[["from", "to", "steps"]]
    assert episodes.to_numpy().tolist() == [[1871, 1898, 28], [1899, 1970, 72]]
    assert sorted(results.state_table(run)["typical duration"].round()) == [28, np.inf]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("H T, H\n\nTT", [["H", "T", "H"], ["T", "T"]]),
        ("晴晴雨", [["晴", "晴", "雨"]]),
        ("晴天，下雨、晴天\n下雨", [["晴天", "下雨", "晴天"], ["下雨"]]),
        ("H\nT\nT", [["H", "T", "T"]]),
        ("red\nwhite\nred", [["red", "white", "red"]]),
        ("13\n14\n8\n10", [["13", "14", "8", "10"]]),
        ("ACGTA\nGGTAC", [list("ACGTA"), list("GGTAC")]),
    ],
)
def test_typed_symbols(text, lines):
    assert split_lines(text) == lines


def test_the_editor_keeps_transitions_square():
    moves = [[0.5, 0.2, 0.3], [0.3, 0.5, 0.2], [0.1, 0.3, 0.6]]
    model = {"initial": [1, 0, 0], "transitions": moves}
    frame = parameter_table.to_frame(model, {})
    assert frame["to state 2"].tolist() == [0.2, 0.5, 0.3]
    assert parameter_table.from_frame(frame, model)["transitions"].tolist() == moves
    fewer = parameter_table.from_frame(frame.drop(index=1), model)["transitions"]
    np.testing.assert_allclose(fewer, [[0.7, 0.3], [0.1, 0.9]])
    frame.loc[3] = [0, 0.1, 0, 0]
    frame.loc[0, "to state 1"] = 0.4
    more = parameter_table.from_frame(frame, model)["transitions"]
    np.testing.assert_allclose(more[[0, 3]], [[0.4, 0.2, 0.3, 0.1], [0.1, 0, 0, 0.9]])
