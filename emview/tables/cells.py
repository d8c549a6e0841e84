"""Turn columns of text into numbers, dates or text, a whole column at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from emview.tables import spelling
from emview.tables.dates import as_dates
from emview.tables.phrases import MOST_NAMED, counted, listed, quoted
from emview.tables.reading import DECIMALS, Reading

Cells = pa.ChunkedArray


@dataclass
class Typed:
    """Columns as they are typed, with all that must be told or kept about them."""

    reading: Reading
    columns: dict[str, pd.Series] = field(default_factory=dict)
    set_aside: dict[str, pd.Series] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_numbers(self, name: str, values: np.ndarray, text: Cells | None = None) -> None:
        """Cells of `text` that gave no finite number are named, set aside and left blank."""
        strays = np.isinf(values)
        if text is not None:
            strays |= np.isnan(values) & text.is_valid().to_numpy()
        if (rows := np.flatnonzero(strays)).size:
            words = pd.Series(values[rows]) if text is None else text.take(rows).to_pandas()
            self.set_aside[name] = words.astype(str).set_axis(rows)
            named = [
                f"{quoted(words[i])} in row {r + 1:,}" for i, r in enumerate(rows[:MOST_NAMED])
            ]
            self.notes.append(
                f"Column {quoted(name)} has {counted(len(rows), 'cell')} without a usable "
                f"number, read as blank: {listed(named, len(rows))}."
            )
            values = np.where(strays, np.nan, values)
        self.columns[name] = pd.Series(values, copy=False)

    def add_text(self, name: str, text: Cells) -> None:
        present = _without(text, spelling.BLANKS)
        if (dates := as_dates(name, present, self.reading.day_first, self.notes)) is not None:
            self.columns[name] = dates
            return
        # "NA" is usually a blank, but it may be Namibia: an export gives it back.
        blanked = pc.and_(present.is_null(), pc.not_equal(text, "")).fill_null(False)
        if (rows := np.flatnonzero(blanked.to_numpy())).size:
            self.set_aside[name] = text.take(rows).to_pandas().set_axis(rows)
        self.columns[name] = present.to_pandas().astype("str")


def type_columns(columns: Mapping[str, Cells], reading: Reading) -> Typed:
    """`columns` hold trimmed text, or floats where the file's own parser was sure of them."""
    texts = {name: cells for name, cells in columns.items() if pa.types.is_string(cells.type)}
    candidates = {name: _numeric_cells(cells) for name, cells in texts.items()}
    marks = {name: _own_mark(cells) for name, cells in candidates.items() if cells is not None}
    shown = {mark for mark in marks.values() if mark} | (
        {"."} if len(texts) < len(columns) else set()
    )
    settled = reading.decimal or (shown.pop() if len(shown) == 1 else None)

    typed = Typed(replace(reading, decimal=settled or "."))
    for name, cells in columns.items():
        if name not in texts:
            typed.add_numbers(name, cells.to_numpy())
        elif (numeric := candidates.pop(name)) is None:
            typed.add_text(name, cells)
        else:
            mark = marks[name] or settled or _likely_mark(name, numeric, typed)
            typed.add_numbers(name, _parse(numeric, mark), numeric)
            typed.notes += _notes_on_signs(name, numeric)
        typed.columns[name] = _whole_if_possible(typed.columns[name])
    return typed


def matching(cells: Cells, pattern: str) -> Cells:
    return pc.match_substring_regex(cells, pattern).fill_null(False)


def _count(cells: Cells, pattern: str) -> int:
    return pc.sum(matching(cells, pattern), min_count=0).as_py()


def _without(cells: Cells, blanks: tuple[str, ...]) -> Cells:
    blank = pc.is_in(pc.ascii_lower(cells), pa.array(blanks))
    return pc.if_else(blank, None, cells) if pc.any(blank).as_py() else cells


def _numeric_cells(cells: Cells) -> Cells | None:
    """The column with its blanks as nulls, if most of the rest are numbers."""
    present = _without(cells, spelling.BLANKS_AMONG_NUMBERS)
    filled = len(present) - present.null_count
    numbers = _count(present, "|".join(spelling.NUMBER.values()))
    if not filled:
        return present
    if 2 * numbers <= filled:
        return None
    if _count(present, spelling.DIGIT_CODE) and _count(present, "^[0-9]+$") == numbers:
        return None
    return present


def _own_mark(cells: Cells) -> str | None:
    """The decimal mark under which more of the column reads as numbers."""
    marked = cells.filter(matching(cells, "[.,]"))
    points, commas = (_count(marked, spelling.NUMBER[mark]) for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def _likely_mark(name: str, cells: Cells, typed: Typed) -> str:
    """For a column of numbers like 1,234 or 1.234, when nothing in the file tells."""
    numbers = cells.filter(matching(cells, spelling.NUMBER["."]))
    marked = numbers.filter(matching(numbers, "[.,]"))
    if not len(marked):
        return "."
    example, semicolons = marked[0].as_py(), typed.reading.separator == ";"
    if semicolons and len(marked) < len(numbers):
        raise ValueError(
            f"In column {quoted(name)}, {quoted(example)} in row "
            f"{pc.index(cells, example).as_py() + 1:,} could have a decimal mark or a thousands "
            "separator. Choose the decimal mark in the reading options."
        )
    mark = "," if semicolons and "," in example else "."
    if semicolons or "," in example:
        typed.reading = replace(typed.reading, decimal=mark)
        typed.notes.append(
            f"Column {quoted(name)} is read with a {DECIMALS[mark]}, so {quoted(example)} is "
            f"{_parse(marked[:1], mark)[0]:g}. If that is wrong, choose the other decimal mark."
        )
    return mark


def _parse(cells: Cells, mark: str) -> np.ndarray:
    """NaN where a cell is not a number."""
    numbers = pc.if_else(matching(cells, spelling.NUMBER[mark]), cells, None)
    if mark == ",":
        numbers = pc.replace_substring(pc.replace_substring(numbers, ".", ""), ",", ".")
    if _count(numbers, spelling.PLAIN_NUMBER) < len(numbers) - numbers.null_count:
        for pattern, replacement in [
            (f"{spelling.CURRENCY}|{spelling.GROUPING}|[,)]", ""),
            ("^[(−–]", "-"),
            ("^(.*)-$", r"-\1"),
            ("[%％]", "e-2"),
        ]:
            numbers = pc.replace_substring_regex(numbers, pattern, replacement)
        numbers = pc.if_else(matching(numbers, spelling.PLAIN_NUMBER), numbers, None)
    return numbers.cast(pa.float64()).to_numpy()


def _notes_on_signs(name: str, cells: Cells) -> list[str]:
    signed = cells.filter(matching(cells, f"{spelling.CURRENCY}|[%％]"))
    signed = signed.filter(matching(signed, "|".join(spelling.NUMBER.values())))
    found = pc.extract_regex(signed, f"(?P<sign>{spelling.CURRENCY}|[%％])")
    signs = pc.unique(pc.struct_field(found, "sign")).to_pylist()
    if len(signs) > 1:
        return [f"Column {quoted(name)} mixes {listed(signs)}; its amounts are not converted."]
    if signs in (["%"], ["％"]):
        return [f"Percentages in column {quoted(name)} are read as fractions: 50% is 0.5."]
    return []


def _whole_if_possible(column: pd.Series) -> pd.Series:
    """So that a count shows as 3, not 3.0."""
    if column.dtype.kind != "f":
        return column
    values = column.to_numpy()
    whole = (np.floor(values) == values).all() and (np.abs(values) < 2**53).all()
    return column.astype(np.int64) if whole else column
