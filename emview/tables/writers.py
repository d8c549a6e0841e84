"""Tables to bytes that a spreadsheet opens as they are, running nothing."""

import io
import math
import numbers
import re
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from emview.tables.phrases import quoted
from emview.tables.spelling import DIGIT_CODE, PLAIN_NUMBER

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
EXCEL_LARGEST_WHOLE = 10**15 - 1  # Excel keeps 15 digits.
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
    if cells.dtype.kind in "bM" or (cells.dtype.kind == "f" and not np.isinf(cells).any()):
        return cells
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
    """One sheet, each cell written as its own type, so that text is only ever text."""
    if len(frame) >= EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
        raise ValueError(
            f"An Excel sheet holds {EXCEL_ROWS - 1:,} rows of {EXCEL_COLUMNS:,} columns, and this "
            f"table has {len(frame):,} rows of {frame.shape[1]:,}. Download it as CSV instead."
        )
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet("Data")
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

        def write_text(i: int, j: int, text: str, style: object = None) -> None:
            if len(text) > EXCEL_CHARACTERS:
                raise ValueError(
                    f"Row {i:,} of column {quoted(frame.columns[j])} is longer than the "
                    f"{EXCEL_CHARACTERS:,} characters an Excel cell holds. Download CSV instead."
                )
            if re.fullmatch("(?s)<r>.*</r>", text):  # XlsxWriter would take it for its own markup.
                sheet.write_rich_string(i, j, text[:1], text[1:2], text[2:])
            else:
                sheet.write_string(i, j, text, style)

        for j, (name, cells) in enumerate(frame.items()):
            write_text(0, j, str(name), bold)
            sheet.set_column(
                j, j, 20 if cells.dtype.kind == "M" else min(max(len(str(name)) + 4, 12), 40)
            )
            for i, (cell, blank) in enumerate(zip(cells.tolist(), cells.isna(), strict=True), 1):
                if blank:
                    continue
                if isinstance(cell, bool | np.bool_):
                    sheet.write_boolean(i, j, cell)
                elif _fits_a_number_cell(cell):
                    sheet.write_number(i, j, cell)
                elif isinstance(cell, date) and cell.year > 1900:  # Excel's calendar starts there.
                    timed = isinstance(cell, datetime) and cell.time() != datetime.min.time()
                    sheet.write_datetime(i, j, cell, moment if timed else day)
                else:
                    write_text(i, j, str(cell))
    return file.getvalue()


def _fits_a_number_cell(cell: object) -> bool:
    if isinstance(cell, float | np.floating):
        return math.isfinite(cell)
    return isinstance(cell, numbers.Integral) and abs(int(cell)) <= EXCEL_LARGEST_WHOLE
