"""Read one sheet of a workbook."""

import io
from dataclasses import replace

from python_calamine import CalamineWorkbook

from emview.tables.grid import Grid, columns_of
from emview.tables.layout import HEAD_ROWS, find_layout
from emview.tables.phrases import quoted
from emview.tables.reading import Reading


def read_workbook(raw: bytes, reading: Reading) -> Grid:
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheet = reading.sheet or book.sheet_names[0]
    rows = [
        [str(cell).removesuffix(".0") for cell in row]
        for row in book.get_sheet_by_name(sheet).to_python()
    ]
    layout = find_layout(rows[:HEAD_ROWS], reading)
    columns = columns_of(rows[layout.start :], layout.width)
    return Grid(
        columns,
        layout,
        replace(reading, sheet=sheet),
        f"sheet {quoted(sheet)}",
        tuple(book.sheet_names),
    )
