"""Bytes to a table with column roles, and tables back to bytes."""

from emview.tables.read import from_frame, read_table, reading_fields
from emview.tables.reading import DECIMALS, ENCODINGS, SEPARATORS, Reading
from emview.tables.table import ROLES, Kind, Role, Table
from emview.tables.workbook import sheet_names
from emview.tables.writers import to_csv, to_xlsx

__all__ = [
    "DECIMALS",
    "ENCODINGS",
    "ROLES",
    "SEPARATORS",
    "Kind",
    "Reading",
    "Role",
    "Table",
    "from_frame",
    "read_table",
    "reading_fields",
    "sheet_names",
    "to_csv",
    "to_xlsx",
]
