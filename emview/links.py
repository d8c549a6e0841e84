"""Settings as the text of a share link: a format version, a dot, then zipped JSON in base 64."""

import base64
import json
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, fields, replace
from typing import Any

import numpy as np

from emview.catalog.entry import SEED, STARTS, STOPPING, Entry
from emview.options import Option, ParameterTable, Values
from emview.plain_json import is_array, read_json
from emview.recipe import OWN, Recipe
from emview.sources import Dataset, Source
from emview.tables import ROLES

VERSION = "1"
LONGEST_LINK = 6000  # Characters. Many proxies refuse an address of over 8 kB.
LARGEST_SETTINGS = 100_000  # Bytes, unzipped.
LONGEST_NAME = 200
LARGEST_START = 1e50  # No built-in data needs more, and products of these do not overflow.
# Opening a link starts its fit unasked, so that must be modest: cells × clusters × steps.
MOST_WORK = 5e9
USUAL_STEPS = 250

DAMAGED = "This link is damaged, perhaps cut short when it was copied."
OVERSIZED = "This link is too long to be one of this app's."
HEAVY = "This link asks for a larger fit than a link may start."


def encode(settings: Any) -> str | None:
    """Link text for plain values, or None if they are too large for an address."""
    text = json.dumps(settings, separators=(",", ":"), ensure_ascii=False).encode()
    link = f"{VERSION}.{base64.urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip('=')}"
    return link if len(link) <= LONGEST_LINK and len(text) <= LARGEST_SETTINGS else None


def decode(link: str) -> Any:
    if len(link) > LONGEST_LINK:
        raise ValueError(OVERSIZED)
    version, _, body = link.partition(".")
    if version != VERSION:
        newer = re.fullmatch("[1-9][0-9]*", version) and body
        raise ValueError("This link was made by a newer EM Explorer." if newer else DAMAGED)
    unzip = zlib.decompressobj()
    try:
        text = unzip.decompress(base64.urlsafe_b64decode(body + "==="), LARGEST_SETTINGS + 1)
        if unzip.eof and len(text) <= LARGEST_SETTINGS:
            return read_json(text)
    except (ValueError, zlib.error):
        raise ValueError(DAMAGED) from None
    raise ValueError(OVERSIZED if len(text) > LARGEST_SETTINGS else DAMAGED)


def to_link(recipe: Recipe) -> str | None:
    """None for the user's own data: even its settings hold its column names and values."""
    if recipe.source == OWN or any(len(name) > LONGEST_NAME for name in recipe.names):
        return None
    return encode({name: value for name, value in asdict(recipe).items() if value not in ({}, [])})


def shared(recipe: Recipe, dataset: Dataset, entry: Entry) -> str | None:
    """The link that `opened` accepts for this recipe, or None if there can be none."""
    if _is_heavy(recipe, dataset, entry):
        return None
    # Choices that are left over from another method or other data play no part in the result.
    wrong = _wrong(entry.options(dataset), recipe.options)
    options = {name: value for name, value in recipe.options.items() if name not in wrong}
    roles = {name: role for name, role in recipe.roles.items() if name in dataset.table.roles}
    return to_link(replace(recipe, options=options, roles=roles))


def opened(
    link: str,
    sources: Mapping[str, Source],
    catalog: Mapping[str, Entry],
    load: Callable[[Recipe], Dataset],
) -> Recipe:
    """A link's recipe, if every setting suits its data and its method. It has not been fitted."""
    recipe = from_link(link)
    if recipe.source not in sources or recipe.method not in catalog:
        raise ValueError("This link names data or a method that this app does not have.")
    _require_valid(_wrong(sources[recipe.source].options, recipe.data))
    try:
        dataset, entry = load(recipe), catalog[recipe.method]
    except ValueError as problem:
        raise ValueError(f"This link's data cannot be made. {problem}") from None
    _require_valid(_wrong(entry.options(dataset), recipe.options))
    _require_valid([name for name in recipe.roles if name not in dataset.table.roles])
    if _is_heavy(recipe, dataset, entry):
        raise ValueError(HEAVY)
    return recipe


def from_link(link: str) -> Recipe:
    return as_recipe(decode(link))


def as_recipe(settings: Any) -> Recipe:
    """Check all that can be checked of untrusted settings without their data and method."""
    blank = Recipe("")
    kinds = {field.name: type(getattr(blank, field.name)) for field in fields(Recipe)}
    if not isinstance(settings, dict) or "source" not in settings:
        raise ValueError(DAMAGED)
    _require_valid([name for name, value in settings.items() if type(value) is not kinds.get(name)])
    recipe = Recipe(**settings)
    valid = {
        "seed": SEED.accepts(recipe.seed),
        "start": all(_is_start(name, value) for name, value in recipe.start.items()),
        "fixed": all(isinstance(name, str) for name in recipe.fixed),
        "stopping": not _wrong(STOPPING, recipe.stopping),
        "roles": all(role in ROLES for role in recipe.roles.values()),
        "names": all(isinstance(name, str) and len(name) <= LONGEST_NAME for name in recipe.names),
        "look": all(map(_is_flat, recipe.look.values())),
        "options": all(map(_is_flat, recipe.options.values())),
    }
    _require_valid([name for name in valid if not valid[name]])
    return recipe


def _require_valid(wrong: list[str]) -> None:
    if wrong:
        raise ValueError(f"This link is damaged: its setting “{wrong[0][:40]}” is not valid.")


def _wrong(options: Iterable[Option], values: Values) -> list[str]:
    """The names of the values that no option takes."""
    named = {option.name: option for option in options}
    return [n for n, value in values.items() if n not in named or not _suits(named[n], value)]


def _suits(option: Option, value: Any) -> bool:
    if not option.accepts(value) or not isinstance(option, ParameterTable):
        return option.accepts(value)
    # The editor changes only the number of rows. Wider tables would make far larger data.
    try:
        return all(
            is_array(rows, LARGEST_START)
            and np.shape(rows)[1:] == np.shape(option.default[name])[1:]
            for name, rows in value.items()
        )
    except ValueError:  # Rows of different lengths.
        return False


def _is_start(name: str, value: Any) -> bool:
    if name == "strategy":
        return value in list(STARTS) and value not in ("rows", "values")
    if name == "rows":
        return isinstance(value, list) and bool(value) and all(type(row) is int for row in value)
    return is_array(value, LARGEST_START)


def _is_flat(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, list | dict) for item in items)


def _is_heavy(recipe: Recipe, dataset: Dataset, entry: Entry) -> bool:
    options, table = entry.settings(dataset, recipe), dataset.table
    limit, asked = getattr(entry, "max_rows", None), recipe.stopping.get("max_iter") or 0
    rows, columns = min(len(table.frame), limit or len(table.frame)), len(table.features)
    if limit or not entry.starts:  # It may compare every pair of rows, and at every step.
        return rows**2 * (columns + asked) / 4 > MOST_WORK
    rows = max(rows, options.get("updates_per_step") or 0)
    return bool(rows * columns * options["k"] * max(asked, USUAL_STEPS) > MOST_WORK)
