"""What Python tells the player to show.

A scene is a timeline and a grid of panels. Whatever changes over time is a series: an array or a
list with one entry for each slot of the timeline. A series that is too short holds its last entry.
The player has two clocks. "moved" is the slot of the parameters; "assigned" is the slot of the
responsibilities, which is one behind between an M-step and the next E-step.

Text in titles, captions, tables, labels and names is shown as it is. Text inside Plotly `data` and
`layout` is markup: pass users' text through `figures.style.plain`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal

from numpy.typing import NDArray

from emcore.arrays import Floats, Ints

Clock = Literal["moved", "assigned"]
Figure = dict[str, Any]


@dataclass(frozen=True)
class Coarse:
    """Floats that may travel as 16-bit steps of their range, at a quarter of the size."""

    values: Floats


Series = NDArray[Any] | Coarse | Sequence[Any]


def series(**default: Any) -> Any:
    """Mark a field as having one entry for each slot."""
    return field(metadata={"series": True}, **default)


@dataclass(frozen=True)
class Track:
    """One Plotly attribute, such as "z" or "marker.size", over time."""

    trace: int | None  # Which trace of the plot; None for its layout.
    attribute: str
    values: Series = series()
    clock: Clock = "moved"
    blend: bool = False  # The values are (slots, k, n) shares, to be mixed into colours.


@dataclass(frozen=True)
class Points:
    """Rows as dots, coloured by shares or by labels."""

    kind: ClassVar = "points"
    places: Series = series()  # (slots, 2, n); one slot if they stand still. NaN hides a point.
    shares: Series | None = series(default=None)  # (slots, k, n)
    labels: Series | None = series(default=None)  # (slots, n); -1 is grey.
    rows: Ints | None = None  # Counted from 0. With these, hovering describes a point.
    names: Sequence[str] | None = None  # In place of the scene's.
    size: float = 6
    opacity: float = 1
    symbol: Literal["circle-open", "x-thin"] | None = None
    flat: bool = False  # The height means nothing, as in a strip under a histogram.


@dataclass(frozen=True)
class Ellipses:
    kind: ClassVar = "ellipses"
    shapes: Series = series()  # (slots, k, 6): the centre, then two half-axes.
    dashed: bool = False


@dataclass(frozen=True)
class Centres:
    """Numbered discs that leave trails. Dragging a start sends {kind: "drag", index, place}."""

    kind: ClassVar = "centres"
    places: Series = series()  # (slots, k, 2)
    draggable: bool = False
    components: Sequence[int] | None = None  # Whose colour and number each takes, if not its own.


@dataclass(frozen=True)
class Cursor:
    """A dot that follows the timeline along a curve. Clicking the plot jumps there."""

    kind: ClassVar = "cursor"
    places: Series = series()  # (slots, 2)
    texts: Sequence[str] = series()


Mark = Points | Ellipses | Centres | Cursor


@dataclass(frozen=True)
class Plot:
    """A Plotly figure as plain dicts. Marks go over its first pair of axes, and are much quicker
    to animate than tracks. A drawable plot sends {kind: "stroke", x, y}."""

    kind: ClassVar = "plot"
    title: str
    data: Sequence[Figure]
    layout: Figure
    tracks: Sequence[Track] = ()
    marks: Sequence[Mark] = ()
    caption: str = ""
    short: bool = False  # Needs little height on a phone.
    drawable: bool = False


@dataclass(frozen=True)
class Table:
    kind: ClassVar = "table"
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Sequence[str]]] = series()  # (slots, rows, columns)
    swatches: bool = True  # Row j starts with the colour of component j.
    clock: Clock = "moved"
    caption: str = ""
    short: bool = True


@dataclass(frozen=True)
class Half:
    name: str  # On the step button.
    hint: str


@dataclass(frozen=True)
class Timeline:
    labels: Sequence[str] = ("",)  # With one slot the player shows no controls.
    halves: tuple[Half, Half] | None = None  # Assigning, then moving.
    notes: Mapping[int, str] = field(default_factory=dict)  # Events, by slot.
    opens: int | None = None  # The slot shown first; the last by default.


@dataclass(frozen=True)
class Scene:
    panels: Mapping[str, Plot | Table]  # By grid area, in the order that a phone stacks them.
    areas: Sequence[str]  # CSS grid-template-areas, one string a row.
    columns: str = "1fr"
    rows: str = "1fr"
    timeline: Timeline = Timeline()
    names: Sequence[str] = ()  # Of the components.
    height: int | None = None  # In pixels; None fills the window.
    view: str = ""  # Zoom and camera carry over to the next scene while this stays the same.
    run: str = ""  # So does the position on the timeline, unless this is empty.


def undraggable(panel: Plot | Table) -> Plot | Table:
    """For where nothing could answer a drag with a new fit."""
    if isinstance(panel, Table):
        return panel
    marks = [replace(m, draggable=False) if isinstance(m, Centres) else m for m in panel.marks]
    return replace(panel, marks=marks, drawable=False)
