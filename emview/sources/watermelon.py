"""The watermelon 4.0 data and the settings of Zhou Zhihua's Machine Learning, chapter 9."""

from emview.sources.source import Dataset, Preset, Source, shipped
from emview.tables import Table

# The book counts samples from 1, and rows here count from 0.
PRESETS = (
    Preset(
        "Watermelon defaults",
        options={"k": 3, "covariance": "full"},
        start={"rows": [5, 21, 26], "covariances": 0.1},
        stopping={"tol": 0, "max_iter": 50},
    ),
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
    return PRESETS if len(table.columns("feature")) == 2 and len(table.frame) >= 29 else ()
