"""The examples of the Sequences page. A key is stored in share links, so it never changes."""

from typing import Any

import numpy as np
import pandas as pd

from emcore import HMM, Categorical, Gaussian, Poisson
from emcore.families.base import Family
from emview.limits import LIMITS
from emview.options import Choice, Number, ParameterTable, Text, Values
from emview.sequences.typed import as_frame, split_lines
from emview.sources.source import Dataset, Preset, Source, shipped, with_roles
from emview.tables import Role, Table
from emview.wording import counted

MOST_SYMBOLS = 100
MOST_NUMBERED_SYMBOLS = 12  # Typed numbers with more values than this are amounts.

BOXES = {
    "initial": [0.2, 0.4, 0.4],
    "transitions": [[0.5, 0.2, 0.3], [0.3, 0.5, 0.2], [0.2, 0.3, 0.5]],
    "probabilities": [[0.5, 0.5], [0.4, 0.6], [0.7, 0.3]],
}
CASINO = {
    "initial": [0.5, 0.5],
    "transitions": [[0.98, 0.02], [0.04, 0.96]],
    "probabilities": [[1 / 6] * 6, [0.06] * 5 + [0.7]],
}
DIE = Categorical(((1, 2, 3, 4, 5, 6),))
CHAIN = {
    "initial": [0.6, 0.2, 0.2],
    "transitions": [[0.95, 0.04, 0.01], [0.05, 0.9, 0.05], [0.02, 0.08, 0.9]],
}
# By the key of the method that fits it: a name, a family, and the model that is there to edit.
EDITABLE: dict[str, tuple[str, Family, dict[str, Any]]] = {
    "gaussian": (
        "Measurements",
        Gaussian(),
        CHAIN | {"means": [[0], [3], [6]], "covariances": [[[1]], [[1]], [[2]]]},
    ),
    "poisson": ("Counts", Poisson(), CHAIN | {"rates": [[2], [7], [15]]}),
    "categorical": ("Rolls of a die", DIE, CASINO),
}


def earthquakes(_: Values) -> Dataset:
    return Dataset(
        shipped("earthquakes", {"year": "time"}),
        "Major earthquakes a year, 1900–2006. USGS, in Zucchini and MacDonald.",
        (Preset("Three levels of activity", "poisson", {"k": 3}),),
    )


def nile(_: Values) -> Dataset:
    return Dataset(
        shipped("nile", {"year": "time"}),
        "The Nile's yearly flow at Aswan, 1871–1970, in 10⁸ m³. Cobb (1978).",
        (Preset("One change, for good", "gaussian", {"k": 2, "one_way": True}),),
    )


def boxes(_: Values) -> Dataset:
    one_step = {"tol": 0, "max_iter": 1}
    return Dataset(
        with_roles(pd.DataFrame({"ball": ["red", "white", "red"]}), "boxes", {"ball": "category"}),
        "Three balls drawn from three boxes. Li Hang, Statistical Learning Methods, chapter 10.",
        (Preset("The book's start, one step", "categorical", {"k": 3}, BOXES, [], one_step),),
    )


def drawn(model: HMM, parameters: Values, n: int, seed: int, column: str) -> Table:
    _, checked = model.applied(parameters, [1, 2])  # Sampling alone would not name a wrong value.
    x, states = model.sample(checked, n, seed)
    frame = pd.DataFrame({column: x[:, 0], "truth": states + 1})
    return with_roles(frame, "sampled", {"truth": "label"})


def loaded_die(_: Values) -> Dataset:
    return Dataset(
        drawn(HMM(DIE, 2), CASINO, 300, 1, "roll"),
        "300 simulated rolls, some with a loaded die. After the casino of Durbin et al. (1998).",
        (Preset("A fair die and a loaded one", "categorical", {"k": 2}),),
    )


def sampled(values: Values) -> Dataset:
    method, n = values["emissions"], values["n"]
    LIMITS.check_shape(n, 2)
    parameters = values[method]
    k = np.array(parameters["initial"], dtype=object).size
    return Dataset(
        drawn(HMM(EDITABLE[method][1], k), parameters, n, values["seed"], "value"),
        f"{counted(n, 'step')} sampled from a model with {counted(k, 'state')}.",
        (Preset("", method, {"k": k}),),
    )


def typed(values: Values) -> Dataset:
    lines = split_lines(values["symbols"])
    frame, method = as_frame(lines), "categorical"
    numbers = pd.to_numeric(frame["symbol"], errors="coerce")
    role: Role = "category"
    if numbers.count() == frame["symbol"].count() and not np.isinf(numbers).any():
        frame["symbol"] = numbers
        if numbers.nunique() > MOST_NUMBERED_SYMBOLS or (numbers % 1 > 0).any():
            role, method = "feature", "gaussian"
        elif numbers.min() >= 0:
            role = "feature"  # They are symbols to a categorical model and counts to the others.
    if (different := frame["symbol"].nunique()) > MOST_SYMBOLS and role == "category":
        raise ValueError(f"That is {different} different symbols, and the limit is {MOST_SYMBOLS}.")
    if different == 0:
        raise ValueError("Type at least one symbol other than ?, which stands for a blank.")
    return Dataset(
        with_roles(frame, "typed", {"sequence": "id", "symbol": role}),
        f"{counted(len(frame), 'typed symbol')}, {different} different.",
        (Preset("", method, {"k": 2}),),
    )


def _editor(method: str, parameters: dict[str, Any]) -> ParameterTable:
    return ParameterTable(
        name=method,
        label="Edit the model",
        default=parameters,
        applies=lambda values: values["emissions"] == method,
    )


SYMBOLS = Text(
    name="symbols",
    label="Symbols",
    default="A A B A A A C C B C C C C B A A A A\nC C C B C C A A B A A A A C C C",
    lines=4,
    help="One line is one sequence. Put spaces or commas between words. Single characters need "
    "nothing between them: HTTH or 晴晴雨. A ? is a step at which nothing was seen.",
)
SAMPLING = (
    Choice(
        name="emissions",
        label="Each step gives",
        default="gaussian",
        choices={method: name for method, (name, _, _) in EDITABLE.items()},
    ),
    Number(name="n", label="Steps", default=300, low=2, high=1_000_000, step=100, half=True),
    Number(name="seed", label="Data seed", default=0, low=0, high=10**9, half=True),
    *(_editor(method, parameters) for method, (_, _, parameters) in EDITABLE.items()),
)

SEQUENCE_SOURCES: dict[str, Source] = {
    "earthquakes": Source("Earthquakes", earthquakes),
    "nile": Source("The Nile", nile),
    "boxes": Source("Boxes and balls", boxes),
    "die": Source("A loaded die", loaded_die),
    "typed": Source("Typed symbols", typed, (SYMBOLS,)),
    "sampled": Source("Sampled from a model", sampled, SAMPLING),
}
