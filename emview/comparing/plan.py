"""From the Compare page's settings to the recipes that it fits."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from emview.catalog import CATALOG, Entry
from emview.catalog.entry import STARTS, K, standardise
from emview.catalog.mixtures import proposed_method
from emview.options import Choice, Number, Option, Several, Switch, Text, Values, resolved
from emview.recipe import Recipe
from emview.sources import Dataset

MOST = 6
MANY_ROWS = 5000  # Above this, the first methods shown are quick ones that take every row.
SEEDS = range(1, MOST + 1)
SPREAD = (0.5, 0.7, 1, 1.4, 2, 3)  # The multiples of a setting's present value to try first.
NAMES = {key: entry.name for key, entry in CATALOG.items()}
MODE = Choice(
    name="mode",
    label="**Compare**",
    default="methods",
    choices={"methods": "Methods", "starts": "Starts", "settings": "Settings"},
)
# Settings that mean nothing once the one that they belong to has changed.
DEPENDENTS = {
    "source": ("k", "standardise", "values"),
    "mode": ("values",),
    "method": ("starts", "values"),
    "setting": ("values",),
}


def changed(chosen: Values, name: str, value: Any) -> dict[str, Any]:
    stale = DEPENDENTS.get(name, ()) if chosen.get(name) != value else ()
    return {key: old for key, old in chosen.items() if key not in stale} | {name: value}


@dataclass(frozen=True)
class Contender:
    title: str
    recipe: Recipe


@dataclass(frozen=True)
class Plan:
    """chosen: what the user set, unchecked. Each value counts only while it suits its option."""

    chosen: Values
    recipe: Recipe  # The Fit page's.
    dataset: Dataset
    automatic: Callable[[Recipe], Values]  # The values that a fit takes from the data.

    def value(self, option: Option) -> Any:
        return resolved([option], self.chosen)[option.name]

    @property
    def mode(self) -> str:
        return str(self.value(MODE))

    @cached_property
    def options(self) -> list[Option]:
        """The controls under the choice of mode."""
        if self.mode == "methods":
            return [self._methods, *self._shared_by(self.value(self._methods))]
        shared = self._shared_by([self.value(self._method)])
        if self.mode == "starts":
            return [self._method, self._starts, *shared]
        shared = [option for option in shared if option.name != self._varied.name]
        return [self._method, self._setting, self._values, *shared]

    @property
    def standardise(self) -> bool:
        return bool(self.value(self._shared[1]))

    def contenders(self) -> list[Contender]:
        if self.mode == "methods":
            found = [Contender(NAMES[key], self._base(key)) for key in self.value(self._methods)]
        elif self.mode == "starts":
            found = [self._started[key] for key in self.value(self._starts)]
        else:
            base, option = self._base(self.value(self._method)), self._varied
            found = [
                Contender(described(option, value), base.with_options(**{option.name: value}))
                for value in self._tried()
            ]
        return list({contender.title: contender for contender in found}.values())[:MOST]

    @cached_property
    def _shared(self) -> tuple[Option, Option]:
        scaled = standardise(self.dataset)
        hint = "Gives each column the same spread, for the methods and for the metrics."
        there = resolved([K, scaled], self.recipe.options)
        return (
            replace(K, default=there["k"], help="For the methods that are told how many to find."),
            replace(scaled, default=there["standardise"], help=hint),
        )

    def _shared_by(self, methods: list[str]) -> list[Option]:
        names = {option.name for key in methods for option in CATALOG[key].options(self.dataset)}
        return list(self._shared if K.name in names else self._shared[1:])

    def _base(self, method: str) -> Recipe:
        """The method on the Fit page keeps its options, and the others have their defaults."""
        own = self.recipe.options if method == self.recipe.method else {}
        options = own | resolved(self._shared, self.chosen) | {"sample": True}
        return replace(self.recipe.restarted(), method=method, options=options, seed=0, names=[])

    @property
    def _methods(self) -> Several:
        table = self.dataset.table
        mixture = self.recipe.method
        if not CATALOG[mixture].has_likelihood:
            mixture = proposed_method(table)
        if not table.columns("feature"):
            others = ["kmodes"]
        elif len(table.frame) > MANY_ROWS:
            others = ["kmeans", "fuzzy"]
        else:
            others = ["kmeans", "kmedoids", "dbscan", "agnes", "spectral"]
        return Several(name="methods", label="Methods", default=[mixture, *others], choices=NAMES)

    @property
    def _method(self) -> Choice:
        names = {key: NAMES[key] for key in NAMES if CATALOG[key].starts or self.mode != "starts"}
        there = self.recipe.method
        default = there if there in names else proposed_method(self.dataset.table)
        return Choice(name="method", label="Method", default=default, choices=names)

    @property
    def _entry(self) -> Entry:
        return CATALOG[self.value(self._method)]

    @cached_property
    def _started(self) -> dict[str, Contender]:
        base = self._base(self.value(self._method))
        started = {"best": Contender(STARTS["best"], base)}
        for preset in self.dataset.presets_for(base.method):
            if preset.name:
                started[preset.name] = Contender(preset.name, preset.applied(base))
        for kind in self._entry.starts:
            for seed in SEEDS if kind not in ("best", "rows", "values") else ():
                recipe = replace(base, start={"strategy": kind}, seed=seed)
                started[f"{kind} {seed}"] = Contender(f"{STARTS[kind]}, seed {seed}", recipe)
        return started

    @property
    def _starts(self) -> Several:
        return Several(
            name="starts",
            label="Starts",
            default=["best", *(f"random_rows {seed}" for seed in SEEDS[:-1])],
            choices={key: contender.title for key, contender in self._started.items()},
        )

    @cached_property
    def _variable(self) -> dict[str, Option]:
        values = self._entry.settings(self.dataset, self._base(self.value(self._method)))
        return {
            option.name: option
            for option in self._entry.options(self.dataset)
            if isinstance(option, Choice | Number | Switch)
            and option.applies(values)
            and option.name != "sample"
        }

    @property
    def _setting(self) -> Choice:
        names = {name: option.label for name, option in self._variable.items()}
        return Choice(name="setting", label="Setting", default=next(iter(names)), choices=names)

    @property
    def _varied(self) -> Option:
        return self._variable[self.value(self._setting)]

    @cached_property
    def _values(self) -> Option:
        option = self._varied
        if isinstance(option, Number):
            typed = ", ".join(f"{value:g}" for value in self._around(option))
            hint = f"Up to {MOST} numbers."
            return Text(name="values", label="Values", default=typed, lines=1, help=hint)
        choices = option.choices if isinstance(option, Choice) else {False: "Off", True: "On"}
        return Several(name="values", label="Values", default=list(choices)[:MOST], choices=choices)

    def _around(self, option: Number) -> list[float]:
        base = self._base(self.value(self._method))
        now = self._entry.settings(self.dataset, base)[option.name]
        if now is None:
            now = self.automatic(base).get(option.name, 10)
        if option.name == K.name:
            first = max(2, int(option.low), now - 2)
            near: list[float] = list(range(first, first + MOST))
        elif option.whole:
            near = [round(now * factor) for factor in SPREAD]
        else:
            near = [float(f"{now * factor:.3g}") for factor in SPREAD] if now else [0, 1, 10]
        return [value for value in dict.fromkeys(near) if option.accepts(value)] or [now]

    def _tried(self) -> list[Any]:
        option, given = self._varied, self.value(self._values)
        if not isinstance(option, Number):
            return list(given)
        try:
            words = filter(None, re.split(r"[\s,;，、；]+", given))
            numbers = [int(word) if option.whole else float(word) for word in words]
            if len(numbers) <= MOST and all(map(option.accepts, numbers)):
                return numbers
        except ValueError:
            pass
        kind = "whole numbers" if option.whole else "numbers"
        limit = f"to {option.high:,g}" if option.high < 1e50 else "up"
        raise ValueError(
            f"Type up to {MOST} {kind} from {option.low:g} {limit} as the values, with commas "
            "between them."
        )


def described(option: Option, value: Any) -> str:
    """Such as "k = 3" or "Linkage: Ward"."""
    if isinstance(option, Choice):
        return f"{option.label}: {option.choices[value]}"
    if isinstance(option, Switch):
        return f"{option.label}: {'on' if value else 'off'}"
    if isinstance(option, Number):
        return f"{option.label.split(', ')[-1]} = {value:g}"
    return f"{option.label}: {', '.join(value) if isinstance(value, list) else value}"
