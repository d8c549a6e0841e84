"""Tables to bytes that a spreadsheet opens as they are, running nothing."""

import io
import math
import numbers
import re
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import chain
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from emview.tables.phrases import quoted
from emview.tables.spelling import DIGIT_CODE, PLAIN_NUMBER

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
EXCEL_LARGEST_WHOLE = 10**15 - 1  # Excel keeps 15 digits.
EXCEL_DAY_ZERO = datetime(1899, 12, 30)
SHEET_PART = "xl/worksheets/sheet1.xml"
BLOCK_CELLS = 100_000
# A workbook spells these as _x000D_, and so must also escape text that looks like that.
UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
FORMULA = r"[\s\x00-\x1f]*[-=+@＝＋－＠]|[\t\r\n]"
# Where Excel's list separator is not the comma, it starts a new cell inside ours.
INNER_FORMULA = r'([;\t\r\n][ "]*)([-=+@])'


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles Chinese.

    CSV cannot mark a cell as text. An apostrophe goes before text that Excel would run as a
    formula or strip of digits, and `read_table` takes it off again.
    """
    safe = pd.DataFrame(
        {j: _guarded(cells) for j, (_, cells) in enumerate(frame.items())}, copy=False
    )
    names = _guarded(pd.Series([str(name) for name in frame.columns], dtype="str")).tolist()
    file = io.BytesIO()
    safe.to_csv(file, header=names, index=False, encoding="utf-8-sig", lineterminator="\r\n")
    return file.getvalue()


def _guarded(cells: pd.Series) -> pd.Series:
    cells = cells.reset_index(drop=True)
    if cells.dtype.kind in "bM":
        return cells
    if cells.dtype.kind == "f" and not np.isinf(cells).any():
        filled = cells.dropna()
        # Blanks make floats of whole numbers, which would go back to their owner as 68.0.
        whole = cells.hasnans and ((filled % 1 == 0) & (filled.abs() <= EXCEL_LARGEST_WHOLE)).all()
        return cells.astype("Int64") if whole else cells
    if cells.dtype.kind in "iu" and not (cells > EXCEL_LARGEST_WHOLE).any():
        return cells
    text = cells.astype("str")
    formula = text.str.match(f"(?:{FORMULA})") & ~text.str.match(PLAIN_NUMBER)
    text = text.mask(formula | text.str.match(DIGIT_CODE), "'" + text)
    return text.str.replace(INNER_FORMULA, r"\1'\2", regex=True)


def unguarded(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without the apostrophes that `to_csv` adds."""
    if not pc.any(pc.match_substring(text, "'")).as_py():
        return text
    text = pc.replace_substring_regex(text, f"^'({FORMULA}|{DIGIT_CODE[1:]})", r"\1")
    return pc.replace_substring_regex(text, INNER_FORMULA.replace(")(", ")'("), r"\1\2")


def to_xlsx(frame: pd.DataFrame) -> bytes:
    """One sheet, each cell written as its own type, so that text is only ever text.

    XlsxWriter holds every cell until the end, or else spills to disk. So it makes the empty
    workbook, and the rows are compressed into that as they are written.
    """
    if len(frame) >= EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
        raise ValueError(
            f"An Excel sheet holds {EXCEL_ROWS - 1:,} rows of {EXCEL_COLUMNS:,} columns, and this "
            f"table has {len(frame):,} rows of {frame.shape[1]:,}. Download it as CSV instead."
        )
    template, styles = _empty_workbook(frame)
    corner = xl_rowcol_to_cell(len(frame), max(frame.shape[1] - 1, 0))
    file = io.BytesIO()
    with template, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as book:
        for part in template.namelist():
            if part != SHEET_PART:
                book.writestr(part, template.read(part))
        before, after = template.read(SHEET_PART).decode().split("<sheetData/>")
        before = re.sub('<dimension ref="[^"]*"', f'<dimension ref="A1:{corner}"', before)
        with book.open(SHEET_PART, "w") as sheet:
            for text in chain(
                [before, "<sheetData>"], _rows(frame, styles), ["</sheetData>", after]
            ):
                sheet.write(text.encode())
    return file.getvalue()


def _empty_workbook(frame: pd.DataFrame) -> tuple[zipfile.ZipFile, list[int]]:
    """A workbook with the columns' widths and date formats, and each column's style number."""
    file, formats = io.BytesIO(), []
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Data")
        sheet.freeze_panes(1, 0)
        for j, (name, cells) in enumerate(frame.items()):
            shown, width = "General", min(max(len(str(name)) + 4, 12), 40)
            if cells.dtype.kind == "M":
                timed = (cells > cells.dt.normalize()).any()
                shown, width = "yyyy-mm-dd" + " hh:mm:ss" * bool(timed), 20
            formats.append(book.add_format({"num_format": shown}))
            sheet.set_column(j, j, width, formats[-1])
    return zipfile.ZipFile(file), [style.xf_index or 0 for style in formats]


def _rows(frame: pd.DataFrame, styles: list[int]) -> Iterator[str]:
    """The sheet's XML, a block of rows at a time."""
    letters = [xl_col_to_name(j) for j in range(frame.shape[1])]

    def row(number: int, cells: Iterable[str]) -> str:
        placed = [f'<c r="{j}{number}"{c}</c>' for j, c in zip(letters, cells, strict=True) if c]
        return f'<row r="{number}">{"".join(placed)}</row>'

    yield row(1, [_text_cell(str(name)) for name in frame.columns])
    height = BLOCK_CELLS // max(len(letters), 1)
    for top in range(0, len(frame), height):
        block = frame.iloc[top : top + height]
        columns = [_cells(block.iloc[:, j], style) for j, style in enumerate(styles)]
        yield "".join(row(i, cells) for i, cells in enumerate(zip(*columns, strict=True), top + 2))


def _cells(column: pd.Series, style: int) -> list[str]:
    """Each cell's XML after its address, or "" for a blank."""

    def cell(value: Any) -> str:
        if isinstance(value, bool | np.bool_):
            return f' t="b"><v>{int(value)}</v>'
        if _fits_a_number_cell(value):
            return f"><v>{value}</v>"
        if column.dtype.kind == "M" and value.year > 1900:  # Excel's calendar starts there.
            days = (value.tz_localize(None).as_unit("us") - EXCEL_DAY_ZERO) / timedelta(days=1)
            return f' s="{style}"><v>{days}</v>'
        return _text_cell(str(value))

    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ["" if blank else cell(value) for value, blank in pairs]


def _text_cell(text: str) -> str:
    if len(text) > EXCEL_CHARACTERS:
        raise ValueError(
            f"The cell {quoted(text)} is longer than the {EXCEL_CHARACTERS:,} characters that "
            "Excel allows. Download the table as CSV instead."
        )
    text = UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", escape(text))
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


def _fits_a_number_cell(cell: object) -> bool:
    if isinstance(cell, float | np.floating):
        return math.isfinite(cell)
    return isinstance(cell, numbers.Integral) and abs(int(cell)) <= EXCEL_LARGEST_WHOLE
