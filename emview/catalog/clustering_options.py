"""The clustering methods' own options. Each is named as its model names it."""

from emview.options import Choice, Number, Several, Switch

UNITS = "It is in standard deviations if columns are standardised."


def automatic(name: str, label: str, meaning: str) -> Number:
    hint = f"{meaning} Left empty, it comes from the data."
    return Number(name=name, label=label, default=None, low=0.0, high=1e100, half=True, help=hint)


FUZZINESS = Number(
    name="fuzziness",
    label="Fuzziness",
    default=2.0,
    low=1.05,
    high=10.0,
    step=0.25,
    half=True,
    help="Near 1 this is k-means. Higher values share each row more evenly.",
)
WIDTH = automatic("width", "Width", f"Rows closer than about this count as alike. {UNITS}")

LVQ = (
    Choice(
        name="variant",
        label="Rule",
        default=1,
        choices={1: "LVQ1", 2: "LVQ2", 3: "LVQ3"},
        half=True,
        help="LVQ1 moves the nearest prototype. LVQ2 moves the nearest two, if the row lies near "
        "their border on the wrong side. LVQ3 does so on either side, and steadies right pairs.",
    ),
    Number(
        name="rate",
        label="Learning rate",
        default=0.1,
        low=0.001,
        high=1.0,
        step=0.05,
        more=True,
        half=True,
        help="The share of the way to a row that a prototype moves.",
    ),
    Number(
        name="updates_per_step",
        label="Rows a step",
        default=None,
        low=1,
        high=2000,
        more=True,
        half=True,
        help="How many rows are shown in one step. Left empty, 20 for each prototype.",
    ),
    Number(
        name="window",
        label="Window",
        default=0.3,
        low=0.01,
        high=1.0,
        step=0.05,
        more=True,
        half=True,
        applies=lambda values: values["variant"] > 1,
        help="How near the border between two prototypes a row must be to move them.",
    ),
    Number(
        name="epsilon",
        label="Steadying, ε",
        default=0.3,
        low=0.01,
        high=1.0,
        step=0.05,
        more=True,
        half=True,
        applies=lambda values: values["variant"] == 3,
        help="The share of the rate at which two prototypes approach a row if both are right.",
    ),
    Switch(name="decay", label="Let the rate fall", default=True, more=True),
    Switch(name="in_order", label="Show rows in the table's order", default=False, more=True),
)

MIN_POINTS = Number(
    name="min_points",
    label="Min. points",
    default=None,
    low=1,
    high=1000,
    half=True,
    help="A row is a core if this many rows, itself included, lie within the radius. Left empty, "
    "it comes from the data.",
)
RADIUS = automatic("radius", "Radius", f"Rows this close are neighbours. {UNITS}")
CUT = automatic("cut", "Cut", f"Valleys below this reachability become clusters. {UNITS}")
BANDWIDTH = automatic("bandwidth", "Bandwidth", f"The width of the bump on each row. {UNITS}")
THRESHOLD = automatic(
    "threshold", "Threshold", "Peaks of lower density are noise, and higher ridges join peaks."
)
LINKAGE = Choice(
    name="linkage",
    label="Linkage",
    default="ward",
    choices={"ward": "Ward", "average": "Average", "complete": "Complete", "single": "Single"},
    half=True,
    help="How far apart two clusters are. Single: their closest rows. Complete: their furthest. "
    "Average: the mean over all pairs. Ward: the spread that merging them would add.",
)
NEIGHBOURS = Number(
    name="neighbours",
    label="Neighbours",
    default=None,
    low=1,
    high=100,
    half=True,
    help="How many near rows each row is linked to. Left empty, it comes from the data.",
)
ENSEMBLE = (
    Choice(
        name="voters",
        label="Voters",
        default="runs",
        choices={"runs": "Runs", "methods": "Methods"},
        half=True,
        help="Runs: k-means from random starts, at ten values of k finer than the final one. "
        "Methods: one vote from each method that you choose.",
    ),
    Several(
        name="members",
        label="Methods that vote",
        default=["kmedoids", "agnes", "spectral"],
        choices={
            "kmeans": "k-means",
            "kmedoids": "k-medoids",
            "gaussian": "Gaussian mixture",
            "agnes": "AGNES",
            "spectral": "Spectral",
            "dbscan": "DBSCAN",
        },
        applies=lambda values: values["voters"] == "methods",
    ),
    Number(
        name="runs",
        label="Runs at each k",
        default=3,
        low=1,
        high=20,
        more=True,
        applies=lambda values: values["voters"] == "runs",
    ),
)
