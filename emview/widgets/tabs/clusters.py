"""The Clusters tab."""

from emview.runs import Run

TITLE = "Clusters"


def applies(run: Run) -> bool:
    return False


def show(run: Run) -> None:
    raise NotImplementedError
