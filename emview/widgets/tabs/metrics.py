"""The Metrics tab."""

from emview.runs import Run

TITLE = "Metrics"


def applies(run: Run) -> bool:
    return False


def show(run: Run) -> None:
    raise NotImplementedError
