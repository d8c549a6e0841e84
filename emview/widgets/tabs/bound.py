"""The Bound tab."""

from emview.runs import Run

TITLE = "Bound"


def applies(run: Run) -> bool:
    return False


def show(run: Run) -> None:
    raise NotImplementedError
