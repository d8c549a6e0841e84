"""Recognise a column of dates."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from emview.tables.phrases import quoted

CLOCK = r"(?:[ T]+[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?:Z|[-+][0-9]{2}:[0-9]{2})?)?"
YEAR_FIRST = rf"^([0-9]{{4}})[-/.年]([0-9]{{1,2}})[-/.月]([0-9]{{1,2}})日?({CLOCK})$"
YEAR_LAST = rf"^([0-9]{{1,2}})[-/.]([0-9]{{1,2}})[-/.]([0-9]{{4}})({CLOCK})$"
MONTH_NAMES = {
    r"^([0-9]{1,2})[- ]([A-Za-z]{3})[a-z]*[- ]([0-9]{4})$": (r"\3 \2 \1", "%Y %b %d"),
    r"^([A-Za-z]{3})[a-z]* ([0-9]{1,2}),? ([0-9]{4})$": (r"\3 \1 \2", "%Y %b %d"),
}


def as_dates(
    name: str, cells: pa.ChunkedArray, day_first: bool | None, notes: list[str]
) -> pd.Series | None:
    """The dates, if every filled cell is one and the order of day and month is beyond doubt."""
    if pc.all(pc.match_substring_regex(cells, YEAR_FIRST)).as_py():
        return _parse(cells, YEAR_FIRST, r"\1-\2-\3\4")
    for pattern, (parts, form) in MONTH_NAMES.items():
        if pc.all(pc.match_substring_regex(cells, pattern)).as_py():
            return _parse(cells, pattern, parts, form)
    if not pc.all(pc.match_substring_regex(cells, YEAR_LAST)).as_py():
        return None
    by_day = _parse(cells, YEAR_LAST, r"\3-\2-\1\4")
    by_month = _parse(cells, YEAR_LAST, r"\3-\1-\2\4")
    if by_day is None or by_month is None or by_day.equals(by_month):
        return by_month if by_day is None else by_day
    if day_first is not None:
        return by_day if day_first else by_month
    notes.append(
        f"Column {quoted(name)} is kept as text: in {quoted(cells.drop_null()[0])} either the day "
        "or the month could come first. Say which in the reading options."
    )
    return None


def _parse(
    cells: pa.ChunkedArray, pattern: str, parts: str, form: str = "ISO8601"
) -> pd.Series | None:
    try:
        text = pc.replace_substring_regex(cells, pattern, parts).to_pandas()
        return pd.to_datetime(text, format=form)
    except ValueError:  # There is no 13th month.
        return None
