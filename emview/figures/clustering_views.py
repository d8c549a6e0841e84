"""The views of clustering methods."""

from emview.figures.denclue_view import DENCLUEView
from emview.figures.graph_views import EnsembleView, SpectralView
from emview.figures.prototype_kinds import FuzzyView, KernelView, LVQView, MedoidView, ModeView
from emview.figures.prototype_view import PrototypeView
from emview.figures.reach_views import DBSCANView, OPTICSView
from emview.figures.tree_view import TreeView
from emview.figures.view import View

VIEWS: dict[str, type[View]] = {
    "prototypes": PrototypeView,
    "medoids": MedoidView,
    "modes": ModeView,
    "fuzzy": FuzzyView,
    "kernel": KernelView,
    "lvq": LVQView,
    "dbscan": DBSCANView,
    "optics": OPTICSView,
    "denclue": DENCLUEView,
    "agnes": TreeView,
    "spectral": SpectralView,
    "ensemble": EnsembleView,
}
