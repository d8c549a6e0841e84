"""Which reading options mean something for a file, even one that cannot be read yet."""

import io
import re
import zipfile
from dataclasses import fields

from python_calamine import CalamineWorkbook

from emview.limits import LIMITS
from emview.tables import Reading
from emview.tables.read import OTHER_FORMATS
from emview.tables.unpacking import Package
from emview.tables.workbook import DAMAGE, UNREADABLE


def reading_fields(raw: bytes) -> tuple[str, ...]:
    """Fields of `Reading`. There are none if no choice could change the outcome."""
    foreign = any(re.match(beginning, raw[:200]) for beginning in OTHER_FORMATS)
    parquet = raw.startswith(b"PAR1") and b"\0" in raw
    if foreign or parquet or not raw or raw.isspace() or len(raw) > LIMITS.bytes:
        return ()
    unused = ("encoding", "separator") if raw.startswith(b"PK\3\4") else ("sheet",)
    return tuple(field.name for field in fields(Reading) if field.name not in unused)


def sheet_names(raw: bytes) -> tuple[str, ...]:
    """The sheets that are not empty, or none if this is no workbook that can be opened."""
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            package = Package(archive)
            with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
                return tuple(name for name in book.sheet_names if package.has_cells(name))
    except (ValueError, *DAMAGE, *UNREADABLE):
        return ()
