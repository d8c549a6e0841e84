"""Every method that the app offers. A row's key is stored in share links, so it never changes."""

from emview.catalog.clustering import CLUSTERING
from emview.catalog.entry import Entry
from emview.catalog.mixtures import MIXTURES

CATALOG: dict[str, Entry] = {**MIXTURES, **CLUSTERING}

__all__ = ["CATALOG", "MIXTURES", "Entry"]
