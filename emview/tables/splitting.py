"""Lines of text to rows of cells: which separator, and what it gives."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from emview.limits import LIMITS
from emview.tables.layout import Row, extent, is_comment
from emview.tables.phrases import quoted
from emview.tables.reading import SEPARATORS
from emview.tables.spelling import is_number

LONG_LINE = 20_000
QUOTED = re.compile(r'"[^"]*"')
MARK = re.compile(r"[\t;|,，]")


@dataclass(frozen=True)
class Splitter:
    separator: str
    spans: tuple[tuple[int, int], ...] = ()  # Where the columns of aligned text lie.

    def records(self, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
        """Each row, with the number of its first line."""
        pending: list[str] = []

        def feed() -> Iterator[str]:
            for line in lines:
                if len(line) > LONG_LINE:
                    self._check_width(line)
                pending.append(self._prepared(line))
                yield pending[-1]

        number = 1
        try:
            for row in self._reader(feed()):
                if len(pending) > 1:  # A stray quotation mark must not swallow rows.
                    next(self._reader(pending, strict=True))
                yield number, row
                number += len(pending)
                pending.clear()
        except csv.Error:
            raise ValueError(
                f"Line {number:,} has a quotation mark that is never closed, or a cell of over "
                f"{csv.field_size_limit():,} characters. Correct that line."
            ) from None

    def _reader(self, lines: Iterable[str], strict: bool = False) -> Iterator[Row]:
        delimiter = "\0" if self.separator == "\n" else self.separator
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    def _check_width(self, line: str) -> None:
        """Before splitting, which takes far more memory than the line does."""
        if self.separator == " ":
            cells = sum(1 for _ in re.finditer(r"\S+", line[: 100 * LONG_LINE]))
        else:
            cells = line.count(self.separator) + 1
        if cells > LONG_LINE:
            LIMITS.check_shape(1, cells)

    def _prepared(self, line: str) -> str:
        if line.startswith("# ") and line.count('"') % 2:
            line = line.replace('"', "")
        if self.separator != " ":
            return line
        words = line.split()
        if self.spans and words and len(words) != len(self.spans) and not is_comment([line]):
            words = ['"' + cell.strip('"').replace('"', '""') + '"' for cell in self._placed(line)]
        return " ".join(words) + "\n"

    def _placed(self, line: str) -> Row:
        """A line with blank cells, or spaces inside cells: its words go to the nearest column."""
        phrases = re.split(r"\s{2,}", line.strip())
        if len(phrases) == len(self.spans):
            return phrases
        if len(phrases) == 1 and not any(map(is_number, line.split()[:2])):
            return phrases  # A title or a footnote.
        cells: list[Row] = [[] for _ in self.spans]
        for word in re.finditer(r"\S+", line):
            gaps = [max(start, word.start()) - min(end, word.end()) for start, end in self.spans]
            cells[gaps.index(min(gaps))].append(word[0])
        return [" ".join(words) for words in cells]


def make_splitter(lines: list[str], separator: str) -> Splitter:
    return Splitter(separator, _spans(_later(lines)) if separator == " " else ())


def find_separator(lines: list[str], notes: list[str]) -> str:
    """The one that splits most lines alike and leaves the cleanest cells."""
    lines = [QUOTED.sub("q", line[:LONG_LINE]).replace('"', "") for line in content(lines)]
    later = _later(lines)
    best = max(SEPARATORS, key=lambda separator: _merit(later, separator))
    if best in ", \n" and len(lines) > 1:
        for mark in ", ":
            numbers = [line.strip() for line in later if is_number(line.strip())]
            if 2 * len(numbers) > len(later) and any(mark in line for line in numbers):
                return _one_number_or_two([line.strip() for line in lines], mark, notes)
    return best


def _one_number_or_two(lines: list[str], mark: str, notes: list[str]) -> str:
    """Lines such as 12,345. A heading tells which, as do 12,045 and lines with a plain 12."""
    numbers = [line for line in lines if is_number(line)]
    headings = lines[: lines.index(numbers[0])]
    padded = any(re.search(f"{mark}0[0-9]", line) for line in numbers)
    if headings and mark in headings[-1] and not (padded and " " in headings[-1]):
        return mark
    if any(mark in line and not is_number(line) for line in lines[len(headings) : -3]):
        return mark
    whole = bool(headings) or padded or any(mark not in line for line in numbers)
    notes.append(
        f"A line such as {quoted(next(line for line in numbers if mark in line))} is read as "
        f"{'one number' if whole else 'separate numbers'}. If not, choose another separator."
    )
    return "\n" if whole else mark


def content(lines: list[str]) -> list[str]:
    written = [line for line in lines if line.strip()]
    return [line for line in written if not is_comment([line.strip()])] or written


def _later(lines: list[str]) -> list[str]:
    """Lines that are past any titles."""
    lines = content(lines)
    return lines[max(len(lines) // 3, len(lines) == 2) :]


def _merit(lines: list[str], separator: str) -> float:
    rows = [
        [cell.strip() for cell in row] for _, row in make_splitter(lines, separator).records(lines)
    ]
    rows = [row for row in rows if any(row)]
    if not rows:
        return 0
    unsplit = sum(any(map(_needs_splitting, row[:20])) for row in rows) / len(rows)
    if separator == "\n":
        return 1 - unsplit
    if sum(len(row) > 1 for row in rows) <= len(rows) / 2:
        return -1
    alike = max(max(Counter(map(size, rows)).values()) for size in (len, extent)) / len(rows)
    if separator == " ":
        has_numbers = any(is_number(cell) for row in rows for cell in row)
        repeats = len({cell for row in rows for cell in row}) <= sum(map(len, rows)) / 2
        if not (has_numbers or repeats):
            return -1  # Names and phrases.
        if any("\t" in line for line in lines):
            alike -= 0.1
    return alike * (1 - 0.7 * unsplit)


def _needs_splitting(cell: str) -> bool:
    if is_number(cell):
        return False
    words = cell.split()
    return bool(MARK.search(cell)) or (len(words) > 1 and all(map(is_number, words)))


def _spans(lines: list[str]) -> tuple[tuple[int, int], ...]:
    """The stretches between gutters that run down every line, if the text is aligned."""
    lines = [line.rstrip() for line in lines if len(line) < LONG_LINE]
    lines = [line for line in lines if "  " in line and "\t" not in line]
    if len(lines) < 2:
        return ()
    ink = np.zeros(max(map(len, lines)) + 2, dtype=bool)
    for line in lines:
        for word in re.finditer(r"\S+", line):
            ink[word.start() + 1 : word.end() + 1] = True
    edges = np.flatnonzero(np.diff(ink)).tolist()
    spans = tuple(zip(edges[::2], edges[1::2], strict=True))
    numbers = max(sum(map(is_number, line.split())) for line in lines)
    fewest = min(len(line.split()) for line in lines)
    return spans if len(spans) >= max(2, numbers, fewest) else ()
