"""The view of a mixture: densities for its Gaussian columns, probabilities for the others."""

from functools import cached_property

from emview.figures import density, discrete, histogram
from emview.figures.gaussians import StagedGaussians, gaussian_columns, gaussian_stage
from emview.figures.snapshots import Snapshots, shown_steps
from emview.figures.stage import Stage
from emview.figures.view import View
from emview.options import Option, Switch
from emview.player.scene import Scene

TRUTH = Switch(
    name="truth",
    label="Show the truth",
    default=False,
    help="Dashed lines show the mixture that made this data.",
)
WORDS = Switch(
    name="words",
    label="Words and counts",
    default=False,
    help="The fit uses every column. This shows those that cannot be drawn as a density.",
)


class MixtureView(View):
    @cached_property
    def _gaussian_names(self) -> list[str]:
        hidden = self.run.trace.method.redundant_columns
        return [self.run.inputs.columns[c] for c in gaussian_columns(self.run) if c not in hidden]

    @property
    def options(self) -> list[Option]:
        has_words = len(gaussian_columns(self.run)) < len(self.run.inputs.columns)
        if has_words:
            return [WORDS] if self._gaussian_names else []
        return [] if self.run.dataset.truth is None else [TRUTH]

    @property
    def axis_choices(self) -> list[str]:
        return (
            [] if WORDS in self.options and self.look.get("words") is True else self._gaussian_names
        )

    @cached_property
    def stage(self) -> Stage | None:
        return gaussian_stage(self.run, self.look) if self.axis_choices else None

    def scene(self) -> Scene:
        run, stage = self.run, self.stage
        if stage is None:
            snapshots = Snapshots(run.trace, shown_steps(run.trace, discrete.bytes_per_step(run.k)))
            pictures = discrete.pictures(run, snapshots, self.names)
            table = discrete.parameter_rows(run, snapshots, self.names)
        else:
            size = (histogram if stage.flat else density).bytes_per_step(stage, run.k)
            snapshots = Snapshots(run.trace, shown_steps(run.trace, size))
            staged = StagedGaussians(run, stage, snapshots)
            table = staged.table(self.names)
            if stage.flat:
                line = histogram.Histogram(staged)
                pictures = line.curves(self.look), line.responsibilities()
            else:
                plane = density.Density(staged)
                pictures = plane.contours(self.look), plane.surface()
        return self.quartered((*pictures, snapshots.curve(), table), snapshots.timeline())
