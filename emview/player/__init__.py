"""The browser-side player: what it is told (scene), how (payload), and its JavaScript (static)."""

from pathlib import Path

import plotly

STATIC = Path(__file__).parent / "static"
PLOTLY_JS = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
