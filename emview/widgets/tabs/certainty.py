"""The How sure tab."""

from emview.runs import Run

TITLE = "How sure"


def applies(run: Run) -> bool:
    return False


def show(run: Run) -> None:
    raise NotImplementedError
