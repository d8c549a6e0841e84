"""The views that catalog rows name."""

from emview.figures import clustering_views
from emview.figures.mixture_view import MixtureView
from emview.figures.view import View
from emview.recipe import Recipe
from emview.runs import Run

VIEWS: dict[str, type[View]] = {"mixture": MixtureView, **clustering_views.VIEWS}


def view_of(run: Run, recipe: Recipe) -> View:
    return VIEWS[run.entry.view](run, recipe.look, run.names(recipe.names))
