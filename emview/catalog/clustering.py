"""One row for each clustering method other than EM."""

from emview.catalog.entry import Entry

CLUSTERING: dict[str, Entry] = {}
