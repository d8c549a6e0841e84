"""The player and a scene as one HTML file that needs no network."""

import base64
import html
import json
import re
from dataclasses import replace

from emview.player import PLOTLY_JS, STATIC
from emview.player.payload import pack
from emview.player.scene import Scene, undraggable

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'unsafe-inline' 'unsafe-eval' data: blob:">
<title>{title}</title>
<style>{style}</style>
<h1>{title}</h1>
<main id="player"></main>
{below}
<script>{plotly}</script>
<script type="importmap">{modules}</script>
<script type="module">
import {{ Player }} from "player.js";
const player = new Player(window.Plotly);
const bytes = Uint8Array.from(atob("{scene}"), (character) => character.charCodeAt(0));
document.getElementById("player").append(player.root);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => player.load(bytes));
player.root.focus({{ preventScroll: true, focusVisible: false }});
player.load(bytes);
</script>
</html>
"""


def standalone(scene: Scene, title: str, below: str = "") -> bytes:
    """title is text. below is HTML to go under the player: escape users' text in it."""
    modules = {}
    for file in STATIC.glob("*.js"):
        # Modules in data: addresses cannot import by relative path, so they go by bare name.
        source = re.sub(r'from "\./', 'from "', file.read_text(encoding="utf-8"))
        modules[file.name] = f"data:text/javascript;base64,{_base64(source.encode())}"
    sheets = (STATIC / name for name in ("player.css", "standalone.css"))
    panels = {area: undraggable(panel) for area, panel in scene.panels.items()}
    return _PAGE.format(
        title=html.escape(title),
        style="".join(sheet.read_text(encoding="utf-8") for sheet in sheets),
        below=below,
        plotly=PLOTLY_JS.read_text(encoding="utf-8"),
        modules=json.dumps({"imports": modules}),
        scene=_base64(pack(replace(scene, panels=panels))),
    ).encode()


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
