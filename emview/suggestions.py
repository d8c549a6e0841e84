"""The first settings for a table that the user brought."""

from dataclasses import replace

from emcore import selection
from emview.catalog import MIXTURES
from emview.catalog.entry import K
from emview.catalog.mixtures import suitable_methods
from emview.inputs import sample_of
from emview.recipe import OWN, Recipe
from emview.sources import Dataset

MOST_K = 6
MOST_CELLS = 12_000


def first_recipe(dataset: Dataset) -> Recipe:
    """The family that suits the columns, and the k from 2 to MOST_K with the best BIC."""
    table = dataset.table
    methods = suitable_methods(table)
    recipe, entry = Recipe(OWN, method=methods[0]), MIXTURES[methods[0]]
    options = entry.settings(dataset, recipe)
    rows = sample_of(len(table.frame), max(300, MOST_CELLS // max(1, len(table.features))))
    try:
        sample = replace(table, frame=table.frame.iloc[rows].reset_index(drop=True))
        inputs = entry.inputs(sample, options)
        sizes = range(min(2, int(K.high)), min(MOST_K, int(K.high)) + 1)
        families = {MIXTURES[method].family(inputs, options): method for method in methods}
        cells = selection.grid(inputs.x, list(families), sizes, sample_weight=inputs.weights)
        best = selection.recommend(cells).best
    except ValueError:  # Nothing fits. The fit itself will say why.
        return recipe.with_options(k=min(2, int(K.high)))
    return replace(recipe, method=families[best.family]).with_options(k=best.k)
