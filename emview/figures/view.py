"""How a kind of method is shown."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from emcore.arrays import Parameters
from emcore.clustering.result import NOISE
from emview.figures.stage import Stage
from emview.options import Option, Values
from emview.player.scene import Plot, Scene, Table, Timeline
from emview.runs import Run
from emview.wording import counted


class View(ABC):
    """One run with one look. `look` may come from a link, so any value in it may be wrong."""

    def __init__(self, run: Run, look: Values, names: Sequence[str]) -> None:
        self.run, self.look, self.names = run, look, names

    @abstractmethod
    def scene(self) -> Scene: ...

    def summary(self) -> str:
        """What was found, in a sentence. An iterative method says how its run ended instead."""
        noise = int((self.run.labels == NOISE).sum())
        return f"Found {counted(self.run.k, 'cluster')} and {counted(noise, 'noise row')}."

    @property
    def stage(self) -> Stage | None:
        """Where the rows are drawn, if they are drawn as points."""
        return None

    @property
    def axis_choices(self) -> list[str]:
        """The columns that can be axes."""
        return []

    @property
    def options(self) -> list[Option]:
        """Settings of the look, apart from the axes."""
        return []

    def dragged(self, event: Mapping[str, Any]) -> Parameters:
        """The start, with one mean moved to where the player says that it was dropped."""
        stage, start = self.stage, self.run.trace.parameters(0)
        assert stage is not None
        place = np.array(event["place"], dtype=float)[: len(stage.titles)]
        start["means"][event["index"]] = stage.projection.moved(
            start["means"][event["index"]], place
        )
        return start

    def quartered(self, panels: Sequence[Plot | Table], timeline: Timeline) -> Scene:
        """The usual arrangement: the main picture and a second one, over two low panels."""
        titles = [] if self.stage is None else self.stage.titles
        table_pixels = 50 + 22 * min(max(self.run.k, 4), 6)  # Up to six clusters need no scrolling.
        return Scene(
            dict(zip(("main", "side", "curve", "numbers"), panels, strict=True)),
            ["main side", "curve numbers"],
            "minmax(0, 11fr) minmax(0, 9fr)",
            f"minmax(0, 1fr) max({table_pixels}px, 24%)",
            timeline,
            self.names,
            view=repr([self.run.dataset.key, titles]),
            run=self.run.key,
        )
