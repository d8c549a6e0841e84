"""One row for each clustering method other than EM."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from emcore.clustering.fuzzy import FuzzyCMeans
from emcore.clustering.kernel_kmeans import KernelKMeans
from emcore.clustering.kmeans import KMeans
from emcore.clustering.kmedoids import KMedoids
from emcore.clustering.kmodes import KModes
from emcore.clustering.lvq import LVQ
from emview.catalog import clustering_options as own
from emview.catalog.clustering_entry import (
    ClusteringEntry,
    ModesEntry,
    PrototypeEntry,
    sample_option,
    usable_rows,
)
from emview.catalog.columns import word_inputs
from emview.catalog.distances import Distances, distance, distance_inputs
from emview.catalog.entry import Entry, K
from emview.inputs import Inputs
from emview.options import Option, Values
from emview.sources import Dataset
from emview.tables import Table

STRAIGHT = Distances(any_order=False, words=False)  # For methods that take means.
ANY = Distances(any_order=True, words=True)


def row(
    name: str,
    summary: str,
    model: Any,
    options: Sequence[Option] | Callable[[Dataset], Sequence[Option]],
    distances: Distances,
    view: str,
    kind: type[ClusteringEntry] = ClusteringEntry,
    settings: Callable[[Inputs, Values], dict[str, Any]] | None = None,
) -> ClusteringEntry:
    """A method with a distance. Without `settings`, each option is the model's of that name."""
    max_rows = getattr(model, "max_rows", None)

    def all_options(dataset: Dataset) -> tuple[Option, ...]:
        first = options(dataset) if callable(options) else options
        return *sample_option(dataset, max_rows), *first, *distances.options(dataset)

    def inputs(table: Table, values: Values) -> Inputs:
        return usable_rows(distance_inputs(table, values), values, name, max_rows)

    def build(inputs: Inputs, values: Values) -> Any:
        if settings:
            return model(**settings(inputs, values), distance=distance(inputs, values))
        assert not callable(options)
        named = {option.name: values[option.name] for option in options}
        return model(**named, distance=distance(inputs, values))

    return kind(
        name=name,
        summary=summary,
        view=view,
        options=all_options,
        inputs=inputs,
        build=build,
        max_rows=max_rows,
    )


def lvq_options(dataset: Dataset) -> tuple[Option, ...]:
    label = dataset.table.columns("label")
    classes = int(min(K.high, max(1, dataset.table.frame[label[0]].nunique() if label else 1)))
    hint = "Each label needs at least one."
    k = replace(K, label="Prototypes", low=classes, default=min(2 * classes, K.high), help=hint)
    return k, *own.LVQ


def lvq_settings(inputs: Inputs, values: Values) -> dict[str, Any]:
    if inputs.labels is None:
        raise ValueError(
            "LVQ learns from labels. Mark a label column on the Data page, or choose k-means, "
            "which needs none."
        )
    names = ("k", "variant", "rate", "window", "epsilon", "decay", "updates_per_step")
    settings = {name: values[name] for name in names}
    if values["in_order"]:
        taught = (inputs.labels >= 0) & (True if inputs.weights is None else inputs.weights > 0)
        settings["order"] = tuple(np.flatnonzero(taught).tolist()) or None
        settings["updates_per_step"] = values["updates_per_step"] or 20 * values["k"]
    return settings


CLUSTERING: dict[str, Entry] = {
    "kmeans": row(
        "k-means",
        "Each row goes to its nearest mean, and each mean moves to the middle of its rows.",
        KMeans,
        [K],
        STRAIGHT,
        "prototypes",
        PrototypeEntry,
    ),
    "kmedoids": row(
        "k-medoids",
        "Like k-means, but each centre is one of the rows, so outliers pull less and any "
        "distance will do.",
        KMedoids,
        [K],
        ANY,
        "medoids",
        PrototypeEntry,
    ),
    "kmodes": ModesEntry(
        name="k-modes",
        summary="k-means for words: a centre holds its cluster's commonest answers.",
        view="modes",
        options=lambda _: (K,),
        inputs=lambda table, values: usable_rows(word_inputs(table), values, "k-modes", None),
        build=lambda _, values: KModes(values["k"]),
    ),
    "fuzzy": row(
        "Fuzzy c-means",
        "Every row belongs to every cluster, the more so the nearer its centre is.",
        FuzzyCMeans,
        [K, own.FUZZINESS],
        STRAIGHT,
        "fuzzy",
        PrototypeEntry,
    ),
    "kernel_kmeans": row(
        "Kernel k-means",
        "k-means on how alike rows are, which lets clusters bend into rings and arcs.",
        KernelKMeans,
        [K, own.WIDTH],
        STRAIGHT,
        "kernel",
        PrototypeEntry,
    ),
    "lvq": row(
        "LVQ",
        "Learning vector quantisation needs a label column. Prototypes move towards rows with "
        "their own label, and away from others.",
        LVQ,
        lvq_options,
        Distances(any_order=True, words=False),
        "lvq",
        PrototypeEntry,
        lvq_settings,
    ),
}
