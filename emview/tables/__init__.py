"""Bytes to a table with column roles, and tables back to bytes."""

from emview.tables.read import from_frame, read_table
from emview.tables.reading import DECIMALS, ENCODINGS, SEPARATORS, Reading
from emview.tables.table import ROLES, Kind, Role, Table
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
    "to_csv",
    "to_xlsx",
]
