"""Runs for the tests of exports."""

import numpy as np
import pandas as pd

from emview import changes, runs
from emview.recipe import OWN, Recipe
from emview.sources import Dataset
from emview.tables import read_table

HOSTILE = "<img src=x onerror=alert(1)>\"'); raise SystemExit # {0} </script>"


def customers(n=240, seed=0):
    """Two kinds of customer, with blanks, a stray word, Chinese, and a column named as ours are."""
    rng = np.random.default_rng(seed)
    rich = np.arange(n) % 3 == 0
    frame = pd.DataFrame(
        {
            "id": [f"C{i:05}" for i in range(n)],
            "收入": rng.normal(np.where(rich, 90, 40), 6).round(2),
            "spend": rng.normal(np.where(rich, 20, 8), 2).round(2),
            "visits": rng.poisson(np.where(rich, 7, 1)),
            "城市": np.where(rng.random(n) < np.where(rich, 0.9, 0.2), "北京", "=Lyon"),
            "Cluster": rng.choice(["old", "new"], n),
        }
    ).astype({"spend": object})
    frame.loc[5::17, "收入"] = np.nan
    frame.loc[9::31, "城市"] = None
    frame.loc[3, "spend"] = "refused"
    return frame


def table_of(frame, name="customers.csv"):
    return read_table(frame.to_csv(index=False).encode(), name)


def own_run(table, method="mixed", roles=None, options=None, **settings):
    recipe = Recipe(OWN, {}, roles or {}, method, {"k": 2} | (options or {}), **settings)
    return runs.fit(recipe, runs.with_roles(Dataset(table, scaled=True, key="own"), recipe))


def example_run(source, method=None, data=None, **options):
    """As the example opens, and then with this method."""
    recipe = Recipe(source, data or {})
    dataset = runs.load(recipe)
    recipe = changes.opened(recipe, dataset)
    if method:
        recipe = changes.with_method(recipe, dataset, method)
    return runs.fit(recipe.with_options(**options), dataset)


def method_run(method):
    """Each row of the catalog on an example that suits it."""
    if method in ("binomial", "poisson", "negative_binomial"):
        return example_run("two_coins", method, {"simulate": True, "n": 60}, k=2)
    words = method in ("mixed", "categorical", "kmodes")
    return example_run("watermelon3" if words else "iris", method)
