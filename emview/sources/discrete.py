"""Examples with tosses, counts and words."""

from emview.sources.source import Source

SOURCES: dict[str, Source] = {}
