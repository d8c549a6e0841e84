"""The view of a mixture with Gaussian columns."""

from functools import cached_property

from emview.figures import density, histogram
from emview.figures.gaussians import StagedGaussians, gaussian_columns, gaussian_stage
from emview.figures.snapshots import Snapshots, shown_steps
from emview.figures.stage import Stage
from emview.figures.view import View
from emview.player.scene import Scene


class MixtureView(View):
    @cached_property
    def stage(self) -> Stage:
        return gaussian_stage(self.run, self.look)

    @property
    def axis_choices(self) -> list[str]:
        hidden = self.run.trace.method.redundant_columns
        return [self.run.inputs.columns[c] for c in gaussian_columns(self.run) if c not in hidden]

    def scene(self) -> Scene:
        run, stage = self.run, self.stage
        size = (histogram if stage.flat else density).bytes_per_step(stage, run.k)
        snapshots = Snapshots(run.trace, shown_steps(run.trace, size))
        staged = StagedGaussians(run, stage, snapshots)
        if stage.flat:
            line = histogram.Histogram(staged)
            pictures = line.curves(self.look), line.responsibilities()
        else:
            plane = density.Density(staged)
            pictures = plane.contours(self.look), plane.surface()
        panels = (*pictures, snapshots.curve(), staged.table(self.names))
        return self.quartered(panels, snapshots.timeline())
