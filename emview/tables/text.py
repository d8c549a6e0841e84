"""Split delimited or space-aligned text into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from emview.limits import LIMITS
from emview.tables import spelling
from emview.tables.cells import Cells, matching
from emview.tables.decoding import to_utf8, wrong_encoding
from emview.tables.grid import Grid, columns_of
from emview.tables.layout import HEAD_ROWS, Layout, Row, extent, find_layout, is_comment
from emview.tables.phrases import counted, listed, quoted
from emview.tables.reading import ENCODINGS, SEPARATORS, Reading

HEAD_BYTES = 2**20


def read_text(raw: bytes, reading: Reading) -> Grid:
    data, encoding = to_utf8(raw, reading.encoding)
    try:
        return _read(data, replace(reading, encoding=encoding))
    except UnicodeDecodeError:
        raise wrong_encoding(encoding) from None


def _read(data: bytes, reading: Reading) -> Grid:
    lines = _first(_lines(data), reading.skip_rows or 0)
    separator = reading.separator or _find_separator(lines[reading.skip_rows or 0 :])
    reading = replace(reading, separator=separator)
    source = f"{ENCODINGS.get(reading.encoding or '', reading.encoding)} text, "
    source += SEPARATORS.get(separator, quoted(separator))

    head = [
        [cell.strip() for cell in row]
        for _, row in islice(_records(_lines(data), separator), len(lines))
    ]
    LIMITS.check_shape(1, max(map(extent, head), default=0)) if sum(map(any, head)) > 1 else None
    rows = [row for row in head[reading.skip_rows or 0 :] if any(row)]
    if (
        len(rows) == 1
        and len(rows[0]) > 1
        and not reading.header
        and sum(map(spelling.is_number, rows[0][:99])) > len(rows[0][:99]) / 2
    ):
        head = [[cell] for cell in rows[0]]
        layout = find_layout(head[:HEAD_ROWS], replace(reading, skip_rows=None))
        return Grid(
            columns_of(head[layout.start :], 1), layout, reading, source + ", all on one line"
        )
    layout = find_layout(head, reading)
    notes: list[str] = []
    columns = _parse_regular(data, separator, layout, head)
    if columns is None:
        records = islice(_records(_lines(data), separator), layout.start, None)
        columns = columns_of(_checked(records, separator, layout, notes), layout.width)
    return Grid(columns, layout, reading, source, notes=notes)


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline=None)


def _first(lines: Iterator[str], skipped: int) -> list[str]:
    head = list(islice(lines, skipped))
    count = size = 0
    for line in lines:
        head.append(line)
        count, size = count + bool(line.strip()), size + len(line)
        if count >= HEAD_ROWS or (size > HEAD_BYTES and count > 1):
            break
    return head


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, Row]]:
    """Each row with the number of its line."""
    if separator == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    reader = csv.reader(
        lines, delimiter="\0" if separator == "\n" else separator, skipinitialspace=True
    )
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error:
        raise ValueError(
            f"A quotation mark is never closed before line {reader.line_num}."
        ) from None


def _find_separator(lines: list[str]) -> str:
    """The one that splits most lines alike and leaves the cleanest cells."""
    lines = [line[:10_000] for line in lines if line.strip() and not is_comment([line.strip()])]

    def merit(separator: str) -> tuple[float, float]:
        rows = [row for _, row in _records(lines, separator)]
        rows = rows[len(rows) // 3 :]
        if not rows:
            return 0, 0
        width, alike = Counter(map(len, rows)).most_common(1)[0]
        if width < 2 and separator != "\n":
            return -1, 0
        cells = [cell.strip() for row in rows for cell in row[:50]]
        mixed = sum(
            bool(re.search(r"[\t;|,]|\d +\d", c)) and not spelling.is_number(c) for c in cells
        )
        return round(1 - mixed / max(len(cells), 1), 1), round(alike / len(rows), 1)

    return max(SEPARATORS, key=merit)


def _checked(
    records: Iterable[tuple[int, Row]], separator: str, layout: Layout, notes: list[str]
) -> Iterator[Row]:
    short = []
    for line, row in records:
        if len(row) != layout.width and any(row):
            if is_comment(row):
                row = [separator.join(row)]
            elif any(cell.strip() for cell in row[layout.width :]):
                raise ValueError(
                    f"Line {line:,} has {len(row)} cells where the table has {layout.width}."
                )
            elif len(row) < layout.width:
                short.append(str(line))
        yield row
    if short:
        notes.append(
            f"{counted(len(short), 'short line')} filled with blanks: line {listed(short)}."
        )


def _parse_regular(
    data: bytes, separator: str, layout: Layout, head: list[Row]
) -> list[Cells] | None:
    return None
