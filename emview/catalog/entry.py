"""What the app needs to know about a method, and the options that many share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from emview.inputs import Inputs
from emview.limits import LIMITS
from emview.options import Choice, Number, Option, Switch, Values, resolved
from emview.recipe import Recipe
from emview.sources import Dataset
from emview.tables import Table


@dataclass(frozen=True, kw_only=True)
class Entry(ABC):
    """One row of the catalog. Subclasses say how their kind of method is built and called."""

    name: str
    summary: str  # One sentence, for a tooltip.
    view: str  # Which scene in figures/views.py shows it.
    options: Callable[[Dataset], tuple[Option, ...]]
    inputs: Callable[[Table, Values], Inputs]  # Raises a ValueError if the table does not suit.

    starts: ClassVar[tuple[str, ...]] = ()  # Keys of STARTS. A method without any does not iterate.
    stop_rules: ClassVar[tuple[str, ...]] = ("objective", "parameters")
    has_likelihood: ClassVar[bool] = False

    @abstractmethod
    def model(self, inputs: Inputs, options: Values) -> Any:
        """The emcore model."""

    @abstractmethod
    def arguments(self, recipe: Recipe, inputs: Inputs, options: Values) -> dict[str, Any]:
        """The keyword arguments for the model's `fit`."""

    def parameter_labels(self, inputs: Inputs, model: Any) -> dict[str, list[str]]:
        return dict.fromkeys(("means", "covariances", "modes"), inputs.columns)

    def settings(self, dataset: Dataset, recipe: Recipe) -> dict[str, Any]:
        return resolved(self.options(dataset), recipe.options)


STARTS = {
    "best": "Best of several",
    "kmeans": "k-means",
    "kmeans++": "k-means++",
    "random_rows": "Random rows",
    "random_responsibilities": "Random responsibilities",
    "rows": "Chosen rows",
    "values": "Given values",
}

STOP_RULES = {"objective": "Objective", "parameters": "Parameters", "q": "Q function"}
STOPPING = (
    Choice(name="stop", label="Watch the change in", default="objective", choices=STOP_RULES),
    Number(
        name="tol",
        label="Tolerance",
        default=None,
        low=0.0,
        high=1e12,
        step=0.001,
        half=True,
        help="Stop when a step changes less than this. 0 runs exactly the given number of steps. "
        "Left empty, the run stops when little change is still to come, and so crosses plateaus.",
    ),
    Number(name="max_iter", label="Most steps", default=None, low=0, high=10_000, half=True),
)
SEED = Number(
    name="seed",
    label="Seed",
    default=0,
    low=0,
    high=10**9,
    help="The same seed gives the same random start.",
)

K = Number(name="k", label="Clusters, k", default=min(3, LIMITS.k), low=1, high=LIMITS.k, half=True)


def standardise(dataset: Dataset, applies: Callable[[Values], bool] = lambda _: True) -> Switch:
    return Switch(
        name="standardise",
        label="Standardise columns",
        default=dataset.scaled,
        applies=applies,
        help="This model compares columns, so one with large numbers would drown the others. "
        "Standardising gives each the same spread. Results stay in the data's own units.",
    )


def iteration_arguments(recipe: Recipe) -> dict[str, Any]:
    """What every iterative `fit` takes."""
    return {"start": recipe.start, "seed": recipe.seed} | resolved(STOPPING, recipe.stopping)
