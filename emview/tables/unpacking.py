"""Measure what a workbook unpacks to, in little memory, before the reader allocates for it.

The reader fills the whole rectangle around a sheet's cells and copies a shared string into every
cell that uses it, so a file of a few kilobytes can ask for more memory than there is.
"""

import copy
import re
import zipfile
from array import array
from collections.abc import Callable, Iterator
from functools import lru_cache
from xml.parsers import expat

from emview.limits import LIMITS
from emview.tables.phrases import quoted

MARKUP_ALLOWANCE = 4  # A sheet's XML is about this much longer than the same table as CSV.
CHUNK_BYTES = 2**20
FREE_CELLS, SPARSEST = 1_000_000, 50  # A larger rectangle must have one cell in so many filled.

Attributes = dict[str, str]


class Package:
    """The parts of an xlsx file."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.parts = {info.filename.replace("\\", "/").lower(): info for info in archive.infolist()}
        if "xl/workbook.xml" not in self.parts:
            raise ValueError(
                "This is a zip archive, but not an xlsx workbook. "
                "Unpack it, or save the table as xlsx or CSV."
            )
        unpacked = sum(info.file_size for info in archive.infolist())
        LIMITS.check_size(unpacked, "The workbook unpacks to", MARKUP_ALLOWANCE)
        targets = {
            link["Id"]: "xl/" + link["Target"].lower().removeprefix("/").removeprefix("xl/")
            for link in self._elements("xl/_rels/workbook.xml.rels", "Relationship")
        }
        self.sheets = {
            sheet["name"]: targets[next(v for key, v in sheet.items() if key.endswith(":id"))]
            for sheet in self._elements("xl/workbook.xml", "sheet")
        }
        self.string_lengths = self._string_lengths()
        if "xl/styles.xml" in self.parts:
            self._parse("xl/styles.xml", expat.ParserCreate())

    def has_cells(self, sheet: str) -> bool:
        return any(re.search(rb"[<:/](v|is)>", chunk) for chunk in self._chunks(self.sheets[sheet]))

    def check_sheet(self, sheet: str) -> None:
        part = self.sheets[sheet]
        if self.parts[part].file_size > LIMITS.cells:  # Counting is far quicker than parsing.
            cells = 0
            for chunk in self._chunks(part, MARKUP_ALLOWANCE):
                cells += chunk.count(b"</v>") + chunk.count(b"</is>")
                if cells > LIMITS.cells + LIMITS.columns:
                    raise ValueError(
                        f"Sheet {quoted(sheet)} has more than the limit of {LIMITS.cells:,} "
                        "cells. Keep only the rows and columns you need."
                    )
        survey = _Survey(sheet, self.string_lengths)
        self._parse(part, survey.parser, MARKUP_ALLOWANCE, survey.check)
        survey.check(finished=True)

    def _chunks(self, part: str, allowance: int = MARKUP_ALLOWANCE) -> Iterator[bytes]:
        info, size = copy.copy(self.parts[part]), 0
        LIMITS.check_size(info.file_size, "Part of the workbook unpacks to", allowance)
        declared, info.file_size = info.file_size, 2**62  # Or zipfile stops at the declared size.
        with self.archive.open(info) as file:
            while chunk := file.read(CHUNK_BYTES):
                if (size := size + len(chunk)) > declared:
                    raise zipfile.BadZipFile(part)
                yield chunk

    def _parse(
        self,
        part: str,
        parser: expat.XMLParserType,
        allowance: int = 1,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        for chunk in self._chunks(part, allowance):
            parser.Parse(chunk)
            check()
        parser.Parse(b"", True)

    def _elements(self, part: str, wanted: str) -> list[Attributes]:
        found: list[Attributes] = []
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda tag, attributes: (
            found.append(attributes) if _local(tag) == wanted else None
        )
        self._parse(part, parser)
        return found

    def _string_lengths(self) -> "array[int]":
        lengths = array("q", [0])  # The first entry takes any text before the first string.

        def start(tag: str, attributes: Attributes) -> None:
            if _local(tag) == "si":
                lengths.append(0)
            elif "uniqueCount" in attributes:  # The reader reserves room for this many.
                LIMITS.check_shape(int(attributes["uniqueCount"]), 1)

        def text(characters: str) -> None:
            lengths[-1] += len(characters.encode())

        if "xl/sharedstrings.xml" in self.parts:
            parser = expat.ParserCreate()
            parser.StartElementHandler, parser.CharacterDataHandler = start, text
            self._parse(
                "xl/sharedstrings.xml", parser, 1, lambda: LIMITS.check_shape(len(lengths), 1)
            )
        return lengths[1:]


class _Survey:
    """Follows a sheet's XML for the rectangle around its values and the size of their text."""

    def __init__(self, sheet: str, string_lengths: "array[int]") -> None:
        self.sheet, self.string_lengths = sheet, string_lengths
        self.row = self.column = self.cells = self.text_bytes = 0
        self.rows: set[int] = set()
        self.columns: set[int] = set()
        self.top, self.bottom = 2**62, 0
        self.type, self.value = "", ""
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: Attributes) -> None:
        tag = _local(tag)
        if tag == "c":
            self.type = attributes.get("t", "")
            if reference := attributes.get("r"):
                letters = reference.rstrip("0123456789")
                self.row, self.column = int(reference[len(letters) :]), _column_number(letters)
            else:
                self.column += 1
        elif tag in ("v", "is"):
            self.cells += 1
            self.rows.add(self.row)
            self.columns.add(self.column)
            if self.type in ("s", "str", "inlineStr"):
                self.value = ""
                self.parser.CharacterDataHandler = self._text
                self.parser.EndElementHandler = self._end_of_text
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0

    def _text(self, characters: str) -> None:
        if self.type == "s":
            self.value += characters
        else:
            self.text_bytes += len(characters)

    def _end_of_text(self, tag: str) -> None:
        if _local(tag) in ("v", "is"):
            self.parser.CharacterDataHandler = self.parser.EndElementHandler = None
            if self.value:
                self.text_bytes += self.string_lengths[int(self.value)]

    def check(self, finished: bool = False) -> None:
        LIMITS.check_size(self.text_bytes, "The text in the sheet comes to at least")
        if not self.cells:
            return
        self.top, self.bottom = min([self.top, *self.rows]), max([self.bottom, *self.rows])
        self.rows.clear()
        height, width = self.bottom - self.top + 1, max(self.columns) - min(self.columns) + 1
        area = height * width
        sparse = area > SPARSEST * self.cells or width > LIMITS.columns >= len(self.columns)
        large = area > (FREE_CELLS if finished else LIMITS.cells) or width > LIMITS.columns
        if sparse and large:
            raise ValueError(
                f"Sheet {quoted(self.sheet)} reaches row {self.bottom:,} and column "
                f"{max(self.columns):,} but is nearly empty. Delete the cells that lie far from "
                "the table, or copy the table to a new sheet."
            )
        LIMITS.check_shape(height - 1, width)


@lru_cache(maxsize=64)
def _local(tag: str) -> str:
    return tag.rpartition(":")[2]


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    """A is 1, and AA is 27."""
    return sum(26**place * (ord(letter) - 64) for place, letter in enumerate(letters.upper()[::-1]))
