"""Find where a table starts among the first rows of a file, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from emview.limits import LIMITS
from emview.tables import spelling
from emview.tables.reading import Reading
from emview.tables.spelling import PLAIN_NUMBER, is_number, is_word

Row = list[str]
HEAD_ROWS = 200  # How many filled rows decide the separator and the layout.
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$|[0-9a-fA-F]+$)|//|% |```")  # Neither #N/A nor #12.
UNIT = re.compile(
    rf"[(\[（].*[)\]）]|{spelling.SIGN}|[kmµμn]?[mgsL][23²³]?(/\w+)?"
    r"|units?|years?|days?|hours?|minutes|seconds|sec|dollars|percent"
)


@dataclass(frozen=True)
class Layout:
    skipped: int  # Rows above the header or, without one, above the data.
    start: int  # The first row of data.
    names: Row | None
    width: int
    titles: list[str]  # The text of the rows that are neither header nor data.


def filled(row: Row) -> int:
    return sum(map(bool, row))


def extent(row: Row) -> int:
    """The length of the row without its trailing empty cells."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def is_comment(row: Row) -> bool:
    return bool(row and COMMENT.match(row[0]))


def take_head(rows: Iterable[Row], reading: Reading) -> list[Row]:
    """The rows that `find_layout` needs."""
    head: list[Row] = []
    empty: Row = []
    wanted = HEAD_ROWS
    for row in rows:
        row = [cell.strip() for cell in row]
        head.append(row if any(row) else empty)
        if len(head) > LIMITS.cells:
            LIMITS.check_shape(len(head) - 1, 1)
        if any(row) and len(head) > (reading.skip_rows or 0):
            LIMITS.check_shape(1, extent(row))
            if not (wanted := wanted - 1):
                break
    return head


def find_layout(head: list[Row], reading: Reading) -> Layout:
    """`head` is the file's first rows, trimmed, with the empty ones in place."""
    places = [i for i in range(reading.skip_rows or 0, len(head)) if any(head[i])]
    if not places:
        raise ValueError("There are no rows to read. Check the file, and any rows to skip.")
    shape = _Shape([head[i] for i in places])
    if reading.skip_rows is None:
        first, header = shape.top()
    else:
        first, header = 0, shape.is_header(0)
    if reading.header is not None:
        header = reading.header
    after = first + header
    while header and after + 1 < len(places) and shape.is_units(after):
        after += 1

    start = places[after - 1] + 1 if header else places[first]
    names = shape.names(first) if header else None
    unread = [*head[: places[first]], *(head[places[first] + 1 : start] if header else [])]
    titles = [" ".join(filter(None, row)) for row in unread if any(row)]
    return Layout(places[first], start, names, max(shape.width, extent(names or [])), titles)


class _Shape:
    """What the data looks like, judged by the later rows, and how each early row compares."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        plain = [row for row in rows if not is_comment(row)] or rows
        self.body = plain[min(len(plain) // 3 or 1, len(plain) - 1) :]
        lengths = Counter(map(len, self.body))
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        self.columns = list(zip_longest(*self.body, fillvalue=""))[: self.width]
        self.used = [j for j, cells in enumerate(self.columns) if any(cells)] or [0]
        self.numeric = [
            j
            for j, cells in enumerate(self.columns)
            if sum(map(is_number, cells)) > sum(map(is_word, cells))
        ]

    def top(self) -> tuple[int, bool]:
        """The table's first row, and whether it is a header."""
        first_data = next((i for i in range(len(self.rows)) if self._is_data(i)), len(self.rows))
        if not self.numeric:
            first = first_data % len(self.rows)
            return first, self.is_header(first)
        headers = [i for i in range(first_data) if self._spans(i) and self.is_header(i)]
        if headers:
            return max(headers, key=self._merit), True
        first = next((i for i in range(first_data) if not self._is_title(i)), first_data)
        return first % len(self.rows), False

    def names(self, i: int) -> Row:
        row = self.rows[i]
        if is_comment(row) and len(row) > self.width and not row[0].strip("#%/"):
            return row[1:]  # "# x y"
        if row[0].startswith("# ") and not row[0].startswith("# of"):
            return [row[0][2:].strip(), *row[1:]]  # "# x,y"
        if len(row) == self.width - 1 and self.used[-1] == len(row):
            first = self.columns[0]
            counting = all(cell.isdecimal() for cell in first) or 0 not in self.numeric
            if counting and len(set(first)) == len(first):
                return ["", *row]  # R gives its row names no heading.
        return row

    def is_header(self, i: int) -> bool:
        row = self.names(i)
        cells = [row[j] for j in self.numeric if j < len(row)]
        words, numbers = sum(map(is_word, cells)), [cell for cell in cells if is_number(cell)]
        if not self.numeric:
            recurring = sum(self._recurs(i, j) for j in range(len(row)))
            return 2 * recurring < filled(row)
        if words > len(numbers):
            return True
        return self._are_names(i, numbers, words) if numbers else False

    def is_units(self, i: int) -> bool:
        """A second header row of units, or a rule under the names."""
        cells = [self.rows[i][j] for j in self.numeric if j < len(self.rows[i])]
        if all(re.fullmatch("[-=:+]*", cell) for cell in self.rows[i]):
            return True
        words = [cell for cell in cells if is_word(cell)]
        units = sum(UNIT.fullmatch(word) is not None for word in words)
        return 2 * units > len(words) and not any(map(is_number, cells))

    def _recurs(self, i: int, j: int) -> bool:
        cell = self.rows[i][j : j + 1]
        return any(cell) and any(row[j : j + 1] == cell for row in self.rows[i + 1 :])

    def _are_names(self, i: int, numbers: Row, words: int) -> bool:
        """Whether numbers head the columns: years, or the 0, 1, 2 that pandas writes."""
        if not all(cell.isdecimal() for cell in numbers) or i + 1 == len(self.rows):
            return False
        values = [int(cell) for cell in numbers]
        steps = {after - before for before, after in pairwise(values)}
        if len(steps) > 1 or min(steps, default=1) < 1:
            return False
        row = self.rows[i]
        below = [
            cell
            for later in self.rows[i + 1 :]
            for j in self.numeric
            if j < min(len(row), len(later)) and is_number(row[j]) and is_number(cell := later[j])
        ]
        if all(1900 <= value <= 2100 for value in values):
            alike = any(
                re.fullmatch(r"(1[89]|2[01])\d\d", cell) for cell in below[: 5 * len(values)]
            )
            return bool(steps or words) and not alike
        fractional = len(below) >= 5 and sum(c.isdecimal() for c in below) < len(below) / 50
        if values != list(range(len(values))):
            return False
        if fractional and len(values) > 1:
            return True
        return len(values) == filled(row) and (self._heads_an_index(i) or self._stands_out(i))

    def _heads_an_index(self, i: int) -> bool:
        """An empty corner over row numbers."""
        firsts = [row[0] for row in self.rows[i + 1 :]]
        counting = all(map(str.isdecimal, firsts)) and len(set(firsts)) == len(firsts) >= 5
        return counting and not self.rows[i][0]

    def _stands_out(self, i: int) -> bool:
        """Whether some column's later numbers lie further from this row's than from each other."""
        for j, cell in enumerate(self.rows[i]):
            cells = (row[j] for row in self.rows[i + 1 :] if j < len(row))
            later = [float(cell) for cell in cells if re.match(PLAIN_NUMBER, cell)]
            if cell.isdecimal() and len(set(later)) >= 10:
                low, high = min(later), max(later)
                if max(low - int(cell), int(cell) - high) > high - low:
                    return True
        return False

    def _spans(self, i: int) -> bool:
        """Reaches across the table, as a header does and a title does not."""
        row = self.names(i)
        sentence = row[0].count(" ") > 1 and not row[0].startswith("# of")
        if is_comment(self.rows[i]) and (len(row) != self.width or sentence):
            return False
        return filled(row) > len(self.used) / 2 or (extent(row) > self.used[-1] > self.used[0])

    def _merit(self, i: int) -> tuple[bool, bool, bool, int, int]:
        row = self.names(i)
        names = sum(bool(row[j]) for j in self.used if j < len(row))
        repeated = row in self.rows[i + 1 :]  # As a header is, on each page of a report.
        fresh = repeated or not any(self._recurs(i, j) for j in self.used)
        return extent(row) <= self.width, not self.is_units(i), fresh, names, i

    def _is_title(self, i: int) -> bool:
        row = self.rows[i]
        return is_comment(row) or (not self._spans(i) and any(map(is_word, row)))

    def _is_data(self, i: int) -> bool:
        row = self.rows[i]
        if not self.numeric:
            return self._spans(i) and not (is_comment(row) and row[0] != "#")
        cells = [row[j] for j in self.numeric if j < len(row)]
        return (
            2 * sum(map(is_number, cells)) > len(self.numeric)
            and not self._is_title(i)
            and not self.is_header(i)
        )
