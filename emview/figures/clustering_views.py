"""The views of clustering methods."""

from emview.figures.view import View

VIEWS: dict[str, type[View]] = {}
