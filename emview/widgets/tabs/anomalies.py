"""The Anomalies tab."""

from emview.runs import Run

TITLE = "Anomalies"


def applies(run: Run) -> bool:
    return False


def show(run: Run) -> None:
    raise NotImplementedError
