"""Settings as the text of a share link: a format version, a dot, then zipped JSON in base 64."""

import base64
import json
import zlib
from dataclasses import asdict, fields
from typing import Any

from emview.recipe import OWN, Recipe

VERSION = "1"
LONGEST_LINK = 6000  # Characters. Many proxies refuse an address of over 8 kB.
LARGEST_SETTINGS = 100_000  # Bytes, unzipped.

DAMAGED = "This link is damaged, perhaps cut short when it was copied."
OVERSIZED = "This link is too long to be one of this app's."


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
        newer = version.isdecimal() and body
        raise ValueError("This link was made by a newer EM Explorer." if newer else DAMAGED)
    unzip = zlib.decompressobj()
    try:
        text = unzip.decompress(base64.urlsafe_b64decode(body + "==="), LARGEST_SETTINGS + 1)
        if unzip.eof:
            return json.loads(text, parse_constant=int)  # int() refuses NaN and Infinity.
    except (ValueError, zlib.error, RecursionError):
        raise ValueError(DAMAGED) from None
    raise ValueError(OVERSIZED if unzip.unconsumed_tail else DAMAGED)


def to_link(recipe: Recipe) -> str | None:
    """None for the user's own data: even its settings hold its column names and values."""
    if recipe.source == OWN:
        return None
    return encode({name: value for name, value in asdict(recipe).items() if value not in ({}, [])})


def from_link(link: str) -> Recipe:
    return as_recipe(decode(link))


def as_recipe(settings: Any) -> Recipe:
    """Check the outline of untrusted settings. What uses each value checks it further."""
    blank = Recipe("")
    kinds = {field.name: type(getattr(blank, field.name)) for field in fields(Recipe)}
    if (
        not isinstance(settings, dict)
        or "source" not in settings
        or any(type(value) is not kinds.get(name) for name, value in settings.items())
    ):
        raise ValueError(DAMAGED)
    recipe = Recipe(**settings)
    texts = [*recipe.names, *recipe.fixed, *recipe.roles.values(), recipe.start.get("strategy", "")]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(DAMAGED)
    return recipe
