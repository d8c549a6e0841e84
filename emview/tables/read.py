"""The two ways to a `Table`: from a file's bytes, and from a DataFrame."""

import re
from collections.abc import Mapping
from dataclasses import fields, replace

import pandas as pd
import pyarrow as pa

from emview.limits import LIMITS
from emview.tables.cells import Typed, type_columns
from emview.tables.grid import unique_names
from emview.tables.parquet import read_parquet
from emview.tables.phrases import counted
from emview.tables.reading import Reading
from emview.tables.roles import propose
from emview.tables.table import SINGLE_ROLES, Role, Table, as_floats, kind_of
from emview.tables.text import read_text
from emview.tables.workbook import read_workbook

WORK_IT_OUT = Reading()
WORKBOOK = b"PK\3\4"
# How files that are not read begin, and what to do about them.
OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old (xls) or password-protected workbook. Save it as a plain xlsx",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "compressed. Unpack it first",
    rb"%PDF-|\x89PNG|\xff\xd8\xff": "a document or a picture. Paste the table's cells instead",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "HTML or XML. Save it as xlsx or CSV",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"': "JSON. Save the table as CSV",
}


def read_table(raw: bytes, name: str, reading: Reading = WORK_IT_OUT) -> Table:
    """Read text, a workbook or a Parquet file. The contents tell which, whatever the name."""
    _check_format(raw)
    if _is_parquet(raw):
        return _table(name, _type_frame(read_parquet(raw)), ["Parquet"])

    grid = (read_workbook if raw.startswith(WORKBOOK) else read_text)(raw, reading)
    grid.tidy()
    header = grid.layout.names is not None
    resolved = replace(grid.reading, header=header, skip_rows=grid.layout.skipped)
    typed = type_columns(grid.take_columns(), resolved)
    typed.notes[:0] = grid.notes
    if reading.header is None and "0" in (grid.layout.names or ())[:2]:
        typed.notes.append(
            "The first row was read as column names, which pandas numbers from 0. If it is data, "
            "say in the reading options that there is no header."
        )
    how = [grid.source, "with a header" if header else "no header"]
    if typed.reading.decimal == ",":
        how.insert(1, "decimal commas")
    if grid.left_out:
        how.append(f"left out {' and '.join(grid.left_out)}")
    return replace(_table(name, typed, how), sheets=grid.sheets)


def reading_fields(raw: bytes) -> tuple[str, ...]:
    """The fields of `Reading` that could change how this file is read, or whether it is."""
    try:
        _check_format(raw)
    except ValueError:
        return ()
    if _is_parquet(raw):
        return ()
    unused = ("encoding", "separator") if raw.startswith(WORKBOOK) else ("sheet",)
    return tuple(field.name for field in fields(Reading) if field.name not in unused)


def _check_format(raw: bytes) -> None:
    LIMITS.check_size(len(raw))
    if not raw or raw.isspace():
        raise ValueError("The file is empty. Choose one that holds a table.")
    for beginning, advice in OTHER_FORMATS.items():
        if re.match(beginning, raw[:200]):
            raise ValueError(f"This file is {advice}.")


def _is_parquet(raw: bytes) -> bool:
    return raw.startswith(b"PAR1") and b"\0" in raw


def from_frame(frame: pd.DataFrame, name: str, roles: Mapping[str, Role] | None = None) -> Table:
    """A table of the frame's columns. Those that `roles` leaves out get a proposed role."""
    table = _table(name, _type_frame(frame), [])
    roles = roles or {}
    displaced: dict[str, Role] = {
        column: "ignored"
        for column, role in table.roles.items()
        if role in SINGLE_ROLES and role in roles.values()
    }
    return table.with_roles({**displaced, **roles})


def _type_frame(frame: pd.DataFrame) -> Typed:
    """Numbers, dates and text keep their types; columns of mixed objects are read as a file's."""
    LIMITS.check_shape(*frame.shape)
    if frame.empty:
        raise ValueError("The table is empty. It needs at least one row and one column.")
    typed = Typed(WORK_IT_OUT)
    names = unique_names([str(name) for name in frame.columns], typed.notes)
    for name, (_, column) in zip(names, frame.reset_index(drop=True).items(), strict=True):
        column = column.infer_objects()
        if pd.api.types.infer_dtype(column) == "boolean" and column.hasnans:
            column = column.astype("boolean")
        if column.dtype.kind == "M" or (column.dtype.kind in "biu" and not column.hasnans):
            typed.columns[name] = column
        elif column.dtype.kind in "bf":
            typed.add_numbers(name, as_floats(column).copy())
        else:
            text = pa.chunked_array([pa.array(column.astype("string").str.strip())]).cast(
                pa.string()
            )
            one = type_columns({name: text}, WORK_IT_OUT)
            typed.columns |= one.columns
            typed.set_aside |= one.set_aside
            typed.notes += one.notes
    return typed


def _table(name: str, typed: Typed, how: list[str]) -> Table:
    frame = pd.DataFrame(typed.columns, copy=False)
    kinds = {column: kind_of(cells) for column, cells in typed.columns.items()}
    roles, notes = propose(frame, kinds)
    size = f"{counted(len(frame), 'row')} and {counted(len(kinds), 'column')}"
    if blanks := sum(int(cells.isna().sum()) for cells in typed.columns.values()):
        size += f", {counted(blanks, 'blank cell')}"
    summary = f"{size}: {', '.join(how)}." if how else f"{size}."
    notes = typed.notes + notes
    return Table(
        name, frame, roles, kinds, summary, tuple(notes), typed.reading, (), typed.set_aside
    )
