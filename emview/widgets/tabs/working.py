"""The Working tab."""

from emview.runs import Run

TITLE = "Working"


def applies(run: Run) -> bool:
    return False


def show(run: Run) -> None:
    raise NotImplementedError
