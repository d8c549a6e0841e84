"""Pieces of the sentences in summaries, notes and errors."""

from collections.abc import Sequence

MOST_NAMED = 5


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(text: object) -> str:
    """A user's text, cut short and on one line."""
    whole = str(text)
    return f"“{' '.join(whole[:40].split())}{'…' if len(whole) > 40 else ''}”"


def listed(items: Sequence[str], total: int | None = None) -> str:
    """The first few of `total` items, and how many more there are."""
    shown = items[:MOST_NAMED]
    more = (len(items) if total is None else total) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")
