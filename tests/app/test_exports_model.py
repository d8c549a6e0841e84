"""Saved models: the same predictions, on any file, and nothing damaged gets in."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from export_runs import customers, example_run, method_run, own_run, table_of
from scipy import stats

from emview.catalog import MIXTURES
from emview.exports import example, load_model
from emview.exports.model_file import MOST_BYTES, fits_a_file, to_json
from emview.exports.saved import saved_model
from emview.results import labelled_table
from emview.tables import from_frame, read_table

FIXTURES = Path(__file__).parent.parent / "fixtures"
NAMES = ["富", "Thrifty"]


def reloaded(run, names=NAMES):
    model = saved_model(run, run.names(names))
    assert fits_a_file(model)
    return load_model(to_json(model))


def assert_same_predictions(run):
    frame = reloaded(run).apply(run.dataset.table).frame
    expected = labelled_table(run, run.names(NAMES))
    pd.testing.assert_frame_equal(frame[list(expected)], expected, check_exact=True)


@pytest.fixture(scope="module")
def run():
    return own_run(table_of(customers()), roles={"Cluster": "ignored"})


@pytest.mark.parametrize("method", [*MIXTURES, "kmeans"])
def test_every_family_predicts_the_same(method):
    assert_same_predictions(method_run(method))


@pytest.mark.parametrize("covariance", ["tied", "diag", "spherical", "VEV"])
def test_structures_and_blanks_predict_the_same(covariance):
    assert_same_predictions(own_run(table_of(customers()), options={"covariance": covariance}))


@pytest.mark.parametrize("options", [{"distance": "mahalanobis"}, {"column_weights": "0 1 2 1"}])
def test_k_means_keeps_its_distance(options):
    assert_same_predictions(example_run("iris", "kmeans", **options))


@pytest.mark.parametrize(
    "name",
    ["collinear_and_constant", "epoch_timestamps", "tiny_scale", "ratings_repeated_values"],
)
@pytest.mark.parametrize("method", ["gaussian", "kmeans"])
def test_hard_inputs_predict_the_same(hard, name, method):
    frame = hard(name).select_dtypes("number")
    table = from_frame(frame, name, dict.fromkeys(frame, "feature"))
    assert_same_predictions(own_run(table, method))


def test_other_methods_cannot_be_saved():
    assert saved_model(method_run("kmedoids"), [*"abc"]) is None
    with pytest.raises(ValueError, match="no distribution"):
        reloaded(method_run("kmeans")).sample(5)


def test_columns_and_symbols_are_matched_by_name(run):
    table = run.dataset.table
    # Other order and case, another column, and only the second of the two symbols.
    rows = table.frame[table.frame["城市"] == "北京"]
    second = rows.iloc[:, ::-1].rename(columns={"spend": "Spend"}).assign(extra=1)
    frame, notes = reloaded(run).apply(table_of(second))
    expected = labelled_table(run, NAMES).loc[rows.index]
    assert frame["P(富)"].to_numpy() == pytest.approx(expected["P(富)"].to_numpy(), rel=1e-8)
    assert notes == ["Column “Spend” was taken for “spend”."]


def test_mismatched_columns_are_named(run):
    model, frame = reloaded(run), customers()
    with pytest.raises(ValueError, match=r"lacks 1 column .*“收入”\. Its other .*“income”"):
        model.apply(table_of(frame.rename(columns={"收入": "income"})))
    with pytest.raises(ValueError, match=r"“visits” .* holds text, such as “often”"):
        model.apply(table_of(frame.assign(visits="often")))


def test_cells_that_the_model_cannot_take_count_as_blank(run):
    model, wrong = reloaded(run), customers().astype({"visits": float})
    blank = wrong.copy()
    for row, column, value in (0, "城市", "Oslo"), (1, "visits", -2), (0, "visits", 2.5):
        wrong.loc[row, column], blank.loc[row, column] = value, None
    frame, notes = model.apply(table_of(wrong))
    assert frame["P(富)"].equals(model.apply(table_of(blank)).frame["P(富)"])
    assert frame["cells not used"][:4].fillna("").tolist() == [
        "visits, 城市",
        "visits",
        "",
        "spend",
    ]
    assert frame.loc[0, "城市"] == "Oslo"
    for named in ("“refused”", "2 rows: “2.5”, “-2.0”", "has not seen", "“Oslo”"):
        assert named in " ".join(notes)


def test_no_row_is_lost():
    fields = json.loads(to_json(reloaded(method_run("binomial"))))
    fields["parameters"]["probabilities"] = [[0], [1]]
    table = from_frame(pd.DataFrame({"heads": [0, 4, 10, None, 11]}), "new")
    frame, notes = load_model(json.dumps(fields)).apply(table)
    assert frame["cluster"][:3].fillna("").tolist() == ["富", "", "Thrifty"]
    assert frame["P(富)"][3] == pytest.approx(fields["parameters"]["weights"][0])
    assert "No cluster for row 2" in notes[0]
    assert "row 4 and 1 other" in notes[1]


@pytest.mark.parametrize("method", ["gaussian", "kmeans"])
@pytest.mark.parametrize("values", [[1e139, 2], [1e300, 2], [None, None], [2]])
def test_extreme_rows_and_empty_columns(method, values):
    table = from_frame(pd.DataFrame({"density": values, "sugar content": 0.3}), "new")
    frame = reloaded(example_run("watermelon", method)).apply(table).frame
    assert len(frame) == len(values)
    assert pd.notna(frame["cluster"].iloc[-1]) == (method == "gaussian" or values[-1] == 2)


def test_samples_follow_the_model(run):
    model, parameters = reloaded(run), run.trace.parameters()
    frame = model.sample(20_000, seed=1)
    assert list(frame) == ["收入", "spend", "visits", "城市", "cluster"]
    assert frame.equals(model.sample(20_000, seed=1))
    first = frame[frame["cluster"] == "富"]
    assert len(first) / 20_000 == pytest.approx(parameters["weights"][0], abs=0.015)
    assert first["收入"].mean() == pytest.approx(parameters["means"][0, 0], abs=0.3)
    assert first["visits"].mean() == pytest.approx(parameters["rates"][0, 0], abs=0.15)
    share = (first["城市"] == "北京").mean()
    assert share == pytest.approx(parameters["probabilities"][0, 1], abs=0.02)


def test_dates_stay_dates():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.r_[0:20, 300:320], "D")
    table = table_of(pd.DataFrame({"day": days, "x": np.sin(np.arange(40))}))
    model = reloaded(own_run(table, "gaussian", {"day": "feature"}))
    assert set(model.sample(200)["day"].dt.year) <= {2023, 2024}
    with pytest.raises(ValueError, match="needs dates"):
        model.apply(table_of(pd.DataFrame({"day": [3, 4], "x": [0.1, 0.2]})))


def test_version_1_files_keep_their_meaning():
    raw = (FIXTURES / "model_v1.json").read_bytes()
    expected = pd.read_csv(FIXTURES / "model_v1_results.csv")
    table = read_table(expected.iloc[:, :5].to_csv(index=False).encode(), "rows.csv")
    frame = load_model(raw).apply(table).frame
    assert frame["cluster"].tolist() == expected["cluster"].tolist()
    assert frame["P(富)"].to_numpy() == pytest.approx(expected["P(富)"].to_numpy(), rel=1e-8)

    # The first row, from the file's numbers as docs/formats.md explains them.
    p, row = json.loads(raw)["parameters"], expected.iloc[0]
    joint = [
        p["weights"][j]
        * stats.multivariate_normal(p["means"][j], p["covariances"][j]).pdf(row.iloc[:2].tolist())
        * stats.poisson(p["rates"][j][0]).pmf(row["visits"])
        * stats.binom(1, p["probabilities_3"][j][0]).pmf(row["member"])
        * p["probabilities_4"][j][["Lyon", "北京"].index(row["城市"])]
        for j in range(2)
    ]
    assert row["P(富)"] == pytest.approx(joint[0] / sum(joint))

    nearest = load_model((FIXTURES / "kmeans_v1.json").read_bytes()).apply(example("iris")).frame
    assert sorted(nearest["cluster"].value_counts()) == [38, 50, 62]


def places(value, path=()):
    """The path to every value inside a JSON value."""
    pairs = value.items() if isinstance(value, dict) else enumerate(value)
    for key, item in pairs:
        yield (*path, key)
        if isinstance(item, list | dict):
            yield from places(item, (*path, key))


def edited(raw, path, value):
    fields = holder = json.loads(raw)
    for key in path[:-1]:
        holder = holder[key]
    if value is ...:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return json.dumps(fields)


@pytest.mark.parametrize("name", ["model_v1.json", "kmeans_v1.json"])
def test_a_wrong_value_anywhere_is_refused_or_harmless(name):
    raw = (FIXTURES / name).read_bytes()
    mixture = name == "model_v1.json"
    table = table_of(customers(20).assign(member=1)) if mixture else example("iris")
    never = [..., {"a": 1}, [[]], [None], float("nan"), 10**400, "\ud800", ""]
    for path in places(json.loads(raw)):
        for value in never:
            with pytest.raises(ValueError, match="saved model"):
                load_model(edited(raw, path, value))
        for value in (None, True, "x", [], -1, 1e308, 1e-320, 2**62):
            try:
                model = load_model(edited(raw, path, value))
            except ValueError as problem:
                assert "model" in str(problem)
                continue
            if path[0] != "columns":
                assert len(model.apply(table).frame) == len(table.frame)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["version"], 2, "Update EM Explorer"),
        (["extra"], 1, "must not have “extra”"),
        (["clusters"], [*"abc"], "weights must have the shape"),
        (["parameters", "weights"], [0.5, 0.505], "sum to 1"),
        (["parameters", "covariances"], 1, "covariances must have the shape"),
        (["parameters", "covariances", 0], [[1, 2], [2, 1]], "not positive definite"),
        (["parameters", "covariances", 0], [[1, 0.5], [0, 1]], "symmetric"),
        (["parameters", "rates", 0], [-1], "zero or more"),
        (["parameters", "probabilities_4", 0], [0.5, 0.505], "do not add up"),
        (["parts", 0, "family"], "os.system", "family must be one of"),
        (["parts", 1, "columns"], [0], "Column 1 is in 2"),
        (["columns", 0, "name"], "spend", "share a name"),
    ],
)
def test_damage_is_named(path, value, message):
    with pytest.raises(ValueError, match=message):
        load_model(edited((FIXTURES / "model_v1.json").read_bytes(), path, value))


def test_other_files_are_refused():
    raw = (FIXTURES / "model_v1.json").read_bytes()
    twice = raw.replace(b'"version": 1,', b'"version": 1, "version": 1,')
    cuts = [raw[:end] for end in range(0, len(raw) - 2, 37)]
    for other in (b"\x80\x04\x95pickle", b"a,b\n1,2", b"[" * 100_000, b"null", twice, *cuts):
        with pytest.raises(ValueError, match="not a saved model"):
            load_model(other)
    for huge in (b" " * (MOST_BYTES + 1), b"[" + b"[]," * 1_000_000 + b"0]"):
        with pytest.raises(ValueError, match="too large"):
            load_model(huge)
