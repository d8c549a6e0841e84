"""How good the clusters are, against the labels and by their own shape."""

from emview.runs import Run
from emview.widgets.metric_sheet import metric_by_step, metric_sheet
from emview.widgets.outcome import judge_of
from emview.widgets.session import FIT

TITLE = "Metrics"


def applies(run: Run) -> bool:
    return True


def show(run: Run) -> None:
    judge = judge_of(run)
    metric_sheet(judge, run.labels, run.names(FIT.recipe.names), run.key, "fit")
    if run.iterates:
        metric_by_step(judge, run.trace, run.key, "fit")
