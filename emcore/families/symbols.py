"""Turning columns of words or codes into numbered symbols."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emcore.arrays import CellError, Ints, is_blank

Symbol = str | int | float
Symbols = tuple[tuple[Symbol, ...], ...]  # For each column.

BLANK = -1


def plain(value: Any) -> Symbol | None:
    """A cell as a value that JSON can hold, or None for a blank. The code 2.0 is the symbol 2."""
    if is_blank(value):
        return None
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | float) else str(value)


def as_symbols(given: Any) -> Symbols:
    """Check a user's symbols: a list for each column, or a single list for a single column."""
    if not _is_list(given):
        raise ValueError('The symbols must be a list, such as ["red", "white"], for each column.')
    lists = list(given)
    columns = []
    for column in lists if lists and all(map(_is_list, lists)) else [lists]:
        cells = list(column)
        symbols = tuple(s for s in map(plain, cells) if s is not None)
        if any(map(_is_list, cells)) or len(set(symbols)) < len(cells):
            raise ValueError("A column's symbols must be different words or numbers, none blank.")
        columns.append(symbols)
    return tuple(columns)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _distinct(column: NDArray[Any]) -> list[Any]:
    if column.dtype != object:
        return list(np.unique(column))
    try:
        return list(dict.fromkeys(column.tolist()))
    except TypeError:
        raise ValueError("Each cell must hold one word or number, not a list of them.") from None


def found_in(column: NDArray[Any]) -> tuple[Symbol, ...]:
    """The column's symbols in order, numbers before words."""
    symbols = {symbol for symbol in map(plain, _distinct(column)) if symbol is not None}
    return tuple(sorted(symbols, key=lambda symbol: (isinstance(symbol, str), symbol)))


def encoded(column: NDArray[Any], symbols: tuple[Symbol, ...], number: int) -> Ints:
    """Each cell's place among the symbols, or BLANK. `number` is the column's, for errors."""
    places: dict[Symbol | None, int] = {symbol: place for place, symbol in enumerate(symbols)}
    places[None], unknown = BLANK, BLANK - 1
    distinct = _distinct(column)
    known = [places.get(plain(value), unknown) for value in distinct]
    if column.dtype == object:
        lookup = dict(zip(distinct, known, strict=True))
        codes = np.fromiter(map(lookup.__getitem__, column.tolist()), np.intp, len(column))
    else:
        codes = np.array(known)[np.array(distinct, dtype=column.dtype).searchsorted(column)]
    if unknown in known:
        row = int(codes.argmin())
        listed = ", ".join(map(repr, symbols[:8])) + ", ..." * (len(symbols) > 8)
        raise CellError(
            row,
            number,
            f"holds {plain(column[row])!r}, a symbol that the model has not seen (it knows "
            f"{listed or 'none'}). Correct it, leave it blank, or fit with it among the symbols.",
        )
    return codes
