"""Read one sheet of an xlsx workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from xml.parsers.expat import ExpatError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError
from python_calamine import SheetVisibleEnum as Visibility

from emview.tables.grid import Grid, columns_of
from emview.tables.layout import Row, find_layout, take_head
from emview.tables.phrases import listed, quoted
from emview.tables.reading import Reading
from emview.tables.spelling import is_number
from emview.tables.unpacking import Package

DAMAGE = (zipfile.BadZipFile, zlib.error, ExpatError, CalamineError, LookupError, EOFError)
UNREADABLE = (RuntimeError, StopIteration, OverflowError, OSError)  # Such as a password.
LIKE_THOUSANDS = re.compile(r"-?[0-9]{1,3}\.[0-9]{3}")


def read_workbook(raw: bytes, reading: Reading) -> Grid:
    with _opened(raw) as (book, package):
        return _read(book, package, reading)


def sheet_names(raw: bytes) -> tuple[str, ...]:
    """The sheets that are not empty, even if none can be read. A damaged workbook has none."""
    try:
        with _opened(raw) as (book, package):
            return tuple(_used_sheets(book, package))
    except ValueError:
        return ()


@contextmanager
def _opened(raw: bytes) -> Iterator[tuple[CalamineWorkbook, Package]]:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            package = Package(archive)
            with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
                yield book, package
    except DAMAGE + UNREADABLE as error:
        raise ValueError(
            "The workbook is damaged, incomplete or locked. Open it and save it again as xlsx."
        ) from error


def _used_sheets(book: CalamineWorkbook, package: Package) -> list[str]:
    shown_first = sorted(book.sheets_metadata, key=lambda s: s.visible != Visibility.Visible)
    return [sheet.name for sheet in shown_first if package.has_cells(sheet.name)]


def _read(book: CalamineWorkbook, package: Package, reading: Reading) -> Grid:
    used = _used_sheets(book, package)
    if not used:
        raise ValueError("The workbook is empty. Choose one that holds a table.")
    if reading.sheet is not None and reading.sheet not in used:
        raise ValueError(
            f"There is no table on a sheet called {quoted(reading.sheet)}. "
            f"Choose from {listed([quoted(name) for name in used])}."
        )

    def load(name: str) -> CalamineSheet:
        package.check_sheet(name)
        return book.get_sheet_by_name(name, load_merged_cells=False)

    # A cover sheet of notes often comes before the table.
    candidates = used if reading.sheet is None else [reading.sheet]
    sheet = next(filter(_has_numbers, map(load, candidates)), None) or load(candidates[0])
    layout = find_layout(take_head(_rows(sheet), reading), reading)
    columns = columns_of(islice(_rows(sheet), layout.start, None), layout.width)
    others = [quoted(name) for name in used if name != sheet.name]
    notes = [f"Other sheets that are not empty: {listed(others)}."] if others else []
    reading = replace(reading, sheet=sheet.name)
    return Grid(columns, layout, reading, f"sheet {quoted(sheet.name)}", tuple(used), notes)


def _has_numbers(sheet: CalamineSheet) -> bool:
    return sum(any(map(is_number, row)) for row in take_head(_rows(sheet), Reading())) > 1


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        for row in sheet.iter_rows(preserve_errors=True):
            yield [cell if isinstance(cell, str) else _text(cell) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps a true number from being read as thousands among typed text.
        return text + "0" if LIKE_THOUSANDS.fullmatch(text) else text
    return cell.value if isinstance(cell, CellError) else str(cell)
