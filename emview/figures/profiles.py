"""What clusters are like: their numbers and categories side by side."""

from collections.abc import Sequence

import numpy as np

from emcore.arrays import Floats
from emview.figures import style
from emview.palette import colour
from emview.player.scene import Figure, Plot, Scene, Table
from emview.portraits import Portraits, shortened

MOST_LINES = 14  # In a plot.
MOST_COLUMNS = 40  # Of each kind, in the table.


def profile_scene(portraits: Portraits, clusters: range, names: Sequence[str]) -> Scene:
    """clusters: those to show. They start where the palette does, as a table's swatches do."""
    plots = {}
    if portraits.numbers:
        plots["numbers"] = _numbers(portraits, clusters, names)
    if any(portraits.symbols.values()):
        plots["words"] = _categories(portraits, clusters, names)
    lines = max(len(plot.layout["yaxis"]["tickvals"]) for plot in plots.values())
    heights = max(170, 75 + 26 * lines), 72 + 23 * len(clusters)
    return Scene(
        {**plots, "table": _table(portraits, clusters, names)},
        [" ".join(plots), " ".join(["table"] * len(plots))],
        " ".join(["minmax(0, 3fr)", "minmax(0, 2fr)"][: len(plots)]),
        f"minmax(0, 1fr) {heights[1]}px",
        height=sum(heights) + 6,
    )


def _numbers(portraits: Portraits, clusters: range, names: Sequence[str]) -> Plot:
    profiles, shown = portraits.profiles, portraits.telling(portraits.numbers, MOST_LINES)
    spreads = np.where(profiles.overall_spreads > 0, profiles.overall_spreads, 1)
    gaps = ((profiles.means - profiles.overall_means) / spreads)[:, shown]
    labels = [portraits.heading(portraits.numbers[u]) for u in shown]
    data = []
    for j in clusters:
        values = [portraits.typical(u, profiles.means[j, u], profiles.spreads[j, u]) for u in shown]
        data.append(_dots(j, names[j], gaps[j], labels, values) | {"mode": "lines+markers"})
    across = style.axis(
        "std. deviations from the overall mean", zeroline=True, zerolinecolor=style.FAINT
    )
    caption = _which(len(shown), len(portraits.numbers)) or "each cluster’s mean; hover for values"
    return Plot("Profile", data, _layout(across, labels), caption=caption, short=len(labels) < 5)


def _categories(portraits: Portraits, clusters: range, names: Sequence[str]) -> Plot:
    tables = portraits.profiles.category_shares
    shares = np.concatenate(tables, axis=1)[clusters.start : clusters.stop]
    pairs = [(u, c) for u, table in enumerate(tables) for c in range(table.shape[1])]
    gaps = np.ma.masked_invalid(shares).ptp(axis=0).filled(0)
    # Of two answers, the second says it all.
    listed = [i for i, (u, c) in enumerate(pairs) if c or tables[u].shape[1] != 2]
    shown = sorted(sorted(listed, key=lambda i: -gaps[i])[:MOST_LINES])
    labels = []
    for u, c in (pairs[i] for i in shown):
        column = portraits.words[u]
        labels.append(f"{shortened(column, 14)} = {portraits.symbols[column][c]}")
    data = []
    for at, (j, own) in enumerate(zip(clusters, shares[:, shown], strict=True)):
        aside = 0.5 * ((at + 0.5) / len(clusters) - 0.5)  # Shares often tie, at 0 or 1.
        dots = _dots(j, names[j], own, labels, [f"{share:.1%}" for share in own])
        data.append(dots | {"y": dots["y"] + aside})
    across = style.axis("share of the cluster", range=[-0.05, 1.05], tickformat=".0%")
    caption = _which(len(shown), len(listed))
    return Plot("Categories", data, _layout(across, labels), caption=caption, short=len(labels) < 5)


def _which(shown: int, total: int) -> str:
    return f"the {shown} of {total:,} that differ most" * (shown < total)


def _dots(j: int, name: str, x: Floats, labels: Sequence[str], values: Sequence[str]) -> Figure:
    hovers = [
        f"<b>{style.plain(name)}</b><br>{style.plain(label)}: {style.plain(value, 80)}"
        for label, value in zip(labels, values, strict=True)
    ]
    return {
        "x": x,
        "y": np.arange(len(x)),
        "mode": "markers",
        "marker": {"color": colour(j, 0.9), "size": 11},
        "line": {"color": colour(j, 0.45), "width": 1.5},
        "hovertext": hovers,
        "hoverinfo": "text",
    }


def _layout(across: Figure, labels: Sequence[str]) -> Figure:
    down = style.axis(
        tickvals=list(range(len(labels))),
        ticktext=[style.plain(label, 28) for label in labels],
        range=[len(labels) - 0.5, -0.5],
        ticklabelstandoff=6,
    )
    return style.layout(across, down, hovermode="closest", dragmode=False)


def _table(portraits: Portraits, clusters: range, names: Sequence[str]) -> Table:
    profiles = portraits.profiles
    numbers = portraits.telling(portraits.numbers, MOST_COLUMNS)
    words = portraits.telling(portraits.words, MOST_COLUMNS)
    columns = [portraits.numbers[u] for u in numbers] + [portraits.words[u] for u in words]
    rows = [
        [
            shortened(names[j]),
            *(portraits.typical(u, profiles.means[j, u], profiles.spreads[j, u]) for u in numbers),
            *(portraits.commonest(u, profiles.category_shares[u][j]) for u in words),
        ]
        for j in clusters
    ]
    parts = ["mean ± standard deviation"] * bool(numbers) + ["commonest category"] * bool(words)
    parts.append(_which(len(columns), len(portraits.numbers) + len(portraits.words)))
    headings = ["", *(shortened(portraits.heading(column), 45) for column in columns)]
    return Table("In the data’s units", headings, [rows], caption="; ".join(filter(None, parts)))
