"""Values as Python source. Text only ever goes through `repr`, so it stays text."""

import dataclasses
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

WIDTH = 88
INDENT = "    "


class Code(str):
    """Source that is written as it is. Never make one from users' text."""


def literal(value: Any) -> str:
    if isinstance(value, Code):
        return str(value)
    if isinstance(value, np.ndarray | np.generic):
        return literal(value.tolist())
    if isinstance(value, str):
        plain = value.isprintable() and '"' not in value and "\\" not in value
        return f'"{value}"' if plain else repr(value)
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    if value is None or isinstance(value, int | float):
        return repr(value)
    if isinstance(value, Mapping):
        return bracketed("{", [f"{literal(key)}: {literal(v)}" for key, v in value.items()], "}")
    if isinstance(value, list | tuple):
        if len(value) > 4 and list(map(repr, value)) == list(map(repr, range(len(value)))):
            return f"tuple(range({len(value)}))"
        items = [literal(item) for item in value]
        tupled = isinstance(value, tuple) and len(items) > 1
        return bracketed("(", items, ")") if tupled else bracketed("[", items, "]")
    settings = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return call(type(value).__name__, **changed(type(value), settings))


def changed(function: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that differ from the function's defaults."""
    defaults = {name: p.default for name, p in inspect.signature(function).parameters.items()}

    def is_default(name: str, value: Any) -> bool:
        nothing = isinstance(value, list | tuple) and not value and defaults.get(name) == ()
        return nothing or (not isinstance(value, np.ndarray) and value == defaults.get(name, ...))

    return {name: value for name, value in arguments.items() if not is_default(name, value)}


def call(function: str, /, *values: Any, **named: Any) -> Code:
    items = [*map(literal, values), *(f"{name}={literal(v)}" for name, v in named.items())]
    return Code(bracketed(f"{function}(", items, ")"))


def bracketed(opening: str, items: Sequence[str], closing: str) -> str:
    """On one line if that is short, and otherwise indented, with short items sharing lines."""
    line = opening + ", ".join(items) + closing
    if len(line) <= WIDTH - 12 and "\n" not in line:
        return line
    lines, short = [""], max(map(len, items), default=0) < 26
    for item in items:
        if lines[-1] and not (short and len(lines[-1]) + len(item) < WIDTH - 16):
            lines.append("")
        lines[-1] += f"{item}, "
    body = "\n".join(line.rstrip() for line in lines).replace("\n", f"\n{INDENT}")
    return f"{opening}\n{INDENT}{body}\n{closing}"
