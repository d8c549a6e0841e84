"""The first settings for a table that the user brought."""

from collections.abc import Mapping
from dataclasses import replace

from emcore import selection
from emcore.families.base import Family
from emview.catalog import MIXTURES
from emview.catalog.entry import K
from emview.catalog.mixtures import MixtureEntry, suitable_models
from emview.inputs import Inputs, sample_of
from emview.recipe import OWN, Recipe
from emview.sources import Dataset
from emview.verdicts import fits_shapes

MOST_K = 6
MOST_CELLS = 12_000


def first_recipe(dataset: Dataset) -> Recipe:
    """Of the models that suit the columns, with k from 2 to MOST_K, the one with the best BIC,
    unless its extra components only fit the shapes of fewer clusters."""
    table, fewest = dataset.table, min(2, int(K.high))
    recipes = [Recipe(OWN, method=name, options=own) for name, own in suitable_models(table)]
    entry = MIXTURES[recipes[0].method]
    rows = sample_of(len(table.frame), max(300, MOST_CELLS // max(1, len(table.features))))
    try:
        sample = replace(table, frame=table.frame.iloc[rows].reset_index(drop=True))
        inputs = entry.inputs(sample, entry.settings(dataset, recipes[0]))
        rivals = by_family(recipes, MIXTURES, dataset, inputs)
        sizes = range(1, min(MOST_K, int(K.high)) + 1)
        cells = list(selection.grid(inputs.x, list(rivals), sizes, sample_weight=inputs.weights))
        advice = selection.recommend(cells)
        best = selection.recommend(cell for cell in cells if cell.k >= fewest).best
    except ValueError:  # Nothing fits. The fit itself will say why.
        return recipes[0].with_options(k=fewest)
    if advice.elbow and fits_shapes(cells, advice):
        best = advice.elbow.cell
    return rivals[best.family].with_options(k=best.k)


def by_family(
    recipes: list[Recipe], catalog: Mapping[str, MixtureEntry], dataset: Dataset, inputs: Inputs
) -> dict[Family, Recipe]:
    """Recipes that all take these inputs, each under the family that it fits."""

    def family(recipe: Recipe) -> Family:
        entry = catalog[recipe.method]
        return entry.family(inputs, entry.settings(dataset, recipe))

    return {family(recipe): recipe for recipe in recipes}
