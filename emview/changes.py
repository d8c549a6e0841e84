"""What else must change in a recipe when the user changes one thing."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from emview.catalog import Entry
from emview.catalog.entry import K
from emview.catalog.mixtures import Models, suitable_models
from emview.recipe import Recipe
from emview.sources import Dataset, Preset

# A start that lists values is only valid while these stay as they are.
SHAPING_OPTIONS = ("k", "counts")


def opened(recipe: Recipe, dataset: Dataset) -> Recipe:
    """How a built-in dataset first appears."""
    return dataset.presets[0].applied(recipe)


def with_new_values(
    recipe: Recipe, before: Dataset, after: Dataset, catalog: Mapping[str, Entry]
) -> Recipe:
    """After the data's own settings or roles changed: keep the model wherever it still applies."""
    if before.presets[:1] != after.presets[:1] and before.presets and after.presets:
        if active_preset(recipe, before, catalog):
            return opened(recipe, after)
        recipe = without_listed_start(recipe.with_options(**after.presets[0].options))
        if recipe.method == before.presets[0].method != after.presets[0].method:
            recipe = replace(recipe.restarted(), method=after.presets[0].method)
    if before.table.roles != after.table.roles:
        recipe = still_suitable(recipe, suitable_models(before.table), suitable_models(after.table))
    if before.table.features != after.table.features:
        return replace(without_listed_start(recipe), look={})
    lost_rows = len(after.table.frame) <= max(recipe.start.get("rows", [-1]))
    return recipe.restarted() if lost_rows else recipe


def still_suitable(recipe: Recipe, before: Models, after: Models) -> Recipe:
    """A method that suited the old columns and not the new gives way to the one now proposed."""
    if recipe.method in dict(before) and recipe.method not in dict(after):
        return replace(recipe.restarted(), method=after[0][0])
    return recipe


def with_method(recipe: Recipe, dataset: Dataset, method: str) -> Recipe:
    """An example's own settings for the method if it has some; otherwise the same options."""
    presets = dataset.presets_for(method)
    if presets and presets[0].name and dataset.about:
        return presets[0].applied(recipe)
    return replace(recipe.restarted(), method=method)


def with_option(recipe: Recipe, name: str, value: Any) -> Recipe:
    recipe = recipe.with_options(**{name: value})
    return without_listed_start(recipe) if name in SHAPING_OPTIONS else recipe


def without_listed_start(recipe: Recipe) -> Recipe:
    return recipe.restarted() if recipe.start_kind in ("rows", "values") else recipe


def with_rows(recipe: Recipe, typed: str) -> Recipe:
    """Start from rows typed as numbers counted from 1. Their count becomes k."""
    words = re.split(r"[\s,;，、；]+", typed.strip(" ,"))
    if not all(word.isdecimal() and len(word) < 10 for word in words) or len(words) > K.high:
        raise ValueError(f"Type up to {K.high} row numbers, such as 6, 22, 27.")
    if len(words) != len(recipe.start["rows"]):
        recipe = replace(recipe, start={}, fixed=[]).with_options(k=len(words))
    return replace(recipe, start=recipe.start | {"rows": [int(word) - 1 for word in words]})


def active_preset(recipe: Recipe, dataset: Dataset, catalog: Mapping[str, Entry]) -> Preset | None:
    """The preset whose every setting the recipe has."""
    entry = catalog[recipe.method]

    def essence(recipe: Recipe) -> tuple[Any, ...]:
        return entry.settings(dataset, recipe), recipe.start, recipe.fixed, recipe.stopping

    presets = dataset.presets_for(recipe.method)
    return next((p for p in presets if essence(p.applied(recipe)) == essence(recipe)), None)
