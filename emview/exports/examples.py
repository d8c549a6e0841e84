"""The app's built-in data, for scripts."""

from typing import Any

from emview.options import resolved
from emview.sources import SOURCES
from emview.tables import Table


def example(name: str, **settings: Any) -> Table:
    """A built-in table, such as example("iris") or example("synthetic", shape="moons", n=500)."""
    if name not in SOURCES:
        raise ValueError(f"There is no example {name!r}. Choose from {', '.join(SOURCES)}.")
    options = {option.name: option for option in SOURCES[name].options}
    for setting, value in settings.items():
        if setting not in options or not options[setting].accepts(value):
            raise ValueError(f"The example {name!r} does not take {setting}={value!r}.")
    return SOURCES[name].load(resolved(options.values(), settings)).table
