"""Turn columns of text into numbers, dates or text, a whole column at a time."""

import unicodedata
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from emview.tables import spelling
from emview.tables.dates import as_dates
from emview.tables.phrases import MOST_NAMED, counted, listed, quoted
from emview.tables.reading import DECIMALS, Reading
from emview.tables.roles import MOST_SYMBOLS, names_an_id
from emview.tables.writers import unguarded

Cells: TypeAlias = pa.ChunkedArray
ANY_NUMBER = "|".join(spelling.NUMBER.values())
FULL_WIDTH_NUMBER = "^[-0-9.]*[０-９．－][-0-9.０-９．％]*$"
MARK_ROWS = 5000  # Nearly always enough to show a column's decimal mark.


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
        text = _rewritten(unguarded(text), r"\p{Mn}", "NFC")  # macOS stores é as two characters.
        present = _without(text, spelling.BLANKS)
        if (dates := as_dates(name, present, self.reading.day_first, self.notes)) is not None:
            self.columns[name] = dates
            return
        # "NA" is usually a blank, but it may be Namibia: an export gives it back.
        blanked = pc.and_(present.is_null(), pc.not_equal(text, "")).fill_null(False)
        if (rows := np.flatnonzero(blanked.to_numpy())).size:
            self.set_aside[name] = text.take(rows).to_pandas().set_axis(rows)
        self.columns[name] = present.to_pandas().astype("str")
        self.notes += _notes_on_text(name, present)


def type_columns(columns: dict[str, Cells], reading: Reading) -> Typed:
    """Type trimmed text, and floats that a parser was sure of. Empties `columns` as it goes."""
    candidates: dict[str, Cells] = {}
    marks: dict[str, str | None] = {}
    for name, cells in columns.items():
        if not pa.types.is_string(cells.type):
            marks[name] = "."
        elif (plain := _plain_numbers(cells)) is not None:
            columns[name], marks[name] = plain
        elif (numeric := _numeric_cells(name, cells)) is not None:
            candidates[name] = numeric
            marks[name] = _own_mark(numeric[:MARK_ROWS]) or _own_mark(numeric[MARK_ROWS:])
    shown = {mark for mark in marks.values() if mark}
    settled = reading.decimal or (shown.pop() if len(shown) == 1 else None)

    typed = Typed(replace(reading, decimal=settled or "."))
    for name in list(columns):
        cells = columns.pop(name)
        if (numeric := candidates.pop(name, None)) is not None:
            mark = marks[name] or settled or _likely_mark(name, numeric, typed)
            typed.add_numbers(name, _parse(numeric, mark), numeric)
            if _count(numeric, "[0-9] *[%％]$"):
                typed.notes.append(f"Percentages in {quoted(name)} are fractions: 50% is 0.5.")
        elif pa.types.is_string(cells.type):
            typed.add_text(name, cells)
        else:
            typed.add_numbers(name, cells.to_numpy())
        typed.columns[name] = _whole_if_possible(typed.columns[name])
        del cells, numeric
        pa.default_memory_pool().release_unused()
    return typed


def matching(cells: Cells, pattern: str) -> Cells:
    return pc.match_substring_regex(cells, pattern).fill_null(False)


def _count(cells: Cells, pattern: str) -> int:
    return pc.sum(matching(cells, pattern), min_count=0).as_py()


def _without(cells: Cells, blanks: tuple[str, ...]) -> Cells:
    blank = pc.is_in(pc.ascii_lower(cells), pa.array(blanks))
    return pc.if_else(blank, None, cells) if pc.any(blank).as_py() else cells


def _rewritten(cells: Cells, pattern: str, form: Literal["NFC", "NFKC"]) -> Cells:
    """The cells that match, in a Unicode normal form."""
    if not (chosen := matching(cells, pattern).combine_chunks()).true_count:
        return cells
    normal = [unicodedata.normalize(form, cell) for cell in cells.filter(chosen).to_pylist()]
    return pa.chunked_array(
        [pc.replace_with_mask(cells.combine_chunks(), chosen, pa.array(normal))]
    )


def _plain_numbers(cells: Cells) -> tuple[Cells, str | None] | None:
    """A short cut for a column of unadorned numbers: its floats, and its decimal mark if any."""
    mark = _own_mark(cells[:MARK_ROWS])
    fraction = f"(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]{{1,2}})?" if mark else ""
    pattern = f"^(?:-?(?:[1-9][0-9]{{0,14}}|0){fraction}|)$"
    for part in (cells[:MARK_ROWS], cells[MARK_ROWS:]):
        if not pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py():
            return None
    if mark == ",":
        cells = pc.replace_substring(cells, ",", ".")
    return pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64()), mark


def _numeric_cells(name: str, cells: Cells) -> Cells | None:
    """The column with its blanks as nulls, if it is one of numbers."""
    present = _without(cells, spelling.BLANKS_AMONG_NUMBERS)
    filled = len(present) - present.null_count
    if not filled:
        return present
    if not names_an_id(name):
        present = _rewritten(present, FULL_WIDTH_NUMBER, "NFKC")
    is_number = matching(present, ANY_NUMBER)
    numbers = pc.sum(is_number).as_py()
    if not numbers or (numbers < filled and names_an_id(name)):
        return None
    if 2 * numbers <= filled:
        # Still numbers if the rest is one or two words over and over, such as "below limit".
        different = pc.count_distinct(present.filter(is_number)).as_py()
        if different <= 5 * (pc.count_distinct(present).as_py() - different):
            return None
    if len(_signs(present.filter(is_number))) > 1:
        return None  # 3 kg and 300 g, or $5 and €5, are not on one scale.
    codes = _count(present, spelling.DIGIT_CODE)
    if codes and _count(present, "^[0-9]+[Xx]?$") >= numbers:
        shortest, longest = pc.min_max(pc.binary_length(present.filter(is_number))).values()
        padded = shortest.as_py() == longest.as_py() > 2 or codes > numbers / 2
        if names_an_id(name) or longest.as_py() > 15 or (padded and longest.as_py() > 2):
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
            (f"{spelling.CURRENCY}|{spelling.UNIT}$|{spelling.GROUPING}|[,)]", ""),
            ("^[(−–]", "-"),
            ("^(.*)-$", r"-\1"),
            ("[%％]", "e-2"),
        ]:
            numbers = pc.replace_substring_regex(numbers, pattern, replacement)
        numbers = pc.if_else(matching(numbers, spelling.PLAIN_NUMBER), numbers, None)
    return numbers.cast(pa.float64()).to_numpy()


def _signs(numbers: Cells) -> set[str]:
    """The currencies, units and percent signs that the numbers carry."""
    signed = numbers.filter(matching(numbers, "[^-+0-9.,eE]"))
    found = pc.struct_field(pc.extract_regex(signed, f"(?P<sign>{spelling.SIGN})"), "sign")
    return {
        unicodedata.normalize("NFKC", sign) for sign in pc.unique(found).drop_null().to_pylist()
    }


def _notes_on_text(name: str, cells: Cells) -> list[str]:
    numbers = cells.filter(matching(cells, ANY_NUMBER))
    if len(numbers) > (len(cells) - cells.null_count) / 4 and not names_an_id(name):
        words = cells.filter(pc.invert(matching(cells, ANY_NUMBER))).drop_null()
        if len(signs := _signs(numbers)) > 1:
            why = f"it mixes {listed(sorted(signs))}. Convert it to one unit to fit it"
        elif len(words):
            row = pc.index(cells, words[0]).as_py() + 1
            why = f"many cells are not numbers, such as {quoted(words[0])} in row {row:,}"
        else:
            why = "its digits look like codes, with leading zeros or too many for a number"
        return [f"Column {quoted(name)} is read as text: {why}."]
    symbols = pc.unique(cells).drop_null()
    seen: dict[str, str] = {}
    for symbol in symbols.to_pylist() if len(symbols) <= MOST_SYMBOLS else []:
        twin = seen.setdefault(unicodedata.normalize("NFKC", symbol).casefold().rstrip("."), symbol)
        if twin != symbol:
            return [f"In {quoted(name)}, {quoted(twin)} and {quoted(symbol)} count as different."]
    return []


def _whole_if_possible(column: pd.Series) -> pd.Series:
    """So that a count shows as 3, not 3.0."""
    if column.dtype.kind != "f":
        return column
    values = column.to_numpy()
    whole = (np.floor(values) == values).all() and (np.abs(values) < 2**53).all()
    return column.astype(np.int64) if whole else column
