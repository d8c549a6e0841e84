"""The Export tab."""

from emview.runs import Run

TITLE = "Export"


def applies(run: Run) -> bool:
    return False


def show(run: Run) -> None:
    raise NotImplementedError
