"""How good a clustering is: against reference labels (external) or by its own shape (internal)."""

from emcore.metrics.external import (
    EXTERNAL_ROWS,
    adjusted_rand,
    f_measure,
    fowlkes_mallows,
    jaccard,
    mutual_information,
    nmi,
    pair_counts,
    rand,
)
from emcore.metrics.internal import (
    INTERNAL_ROWS,
    calinski_harabasz,
    davies_bouldin,
    davies_bouldin_pairwise,
    dunn,
    silhouette,
    silhouette_values,
)
from emcore.metrics.labels import Undefined, contingency
from emcore.metrics.matching import match, renumbered

__all__ = [
    "EXTERNAL_ROWS",
    "INTERNAL_ROWS",
    "Undefined",
    "adjusted_rand",
    "calinski_harabasz",
    "contingency",
    "davies_bouldin",
    "davies_bouldin_pairwise",
    "dunn",
    "f_measure",
    "fowlkes_mallows",
    "jaccard",
    "match",
    "mutual_information",
    "nmi",
    "pair_counts",
    "rand",
    "renumbered",
    "silhouette",
    "silhouette_values",
]
