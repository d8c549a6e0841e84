"""How a table becomes the visitor's own, and what happens to the one that it replaces."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import streamlit as st

from emview import changes, runs
from emview.recipe import OWN, Recipe
from emview.suggestions import first_recipe
from emview.tables import Reading, read_table, reading_fields, sheet_names
from emview.widgets import memory, session
from emview.widgets.session import FIT, OwnData

MOST_SHELVED = 4


@dataclass(frozen=True, eq=False)
class FileData(OwnData):
    chosen: Reading = field(default_factory=Reading)  # What the visitor set. The rest was guessed.


OnRead = Callable[[OwnData], None]


@dataclass(frozen=True, eq=False)
class Unread:
    """A file that failed, kept so that it can be read another way."""

    name: str
    raw: bytes
    chosen: Reading
    problem: str
    on_read: OnRead

    @cached_property
    def sheets(self) -> tuple[str, ...]:
        return sheet_names(self.raw)

    @property
    def recoverable(self) -> bool:
        fields = reading_fields(self.raw)
        return bool(self.sheets if "sheet" in fields else fields)


def shelf() -> dict[str, tuple[OwnData, Recipe]]:
    """The visitor's earlier tables by name, oldest first, each with its last settings."""
    tables: dict[str, tuple[OwnData, Recipe]] = st.session_state.setdefault("shelf", {})
    return tables


def fresh_name(stem: str) -> str:
    own = session.own_data()
    taken = {*shelf(), own and own.table.name}
    names = [stem, *(f"{stem} {copy}" for copy in range(2, len(taken) + 2))]
    return next(name for name in names if name not in taken)


def adopt(own: OwnData, recipe: Recipe | None = None) -> None:
    """Make this the visitor's data, with the given settings or those that suit it."""
    recipe = recipe or _same_settings(own) or first_recipe(own.dataset)
    memory.forget_all()
    before = session.own_data()
    FIT.open(OWN)
    shelf().pop(own.table.name, None)
    if before is not None and before.table.name != own.table.name:
        _shelve(before, FIT.recipe, own)
    session.keep_own_data(own)
    FIT.set(replace(recipe, source=OWN, data={}))


def _same_settings(own: OwnData) -> Recipe | None:
    """The current settings, if this is the current file read again into the same columns."""
    before = session.own_data()
    if before is None or own.raw is None or before.raw is not own.raw or FIT.recipe.source != OWN:
        return None
    if (before.table.roles, before.table.kinds) == (own.table.roles, own.table.kinds):
        with suppress(ValueError):  # A role that no longer suits its column.
            runs.with_roles(own.dataset, FIT.recipe)
            return changes.without_listed_start(FIT.recipe)
    return None


def _shelve(own: OwnData, recipe: Recipe, successor: OwnData) -> None:
    """Only another file pushes the latest file out: drawing and editing never do."""
    tables = shelf()
    tables[own.table.name] = own, recipe
    files = [name for name, (kept, _) in tables.items() if kept.raw is not None]
    safe = files[-1:] if successor.raw is None else []
    others = [name for name in tables if name not in safe]
    large = [name for name in others if tables[name][0].table.frame.size > memory.MANY_CELLS]
    # A large file can be uploaded again; the latest large edit exists nowhere else.
    spared = [name for name in large if name not in files][-1:]
    for name in {*others[:-MOST_SHELVED], *large} - {*spared}:
        del tables[name]


def unread() -> Unread | None:
    file: Unread | None = st.session_state.get("unread")
    return file


def discard_unread() -> None:
    st.session_state["unread"] = None


def read_file(raw: bytes, name: str, chosen: Reading, on_read: OnRead = adopt) -> Unread | None:
    """A file that cannot be read leaves the data and the settings as they were.

    It is returned, and waits for other reading options if any could help.
    """
    discard_unread()
    try:
        on_read(FileData(read_table(raw, name, chosen), raw, chosen=chosen))
    except ValueError as problem:
        failed = Unread(name, raw, chosen, str(problem), on_read)
        st.session_state["unread"] = failed if failed.recoverable else None
        return failed
    return None
