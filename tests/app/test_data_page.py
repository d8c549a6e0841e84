import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from emview import drawing, edits
from emview.edits import Edits
from emview.figures import table_plot
from emview.player.payload import pack
from emview.recipe import OWN, Recipe
from emview.tables import read_table

ROOT = Path(__file__).parents[2]
STRAY = b"id,width,kind,when\n" + b"".join(
    b"%d,%s,%s,2024-01-%02d\n" % (i, b"lost" if i == 3 else b"%d.25" % i, b"ab"[i % 2 :][:1], i)
    for i in range(1, 13)
)
AMBIGUOUS = b"a;b\n" + b"".join(b"%d,234;%d\n7;%d\n" % (i, i * i % 7, i % 5) for i in range(1, 9))
HOSTILE = ["![x](a.png)", "<img src=a.png>", "=1+1", "密度", "_index", "%{x}$a$"]


class Page:
    def __init__(self, page="data"):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120).run()
        self.go(page)

    def run(self):
        self.app.run()
        assert not self.app.exception
        return self

    def go(self, page):
        self.app.switch_page(f"pages/{page}.py")
        return self.run()

    def upload(self, raw, name="t.csv"):
        self.app.file_uploader[0].set_value((name, raw, "text/plain"))
        return self.run()

    def box(self, label):
        return next(box for box in self.app.selectbox if box.label.replace("\\", "") == label)

    def choose(self, label, value):
        self.box(label).set_value(value)
        return self.run()

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.run()

    @property
    def table(self):
        return self.app.session_state["own"].table

    @property
    def recipe(self):
        return self.app.session_state["fit recipe"]

    @property
    def text(self):
        app = self.app
        shown = [*app.markdown, *app.caption, *app.info, *app.warning, *app.error]
        return " ".join(item.value for item in shown).replace("\\", "").replace("\u2060", "")


def numbers(columns, n=40):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(n, len(columns))), columns=columns)
    return frame.round(4).to_csv(index=False).encode()


def test_a_stray_word_is_named_here_and_on_the_fit_page():
    page = Page().upload(STRAY)
    assert "12 rows and 4 columns" in page.text and "“lost” in row 3" in page.text
    assert "“lost” in row 3" in page.go("fit").text


def test_an_ambiguous_file_waits_and_can_be_read_after_all():
    page = Page("fit").upload(STRAY, "first.csv")
    recipe = page.recipe
    page.upload(AMBIGUOUS, "second.csv")
    assert "decimal mark" in page.text and (page.table.name, page.recipe) == ("first.csv", recipe)
    page.go("data").choose("Separator", ";")
    assert "second.csv could not be read" in page.text and page.table.name == "first.csv"
    page.choose("Decimal mark", ",")
    assert page.table.frame["a"][0] == 1.234 and "could not be read" not in page.text
    page.choose("Decimal mark", ".")
    assert page.table.frame["a"][0] == 1234
    page.choose("**Data**", "shelved: first.csv")
    assert (page.table.name, page.recipe) == ("first.csv", recipe)


def test_an_earlier_table_comes_back_on_the_sequences_page_too():
    page = Page().upload(numbers(["u"]), "first.csv").upload(numbers(["v"], n=50), "second.csv")
    assert "second.csv: 50 rows" in page.go("sequences").text
    assert "first.csv: 40 rows" in page.choose("**Data**", "shelved: first.csv").text


def test_a_file_that_no_option_can_save_is_only_reported():
    page = Page().upload(b"%PDF-1.4 ...", "paper.pdf")
    assert "document or a picture" in page.text and "Reading options" not in page.text
    page.upload(b"PK\3\4 cut short", "book.xlsx")
    assert "damaged" in page.text and "Reading options" not in page.text
    assert page.recipe.source == "watermelon"


def test_another_sheet_can_be_chosen_even_if_the_first_cannot_be_read():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame(np.ones((3, 501))).to_excel(writer, sheet_name="wide", index=False)
        pd.DataFrame({"u": [1.5, 2.5, 0.1]}).to_excel(writer, sheet_name="automatic", index=False)
    page = Page().upload(book.getvalue(), "book.xlsx")
    assert "the limit is 500" in page.text
    assert page.choose("Sheet", 1).table.features == ["u"]


def test_reading_the_same_columns_again_keeps_the_settings():
    page = Page().upload(numbers(list("uvw"))).choose("w", "ignored")
    recipe = page.recipe
    assert page.choose("Encoding", "cp1252").recipe == recipe
    assert page.table.reading.encoding == "cp1252"
    assert next(iter(page.choose("Column names", False).table.roles)) == "column 1"


def test_a_second_label_takes_the_role_and_a_wrong_role_is_refused():
    page = Page().choose("sample", "label")
    assert (page.box("sample").value, page.box("quality").value) == ("label", "ignored")
    page.choose("quality", "feature")
    assert "holds text" in page.text and page.box("quality").value == "ignored"
    assert "No column is fitted" in page.choose("density", "id").choose("sugar content", "id").text


def test_500_columns_take_few_controls():
    names = [f"g{j}" for j in range(500)]
    page = Page().upload(numbers(names, n=100))
    assert len(page.app.selectbox) < 25 and page.app.dataframe[0].value.size <= 30_000
    page.choose("Columns shown", "Columns 493–500").choose("g499", "ignored")
    page.app.multiselect[0].set_value(names[:100])
    assert "399 of 500 fitted" in page.click("Apply").text


def test_hostile_names_stay_text():
    page = Page().upload(numbers(HOSTILE), "![y](b.png).csv")
    assert list(page.table.roles) == HOSTILE
    for name in ("data", "fit"):
        app = page.go(name).app
        shown = [item.value for item in [*app.markdown, *app.caption]]
        shown += [box.label for box in app.selectbox]
        assert not any("![" in item or " <img" in f" {item}" for item in shown)
    table = page.table.with_roles({HOSTILE[1]: "category"})
    assert "<img" not in str(table_plot.words_plot(table))


@pytest.mark.parametrize("path", sorted((ROOT / "tests" / "hard_inputs").glob("*.csv")), ids=str)
def test_hard_inputs_are_plotted_and_survive_an_edit(path):
    table = read_table(path.read_bytes(), path.name)
    if table.columns("feature"):
        plot = table_plot.rows_plot(table, table_plot.table_stage(table, None))
        assert np.isfinite(plot.marks[0].places).all()
    after = edits.edited(table, Edits(deleted=[0]), "copy")
    assert after.roles == table.roles
    np.testing.assert_equal(*(f.astype(str).to_numpy(str) for f in (after.frame, table.frame[1:])))


def test_a_large_table_is_sampled_for_its_plot():
    table = read_table(numbers(list("uv"), n=20_000), "t")
    plot = table_plot.rows_plot(table, table_plot.table_stage(table, None))
    assert plot.caption == "a sample of 5,000 of 20,000 rows"
    [points] = plot.marks
    np.testing.assert_array_equal(points.places[0, 0], table.frame["u"][points.rows])
    assert len(pack(table_plot.style.single(plot))) < 200_000


def test_a_stray_word_is_shown_and_can_be_corrected():
    table = read_table(STRAY, "t")
    assert edits.editable(table, slice(1, 4))["width"].tolist() == ["2.25", "lost", "4.25"]
    moved = edits.edited(table, Edits(deleted=[0]), "t")
    assert "“lost” in row 2" in moved.notes[0]
    fixed = edits.edited(table, Edits({2: {"width": "3.5"}}), "t")
    assert fixed.frame["width"][1:4].tolist() == [2.25, 3.5, 4.25] and not fixed.notes
    assert table.original()["width"][2] == "lost"


def test_cells_and_rows_change_together():
    table = read_table(STRAY, "t")
    cells = {0: {"kind": "c", "when": "2023-05-06", "id": 0.5}, 1: {"kind": None, "when": None}}
    after = edits.edited(table, Edits(cells, [{}, {"width": "7"}], [4, 5]), "t")
    assert after.roles == table.roles and len(after.frame) == 11
    assert after.frame.iloc[0].tolist() == [0.5, 1.25, "c", pd.Timestamp("2023-05-06")]
    assert after.frame.iloc[1].isna().tolist() == [False, False, True, True]
    assert after.frame.iloc[-1].tolist()[:2] == [13, 7]


@pytest.mark.parametrize(
    ("change", "message"),
    [(Edits({0: {"when": "soon"}}), "holds dates"), (Edits(deleted=range(12)), "is empty")],
)
def test_an_impossible_edit_says_why(change, message):
    with pytest.raises(ValueError, match=message):
        edits.edited(read_table(STRAY, "t"), change, "t")


def test_long_ids_and_time_zones_survive_a_new_row():
    when = pd.date_range("2024-01-01", periods=3, tz="Asia/Shanghai")
    frame = pd.DataFrame({"id": 2**60 + np.arange(3), "when": when, "u": [0.5, 1.5, 0.1]})
    table = read_table(frame.to_parquet(), "t")
    after = edits.edited(table, Edits(added=[{"u": 2.5, "when": "2024-02-01"}]), "t")
    assert after.frame["id"][:3].astype(str).tolist() == frame["id"].astype(str).tolist()
    assert after.frame["when"].tolist() == [*when, pd.Timestamp("2024-02-01", tz=when.tz)]
    assert after.roles == table.roles


def test_a_start_stays_on_its_rows():
    recipe = Recipe(OWN, start={"rows": [5, 21, 26], "covariances": 0.1})
    assert edits.following_rows(recipe, [0, 22]).start == {"rows": [4, 20, 24], "covariances": 0.1}
    assert edits.following_rows(recipe, [21]).start_kind == "best"


def test_the_pen_is_exact_and_the_spray_scatters_around_the_stroke():
    click, limits = {"x": [3.0], "y": [2e-6]}, [[0, 10], [0, 1e-5]]
    assert drawing.stroke_points(click, limits, 0, 0).tolist() == [[3, 2e-6]]
    line = drawing.stroke_points({"x": [1, 9], "y": [5e-6, 5e-6]}, limits, 0.04, 0)
    assert line[:, 1].std() == pytest.approx(4e-7, rel=0.2)
    assert np.histogram(line[:, 0], 4, (1, 9))[0].min() > len(line) / 6
    assert (drawing.stroke_points({"x": [0], "y": [0]}, limits, 0.08, 0) >= 0).all()


def test_drawn_points_keep_counts_whole_and_weigh_one():
    raw = b"deaths,freq\n" + b"".join(b"%d,%d\n" % (i, 50 + i % 3 * 9) for i in range(12))
    table = read_table(raw, "t")
    after = drawing.with_points(table, ["deaths"], np.array([[2.6], [-0.7]]), "t")
    assert after.frame[-2:].to_numpy().tolist() == [[3, 1], [0, 1]] and after.roles == table.roles


def test_taking_a_role_back_returns_the_start_and_the_names():
    page = Page().upload(STRAY)
    named = replace(page.recipe.with_options(k=2), start={"rows": [0, 9]}, names=["low", "high"])
    page.app.session_state["fit recipe"] = named
    page.run().choose("kind", "ignored")
    assert not page.recipe.names
    assert page.choose("kind", "category").recipe == named


def test_roles_that_are_as_the_file_was_read_leave_no_trace():
    page = Page().upload(STRAY).choose("kind", "ignored").choose("id", "ignored")
    assert page.choose("kind", "category").choose("id", "id").recipe.roles == {}
