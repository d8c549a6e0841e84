"""What can be taken away from a fit. The names here are public, and docs/formats.md has them."""

from emview.exports.examples import example
from emview.exports.model_file import load_model
from emview.exports.saved import Applied, SavedModel

__all__ = ["Applied", "SavedModel", "example", "load_model"]
