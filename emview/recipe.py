"""The settings of a run as plain values: cache key, share link and export alike."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

OWN = "own"  # The source that stands for whatever the user uploaded, pasted or drew.
BEST: dict[str, Any] = {"strategy": "best"}


@dataclass(frozen=True)
class Recipe:
    source: str
    data: dict[str, Any] = field(default_factory=dict)  # The source's options.
    roles: dict[str, Any] = field(default_factory=dict)  # Column roles that the user changed.
    method: str = "gaussian"
    options: dict[str, Any] = field(default_factory=dict)  # The method's options.
    start: dict[str, Any] = field(default_factory=BEST.copy)  # As `fit(start=...)` takes it.
    fixed: list[str] = field(default_factory=list)
    stopping: dict[str, Any] = field(default_factory=dict)  # Of `fit`'s stop, tol and max_iter.
    seed: int = 0
    # How the result is shown. Changing these never refits.
    names: list[str] = field(default_factory=list)
    look: dict[str, Any] = field(default_factory=dict)

    @property
    def fit_key(self) -> str:
        return fingerprint(asdict(replace(self, names=[], look={})))

    @property
    def start_kind(self) -> str:
        """A strategy's name, "rows" or "values"."""
        return str("rows" if "rows" in self.start else self.start.get("strategy", "values"))

    def with_options(self, **options: Any) -> "Recipe":
        return replace(self, options=self.options | options)

    def with_look(self, **look: Any) -> "Recipe":
        return replace(self, look=self.look | look)

    def with_start(self, parameters: Mapping[str, Any]) -> "Recipe":
        return replace(self, start=as_lists(parameters))

    def restarted(self) -> "Recipe":
        """With the default start and stop, for when the old ones belonged to another model."""
        return replace(self, start=BEST.copy(), fixed=[], stopping={})


def as_lists(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {name: np.asarray(value).tolist() for name, value in parameters.items()}


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]
