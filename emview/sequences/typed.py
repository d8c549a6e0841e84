"""Typed symbols as a table: one line is one sequence."""

import re

import pandas as pd

SEPARATOR = re.compile(r"[\s,;，、；|]+")
BLANKS = ("?", "？")


def split_lines(text: str, letters: bool | None = None) -> list[list[str]]:
    """letters: whether each character is a symbol. By default they are, unless a line is divided
    into longer words."""
    lines = [[word for word in SEPARATOR.split(line) if word] for line in text.splitlines()]
    lines = [words for words in lines if words]
    if not lines:
        raise ValueError("Type at least one symbol, such as H T T H or HTTH.")
    if letters is None:
        letters = all(len(word) == 1 for words in lines if words[1:] for word in words)
    lines = [list("".join(words)) for words in lines] if letters else lines
    # A pasted column is one sequence, not many of one step each.
    return [[words[0] for words in lines]] if max(map(len, lines)) == 1 else lines


def as_frame(lines: list[list[str]]) -> pd.DataFrame:
    """The columns "sequence" and "symbol"."""
    sequences = [number for number, words in enumerate(lines, 1) for _ in words]
    symbols = [None if word in BLANKS else word for words in lines for word in words]
    return pd.DataFrame({"sequence": sequences, "symbol": pd.Series(symbols, dtype="str")})
