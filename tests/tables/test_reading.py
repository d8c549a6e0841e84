"""Files as people save them, each with the reading that its author meant."""

import numpy as np
import pandas as pd
import pytest

from emview.tables import Reading, from_frame, read_table

ROWS = [[0.697, 0.46], [0.774, 0.376], [0.634, 0.264], [0.608, 0.318]]
BODY = "0.697,0.46\n0.774,0.376\n0.634,0.264\n0.608,0.318\n"


def read(text, encoding="utf-8", **overrides):
    return read_table(text.encode(encoding), "pasted", Reading(**overrides))


def cells(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_numpy().tolist()


def column(*values, **overrides):
    lines = "".join(f"{value}\t{'ab'[i % 2]}\n" for i, value in enumerate(values))
    return read("x\tkind\n" + lines, **overrides)


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "\ufeff" + BODY,
        BODY.replace(",", ", "),
        BODY.replace("\n", "\r"),
        BODY.replace("\n", "\r\r\n"),
        BODY.replace(",", "，"),
        BODY.replace(",", "\t").replace("6\n", "6\t\t\n"),
        BODY.replace(",", ";").replace(".", ","),
        BODY.replace(",", " ").replace(".", ","),
        BODY.replace(",", ",,").replace("\n", ",\n"),
        "Melons of 2016\n\n" + BODY,
        "# made by hand, twice\n" + BODY + "\x1a",
    ],
)
def test_without_a_header_the_first_row_is_kept(text):
    table = read(text)
    assert cells(table) == ROWS
    assert table.features == ["column 1", "column 2"]


@pytest.mark.parametrize(
    ("above", "below", "left_out"),
    [
        ("Melons\nx,y\n", "", "1 title row"),
        ("Melons, second harvest\nYear:,2016\n\nx,y\n", "", "2 title rows"),
        ("sep=,\nx,y\n", "", "1 title row"),
        ("x,y\ng/cm3,%\n", "", "1 title row"),
        ("# x,y\n", ",\n\n", "2 empty rows"),
        ("x,y\n", "Total,1.418\n", "1 total row"),
        ("x,y\n", "合计,1.418\n\nSource: Zhou, 2016, page 202\n", "1 total row and 1 footnote"),
        ("x,y\n", "# done, at last\n", "1 comment row"),
        ("x,y\n", "x,y\n", "1 repeated header"),
        ("```csv\nx,y\n", "```\n", "1 title row and 1 comment row"),
    ],
)
def test_rows_that_are_not_data_are_left_out_and_counted(above, below, left_out):
    table = read(above + BODY + below)
    assert (list(table.frame), cells(table)) == (["x", "y"], ROWS)
    assert f"left out {left_out}" in table.summary


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("waiting\n79\n54\n", ["waiting"], [[79], [54]]),
        ("body mass\n7.5\n\n5.5\n6\n", ["body mass"], [[7.5], [None], [5.5], [6]]),
        ("x\n1,5\n2,25\n", ["x"], [[1.5], [2.25]]),
        ("x,y\n1,5\n2,25\n", ["x", "y"], [[1, 5], [2, 25]]),
        ("1,5\n2,05\n3\n", ["column 1"], [[1.5], [2.05], [3]]),
        ("13 14  8 10", ["column 1"], [[13], [14], [8], [10]]),
        ("1.5, 2, 3\n", ["column 1"], [[1.5], [2], [3]]),
        ("quakes\n13 14 8\n", ["quakes"], [[13], [14], [8]]),
        ("[1.5, 2,\n 3]", ["column 1"], [[1.5], [2], [3]]),
        ("[[1.5, 2],\n [3.5, 4]]", ["column 1", "column 2"], [[1.5, 2], [3.5, 4]]),
        ("who,x\nAnn,5\nBo,6\nMax,7\n", ["who", "x"], [["Ann", 5], ["Bo", 6], ["Max", 7]]),
        ("H T T H", ["column 1"], [["H"], ["T"], ["T"], ["H"]]),
        ("H\nT\nT\nH\n", ["column 1"], [["H"], ["T"], ["T"], ["H"]]),
        ("city\nNew York\nSan Jose\n", ["city"], [["New York"], ["San Jose"]]),
        ("x,x,\n1,2,3\n4,5,6\n", ["x", "x (2)", "column 3"], [[1, 2, 3], [4, 5, 6]]),
        ('"x"\n"1" 2.5\n"2" 3.5\n', ["column 1", "x"], [[1, 2.5], [2, 3.5]]),
        ("# x y\n1.5 2\n3.5 4\n", ["x", "y"], [[1.5, 2], [3.5, 4]]),
        ("#,x\n1,2.5\n2,4.5\n", ["#", "x"], [[1, 2.5], [2, 4.5]]),
        ("town,2020,2021\na,5,6\nb,7,8\n", ["town", "2020", "2021"], [["a", 5, 6], ["b", 7, 8]]),
        ("| x | y |\n|---|---|\n| 1 | 5 |\n| 2 | 7 |\n", ["x", "y"], [[1, 5], [2, 7]]),
        ('x,say\n1,"a, b; c"\n2,"d\ne"\n', ["x", "say"], [[1, "a, b; c"], [2, "d\ne"]]),
        ("x,y\nNA,NA\n1,5\n2\n", ["x", "y"], [[None, None], [1, 5], [2, None]]),
        ("x,y\n1,2\n", ["x", "y"], [[1, 2]]),
        ("x,y\n1.5,\n2.5,\n", ["x", "y"], [[1.5, None], [2.5, None]]),
        (
            "g,x\naverage,1\ngood,5\naverage,2",
            ["g", "x"],
            [["average", 1], ["good", 5], ["average", 2]],
        ),
        (
            "town       mean age   size\nNew York       31.5     80\n"
            "Boston                  12\nSan Jose       29.0      9\nAustin         30.5     11\n",
            ["town", "mean age", "size"],
            [
                ["New York", 31.5, 80],
                ["Boston", None, 12],
                ["San Jose", 29, 9],
                ["Austin", 30.5, 11],
            ],
        ),
    ],
)
def test_layouts(text, names, rows):
    table = read(text)
    assert (list(table.frame), cells(table)) == (names, rows)
    assert cells(read_table(text.encode(), "again", table.reading)) == rows


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["1,234.5", "12", "1,234,567"], [1234.5, 12, 1234567]),
        (["1.234,5", "0,5", "1.234"], [1234.5, 0.5, 1234]),
        (["1 234,5", "2\u00a0000"], [1234.5, 2000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["12.3%", "50 %"], [0.123, 0.5]),
        (["$1,200.50", "-$3", "($4.00)"], [1200.5, -3, -4]),
        (["3,50 €", "4 €"], [3.5, 4]),
        (["−1.5", "+2", "3-", "1E-3", ".5"], [-1.5, 2, -3, 0.001, 0.5]),
        (["１２．５", "3"], [12.5, 3]),
        (["39.1 mm", "40mm"], [39.1, 40]),
        (["08", "13", "07"], [8, 13, 7]),
        (["1", "NA", "n/a", "-", "?", "None", "2"], [1, *[np.nan] * 5, 2]),
    ],
)
def test_spellings_of_numbers(written, meant):
    table = column(*written, encoding="utf-8-sig")
    np.testing.assert_array_equal(table.numbers(["x"])[:, 0], meant)
    assert not table.set_aside


def test_mixed_units_are_not_fitted_as_one():
    table = column("3 kg", "300 mg", "2 kg")
    assert table.kind("x") == "text"
    assert "mixes kg, mg" in table.notes[0]


def test_an_ambiguous_decimal_mark_is_asked_for_or_stated():
    text = "x;y\n1.234;7\n950;9\n"
    with pytest.raises(ValueError, match=r"“1\.234” in row 1.*decimal mark"):
        read(text)
    assert read(text, decimal=",").frame["x"].tolist() == [1234, 950]
    assert read(text, decimal=".").frame["x"].tolist() == [1.234, 950]
    assert read("x;y\n1.234;7,5\n950;9\n").frame["x"].tolist() == [1234, 950]
    assert "“1,234” is 1234" in column("1,234", "950").notes[0]


def test_a_stray_word_is_named_and_kept_for_export():
    table = column("1.5", "oops", "2.5", "Inf", "3.5")
    assert table.roles["x"] == "feature"
    assert "“oops” in row 2, “Inf” in row 4" in table.notes[0]
    assert table.frame["x"].isna().tolist() == [False, True, False, True, False]
    assert table.original()["x"].tolist() == [1.5, "oops", 2.5, "Inf", 3.5]


def test_a_stray_word_in_the_first_row_does_not_make_it_a_header():
    table = read("oops,0.5\n" + BODY)
    assert cells(table) == [[None, 0.5], *ROWS]
    assert cells(column("oops", 1, 2, 3))[0] == [None, "a"]


def test_none_is_an_answer_and_namibia_is_exported():
    table = column("None", "NA", "Some", "None")
    assert table.codes("x")[1] == ["None", "Some"]
    assert table.original()["x"].tolist() == ["None", "NA", "Some", "None"]


def test_accents_are_one_symbol_and_look_alikes_are_pointed_out():
    table = column("café", "cafe\u0301", "Tea", "tea")
    assert table.codes("x")[1] == ["Tea", "café", "tea"]
    assert "“Tea” and “tea”" in table.notes[0]


@pytest.mark.parametrize(
    "day", ["2024-01-31", "2024/1/31", "2024年1月31日", "31.01.2024", "1/31/2024", "31 Jan 2024"]
)
def test_dates(day):
    assert column(day, day).frame["x"][0] == pd.Timestamp(2024, 1, 31)


def test_day_or_month_first_is_not_guessed():
    days = ["01/02/2024", "01/03/2024"]
    assert column(*days).kind("x") == "text"
    assert "day or the month" in column(*days).notes[0]
    assert column(*days, day_first=True).frame["x"].dt.month.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("utf-8-sig", "含糖率"), ("utf-16", "含糖率"), ("gbk", "含糖率"), ("cp1252", "température")],
)
def test_encodings(encoding, name):
    assert read(f"x,{name}\n{BODY}", encoding).features == ["x", name]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_chinese_that_starts_late_in_a_large_file(encoding):
    table = read("x,y\n" + "1.5,plain\n" * 9000 + "2.5,青绿色的西瓜\n" * 12_000, encoding)
    assert table.codes("y")[1] == ["plain", "青绿色的西瓜"]


def test_overrides():
    assert list(read_table("x,密度\n1,2\n".encode("big5"), "", Reading(encoding="big5")).frame) == [
        "x",
        "密度",
    ]
    assert list(read(BODY, header=True).frame) == ["0.697", "0.46"]
    assert len(read("x,y\n" + BODY, header=False).frame) == 5
    assert cells(read(BODY, skip_rows=2)) == ROWS[2:]
    assert cells(read("1:5\n2:7\n", separator=":")) == [[1, 5], [2, 7]]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b" \n", "empty"),
        (b"x,y\n", "no rows"),
        (b"x,y\n1,2\n3,4,5\n6,7\n8,9\n", "Line 3 has 3 cells where the table has 2"),
        (b'x,y\n1,a\n2,"b\n3,c\n4,d\n', "Line 3 has a quotation mark"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "xlsx"),
        (b'[{"x": 1}]', "JSON"),
        (b"PK\3\4 and no more", "damaged"),
        (b"PAR1\0\0PAR1", "damaged"),
        (bytes(500), "encoding"),
    ],
)
def test_refusals_name_the_cause(raw, message):
    with pytest.raises(ValueError, match=message):
        read_table(raw, "file")


def test_arrays():
    table = from_frame(pd.DataFrame({"a": [1, None, 3], "b": [0, 1, 1], "c": ["y", None, "x"]}), "")
    values = table.numbers(["b", "a"])
    assert values.flags.f_contiguous and not values.flags.writeable
    np.testing.assert_array_equal(values, [[0, 1], [1, np.nan], [1, 3]])
    np.testing.assert_array_equal(table.codes("c")[0], [1, np.nan, 0])
    assert table.codes("a")[1] == ["1", "3"]
    assert [table.kind(name) for name in "abc"] == ["count", "binary", "text"]


def test_a_table_does_not_follow_later_changes_to_its_frame():
    frame = pd.DataFrame({"a": [1.5, 2.5], "b": [7, 9]}, index=[5, 5])
    table = from_frame(frame, "edited")
    frame.iloc[0] = 0
    assert cells(table) == [[1.5, 7], [2.5, 9]]
    assert table.frame.index.tolist() == [0, 1]
