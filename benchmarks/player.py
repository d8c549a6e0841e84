"""The 2-D player against Plotly's own frames: 5,000 points, k=4, 50 steps."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.browsing import driver
from benchmarks.timing import Result
from emview import runs
from emview.figures.views import view_of
from emview.player.standalone import standalone
from emview.recipe import Recipe

# Both draw the same contours, points, ellipses and trails, and wait for the screen each frame.
_RACE = """async () => {
  const { player } = document.querySelector(".em-player");
  const { asTraces, resolve } = await import("marks.js");
  const { view } = [...player.panels.values()][0];
  const perFrame = async (draw) => {
    const began = performance.now();
    for (let slot = 0; slot <= player.last; slot++) {
      await draw(slot);
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - began) / (player.last + 1);
  };
  const mine = await perFrame((slot) => player.jump(slot));
  const frames = [];
  for (let slot = 0; slot <= player.last; slot++) {
    player.jump(slot);
    const marks = asTraces(resolve(view.panel.marks, player.position, player.theme));
    frames.push({ name: `${slot}`, data: [{ ...view.graph.data[0] }, ...marks] });
  }
  const graph = document.createElement("div");
  document.body.prepend(graph);
  await Plotly.newPlot(graph, { data: frames[0].data, layout: { ...view.graph.layout }, frames });
  const options = { frame: { duration: 0, redraw: true }, transition: { duration: 0 } };
  return [mine, await perFrame((slot) => Plotly.animate(graph, [`${slot}`], options))];
}"""


def run() -> Iterator[Result]:
    recipe = Recipe("synthetic", {"n": 5000, "clusters": 4}, options={"k": 4})
    recipe = replace(recipe, start={"strategy": "random_rows"}, stopping={"tol": 0, "max_iter": 50})
    scene = view_of(runs.fit(recipe, runs.load(recipe)), recipe).scene()
    flat = replace(scene, panels={area: p for area, p in scene.panels.items() if area != "side"})
    with tempfile.TemporaryDirectory() as folder, driver.chromium(webgl=False) as browser:
        file = Path(folder) / "player.html"
        file.write_bytes(standalone(flat, "Player"))
        mine, theirs = driver.Visitor(browser, file.as_uri()).page.evaluate(_RACE)
    measured = f"{mine:.0f} ms; Plotly's frames {theirs:.0f} ms; {theirs / mine:.1f}×"
    yield Result("One frame, without a graphics card", measured, "3×", theirs / mine >= 3)
