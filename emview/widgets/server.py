"""Settings of the whole server process, for which Streamlit has no option."""

import gc
import sys
from functools import cache

from starlette.formparsers import MultiPartParser


@cache
def prepare() -> None:
    """Call this before the first page runs."""
    # Starlette would put an upload of over 1 MB in a temporary file. Streamlit caps the size.
    MultiPartParser.spool_max_size = sys.maxsize
    # A busy fit then holds up messages to other visitors, and its own, for less long.
    sys.setswitchinterval(0.001)
    # Streamlit collects garbage after every run. Leave the libraries out of that.
    gc.freeze()
