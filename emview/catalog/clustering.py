"""One row for each clustering method other than EM."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from emcore import Gaussian, Mixture
from emcore.clustering.agnes import AGNES
from emcore.clustering.dbscan import DBSCAN
from emcore.clustering.denclue import DENCLUE
from emcore.clustering.ensemble import Ensemble
from emcore.clustering.fuzzy import FuzzyCMeans
from emcore.clustering.kernel_kmeans import KernelKMeans
from emcore.clustering.kmeans import KMeans
from emcore.clustering.kmedoids import KMedoids
from emcore.clustering.kmodes import KModes
from emcore.clustering.lvq import LVQ
from emcore.clustering.optics import OPTICS
from emcore.clustering.spectral import Spectral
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


def agnes_settings(inputs: Inputs, values: Values) -> dict[str, Any]:
    if values["linkage"] == "ward" and getattr(distance(inputs, values), "p", 2) != 2:
        raise ValueError(
            "Ward linkage takes means, which suit only distances of order 2, such as Euclidean. "
            "Choose another linkage, or another distance."
        )
    return {"k": values["k"], "linkage": values["linkage"]}


def ensemble_settings(inputs: Inputs, values: Values) -> dict[str, Any]:
    k, apart = values["k"], distance(inputs, values)
    makers: dict[str, Callable[[], Any]] = {
        "kmeans": lambda: KMeans(k, apart),
        "kmedoids": lambda: KMedoids(k, apart),
        "gaussian": lambda: Mixture(Gaussian(), k),
        "agnes": lambda: AGNES(k, distance=apart),
        "spectral": lambda: Spectral(k, distance=apart),
        "dbscan": lambda: DBSCAN(distance=apart),
    }
    if values["voters"] == "runs":
        return {"k": k, "runs": values["runs"]}
    if not values["members"]:
        raise ValueError("Choose at least one method to vote.")
    if inputs.symbols and {"kmeans", "gaussian"} & set(values["members"]):
        raise ValueError("k-means and the Gaussian mixture take no words. Let others vote.")
    return {"k": k, "members": [makers[name]() for name in values["members"]], "runs": 1}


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
    "dbscan": row(
        "DBSCAN",
        "A cluster is a chain of crowded rows, of any shape. Rows far from a crowd are noise.",
        DBSCAN,
        [own.RADIUS, own.MIN_POINTS],
        ANY,
        "dbscan",
    ),
    "optics": row(
        "OPTICS",
        "Puts the rows in an order whose valleys are DBSCAN's clusters at every radius.",
        OPTICS,
        [own.CUT, own.MIN_POINTS],
        ANY,
        "optics",
    ),
    "denclue": row(
        "DENCLUE",
        "Every row climbs a smoothed density, and rows that reach the same hill share a cluster.",
        DENCLUE,
        [own.BANDWIDTH, own.THRESHOLD],
        STRAIGHT,
        "denclue",
    ),
    "agnes": row(
        "AGNES (hierarchical)",
        "Starts with a cluster for each row, and keeps merging the closest two.",
        AGNES,
        [K, own.LINKAGE],
        ANY,
        "agnes",
        settings=agnes_settings,
    ),
    "spectral": row(
        "Spectral clustering",
        "Links each row to its neighbours, and cuts the graph where it is thinnest.",
        Spectral,
        [K, own.NEIGHBOURS],
        ANY,
        "spectral",
    ),
    "ensemble": row(
        "Ensemble",
        "Rows belong together if many runs, or several methods, put them together.",
        Ensemble,
        [K, *own.ENSEMBLE],
        Distances(any_order=False, words=True),
        "ensemble",
        settings=ensemble_settings,
    ),
}
