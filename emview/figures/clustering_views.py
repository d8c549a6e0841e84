"""The views of clustering methods."""

from emview.figures.prototype_kinds import FuzzyView, KernelView, LVQView, MedoidView, ModeView
from emview.figures.prototype_view import PrototypeView
from emview.figures.view import View

VIEWS: dict[str, type[View]] = {
    "prototypes": PrototypeView,
    "medoids": MedoidView,
    "modes": ModeView,
    "fuzzy": FuzzyView,
    "kernel": KernelView,
    "lvq": LVQView,
}
