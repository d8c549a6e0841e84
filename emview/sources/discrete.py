"""Examples with tosses, counts and words."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from emcore import Binomial, Mixture
from emcore.arrays import Floats
from emview.options import Number, Option, Switch, Text, Values
from emview.sources.source import Dataset, Preset, Source, shipped, with_roles
from emview.tables import Role

SIDES = {"1": 1, "H": 1, "正": 1, "0": 0, "T": 0, "反": 0}
SEPARATORS = re.compile(r"[\s,;，、；]+")


def _words(typed: str) -> list[str]:
    words = [word for word in SEPARATORS.split(typed.upper()) if word]
    if not words:
        raise ValueError("Type at least one toss.")
    return words


def _sides(word: str) -> list[int]:
    if wrong := [letter for letter in word if letter not in SIDES]:
        raise ValueError(
            f"“{wrong[0]}” is not a toss. Type 1 or H for heads, and 0 or T for tails."
        )
    return [SIDES[letter] for letter in word]


def _heads(word: str, trials: int) -> int:
    """A run, typed as its number of heads or as its tosses."""
    if word.isdecimal() and (len(word) != trials or int(word) <= trials):
        if int(word) > trials:
            raise ValueError(f"A run of {trials} tosses cannot have {word} heads.")
        return int(word)
    if len(_sides(word)) != trials:
        raise ValueError(f"The run “{word}” has {len(word)} tosses, and each should have {trials}.")
    return sum(_sides(word))


def _simulated(values: Values, trials: int, first: float) -> Floats:
    truth = {"weights": [first, 1 - first], "probabilities": [[values["p"]], [values["q"]]]}
    parameters = {name: np.array(value) for name, value in truth.items()}
    return Mixture(Binomial(trials), 2).sample(parameters, values["n"], values["seed"])[0]


def _coins(name: str, trials: int, first: float, p: float, q: float) -> Preset:
    start = {"weights": [first, round(1 - first, 6)], "probabilities": [[p], [q]]}
    return Preset(name, "binomial", {"k": 2, "trials": trials}, start)


def three_coins(values: Values) -> Dataset:
    if values["simulate"]:
        heads = _simulated(values, 1, values["pi"])[:, 0].tolist()
    else:
        heads = _sides("".join(_words(values["tosses"])))
    starts = [(0.4, 0.6, 0.7), (0.5, 0.5, 0.5), (0.46, 0.55, 0.67)]
    return Dataset(
        with_roles(pd.DataFrame({"heads": heads}), "three coins", {}),
        "A hidden toss (heads π) picks which of two coins (heads p or q) is shown. Li Hang, "
        "Statistical Learning Methods, chapter 9.",
        tuple(_coins("π, p, q = {}, {}, {}".format(*start), 1, *start) for start in starts),
        remark="Different starts end at different answers with the same likelihood. Single tosses "
        f"reveal only the overall chance of heads, πp + (1 − π)q = {sum(heads) / len(heads):.3g}. "
        "Every (π, p, q) on that surface fits equally well, and EM lands on it in one step.",
    )


def two_coins(values: Values) -> Dataset:
    trials = values["trials"]
    if values["simulate"]:
        heads = _simulated(values, trials, 0.5)[:, 0].tolist()
    else:
        heads = [_heads(word, trials) for word in _words(values["runs"])]
    book = _coins("Start at 0.6 and 0.5", trials, 0.5, 0.6, 0.5)
    return Dataset(
        with_roles(pd.DataFrame({"heads": heads}), "two coins", {}),
        f"Each run of {trials} tosses used one of two coins. Do and Batzoglou (2008).",
        (replace(book, fixed=["weights"], stopping={"tol": 0, "max_iter": 10}),),
        remark="A run's many tosses share one coin, so here the two biases can be told apart. "
        "Swapping the starts swaps the answers, equally good: nothing says which coin is first.",
    )


def _simulation(
    label: str, count: int, chances: dict[str, tuple[str, float]]
) -> tuple[Option, ...]:
    def simulates(values: Values) -> bool:
        return bool(values["simulate"])

    numbers = [
        Number(name="n", label=label, default=count, low=2, high=100_000, step=10),
        Number(name="seed", label="Data seed", default=0, low=0, high=10**9),
    ] + [
        Number(name=name, label=text, default=default, low=0.0, high=1.0, step=0.05)
        for name, (text, default) in chances.items()
    ]
    return (
        Switch(name="simulate", label="Simulate the tosses", default=False),
        *(replace(number, half=True, applies=simulates) for number in numbers),
    )


def _typed(name: str, label: str, default: str, hint: str) -> Text:
    return Text(
        name=name, label=label, default=default, help=hint, applies=lambda v: not v["simulate"]
    )


def watermelon3(_: Values) -> Dataset:
    words: dict[str, Role] = dict.fromkeys(
        ["色泽", "根蒂", "敲声", "纹理", "脐部", "触感"], "category"
    )
    return Dataset(
        shipped("watermelon3", words | {"编号": "id", "好瓜": "label"}),
        "17 melons, in six words and two numbers each. Zhou Zhihua, Machine Learning, table 4.3.",
        (Preset("", "mixed", {"k": 2, "covariance": "diag"}),),
    )


def penguins(_: Values) -> Dataset:
    roles: dict[str, Role] = {"species": "label", "island": "category", "sex": "category"}
    return Dataset(
        shipped("penguins", roles | {"year": "ignored"}),
        "344 penguins, with words and blanks. Gorman, Williams and Fraser (2014).",
        (Preset("", "mixed", {"k": 3}),),
        remark="Clusters need not be species: sex divides these birds too. Set that column to "
        "“ignored” on the Data page, and compare.",
        scaled=True,
    )


_BIASES = {"p": ("True p", 0.8), "q": ("True q", 0.4)}

SOURCES: dict[str, Source] = {
    "three_coins": Source(
        "Three coins",
        three_coins,
        (
            _typed("tosses", "Tosses", "1 1 0 1 0 0 1 0 1 1", "1 or H is heads; 0 or T is tails."),
            *_simulation("Tosses", 30, _BIASES | {"pi": ("True π", 0.4)}),
        ),
    ),
    "two_coins": Source(
        "Two coins",
        two_coins,
        (
            _typed("runs", "Heads in each run", "5 9 8 4 7", "Counts, or runs such as HTTTHHTHTH."),
            Number(name="trials", label="Tosses in a run", default=10, low=2, high=1000),
            *_simulation("Runs", 20, _BIASES),
        ),
    ),
    "watermelon3": Source("Watermelon 3.0, mixed columns", watermelon3),
    "penguins": Source("Penguins, mixed columns", penguins),
}
