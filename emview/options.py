"""Settings described as data, so that one piece of code draws them and one checks them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

Values = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Option(ABC):
    name: str
    label: str
    default: Any
    help: str | None = None
    more: bool = False  # Sits under "More".
    half: bool = False  # Shares a line with the next half-width option.
    applies: Callable[[Values], bool] = lambda values: True  # Otherwise it is hidden.

    @abstractmethod
    def accepts(self, value: Any) -> bool: ...


@dataclass(frozen=True, kw_only=True)
class Choice(Option):
    choices: Mapping[Any, str]  # Each value with its label.

    def accepts(self, value: Any) -> bool:
        return value in list(self.choices)


@dataclass(frozen=True, kw_only=True)
class Several(Option):
    choices: Mapping[Any, str]

    def accepts(self, value: Any) -> bool:
        return isinstance(value, list) and all(item in list(self.choices) for item in value)


@dataclass(frozen=True, kw_only=True)
class Number(Option):
    """Whole if `low` is an int. With a default of None it may be left empty, for "automatic"."""

    low: float
    high: float
    step: float | None = None
    slider: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int)

    def accepts(self, value: Any) -> bool:
        if value is None:
            return self.default is None
        kinds = (int,) if self.whole else (int, float)
        return type(value) in kinds and self.low <= value <= self.high and math.isfinite(value)


@dataclass(frozen=True, kw_only=True)
class Switch(Option):
    def accepts(self, value: Any) -> bool:
        return isinstance(value, bool)


@dataclass(frozen=True, kw_only=True)
class Text(Option):
    longest: int = 5000
    lines: int = 2

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and len(value) <= self.longest


@dataclass(frozen=True, kw_only=True)
class ParameterTable(Option):
    """A model's parameters by name, as nested lists. The model that takes them checks them."""

    def accepts(self, value: Any) -> bool:
        return isinstance(value, dict) and value.keys() == self.default.keys()


def resolved(options: Iterable[Option], chosen: Values) -> dict[str, Any]:
    """A value for every option: the chosen one where it suits, otherwise the default.

    Choices carry over by name when the method or the data changes, and may then no longer suit.
    """
    return {
        option.name: chosen[option.name]
        if option.name in chosen and option.accepts(chosen[option.name])
        else option.default
        for option in options
    }
