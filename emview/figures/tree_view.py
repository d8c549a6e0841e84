"""AGNES: the dendrogram, and the clusters after any number of merges."""

from functools import cached_property

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.clustering.agnes import AGNESClustering
from emcore.clustering.result import NOISE
from emview import wording
from emview.figures import style
from emview.figures.finished_view import STACKED_LEFT, FinishedView
from emview.figures.snapshots import MOST_SLOTS, spaced
from emview.palette import PALETTE, colour
from emview.player.scene import Coarse, Cursor, Figure, Plot, Scene, Timeline, Track

MOST_LINKS = 99
MOST_NAMED_LEAVES = 40


class TreeView(FinishedView):
    """Nodes are numbered as in `merges`: the n rows, then one for each merge."""

    @property
    def result(self) -> AGNESClustering:
        assert isinstance(self.run.result, AGNESClustering)
        return self.run.result

    @property
    def n(self) -> int:
        return len(self.result.labels)

    def summary(self) -> str:
        done, heights = self.n - self.run.k, self.result.merges[:, 2]
        said = f"{wording.counted(done, 'merge')} left {wording.counted(self.run.k, 'cluster')}."
        if 0 < done < len(heights):
            last, following = (wording.number(height, 3) for height in heights[done - 1 : done + 1])
            said += f" The last was at distance {last}, and the next would be at {following}."
        return said

    @cached_property
    def children(self) -> Ints:
        return self.result.merges[:, :2].astype(np.intp)

    @cached_property
    def spans(self) -> Ints:
        """(nodes, 2): the stretch of the leaf order that each node covers."""
        spans = [(place, place + 1) for place in self.result.leaf_order.argsort().tolist()]
        for a, b in self.children.tolist():
            spans.append((min(spans[a][0], spans[b][0]), max(spans[a][1], spans[b][1])))
        return np.array(spans)

    def colours(self, counts: list[int]) -> Ints:
        """(slots, n): each leaf's colour when so many clusters are left, the most first.

        The larger side of a merge gives it its colour, and at k the colours are the result's. Rows
        that have yet to merge are grey.
        """
        n, k, spans = self.n, self.run.k, self.spans
        lines, kept = np.zeros(n, dtype=np.intp), {1: np.zeros(n, dtype=np.intp)}
        for left, pair in enumerate(self.children[::-1], 2):
            start, stop = spans[pair[np.diff(spans[pair]).argmin()]]
            lines[start:stop] = left - 1
            if left in counts:
                kept[left] = lines.copy()
        numbers = np.arange(n)
        numbers[kept[k]] = self.result.labels[self.result.leaf_order]
        alone = [(np.bincount(kept[left]) == 1)[kept[left]] & (left > k) for left in counts]
        return np.where(alone, NOISE, numbers[np.array([kept[left] for left in counts])])

    def scene(self) -> Scene:
        stage, n, k = self.stage, self.n, self.run.k
        counts = sorted({1 + left for left in spaced(n - 1, MOST_SLOTS - 1)} | {k}, reverse=True)
        colours = self.colours(counts)
        dots = stage.points(labels=colours[:, self.spans[stage.rows, 0]])
        caption = self.caption("grey rows have yet to merge")
        main = Plot("Clusters merging", [], stage.layout(), [], [dots], caption)
        labels = [wording.counted(left, "cluster") for left in counts]
        timeline = Timeline(labels, opens=counts.index(k))
        dendrogram = self.dendrogram(np.array(counts), colours)
        return self.arranged(main, dendrogram, self.sizes(), timeline, STACKED_LEFT)

    def dendrogram(self, counts: Ints, colours: Ints) -> Plot:
        """The last merges, with distance across, so that a click picks a cut."""
        n, spans = self.n, self.spans
        drawn = np.arange(max(0, n - 1 - MOST_LINKS), n - 1)
        pairs, heights = self.children[drawn], np.append(np.zeros(n), self.result.merges[:, 2])
        tips = np.setdiff1d(pairs, n + drawn) if n > 1 else np.zeros(1, dtype=np.intp)
        tips = tips[spans[tips, 0].argsort()]
        across: Floats = heights.copy()
        across[tips] = 0
        up = np.full(2 * n - 1, np.nan)
        up[tips] = np.arange(len(tips))
        for merge, pair in zip(drawn, pairs, strict=True):
            up[n + merge] = up[pair].mean()
        gap, (a, b) = np.full(len(drawn), np.nan), pairs.T
        x = np.column_stack([across[a], heights[n + drawn], heights[n + drawn], across[b], gap])
        y = np.column_stack([up[a], up[a], up[b], up[b], gap]).ravel()

        done = n - counts
        data = [
            {"x": x.ravel(), "y": y, "mode": "lines", "line": {"color": style.FAINT, "width": 1}}
        ]
        tracks, hues = [], colours[:, spans[n + drawn, 0]] % len(PALETTE)
        for hue in np.unique(hues):
            merged = (hues == hue) & (drawn < done[:, None])
            shown = np.where(merged[:, :, None], x, np.nan).reshape(len(counts), -1)
            tracks.append(Track(len(data), "x", Coarse(shown)))
            data.append({"y": y, "mode": "lines", "line": {"color": colour(hue), "width": 1.8}})
        last = np.where(done > 0, heights[n + done - 1], 0)
        cuts = (last + heights[np.minimum(n + done, 2 * n - 2)]) / 2 * (done > 0)
        tracks.append(Track(len(data), "x", np.column_stack([cuts, cuts])))
        dashes = {"color": style.INK, "dash": "dash", "width": 1.2}
        data.append({"y": [-1, len(tips)], "mode": "lines", "line": dashes})
        cursor = Cursor(
            np.column_stack([cuts, np.full(len(cuts), -1.0)]), [f"k = {c:,}" for c in counts]
        )

        ticks: Figure = {"showticklabels": False}
        if n <= MOST_NAMED_LEAVES:
            rows = [str(row + 1) for row in self.run.inputs.table_rows[tips]]
            ticks = {"tickvals": up[tips], "ticktext": rows, "tickfont": {"size": 10}}
        layout = style.layout(
            style.axis("distance at the merge", range=style.padded(0, heights.max(), 0.02)),
            style.axis(
                "row" * (n <= MOST_NAMED_LEAVES), range=[len(tips), -1], showgrid=False, **ticks
            ),
            dragmode=False,
            hovermode=False,
        )
        caption = f"the last {len(drawn)} merges; " * (len(drawn) < n - 1) + "click to try a cut"
        return Plot("Dendrogram", data, layout, tracks, [cursor], caption)
