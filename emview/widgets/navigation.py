"""The pages, and what runs before each."""

import threading

import streamlit as st

from emview.sources.source import SITE
from emview.widgets import server, session, text

PAGES = {
    "fit": ":material/play_circle:",
    "data": ":material/table:",
    "choose": ":material/tune:",
    "compare": ":material/grid_view:",
    "sequences": ":material/timeline:",
    "lessons": ":material/school:",
}

# Streamlit's margins are made for documents. These leave room for the player on a laptop.
STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.8rem 1.5rem 3rem; }
[data-testid="stMainBlockContainer"] > [data-testid="stVerticalBlock"] { gap: 0.6rem; }
[data-testid="stSidebarHeader"] { height: 2.6rem; margin-bottom: 0; }
[data-testid="stSidebarUserContent"] { padding-bottom: 2rem; }
[data-testid="stSidebar"] [data-testid="stVerticalBlock"] { gap: 0.5rem; }
[data-testid="stSidebar"] [data-testid="stColumn"] { min-width: 0; }
[data-testid="stSidebarContent"] { padding-inline: 0.6rem; }
[data-testid="stSidebar"] [data-testid="stFileUploaderDropzone"] {
  flex-direction: row; align-items: center; padding: 0.4rem;
}
.st-key-heading { min-height: 2.5rem; }
.st-key-headline { row-gap: 0.5rem; }
[data-testid="stMetricValue"] { font-size: 1.35rem; }
/* Long work shows its own progress. For the rest, fading and a running icon only flicker. */
[data-stale="true"] { opacity: 1 !important; transition: none !important; }
[data-testid="stStatusWidgetRunningIcon"] { display: none; }
/* The grid's own download would write cells that a spreadsheet runs as formulas. */
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
@media (max-width: 640px) { [data-testid="stMainBlockContainer"] { padding-inline: 0.7rem; } }
</style>"""

_running = threading.local()


def path(page: str) -> str:
    """What st.switch_page and st.page_link take."""
    return str(SITE / "pages" / f"{page}.py")


def run() -> None:
    server.prepare()
    # A Material icon here would be fetched from another host.
    st.set_page_config(
        page_icon=str(SITE / "data" / "icon.svg"), layout="wide", initial_sidebar_state=304
    )
    pages = [
        st.Page(path(name), title=name.capitalize(), icon=icon, default=name == "fit")
        for name, icon in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · EM Explorer")
    st.logo(str(SITE / "data" / "logo.svg"), size="large")
    st.html(STYLE)
    _running.page = True
    try:
        page.run()
    finally:
        _running.page = False


def begin(*workspaces: session.Workspace) -> str | None:
    """Every page starts with this. The address holds the recipes of the given workspaces.

    Returns the warning that it shows, if one was left for the page.
    """
    if not getattr(_running, "page", False):
        # The first deep link on a fresh server runs the page without app.py.
        run()
        st.stop()
    for workspace in workspaces:
        workspace.follow_address()
    with st.container():  # Always there, so that what follows keeps its place.
        if message := st.session_state.pop("message", None):
            text.warning(message)
        if news := st.session_state.pop("news", None):
            text.info(news)
    return message
