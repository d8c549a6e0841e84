"""Typed symbols as a table: one line is one sequence."""

import re

import pandas as pd

SEPARATOR = re.compile(r"[\s,;，、；|]+")
NUMBER = re.compile(r"-?(\d{1,4}|\d*\.\d+)|[?？]")
BLANKS = ("?", "？")


def split_lines(text: str, letters: bool | None = None) -> list[list[str]]:
    """letters: whether each character is a symbol, if that is known."""
    lines = [[word for word in SEPARATOR.split(line) if word] for line in text.splitlines()]
    lines = [words for words in lines if words]
    if not lines:
        raise ValueError("Type at least one symbol, such as H T T H or HTTH.")
    if letters is None:
        letters = _in_letters(lines)
    lines = [list("".join(words)) for words in lines] if letters else lines
    # A pasted column is one sequence, not many of one step each.
    return [[words[0] for words in lines]] if max(map(len, lines)) == 1 else lines


def _in_letters(lines: list[list[str]]) -> bool:
    if divided := [word for words in lines if words[1:] for word in words]:
        return all(len(word) == 1 for word in divided)
    # One word a line: strings such as HTTH, unless they look like a column of words or numbers.
    words = [words[0] for words in lines]
    column = len(words) > 2 and (
        all(NUMBER.fullmatch(word) for word in words)
        or (3 * len(set(words)) <= 2 * len(words) and len(set("".join(words))) > 2)
    )
    return not column


def as_frame(lines: list[list[str]]) -> pd.DataFrame:
    """The columns "sequence" and "symbol"."""
    sequences = [number for number, words in enumerate(lines, 1) for _ in words]
    symbols = [None if word in BLANKS else word for words in lines for word in words]
    return pd.DataFrame({"sequence": sequences, "symbol": pd.Series(symbols, dtype="str")})
