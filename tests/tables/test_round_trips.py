"""Seeded properties: a table written in any supported way reads back the same."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from emview.tables import Reading, read_table, text, to_csv, to_xlsx

WORDS = ["north", "New York", "a, b", "x; y", 'say "hi"', "青绿", "乌黑的西瓜", "=1+1", "-"]


def random_frame(rng):
    n = rng.choice([12, 60, 450])  # The last is long enough for the fast parser.
    makers = {
        "密度和含糖率": lambda: rng.normal(size=n) * 10.0 ** rng.integers(-6, 7),
        "mean income": lambda: np.round(rng.lognormal(9, 2, n), 2),
        "visits": lambda: rng.integers(-5, 900, n).astype(float),
        "place": lambda: rng.choice(WORDS, n),
        "code": lambda: [f"0{i:04}" for i in rng.integers(0, 9999, n)],
        "day": lambda: pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 999, n), "D"),
    }
    names = ["mean income", *rng.permutation(list(makers))[: rng.integers(2, 6)]]
    frame = pd.DataFrame({str(name): makers[name]() for name in rng.permutation(names)})
    blank = rng.random(frame.shape) < rng.choice([0, 0.1])
    blank[:, frame.columns.get_loc("mean income")] = False
    return frame.mask(blank)


def assert_same(table, frame, header=True):
    found = table.frame if header else table.frame.set_axis(frame.columns, axis=1)
    pd.testing.assert_frame_equal(found, frame, check_dtype=False, rtol=1e-15, atol=0)


@pytest.mark.parametrize("seed", range(120))
def test_text(seed):
    rng = np.random.default_rng(seed)
    frame, header = random_frame(rng), rng.random() < 0.7
    separator = rng.choice([",", ";", "\t", "|", " "])
    decimal, grouped = rng.choice([".", ","]), rng.random() < 0.3
    blank = rng.choice(["NA", "NaN", "null"] + [""] * 3 * (separator != " "))

    def spell(cell):
        if pd.isna(cell):
            return blank
        if isinstance(cell, float):
            digits = f"{cell:,}" if grouped else repr(cell)
            return digits.translate({46: 44, 44: 46}) if decimal == "," else digits
        return cell.date() if isinstance(cell, pd.Timestamp) else cell

    file, newline = io.StringIO(), rng.choice(["\n", "\r\n", "\r"])
    file.write(rng.choice(["", "", "Survey\n\n", "# exported, by hand\n"]).replace("\n", newline))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item()
    writer = csv.writer(file, delimiter=separator, lineterminator=newline, quoting=quoting)
    writer.writerows([frame.columns] * header)
    writer.writerows(map(spell, row) for row in frame.astype(object).to_numpy().tolist())
    raw = file.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "gbk"]))

    table = read_table(raw, "random")
    assert_same(table, frame, header)
    assert_same(read_table(raw, "again", table.reading), frame, header)


@pytest.mark.parametrize("seed", range(12))
def test_workbooks_parquet_and_our_own_exports(seed):
    rng = np.random.default_rng(seed)
    frame = random_frame(rng)
    book = openpyxl.Workbook()
    book.active.append(["About this survey"])
    sheet = book.create_sheet("数据")
    top, left = rng.integers(1, 4, 2).tolist()
    for i, row in enumerate([list(frame), *frame.astype(object).to_numpy().tolist()]):
        for j, value in enumerate(row):
            if not pd.isna(value):
                cell = sheet.cell(top + i, left + j, value)
                cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(file := io.BytesIO())
    for raw in (file.getvalue(), frame.to_parquet(), to_csv(frame), to_xlsx(frame)):
        assert_same(read_table(raw, "random"), frame)
    assert read_table(file.getvalue(), "").sheets == ("Sheet", "数据")
    with pytest.raises(ValueError, match="Choose from “Sheet”, “数据”"):
        read_table(file.getvalue(), "", Reading(sheet="other"))


@pytest.mark.parametrize(
    "late", ["oops,7", "1.5", "", "# a remark", "Inf,007", '1.5, "8"', "x,y", "NA,NA"]
)
def test_the_fast_parser_agrees_with_the_careful_one(late, monkeypatch):
    lines = [f"{i / 8},{i % 7 / 4}" for i in range(600)]
    raw = "\n".join(["Title", "", "x,y", *lines[:500], late, *lines[500:]]).encode()
    fast = read_table(raw, "")
    monkeypatch.setattr(text, "_parse_regular", lambda *_: None)
    careful = read_table(raw, "")
    pd.testing.assert_frame_equal(fast.frame, careful.frame)
    assert (fast.summary, fast.notes) == (careful.summary, careful.notes)


def test_a_stray_word_after_the_first_block_leaves_earlier_numbers_exact():
    values = np.random.default_rng(0).normal(size=60_000) * 10.0 ** (np.arange(60_000) % 40 - 20)
    table = read_table("\n".join(["x", *map(repr, values.tolist()), "oops"]).encode(), "")
    np.testing.assert_array_equal(table.frame["x"], [*values, np.nan])
    assert "“oops” in row 60,001" in table.notes[0]


def test_a_clean_file_is_parsed_once_and_not_by_python(monkeypatch):
    calls, parse = [], text._arrow_columns
    monkeypatch.setattr(text, "columns_of", None)
    monkeypatch.setattr(text, "_arrow_columns", lambda *args: calls.append(1) or parse(*args))
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 3)), columns=list("abc"))
    assert_same(read_table(frame.to_csv(index=False).encode(), ""), frame)
    assert calls == [1]


@pytest.mark.parametrize("seed", range(8))
def test_damaged_files_give_a_table_or_a_plain_value_error(seed):
    rng = np.random.default_rng(seed)
    frame = random_frame(rng).head(12)
    pieces = [*'\n\n\n,,;\t "#-.%\0', "1", "2.5", "x", "NA", "Total", "密", "1e999", "2024-01-01"]
    files = ["".join(rng.choice(pieces, rng.integers(1, 30))).encode() for _ in range(40)]
    for whole in (to_csv(frame), to_xlsx(frame), frame.to_parquet()):
        for _ in range(5):
            raw = bytearray(whole)
            raw[rng.integers(len(raw))] = rng.integers(256)
            files.append(bytes(raw))
    for raw in files:
        try:
            table = read_table(raw, "")
        except ValueError as error:
            assert type(error) is ValueError and str(error).endswith("."), raw
        else:
            assert len(table.frame) and list(table.roles) == list(table.frame), raw
