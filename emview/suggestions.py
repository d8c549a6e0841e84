"""The first settings for a table that the user brought."""

from dataclasses import replace

from emcore import selection
from emview.catalog import MIXTURES
from emview.catalog.entry import K
from emview.catalog.mixtures import proposed_method
from emview.inputs import sample_of
from emview.recipe import OWN, Recipe
from emview.sources import Dataset

MOST_K = 6
MOST_CELLS = 12_000


def first_recipe(dataset: Dataset) -> Recipe:
    """The family that suits the columns, and the k from 2 to MOST_K with the best BIC."""
    recipe = Recipe(OWN, method=proposed_method(dataset.table))
    entry, table = MIXTURES[recipe.method], dataset.table
    options = entry.settings(dataset, recipe)
    rows = sample_of(len(table.frame), max(300, MOST_CELLS // max(1, len(table.features))))
    try:
        sample = replace(table, frame=table.frame.iloc[rows].reset_index(drop=True))
        inputs = entry.inputs(sample, options)
        sizes = range(min(2, int(K.high)), min(MOST_K, int(K.high)) + 1)
        family = entry.family(inputs, options)
        cells = selection.grid(inputs.x, [family], sizes, sample_weight=inputs.weights)
        k = selection.recommend(cells).best.k
    except ValueError:  # Nothing fits. The fit itself will say why.
        k = min(2, int(K.high))
    return recipe.with_options(k=k)
