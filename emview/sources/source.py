"""Where data comes from, and the ready-made settings that go with it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from emcore.arrays import Parameters
from emview.options import Option, Values
from emview.recipe import BEST, Recipe
from emview.tables import Role, Table, from_frame

_PACKAGE = Path(__file__).parent.parent
# An installed wheel carries app.py, pages/ and data/ inside the package.
SITE = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent


@dataclass(frozen=True)
class Preset:
    """A method with its settings, such as a textbook's."""

    name: str
    method: str = "gaussian"
    options: dict[str, Any] = field(default_factory=dict)
    start: dict[str, Any] = field(default_factory=BEST.copy)
    fixed: list[str] = field(default_factory=list)
    stopping: dict[str, Any] = field(default_factory=dict)

    def applied(self, recipe: Recipe) -> Recipe:
        settings = {name: value for name, value in vars(self).items() if name != "name"}
        return replace(recipe, **settings, seed=0)


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    about: str = ""  # What it is, and whose.
    presets: tuple[Preset, ...] = ()  # The first is how the dataset opens.
    truth: Parameters | None = None  # The mixture that generated it.
    scaled: bool = False  # Whether methods that compare columns standardise them by default.
    remark: str = ""  # What to notice about its fits.
    key: str = ""  # Equal only for equal data and roles.

    def presets_for(self, method: str) -> list[Preset]:
        return [preset for preset in self.presets if preset.method == method]


@dataclass(frozen=True)
class Source:
    name: str
    load: Callable[[Values], Dataset]
    options: tuple[Option, ...] = ()


def shipped(name: str, roles: dict[str, Role]) -> Table:
    """One of the tables in data/."""
    return with_roles(pd.read_csv(SITE / "data" / f"{name}.csv"), name, roles)


def with_roles(frame: pd.DataFrame, name: str, roles: dict[str, Role]) -> Table:
    """A table whose columns are features unless `roles` says otherwise."""
    features: dict[str, Role] = dict.fromkeys(frame.columns, "feature")
    return from_frame(frame, name, features | roles)
