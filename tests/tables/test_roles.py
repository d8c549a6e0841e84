from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from emview.tables import from_frame, read_table

ROOT = Path(__file__).parents[2]
N = 40
rng = np.random.default_rng(0)
X = rng.normal(size=N)
COUNTS = rng.poisson(9, N)
# The columns that are not features, where that is more than `truth`.
NOT_FEATURES = {
    "hmm_gaps": {"t": "time"},
    "hmm_unseen_symbol": {"sequence": "id", "symbol": "category"},
    "crabs": {"count": "weight"},
    "earthquakes": {"year": "time"},
    "nile": {"year": "time"},
    "iris": {"species": "label"},
    "penguins": {"species": "label", "island": "category", "sex": "category", "year": "ignored"},
    "watermelon4": {"sample": "id", "quality": "label"},
    "watermelon3": {"编号": "id", "好瓜": "label"}
    | dict.fromkeys(["色泽", "根蒂", "敲声", "纹理", "脐部", "触感"], "category"),
}


def table_of(**columns):
    return from_frame(pd.DataFrame(columns), "test")


@pytest.mark.parametrize(
    "path",
    sorted([*ROOT.glob("tests/hard_inputs/*.csv"), *ROOT.glob("data/*.csv")]),
    ids=lambda path: path.stem,
)
def test_the_projects_files(path):
    table, frame = read_table(path.read_bytes(), path.name), pd.read_csv(path)
    special = {"truth": "label", **NOT_FEATURES.get(path.stem, {})}
    assert table.roles == {name: special.get(name, "feature") for name in frame}
    assert from_frame(frame, path.name).roles == table.roles
    pd.testing.assert_frame_equal(table.frame, frame, check_dtype=False, rtol=1e-14, atol=0)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("", np.arange(N), "id"),
        ("anything", rng.permutation(N) + 1, "id"),
        ("anything", np.delete(np.arange(N + 2), [3, 9]), "id"),
        ("CustomerID", rng.integers(1000, 9999, N), "id"),
        ("学号", rng.integers(1000, 9999, N), "id"),
        ("zip", ["01234", "56789"] * (N // 2), "id"),
        ("index", X + 100, "feature"),
        ("humid", COUNTS, "feature"),
        ("time", np.abs(X), "feature"),
        ("time", np.sort(X), "time"),
        ("t", np.tile(np.arange(10), 4), "time"),
        ("anything", np.arange(1900, 1900 + N), "time"),
        ("when", pd.date_range("2024-01-01", periods=N), "time"),
        ("weight", COUNTS + 60, "feature"),
        ("count", COUNTS, "feature"),
        ("sample_weight", COUNTS, "weight"),
        ("remark", [f"visit {i % 33}" for i in range(N)], "ignored"),
        ("region", ["north", "south"] * (N // 2), "category"),
        ("类别", COUNTS % 3, "label"),
        ("y", COUNTS, "feature"),
        ("empty", [np.nan] * N, "ignored"),
    ],
)
def test_a_column_beside_a_measurement(name, values, role):
    assert list(table_of(x=X, **{name: values}).roles.values()) == ["feature", role]


@pytest.mark.parametrize("name", ["freq", "count", "频数"])
def test_counts_beside_bins_are_weights(name):
    for bins in (np.arange(N), np.linspace(0.5, 0.7, N)):
        assert table_of(v=bins, **{name: COUNTS}).roles == {"v": "feature", name: "weight"}
    for other in ("year", "id"):
        assert table_of(**{other: np.arange(N) + 1900, name: COUNTS}).features == [name]


def test_an_open_last_bin_is_named():
    lines = [f"{0.58 + i / 250:7.4f} {count:4}" for i, count in enumerate(COUNTS)]
    table = read_table("\n".join(["  ratio freq", *lines, "    Inf    1"]).encode(), "bins")
    assert table.roles == {"ratio": "feature", "freq": "weight"}
    assert f"“Inf” in row {N + 1}" in table.notes[0]


def test_anything_usable_is_fitted():
    assert table_of(x=np.arange(N)).features == ["x"]
    assert table_of(id=np.arange(N), time=np.sort(X)).features == ["time"]
    assert table_of(species=["a", "b"] * 5).roles == {"species": "category"}
    assert table_of(id=np.arange(N)).features == []


def test_changing_roles():
    table = table_of(x=X, n=COUNTS, species=["a", "b"] * (N // 2))
    assert table.with_roles({"species": "category", "n": "weight"}).features == ["x", "species"]
    assert table.features == ["x", "n"]
    assert from_frame(table.frame, "", {"n": "label"}).columns("label") == ["n"]
    for roles, message in [
        ({"species": "feature"}, "holds text"),
        ({"n": "label"}, "Only one"),
        ({"x": "weight"}, "row 2 is blank or negative"),
        ({"z": "id"}, "no column"),
        ({"x": "boss"}, "not a role"),
    ]:
        with pytest.raises(ValueError, match=message):
            table.with_roles(roles)


@pytest.mark.parametrize("name", ["会员号", "客户号", "用户号", "交易流水号"])
def test_a_customers_number_is_not_fitted(name):
    frame = pd.DataFrame({name: np.random.default_rng(0).integers(10**8, 10**9, N), "信号": COUNTS})
    assert from_frame(frame, "t").roles == {name: "id", "信号": "feature"}


def test_a_saved_index_is_not_fitted_after_rows_were_filtered():
    frame = pd.DataFrame({"a": X, "b": COUNTS}).sample(15, random_state=0)
    for saved in (frame.to_csv(), frame.reset_index(names="Unnamed: 0").to_csv(index=False)):
        assert read_table(saved.encode(), "t.csv").features == ["a", "b"]
    assert len(read_table(frame.to_csv(header=False).encode(), "t.csv").features) == 3


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("columns", [[500 + X], [500 + 3 * COUNTS, COUNTS]])
def test_the_numbers_that_pandas_gives_columns_are_a_header(columns, index):
    frame = pd.DataFrame(dict(enumerate(columns)))
    table = read_table(frame.to_csv(index=index).encode(), "t.csv")
    np.testing.assert_allclose(table.numbers(table.features), frame)
    assert any("read as column names" in note for note in table.notes)


def test_a_first_row_with_a_word_and_a_far_0_is_data():
    frame = pd.DataFrame({"site": ["a", "b"] * 20, "level": [0, *(500 + X[1:])]}, dtype=object)
    assert len(read_table(frame.to_csv(index=False, header=False).encode(), "t.csv").frame) == N


def test_a_first_row_of_0_and_1_among_small_counts_is_data():
    rows = np.vstack([[0, 1], np.c_[COUNTS, COUNTS[::-1]]])
    raw = pd.DataFrame(rows).to_csv(index=False, header=False).encode()
    assert len(read_table(raw, "t.csv").frame) == N + 1


def test_classes_may_be_minus_one_and_one():
    assert table_of(a=X, y=np.sign(X)).roles["y"] == "label"
