"""The watermelon 4.0 data and the settings of Zhou Zhihua's Machine Learning, chapter 9."""

from emview.sources.source import Dataset, Preset, Source, shipped
from emview.tables import Table

UNSCALED = {"standardise": False}

# The book counts samples from 1, and rows here count from 0.
PRESETS = (
    Preset(
        "Watermelon defaults",
        options={"k": 3, "covariance": "full"},
        start={"rows": [5, 21, 26], "covariances": 0.1},
        stopping={"tol": 0, "max_iter": 50},
    ),
    Preset("Book: rows 6, 12, 24", "kmeans", UNSCALED | {"k": 3}, {"rows": [5, 11, 23]}),
    Preset("Book: rows 6, 12, 27", "kmeans", UNSCALED | {"k": 3}, {"rows": [5, 11, 26]}),
    Preset(
        "Book: five prototypes",
        "lvq",
        UNSCALED | {"k": 5, "rate": 0.1, "decay": False, "in_order": True, "updates_per_step": 1},
        {"rows": [4, 11, 17, 22, 28]},
    ),
    Preset("Book: radius 0.11, 5 points", "dbscan", UNSCALED | {"radius": 0.11, "min_points": 5}),
    Preset("Book: complete linkage, k = 7", "agnes", UNSCALED | {"k": 7, "linkage": "complete"}),
)

WATERMELON = Source(
    "Watermelon 4.0",
    lambda _: Dataset(
        shipped("watermelon4", {"sample": "id", "quality": "label"}),
        "30 melons. Zhou Zhihua, Machine Learning (2016), table 9.1.",
        PRESETS,
    ),
)


def presets_for(table: Table) -> tuple[Preset, ...]:
    """The book's settings, for a user's own table if it has the shape that they need."""
    if len(table.columns("feature")) != 2 or len(table.frame) < 29:
        return ()
    return PRESETS if len(table.frame) <= 30 else PRESETS[:1]  # The rest suit only the melons.
