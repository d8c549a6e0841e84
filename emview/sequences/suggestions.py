"""The first settings for a table that the user brought, read as sequences."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from emcore import HMM, selection
from emview import runs
from emview.catalog.mixtures import Models, suitable_models
from emview.catalog.sequences import CHAINS, STATES
from emview.recipe import OWN, Recipe
from emview.sequences.inputs import order_of
from emview.sequences.order import repeats, splitting_column
from emview.sequences.spacing import as_times
from emview.sources import Dataset
from emview.suggestions import by_family
from emview.tables import Role, Table
from emview.tables.roles import TIME, Column

MOST_K = 4
MOST_STEPS = 3000  # On which k is chosen.
MOST_FACES = 10


def first_recipe(dataset: Dataset, chosen: Mapping[str, Any]) -> Recipe:
    """The family that suits the columns, and the k from 2 to MOST_K with the best BIC.

    chosen: roles that the user has set, which stand.
    """
    recipe = Recipe(OWN, roles=dict(chosen))
    roles = proposed_roles(runs.with_roles(dataset, recipe).table, chosen)
    recipe = replace(recipe, roles=recipe.roles | roles)
    dataset = runs.with_roles(dataset, recipe)
    models = suitable_chains(dataset.table)
    recipes = [replace(recipe, method=name, options=own) for name, own in models]
    recipe, entry = recipes[0], CHAINS[recipes[0].method]
    with suppress(ValueError):  # Nothing fits. The fit itself will say why.
        inputs = entry.inputs(dataset.table, entry.settings(dataset, recipe))
        sizes = range(STATES.default, min(MOST_K, int(STATES.high)) + 1)
        rivals = by_family(recipes, CHAINS, dataset, inputs)
        x, lengths = inputs.x[:MOST_STEPS], order_of(inputs).lengths_within(MOST_STEPS)
        cells = selection.grid(x, list(rivals), sizes, model=HMM, lengths=lengths)
        best = selection.recommend(cells).best
        recipe = rivals[best.family].with_options(k=best.k)
    return _with_room_for_outliers(recipe, dataset)


def _with_room_for_outliers(recipe: Recipe, dataset: Dataset) -> Recipe:
    """A far outlier takes a state to itself, which would leave the regimes one short."""
    try:
        trial = runs.fit(replace(recipe, stopping={"max_iter": 2}), dataset, CHAINS[recipe.method])
    except ValueError:
        return recipe
    troubled = {trouble.component for trouble in trial.trace.troubles}
    lone = sum(int((trial.labels == state).sum() == 1) for state in troubled)
    return recipe.with_options(k=min(trial.k + lone, int(STATES.high)))


def suitable_chains(table: Table) -> Models:
    """As for a mixture, except that a few whole numbers without a 0 are faces of a die."""

    def faces(name: str) -> bool:
        cells = table.frame[name]
        return bool(table.kind(name) == "count" and 1 <= cells.min() <= cells.max() <= MOST_FACES)

    all_faces = table.features and all(map(faces, table.features))
    return [("categorical", {})] if all_faces else suitable_models(table)


def proposed_roles(table: Table, chosen: Mapping[str, Any]) -> dict[str, Role]:
    """A time column even if it is out of order, and an id where several series share the times."""
    roles: dict[str, Role] = {}

    def spare() -> list[str]:
        fitted = [name for name in table.features if name not in roles]
        return [n for n in table.roles if n not in chosen and n not in roles and [n] != fitted]

    times = table.columns("time") or [name for name in spare() if _tells_time(table, name)]
    if not times:
        return roles
    time = next((name for name in times if table.kind(name) == "date"), times[0])
    roles[time] = "time"
    if splitting_column(table) is None and table.frame[time].dropna().duplicated().any():
        for name in spare():
            cells, kind = table.frame[name], table.kind(name)
            if Column(name, cells, kind).named(TIME):  # Months within years are no twelve series.
                if repeats(cells):
                    roles[name] = "ignored"
                continue
            # Whole numbers name series only if nearly every one of them occurs at every time.
            full = cells.nunique() * table.frame[time].nunique() <= 1.25 * len(cells)
            named = repeats(cells) and (kind == "text" or (full and kind != "number"))
            if named and not table.frame.duplicated([name, time]).any():
                roles[name] = "id"
                break
    return {name: role for name, role in roles.items() if role != table.roles[name]}


def _tells_time(table: Table, name: str) -> bool:
    """A name alone is not enough: "time" may be a reaction time."""
    column = Column(name, table.frame[name], table.kind(name))
    if column.kind == "date" or not column.filled or not column.named(TIME):
        return column.kind == "date"
    if column.kind == "text":
        return as_times(column.cells) is not None
    if table.roles[name] in ("ignored", "id") and name != splitting_column(table):
        return True
    split = splitting_column(table)
    once = not table.frame.duplicated([name, split] if split else [name]).any()
    dense = column.cells.max() - column.cells.min() < 1.25 * column.distinct
    return bool(column.kind == "count" and once and dense and name != split)
