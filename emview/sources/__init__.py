"""The built-in data. A source's key is stored in share links, so it never changes."""

from emview.sources import classic, discrete, synthetic, watermelon
from emview.sources.source import Dataset, Preset, Source

SOURCES: dict[str, Source] = {
    "watermelon": watermelon.WATERMELON,
    "faithful": classic.FAITHFUL,
    "iris": classic.IRIS,
    "crabs": classic.CRABS,
    "two_gaussians": synthetic.TWO_GAUSSIANS,
    "four_gaussians": synthetic.FOUR_GAUSSIANS,
    **discrete.SOURCES,
    "synthetic": synthetic.SYNTHESIZER,
}

__all__ = ["SOURCES", "Dataset", "Preset", "Source"]
