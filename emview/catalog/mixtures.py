"""One row for each family. The row gives the family a mixture, and a hidden Markov model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from emcore import Binomial, Categorical, Gaussian, Mixture, NegativeBinomial, Poisson, Product
from emcore.families.base import Family
from emcore.families.gaussian.structures import Structure
from emview.catalog.columns import count_columns, mixed_inputs, most_successes, word_inputs
from emview.catalog.entry import STARTS, STOP_RULES, Entry, K, iteration_arguments, standardise
from emview.inputs import Inputs, numbers_of
from emview.options import Choice, Number, Option, Several, Switch, Values
from emview.recipe import Recipe
from emview.sources import Dataset
from emview.tables import Table

Models = list[tuple[str, dict[str, Any]]]  # Methods, each with the options that it needs.

# Plain names with Celeux and Govaert's codes. "Size" is an ellipse's volume, and "tilt" its axes.
COVARIANCES = {
    "full": "Full (VVV)",
    "tied": "Tied (EEE)",
    "diag": "Diagonal (VVI)",
    "spherical": "Spherical (VII)",
    "EII": "Equal spheres (EII)",
    "EEI": "Equal diagonals (EEI)",
    "VEI": "Diagonal, same shape (VEI)",
    "EVI": "Diagonal, same size (EVI)",
    "VEE": "Same shape and tilt (VEE)",
    "EVE": "Same size and tilt (EVE)",
    "VVE": "Same tilt (VVE)",
    "EEV": "Same size and shape (EEV)",
    "VEV": "Same shape (VEV)",
    "EVV": "Same size (EVV)",
}

COVARIANCE = Choice(
    name="covariance",
    label="Covariance",
    default="full",
    choices=COVARIANCES,
    half=True,
    help="The shapes that clusters may take. Full: any ellipse. Tied: one ellipse for all. "
    "Diagonal: ellipses along the axes. Spherical: circles. The rest share a size, shape or tilt.",
)
PRIOR = Number(
    name="prior",
    label="Prior strength",
    default=0.0,
    low=0.0,
    high=1e6,
    step=1.0,
    more=True,
    help="How many imaginary, ordinary rows each component is given. Above 0, EM finds the maximum "
    "a posteriori estimate, and a component cannot shrink onto a few rows.",
)
PIN = Switch(
    name="pin",
    label="Pin labelled rows",
    default=False,
    more=True,
    help="Rows with a label stay in that label's component. EM places the rows with a blank label.",
)


@dataclass(frozen=True, kw_only=True)
class MixtureEntry(Entry):
    family: Callable[[Inputs, Values], Family]

    starts = tuple(STARTS)
    stop_rules = tuple(STOP_RULES)
    has_likelihood = True

    def model(self, inputs: Inputs, options: Values) -> Mixture:
        return Mixture(self.family(inputs, options), options["k"], options["prior"])

    def arguments(self, recipe: Recipe, inputs: Inputs, options: Values) -> dict[str, Any]:
        arguments = iteration_arguments(recipe)
        arguments |= {"fixed": recipe.fixed, "sample_weight": inputs.weights}
        if options.get("pin"):
            if (count := len(inputs.label_names)) > options["k"]:
                raise ValueError(f"Pinning {count} different labels needs k to be {count} or more.")
            arguments["known"] = inputs.labels
        return arguments

    def parameter_labels(self, inputs: Inputs, model: Any) -> dict[str, list[str]]:
        family = model.family
        whole = [(family, range(len(inputs.columns)))]
        labels: dict[str, list[str]] = {}
        for part, columns in family.parts if isinstance(family, Product) else whole:
            names = [inputs.columns[c] for c in columns]
            if isinstance(part, Categorical):
                names = [f"{name} = {symbol}" for name in names for symbol in inputs.symbols[name]]
            labels |= dict.fromkeys(part.names, names)
        return labels


def mixture_options(dataset: Dataset, *own: Option) -> tuple[Option, ...]:
    """A family's own options, with those of every mixture."""
    return (K, *own, PRIOR, *([PIN] if dataset.table.columns("label") else []))


def gaussian_options(dataset: Dataset) -> tuple[Option, ...]:
    def compares_columns(values: Values) -> bool:
        return not Structure.named(values["covariance"]).unit_free

    return COVARIANCE, standardise(dataset, compares_columns)


def gaussian(_: Inputs, options: Values) -> Gaussian:
    return Gaussian(options["covariance"], options["standardise"], options["prior"])


def trials(dataset: Dataset) -> Number:
    hint = "How many tries each cell counts the successes of. A column of 0 and 1 has one."
    most = most_successes(dataset.table)
    return Number(
        name="trials", label="Trials", default=most, low=1, high=10**9, half=True, help=hint
    )


def counts(dataset: Dataset) -> Several:
    table = dataset.table
    whole = [name for name in table.columns("feature") if table.kind(name) in ("count", "binary")]
    return Several(
        name="counts",
        label="Count columns",
        default=count_columns(table),
        choices={name: name for name in whole},
        applies=lambda _: bool(whole),
        more=True,
        help="These get a negative binomial distribution: a Poisson that may vary more. Other "
        "numbers get a Gaussian, and words and yes/no columns a categorical one.",
    )


def mixed_options(dataset: Dataset) -> tuple[Option, ...]:
    table, (covariance, scaling) = dataset.table, gaussian_options(dataset)
    numbers = {name for name in table.columns("feature") if table.kind(name) != "binary"}
    shaped = replace(covariance, applies=lambda values: bool(numbers - set(values["counts"])))
    return shaped, scaling, counts(dataset)


def categorical(inputs: Inputs, options: Values) -> Categorical:
    # Naming every code keeps the parameters in line with the symbols, also on a sample of rows.
    codes = tuple(tuple(range(len(symbols))) for symbols in inputs.symbols.values())
    return Categorical(codes, options["prior"])


def mixed(inputs: Inputs, options: Values) -> Product:
    tallies = [j for j in inputs.numeric if inputs.columns[j] in options["counts"]]
    parts: list[tuple[Family, list[int]]] = []
    if measures := [j for j in inputs.numeric if j not in tallies]:
        parts.append((gaussian(inputs, options), measures))
    if tallies:
        parts.append((NegativeBinomial(options["prior"]), tallies))
    if words := list(range(len(inputs.numeric), len(inputs.columns))):
        parts.append((categorical(inputs, options), words))
    return Product(parts)


MIXTURES: dict[str, MixtureEntry] = {
    "gaussian": MixtureEntry(
        name="Gaussian mixture",
        summary="Each cluster is a bell-shaped cloud, and each row has a probability for each.",
        view="mixture",
        options=lambda dataset: mixture_options(dataset, *gaussian_options(dataset)),
        inputs=lambda table, _: numbers_of(table),
        family=gaussian,
    ),
    "mixed": MixtureEntry(
        name="Mixed-column mixture",
        summary="Clusters numbers, counts and words together, each with its own distribution.",
        view="mixture",
        options=lambda dataset: mixture_options(dataset, *mixed_options(dataset)),
        inputs=lambda table, options: mixed_inputs(table, options["counts"]),
        family=mixed,
    ),
    "binomial": MixtureEntry(
        name="Binomial mixture",
        summary="For coins and yes/no columns: each cluster has its own chance of success.",
        view="mixture",
        options=lambda dataset: mixture_options(dataset, trials(dataset)),
        inputs=lambda table, _: numbers_of(table),
        family=lambda _, options: Binomial(options["trials"], options["prior"]),
    ),
    "poisson": MixtureEntry(
        name="Poisson mixture",
        summary="For counts: each cluster has its own rate.",
        view="mixture",
        options=mixture_options,
        inputs=lambda table, _: numbers_of(table),
        family=lambda _, options: Poisson(options["prior"]),
    ),
    "negative_binomial": MixtureEntry(
        name="Negative binomial mixture",
        summary="For counts that vary widely, such as orders or visits: each cluster has its own "
        "rate and spread.",
        view="mixture",
        options=mixture_options,
        inputs=lambda table, _: numbers_of(table),
        family=lambda _, options: NegativeBinomial(options["prior"]),
    ),
    "categorical": MixtureEntry(
        name="Categorical mixture",
        summary="For words and ratings: each cluster has its own odds for every answer.",
        view="mixture",
        options=mixture_options,
        inputs=lambda table, _: word_inputs(table),
        family=categorical,
    ),
}


def proposed_method(table: Table) -> str:
    """The mixture that takes this table's columns as they are."""
    tallies = count_columns(table)

    def family(name: str) -> str:
        if table.roles[name] == "category":
            return "categorical"
        return (
            "binomial"
            if table.kind(name) == "binary"
            else "poisson"
            if name in tallies
            else "gaussian"
        )

    families = {family(name) for name in table.features} or {"gaussian"}
    return families.pop() if len(families) == 1 else "mixed"


def suitable_models(table: Table) -> Models:
    """The proposed mixture, and any that only a fit can tell from it.
    Poissons and Gaussians explain widely varying counts by false clusters."""
    models: Models = [(proposed_method(table), {})]
    wide = count_columns(table, large_too=True)
    if wide and wide == table.features:
        models.append(("negative_binomial", {}))
    elif wide != count_columns(table):
        models.append(("mixed", {"counts": wide}))
    return models
