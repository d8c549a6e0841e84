"""BIC, ICL and AIC over k, with a line for each covariance structure."""

from collections.abc import Sequence

from emcore.outcome import Outcome
from emcore.selection import Cell, Criterion, recommend
from emview import verdicts, wording
from emview.choosing import COMMON_STRUCTURES, Grid, fit_of
from emview.figures import style
from emview.palette import colour
from emview.player.scene import Figure, Plot, Scene

SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down")
STRIP = 0.1  # The share of the height that is kept for fits that are left out.


def criteria_scene(grid: Grid, cells: Sequence[Cell], chosen: Criterion) -> Scene:
    """The chosen criterion large, beside the other two."""
    fitted = sorted((cell for cell in cells if isinstance(cell.result, Outcome)), key=lambda c: c.k)
    first, second = (criterion for criterion in verdicts.CRITERIA if criterion != chosen)
    panels = {
        area: _plot(grid, fitted, criterion, area == "main")
        for area, criterion in (("main", chosen), ("upper", first), ("lower", second))
    }
    return Scene(
        panels,
        ["main upper", "main lower"],
        "minmax(0, 13fr) minmax(0, 7fr)",
        "minmax(0, 1fr) minmax(0, 1fr)",
        height=455,
        view=grid.question.key(chosen, len(grid.ks), len(grid.variants)),
    )


def _plot(grid: Grid, cells: Sequence[Cell], criterion: Criterion, large: bool) -> Plot:
    sound = [cell for cell in cells if not fit_of(cell).flaws]
    scores = [_score(cell, criterion) for cell in sound]
    data = []
    for line, (family, variant) in enumerate(grid.variants.items()):
        own = [cell for cell in cells if cell.family == family]
        data.append(_line(grid, own, criterion, line, large) | {"name": variant.name})
        if large and (flawed := [cell for cell in own if fit_of(cell).flaws]):
            data.append(_left_out(grid, flawed, criterion, line))
    advice = recommend(sound, criterion) if sound else None
    if advice:
        data.append(_ring(advice.best, criterion, large))
    ticks = {"tick0": 0, "dtick": 1 if len(grid.ks) <= 15 else 5}
    limits = style.padded(min(scores, default=0), max(scores, default=1))
    layout = style.layout(
        style.axis("clusters, k" * large, range=[0.5, grid.ks[-1] + 0.5], **ticks),
        style.axis(range=limits, nticks=7 if large else 4, showticklabels=bool(sound)),
        hovermode="closest",
        margin={"l": 48, "r": 12, "t": 8, "b": 36 if large else 20},
    )
    caption = f"lower is better; {verdicts.CRITERIA[criterion]}"
    if large:
        legend: Figure = {"font": {"size": 11}, "tracegroupgap": 0}
        if len(grid.variants) <= COMMON_STRUCTURES:
            legend |= {"orientation": "h", "y": 1.01, "yanchor": "bottom"}
        layout |= {"showlegend": len(grid.variants) > 1, "legend": legend}
        hollow = any(not fit_of(cell).converged for cell in sound)
        caption = "lower is better" + "; hollow: not run to the end" * hollow
    if large and advice and advice.elbow:
        place = {"x": advice.elbow.cell.k, "y": _score(advice.elbow.cell, criterion)}
        arrow = {"ax": -42, "ay": 4, "standoff": 7, "arrowwidth": 1, "arrowcolor": style.INK}
        layout["annotations"] = [place | arrow | {"text": "elbow"}]
    if large and len(sound) < len(cells):
        # A flawed fit's score means nothing, and would often squash the others.
        strip: Figure = {
            "tickvals": [0],
            "ticktext": ["left out"],
            "range": [-1, 1],
            "fixedrange": True,
        }
        layout["yaxis"]["domain"] = [0, 1 - STRIP]
        layout["yaxis2"] = style.axis(domain=[1 - STRIP, 1], showgrid=False, **strip)
    return Plot(criterion.upper(), data, layout, caption=caption, short=not large)


def _score(cell: Cell, criterion: Criterion) -> float:
    return float(getattr(cell.result, criterion))


def _hover(grid: Grid, cell: Cell, criterion: Criterion) -> str:
    score = f"{criterion.upper()} {wording.score(_score(cell, criterion))}"
    return f"<b>{grid.name(cell)}</b><br>{score}<br>{verdicts.status(cell.result)}"


def _line(
    grid: Grid, cells: Sequence[Cell], criterion: Criterion, line: int, large: bool
) -> Figure:
    symbol, fits = SYMBOLS[line % len(SYMBOLS)], [fit_of(cell) for cell in cells]
    # The legend takes the first point's symbol, so an unseen point leads.
    symbols = [symbol, *(symbol + "-open" * (not fit.converged) for fit in fits)]
    return {
        "x": [0, *(cell.k for cell in cells)],
        "y": [None, *(None if fit.flaws else getattr(fit, criterion) for fit in fits)],
        "hovertext": ["", *(_hover(grid, cell, criterion) for cell in cells)],
        "hoverinfo": "text",
        "mode": "lines+markers",
        "legendgroup": str(line),
        "line": {"color": colour(line), "width": 1.8 if large else 1.2},
        "marker": {"color": colour(line), "symbol": symbols, "size": 8 if large else 5},
    }


def _left_out(grid: Grid, cells: Sequence[Cell], criterion: Criterion, line: int) -> Figure:
    count = len(grid.variants)
    aside = (line - (count - 1) / 2) * min(0.16, 0.75 / count)
    return {
        "x": [cell.k + aside for cell in cells],
        "y": [0] * len(cells),
        "yaxis": "y2",
        "hovertext": [_hover(grid, cell, criterion) for cell in cells],
        "hoverinfo": "text",
        "mode": "markers",
        "legendgroup": str(line),
        "showlegend": False,
        "marker": {"symbol": "x-thin", "size": 7, "line": {"color": colour(line), "width": 1.6}},
    }


def _ring(best: Cell, criterion: Criterion, large: bool) -> Figure:
    marker = {"symbol": "circle-open", "size": 20 if large else 13, "color": style.INK}
    return {
        "x": [best.k],
        "y": [_score(best, criterion)],
        "mode": "markers",
        "marker": marker | {"line": {"width": 1.6}},
        "hoverinfo": "skip",
        "showlegend": False,
    }
