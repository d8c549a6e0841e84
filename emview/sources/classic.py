"""Public datasets that are well known for their mixtures."""

from emview.sources.source import Dataset, Preset, Source, shipped

FAITHFUL = Source(
    "Old Faithful",
    lambda _: Dataset(
        shipped("faithful", {}),
        "272 eruptions of a geyser, in minutes. Azzalini and Bowman (1990).",
        (Preset("Two kinds of eruption", options={"k": 2}, start={"rows": [0, 2]}),),
        scaled=True,
    ),
)

IRIS = Source(
    "Iris",
    lambda _: Dataset(
        shipped("iris", {"species": "label"}),
        "150 flowers of three species, in cm. Anderson (1935), Fisher (1936).",
        (Preset("", options={"k": 3}),),
    ),
)

CRABS = Source(
    "Pearson's crabs",
    lambda _: Dataset(
        shipped("crabs", {"count": "weight"}),
        "1,000 crabs in 29 bins: the first mixture ever fitted. Weldon, in Pearson (1894).",
        (Preset("Two populations", options={"k": 2}, start={"rows": [9, 21]}),),
    ),
)
