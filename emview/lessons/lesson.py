"""What a lesson is made of. Lessons hold no user's text, so their strings may be Markdown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from emview.options import Choice, Option, Values
from emview.player.payload import pack
from emview.player.scene import Scene
from emview.recipe import Recipe
from emview.runs import Run


@dataclass(frozen=True)
class Formula:
    latex: str


def aligned(*lines: str) -> Formula:
    """Equations under one another, lined up at the first equals sign or at their own &."""
    marked = (line if "&" in line else line.replace("=", "&=", 1) for line in lines)
    gap = "0.9em" if any("frac" in line for line in lines) else "0.3em"
    return Formula(r"\begin{aligned} " + rf" \\[{gap}] ".join(marked) + r" \end{aligned}")


@dataclass(frozen=True, eq=False)
class Picture:
    scene: Scene

    @cached_property
    def packed(self) -> bytes:
        return pack(self.scene)


Block = str | Formula | Picture | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Slide:
    """A lesson at one setting of its controls."""

    beside: Sequence[Block]  # Short enough to share a projector's screen with the picture.
    picture: Picture
    recipe: Recipe  # What the lesson's button opens.
    below: Sequence[Sequence[Block]] = ()  # Columns of further reading.
    worked: Run | None = None  # Offered under "Show the working".


@dataclass(frozen=True)
class Lesson:
    name: str  # In the row of lessons.
    title: str
    slide: Callable[[Values], Slide]
    options: tuple[Option, ...] = ()
    page: str = "fit"  # Where its recipe opens.


def parts(choices: Mapping[str, str]) -> Choice:
    """The control that moves through a lesson with several slides."""
    return Choice(name="part", label="Part", default=next(iter(choices)), choices=choices)
