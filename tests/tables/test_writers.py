import csv
import io
import tempfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from emview.tables import Reading, read_table, to_csv, to_xlsx

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "{=1}", "a;=1", "<r><t>x</t></r>"]


def sheet_of(frame):
    return openpyxl.load_workbook(io.BytesIO(to_xlsx(frame))).active


@pytest.mark.parametrize("text", FORMULAS)
def test_text_never_runs(text):
    frame = pd.DataFrame({text: [text, -1.5], "category": pd.Categorical([text, text])})
    sheet = sheet_of(frame)
    for cell in (sheet["A1"], sheet["A2"], sheet["B2"]):
        assert (cell.value, cell.data_type) == (text, "s")
    assert sheet["A3"].value == -1.5
    written = to_csv(frame).decode("utf-8-sig")
    for separator in ",;":
        cells = [
            cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row
        ]
        assert all(cell.startswith("-1.5") for cell in cells if cell.strip()[:1] in [*"=+-@"])
    assert written.splitlines()[2].startswith("-1.5,")


def test_chinese_and_long_ids_survive():
    ids = {"编号": ["007", "012"], "card": [123456789012345678, 123456789012345679]}
    frame = pd.DataFrame({**ids, "x": [-1.5, np.nan]})
    assert list(sheet_of(frame).values) == [
        ("编号", "card", "x"),
        ("007", "123456789012345678", -1.5),
        ("012", "123456789012345679", None),
    ]
    assert to_csv(frame).startswith(
        "\ufeff编号,card,x\r\n'007,'123456789012345678,-1.5\r\n".encode()
    )
    assert read_table(to_csv(frame), "").frame["编号"].tolist() == ids["编号"]


def test_infinity_and_old_dates_are_text_in_a_workbook():
    frame = pd.DataFrame({"x": [-np.inf], "day": pd.to_datetime(["1871-01-01"])})
    assert list(sheet_of(frame).values)[1] == ("-inf", "1871-01-01 00:00:00")


def test_a_workbook_keeps_odd_text_times_and_every_block_of_rows(monkeypatch):
    monkeypatch.setattr("emview.tables.writers.BLOCK_CELLS", 4)
    times = pd.date_range("2024-01-31 08:30", periods=5)
    frame = pd.DataFrame({"text": ["a\x01b", "_x0041_", "<&>", "a\nb", "😀"], "when": times})
    pd.testing.assert_frame_equal(read_table(to_xlsx(frame), "", Reading(header=True)).frame, frame)
    assert [cell.value for cell in sheet_of(frame)["B"]][1:] == list(times)


def test_nothing_is_written_to_disk(monkeypatch):
    monkeypatch.setattr(tempfile, "mkstemp", None)
    assert sheet_of(pd.DataFrame({"x": [3]}))["A2"].value == 3


def test_what_excel_cannot_hold_is_refused():
    for frame in (pd.DataFrame({"x": np.zeros(2**20)}), pd.DataFrame({"x": ["a" * 40_000]})):
        with pytest.raises(ValueError, match="CSV instead"):
            to_xlsx(frame)


def test_whole_numbers_stay_whole_beside_blanks():
    frame = pd.DataFrame(
        {"age": [68, np.nan, -3], "x": [1, np.nan, 0.5], "far": [1e300, np.nan, 1]}
    )
    assert to_csv(frame).decode().split()[1:] == ["68,1.0,1e+300", ",,", "-3,0.5,1.0"]
