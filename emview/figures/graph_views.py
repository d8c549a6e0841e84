"""Spectral and ensemble clustering: methods that first ask which rows go together."""

from dataclasses import replace

import numpy as np

from emcore import metrics
from emcore.clustering.ensemble import EnsembleClustering
from emcore.clustering.spectral import SpectralClustering
from emview import wording
from emview.figures import style
from emview.figures.cluster_stage import SHARES_MAP
from emview.figures.finished_view import STACKED_LEFT, FinishedView, dots_and_crosses
from emview.figures.reach_views import evenly
from emview.palette import NEUTRAL, colour
from emview.player.scene import Coarse, Figure, Plot, Scene, Timeline, Track

MOST_MAP_ROWS = 120
MOST_VOTES = 30


class SpectralView(FinishedView):
    @property
    def result(self) -> SpectralClustering:
        assert isinstance(self.run.result, SpectralClustering)
        return self.run.result

    def summary(self) -> str:
        clusters = wording.counted(self.run.k, "cluster")
        return f"Cut a graph of {self.setting('neighbours', 'neighbours a row')} into {clusters}."

    def scene(self) -> Scene:
        stage = self.stage
        dots = stage.points(labels=self.result.labels[None, stage.rows])
        main = Plot("Clusters", [], stage.layout(), [], [dots], self.caption())
        panels = main, self.embedding(), self.eigenvalues(), self.sizes()
        return self.with_remarks(self.quartered(panels, Timeline()))

    def embedding(self) -> Plot:
        stage, k = self.stage, self.result.embedding.shape[1]
        points = np.pad(self.result.embedding[stage.rows], [(0, 0), (0, max(0, 2 - k))])
        titles = "eigenvector 1", "eigenvector 2"
        if k > 2:
            points = points - points.mean(axis=0)
            points = points @ np.linalg.eigh(points.T @ points)[1][:, :-3:-1]
            titles = f"principal plane of {k} eigenvectors", ""
        # Rows in one piece of the graph all land on the same spot.
        places = points.T + np.random.default_rng(0).normal(0, 0.012, points.T.shape)
        axes = [
            style.axis(title, range=style.padded(along.min(), along.max()))
            for title, along in zip(titles, places, strict=True)
        ]
        labels = self.result.labels[None, stage.rows]
        dots = stage.points(places=places[None], labels=labels, flat=False)
        layout = style.layout(axes[0], axes[1], hovermode=False)
        return Plot("Embedding", [], layout, [], [dots], "what k-means is given, slightly jittered")

    def eigenvalues(self) -> Plot:
        values, k = np.maximum(self.result.eigenvalues, 0), self.run.k
        trace = {
            "x": np.arange(len(values)) + 1,
            "y": values,
            "mode": "lines+markers",
            "line": {"color": style.FAINT},
            "marker": {"size": 8, "color": [style.INK] * k + [NEUTRAL] * (len(values) - k)},
            "hovertemplate": "%{y:.3g}<extra></extra>",
        }
        layout = style.layout(
            style.axis(dtick=1 + k // 15),
            style.axis(nticks=4),
            margin={"l": 48, "r": 12, "t": 6, "b": 22},
            dragmode=False,
        )
        caption = f"a jump after the first {k} would support k = {k}"
        return Plot("Eigenvalues", [trace], layout, caption=caption, short=True)


class EnsembleView(FinishedView):
    @property
    def result(self) -> EnsembleClustering:
        assert isinstance(self.run.result, EnsembleClustering)
        return self.run.result

    def summary(self) -> str:
        votes, sizes = (
            self.result.votes.shape[1],
            [m.k for m in self.result.members if hasattr(m, "k")],
        )
        if self.run.options["voters"] == "methods":
            return self.found(f"the votes of {wording.counted(votes, 'method')}")
        return self.found(f"the votes of {votes} runs of k-means at k = {sizes[0]} to {sizes[-1]}")

    def scene(self) -> Scene:
        result, stage, count = self.result, self.stage, self.result.votes.shape[1]
        runs, final = evenly(count - 1, MOST_VOTES), result.labels[stage.rows]
        votes = [metrics.renumbered(final, result.votes[stage.rows, run]) for run in runs]
        marks = dots_and_crosses(stage, np.array([*votes, final]))
        main = Plot("Each vote, then the consensus", [], stage.layout(), [], marks, self.caption())
        labels = [f"Vote {run + 1} of {count}" for run in runs]
        if self.run.options["voters"] == "methods":
            options = self.run.entry.options(self.run.dataset)
            names = next(getattr(o, "choices", {}) for o in options if o.name == "members")
            labels = [names[member] for member in self.run.options["members"]]
        timeline = Timeline([*labels, "Consensus"])
        return self.arranged(main, self.agreement(runs), self.sizes(), timeline, STACKED_LEFT)

    def agreement(self, runs: np.ndarray) -> Plot:
        result, n = self.result, len(self.result.labels)
        rows = result.leaf_order[evenly(n - 1, MOST_MAP_ROWS)]
        so_far = [replace(result, votes=result.votes[rows, : run + 1]) for run in runs]
        shares = Coarse(np.array([partial.co_association() for partial in so_far]))
        hover = {"hovertemplate": "together in %{z:.0%} of the votes<extra></extra>"}
        m = len(rows)
        strip = {
            "type": "bar",
            "y": np.full(m, -0.03 * m),
            "base": -0.5 - 0.01 * m,
            "width": 1,
            "marker": {"color": [colour(j) for j in result.labels[rows]], "line": {"width": 0}},
            "hoverinfo": "skip",
        }
        bare: Figure = {"showticklabels": False, "showgrid": False}
        layout = style.layout(
            style.axis("rows, grouped by consensus", range=[-0.5, m - 0.5], **bare),
            style.axis(range=[m - 0.5, -0.5 - 0.04 * m], **bare),
            margin={"l": 12, "r": 12, "t": 8, "b": 28},
        )
        caption = "deeper where more votes put two rows together" + f"; {m} rows" * (m < n)
        data = [SHARES_MAP | hover, strip]
        return Plot("Co-association", data, layout, [Track(0, "z", shares)], caption=caption)
