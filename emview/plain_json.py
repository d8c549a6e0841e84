"""Reading JSON that anyone may have written."""

import json
import math
from typing import Any

DEEPEST = 8
LARGEST_WHOLE = 2**63


def read_json(raw: bytes | str) -> Any:
    """Values that are safe to copy, compute with and write out again, or else a ValueError."""
    try:
        value = json.loads(raw, object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, UnicodeError, RecursionError):
        raise ValueError("It is not JSON, or it was cut short.") from None
    _require_plain(value, DEEPEST)
    return value


def is_array(value: Any, largest: float = math.inf) -> bool:
    """Whether this is a number, or lists of nothing but numbers, of at most this size."""
    if isinstance(value, list):
        return all(is_array(item, largest) for item in value)
    return type(value) in (int, float) and abs(value) <= largest


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("It gives the same field twice.")
    return fields


def _require_plain(value: Any, depth: int) -> None:
    if isinstance(value, list | dict):
        if depth == 0:
            raise ValueError("Its lists are nested too deeply.")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _require_plain(item, depth - 1)
    elif isinstance(value, str):
        if value.encode(errors="replace").decode() != value:  # Half of a surrogate pair.
            raise ValueError("It holds text that is not Unicode.")
    elif isinstance(value, int | float) and not abs(value) < (
        LARGEST_WHOLE if isinstance(value, int) else math.inf
    ):
        raise ValueError("It holds a number that is undefined or too large.")
