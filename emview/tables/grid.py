"""A file's cells below its header, before they are typed, and the rows that are not data."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from emview.limits import LIMITS
from emview.tables.cells import Cells, matching
from emview.tables.layout import Layout, Row, filled, is_comment
from emview.tables.phrases import counted, listed, quoted
from emview.tables.reading import Reading
from emview.tables.spelling import is_number, is_word
from emview.tables.writers import unguarded

BLOCK_CELLS = 200_000  # Python strings are large, so only this many exist at once.
FOOTER_ROWS = 12
SUBTOTAL = r"(?i)^(sub-? ?total|小计|小計)"
TOTAL = re.compile(
    r"(?i)((grand )?totals?|sum|summe|gesamt|mean|average|avg|median|std"
    r"|合\s*计|总\s*计|合計|總計|总和|汇总|平均[值分数]?|均值)[:：]?"
)
# Only under numbers: in a column of names, Max is somebody.
STATISTIC = re.compile(r"(?i)(min|max|count|sd|total\b.*)[:：]?")
FOOTNOTE = re.compile(
    r"(sources?|notes?|注|备注|说明|(数据|资料)?来源)\s*[:：]|\*|\(\d+ rows", re.I
)


@dataclass
class Grid:
    columns: list[Cells]  # Trimmed text, or floats.
    layout: Layout
    reading: Reading
    source: str  # For the summary: "text with commas, UTF-8".
    sheets: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # For the summary: "2 empty rows".

    def tidy(self) -> None:
        """Leave out the rows that are not data, and say which."""
        self._report("title row", self.layout.titles)
        empty = reduce(np.logical_and, map(is_empty, self.columns))
        places = np.flatnonzero(~empty)
        if not places.size:
            raise ValueError(
                "The table has a header but no rows. If its only row is data, "
                "say in the reading options that it has no header."
            )
        keep = ~empty
        for noun, rows in self._not_data(places).items():
            self._report(noun, [" ".join(filter(None, self._row(i))) for i in rows[:5]], len(rows))
            keep[rows] = False
        if not keep.any():
            raise ValueError("The table has no rows of data, only headings, totals or comments.")
        inside = slice(int(keep.argmax()), len(keep) - int(keep[::-1].argmax()))
        gaps = int(empty[inside].sum())
        # In a lone column an empty row is a blank cell, unless the file is double-spaced.
        if 0 < gaps < keep.sum() - 1 and sum(not is_empty(c).all() for c in self.columns) == 1:
            keep[inside] |= empty[inside]
            self.notes.append(f"The column has {counted(gaps, 'empty row')}, read as blank.")
        if unkept := int((empty & ~keep).sum()):
            self.left_out.append(counted(unkept, "empty row"))
        if not keep.all():
            self.columns = [cells.filter(keep) for cells in self.columns]

    def take_columns(self) -> dict[str, Cells]:
        """Hand over the columns by name, except those with neither a name nor a cell."""
        pairs = [
            (name, cells)
            for name, cells in zip_longest(
                (self.layout.names or [])[: len(self.columns)], self.columns, fillvalue=""
            )
            if name or not is_empty(cells).all()
        ]
        given = unguarded(pa.chunked_array([[name for name, _ in pairs]], pa.string()))
        names = unique_names(given.to_pylist(), self.notes)
        self.columns = []
        return {name: cells for name, (_, cells) in zip(names, pairs, strict=True)}

    def _report(self, noun: str, texts: list[str], total: int | None = None) -> None:
        if texts:
            self.left_out.append(counted(total or len(texts), noun))
            shown = listed([quoted(text) for text in texts], total)
            self.notes.append(f"Left out {self.left_out[-1]}: {shown}.")

    def _row(self, i: int) -> Row:
        cells = (column[int(i)].as_py() for column in self.columns)
        return ["" if cell is None else str(cell) for cell in cells]

    def _not_data(self, places: np.ndarray) -> dict[str, list[int]]:
        texts = {j: c for j, c in enumerate(self.columns) if pa.types.is_string(c.type)}
        if not texts:
            return {}
        first = next(iter(texts.values()))
        found: dict[str, list[int]] = {}
        marked = np.flatnonzero(matching(first, "^(#|//|```)").to_numpy())
        if len(marked) < len(places) / 2:  # Otherwise the mark belongs to the values.
            lone = reduce(
                np.logical_and, map(is_empty, self.columns[1:]), np.ones(len(first), bool)
            )
            found["comment row"] = [
                int(i)
                for i, cell in zip(marked, first.take(marked).to_pylist(), strict=True)
                if lone[i] and is_comment([cell])
            ]
        names = self.layout.names or []
        if filled(names) and len(texts) == len(self.columns):
            same = [
                pc.equal(c, name).fill_null(False).to_numpy()
                for c, name in zip(self.columns, names, strict=False)
            ]
            if any(map(is_word, names)):
                found["repeated header"] = np.flatnonzero(reduce(np.logical_and, same)).tolist()
        taken = {i for rows in found.values() for i in rows}
        subtotals = np.flatnonzero(matching(first, SUBTOTAL).to_numpy()).tolist()
        footer = self._footer(places, taken)
        totals = [i for i in footer if filled(self._row(i)) > 1]
        found["total row"] = sorted(
            {*totals, *(subtotals if len(subtotals) < len(places) / 2 else [])}
        )
        found["footnote"] = [i for i in footer if i not in found["total row"]]
        return found

    def _footer(self, places: np.ndarray, taken: set[int]) -> list[int]:
        """The totals and notes at the very end."""
        footer: list[int] = []
        above = self._row(places[len(places) // 3])
        for before, i in zip(places[-2::-1], places[:-FOOTER_ROWS:-1], strict=False):
            if i in taken:
                continue
            row = self._row(i)
            j, cell = next((j, cell) for j, cell in enumerate(row) if cell)
            if not is_word(cell):
                break
            once = pc.sum(pc.equal(self.columns[j], cell)).as_py() == 1
            leads = not any(above[:j])
            named = TOTAL.fullmatch(cell) or (is_number(above[j]) and STATISTIC.fullmatch(cell))
            total = named and not any(map(is_word, row[j + 1 :]))
            sentence = " " in cell or len(cell) > 8
            apart = sentence and (i > before + 1 or (is_number(above[j]) and filled(above) > 1))
            note = filled(row) == 1 and (FOOTNOTE.match(cell) or apart)
            if not (once and leads and (total or note)):
                break
            footer.insert(0, int(i))
        return footer


def is_empty(cells: Cells) -> np.ndarray:
    empty = (
        pc.equal(cells, "").fill_null(True) if pa.types.is_string(cells.type) else cells.is_null()
    )
    return empty.to_numpy()


def columns_of(rows: Iterable[Sequence[str]], width: int) -> list[Cells]:
    """Trimmed columns from rows of text. Short rows are padded, and cells past `width` unread."""
    blocks: list[list[pa.Array]] = [[] for _ in range(width)]
    cells: list[str] = []
    padding, height = [""] * width, 0

    def store() -> None:
        LIMITS.check_shape(height, width)
        for j, block in enumerate(blocks):
            block.append(pc.utf8_trim_whitespace(pa.array(cells[j::width], pa.string())))
        cells.clear()

    for row in rows:
        cells += row if len(row) == width else [*row, *padding][:width]
        height += 1
        if len(cells) >= BLOCK_CELLS:
            store()
    store()
    return [pa.chunked_array(block) for block in blocks]


def unique_names(names: Sequence[str], notes: list[str]) -> list[str]:
    """Blank names become "column 3", and a second "x" becomes "x (2)"."""
    unique: list[str] = []
    for position, given in enumerate(names, 1):
        stem = name = " ".join(given.split()) or f"column {position}"
        copy = 1
        while name in unique or (name != given and name in names):
            copy += 1
            name = f"{stem} ({copy})"
        if given and copy > 1:
            notes.append(f"Column {position} repeats a name, so it is called {quoted(name)}.")
        unique.append(name)
    return unique
