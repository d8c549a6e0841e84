"""The New data tab."""

from emview.runs import Run

TITLE = "New data"


def applies(run: Run) -> bool:
    return False


def show(run: Run) -> None:
    raise NotImplementedError
