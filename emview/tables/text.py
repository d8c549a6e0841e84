"""Read delimited or space-aligned text.

The first rows decide the separator and the layout. The rest goes through Arrow's parser in one
pass if every line is regular, and otherwise through Python's `csv`, which can name a bad line.
"""

import io
import re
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
from emview.tables.grid import FOOTNOTE, Grid, columns_of, is_empty
from emview.tables.layout import HEAD_ROWS, Layout, Row, find_layout, is_comment, take_head
from emview.tables.phrases import MOST_NAMED, counted, listed, quoted
from emview.tables.reading import ENCODINGS, SEPARATORS, Reading
from emview.tables.splitting import LONG_LINE, Splitter, content, find_separator, make_splitter


def read_text(raw: bytes, reading: Reading) -> Grid:
    data, encoding = to_utf8(raw, reading.encoding)
    if b"\0" in data:
        if data[:LONG_LINE].count(b"\0") > min(len(data), LONG_LINE) / 4:
            raise wrong_encoding(encoding)
        data = data.replace(b"\0", b"")  # Padding, from a fixed-width export.
    if re.fullmatch(rb"\s*\[[-+0-9.eE,\s\[\]]*\]\s*", data):  # A list or array pasted from Python.
        data = re.sub(rb"\][,\s]*\[", b"\n", re.sub(rb"\s+", b" ", data)).translate(None, b"[]")
    try:
        return _read(data.removesuffix(b"\x1a"), replace(reading, encoding=encoding))
    except UnicodeDecodeError:
        raise wrong_encoding(encoding) from None


def _read(data: bytes, reading: Reading) -> Grid:
    notes: list[str] = []
    n_lines = data.count(b"\n")
    LIMITS.check_shape(n_lines - 1, 1)
    written = (line for line in islice(_lines(data), reading.skip_rows, None) if line.strip())
    lines = list(islice(written, HEAD_ROWS))
    separator = reading.separator or find_separator(lines, notes)
    reading = replace(reading, separator=separator)
    encoding = ENCODINGS.get(str(reading.encoding), reading.encoding)
    source = f"{encoding} text, {SEPARATORS.get(separator, quoted(separator))}"

    *heading, line = content(lines) or [""]
    if (
        len(heading) <= 1
        and separator not in "".join(heading).strip()
        and _is_list(line, separator)
    ):
        line = line.strip().replace("\t", separator)
        if separator == " ":
            while "  " in line:
                line = line.replace("  ", " ")
        LIMITS.check_shape(line.count(separator) + 1, 1)
        column = "".join([*heading, line.replace(separator, "\n")]).encode()
        grid = _read(column, replace(reading, separator="\n", skip_rows=0))
        return replace(grid, reading=reading, source=f"{source}, all values on one line")

    splitter = make_splitter(lines, separator)
    head = take_head((row for _, row in splitter.records(_lines(data))), reading)
    layout = find_layout(head, reading)
    if b'"' not in data:  # Then each line is a row.
        LIMITS.check_shape(n_lines - layout.start, layout.width)
    if layout.names and (named := len(head[layout.skipped])) < len(layout.names):
        notes.append(f"The header has only {counted(named, 'name')}; the first column has none.")
    records = islice(splitter.records(_lines(data)), layout.start, None)
    columns = None
    if len(lines) == HEAD_ROWS and not splitter.spans:
        first_line = next(islice(splitter.records(_lines(data)), layout.start, None), (1,))[0]
        columns = _parse_regular(data, separator, first_line, layout, head)
    if columns is None:
        columns = columns_of(_checked(records, splitter, layout.width, notes), layout.width)
    return Grid(columns, layout, reading, source, notes=notes)


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline=None)


def _is_list(line: str, separator: str) -> bool:
    """Whether a lone line holds the values of one column."""
    if not line or separator == "\n":
        return False
    _, cells = next(Splitter(separator).records([line[:LONG_LINE].replace('"', "")]))
    cells = [cell.strip() for cell in cells if cell.strip()]
    numbers = sum(map(spelling.is_number, cells))
    return len(cells) > 1 and (2 * numbers > len(cells) or 2 * len(set(cells)) <= len(cells))


def _checked(
    records: Iterable[tuple[int, Row]], splitter: Splitter, width: int, notes: list[str]
) -> Iterator[Row]:
    """Refuses a row with cells to spare, and notes those that fall short."""
    short: list[str] = []
    n_short = 0
    for line, row in records:
        if row and _is_remark(row, width):
            row = [splitter.separator.join(row).rstrip(splitter.separator)]
        elif len(row) > width and any(cell.strip() for cell in row[width:]):
            raise ValueError(
                f"Line {line:,} has {len(row):,} cells where the table has {width:,}: "
                f"{quoted(splitter.separator.join(row))}. Remove the extra cell, put quotation "
                "marks around a cell that holds the separator, or choose another separator."
            )
        elif len(row) < width and any(cell.strip() for cell in row):
            n_short += 1
            if n_short <= MOST_NAMED:
                short.append(f"line {line:,}")
        yield row
    if short:
        notes.append(
            f"The last cells of {counted(n_short, 'line')} are missing and read as blank: "
            f"{listed(short, n_short)} of the file."
        )


def _is_remark(row: Row, width: int) -> bool:
    """A comment or a footnote, in which a separator is only punctuation."""
    if len(row) != width:
        return is_comment(row) or FOOTNOTE.match(row[0]) is not None
    return row[0][:2] in ("#", "# ") and not any(spelling.is_number(c.strip()) for c in row)


def _parse_regular(
    data: bytes, separator: str, first_line: int, layout: Layout, head: list[Row]
) -> list[Cells] | None:
    """The columns, or None if some line needs the careful path."""
    if not separator.isascii():
        return None
    rows = [row for row in head[layout.start :] if len(row) == layout.width]
    floats = {j for j, cells in enumerate(zip(*rows, strict=True)) if _has_decimal_points(cells)}
    try:
        columns = _arrow_columns(data, separator, first_line, layout.width, floats)
    except pa.ArrowException:
        return None
    if separator == " " and any(is_empty(cells).any() for cells in columns):
        return None  # Arrow does not merge runs of spaces.
    # Nor does it check quotation marks, or see one that follows a space.
    texts = [cells for cells in columns if pa.types.is_string(cells.type)]
    if b'"' in data and any(pc.any(matching(cells, '^"|[\r\n]')).as_py() for cells in texts):
        return None
    return columns


def _has_decimal_points(cells: Iterable[str]) -> bool:
    """Plain numbers throughout, and some point that cannot be a thousands separator."""
    numbers = [cell for cell in cells if cell.lower() not in spelling.BLANKS_AMONG_NUMBERS]
    plain = all(re.match(spelling.PLAIN_NUMBER, cell) for cell in numbers)
    return plain and not all(re.match(spelling.NUMBER[","], cell) for cell in numbers)


def _arrow_columns(
    data: bytes, separator: str, first_line: int, width: int, floats: set[int]
) -> list[Cells]:
    """The columns in `floats` become floats block by block, so their text is never all held."""
    types = dict.fromkeys(map(str, range(width)), pa.string())
    blocks: list[list[pa.Array]] = [[] for _ in types]
    height = 0
    with pyarrow.csv.open_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=list(types), skip_rows=first_line - 1),
        pyarrow.csv.ParseOptions(
            delimiter="\x1f" if separator == "\n" else separator,
            newlines_in_values=b'"' in data,
            ignore_empty_lines=False,
        ),
        pyarrow.csv.ConvertOptions(column_types=types),
    ) as reader:
        for batch in reader:
            height += len(batch)
            LIMITS.check_shape(height, width)
            for j, cells in enumerate(batch.columns):
                if j in floats and (numbers := _as_floats(cells)) is not None:
                    blocks[j].append(numbers)
                    continue
                if j in floats:  # A stray word: the column is read as text after all.
                    floats = floats - {j}
                    blocks[j] = [block.cast(pa.string()) for block in blocks[j]]
                blocks[j].append(pc.utf8_trim_whitespace(cells))
    return [pa.chunked_array(block) for block in blocks]


def _as_floats(cells: pa.Array) -> pa.Array | None:
    """Null for an empty cell and NaN for "NA", which is still a row. None if there is a word."""
    # A cast is slow to fail, so a block with very short cells is cleaned first.
    numbers = _cast(cells) if (pc.min(pc.binary_length(cells)).as_py() or 0) > 2 else None
    if numbers is None:
        cells = pc.utf8_trim_whitespace(cells)
        blank = pc.is_in(pc.ascii_lower(cells), pa.array(spelling.BLANKS_AMONG_NUMBERS))
        numbers = _cast(pc.if_else(pc.equal(cells, ""), None, pc.if_else(blank, "nan", cells)))
    return None if numbers is None or pc.any(pc.is_inf(numbers)).as_py() else numbers


def _cast(cells: pa.Array) -> pa.Array | None:
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
