"""Editing or drawing on data makes a table of the visitor's own, which remembers the way back."""

from dataclasses import dataclass, replace

from emview import changes
from emview.drawing import Limits
from emview.recipe import OWN, Recipe
from emview.sources import Dataset
from emview.tables import Table
from emview.widgets import session
from emview.widgets.own_tables import adopt, fresh_name
from emview.widgets.session import FIT, OwnData

MOST_UNDOS = 50
UNDO_CELLS = 2_000_000  # In all the versions kept, though there is always one.
Step = tuple[OwnData | None, Recipe]  # None stands for built-in data.


@dataclass(frozen=True, eq=False)
class Edited(OwnData):
    scaled: bool = True  # As the data that it came from was.
    limits: Limits | None = None  # Of the axes that it was drawn in, which then hold still.
    drawing: bool = False  # It began on a blank canvas.
    suggested: Recipe | None = None  # While the settings are still these, they follow the drawing.
    earlier: tuple[Step, ...] = ()

    @property
    def dataset(self) -> Dataset:
        return replace(super().dataset, scaled=self.scaled)


def current() -> Edited | None:
    own = session.own_data()
    return own if isinstance(own, Edited) and FIT.recipe.source == OWN else None


def edited_name() -> str:
    """The original keeps its own name, and so stays in the list of data."""
    own = current()
    return own.table.name if own else fresh_name(f"{FIT.dataset().table.name}, edited")


def next_version(table: Table) -> Edited:
    """The current data with other cells."""
    drawing = (own := current()) is not None and own.drawing
    return Edited(table, scaled=FIT.dataset().scaled, drawing=drawing)


def commit(own: Edited, recipe: Recipe) -> None:
    """The table has the roles written into it, so the recipe needs them no longer."""
    before = session.own_data() if FIT.recipe.source == OWN else None
    steps: tuple[Step, ...] = ()
    if isinstance(before, Edited):
        before, steps = replace(before, earlier=()), before.earlier
    room = max(1, min(MOST_UNDOS, UNDO_CELLS // own.table.frame.size))
    if own.table.features != FIT.dataset().table.features:
        recipe = changes.without_listed_start(recipe)
    adopt(replace(own, earlier=(*steps, (before, FIT.recipe))[-room:]), replace(recipe, roles={}))


def can_undo() -> bool:
    return (own := current()) is not None and bool(own.earlier)


def undo() -> None:
    if (own := current()) is None or not own.earlier:
        return
    *steps, (before, recipe) = own.earlier
    if before is None:
        FIT.open(recipe.source)
        FIT.set(recipe)
    else:
        adopt(
            replace(before, earlier=tuple(steps)) if isinstance(before, Edited) else before, recipe
        )
