"""BIC over the number of states."""

from collections.abc import Sequence

from emcore.selection import Cell, Outcome, Recommendation
from emview.figures import style
from emview.player.scene import Plot


def bic_curve(cells: Sequence[Cell], advice: Recommendation) -> Plot:
    """Fits with a flaw leave a gap: their likelihood says nothing."""
    ks = [cell.k for cell in cells]
    fits = [cell.result for cell in cells]
    bic = [fit.bic if isinstance(fit, Outcome) and not fit.flaws else None for fit in fits]
    curve = {"x": ks, "y": bic, "mode": "lines+markers", "line": {"color": style.INK}}
    ring = {"symbol": "circle-open", "size": 18, "color": style.INK, "line": {"width": 2}}
    data = [
        curve | {"hovertemplate": "k = %{x}: %{y:,.2f}<extra></extra>"},
        {"x": [advice.best.k], "y": [advice.fit.bic], "marker": ring, "hoverinfo": "skip"},
    ]
    x = style.axis("states, k", tickvals=ks, range=[ks[0] - 0.4, ks[-1] + 0.4])
    caption = "lower is better; fits far above the best get only a brief search"
    return Plot("BIC", data, style.layout(x, dragmode=False), caption=caption, short=True)
