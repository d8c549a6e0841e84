"""The player as a Streamlit component. Every chart in the app is one."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from emview.player import PLOTLY_JS, STATIC
from emview.player.payload import pack
from emview.player.scene import Scene

# The address of the first visit is the one that Streamlit finds its own files from, under any base
# path. Later ones may differ by a trailing slash.
_LOADER = f"""
const served = (path) => new URL(
  `component/{__name__}.${{path}}`, performance.getEntriesByType("navigation")[0].name
).href;
const plotly = served("plotly/{PLOTLY_JS.name}");
// Fetch the large file while the small modules load.
window.emPreload ??= document.head.appendChild(
  Object.assign(document.createElement("link"), {{ rel: "preload", as: "script", href: plotly }})
);
export default function (component) {{
  import(served("static/mount.js")).then(({{ mount }}) => mount(component, plotly));
}}
"""
_mount = st.components.v2.component("em_player", js=_LOADER, isolate_styles=False)


def play(
    scene: Scene | bytes, key: str, on_event: Callable[[dict[str, Any]], None] | None = None
) -> None:
    """Show a scene, or one that is already packed. on_event runs before the next rerun."""
    # These serve two folders as they are, which also works from a read-only install.
    declare_component("static", path=STATIC)
    declare_component("plotly", path=PLOTLY_JS.parent)

    def changed() -> None:
        if on_event and (event := st.session_state[key].get("event")):
            on_event(event)

    _mount(
        data=scene if isinstance(scene, bytes) else pack(scene), key=key, on_event_change=changed
    )
