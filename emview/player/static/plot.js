// One Plotly figure, with tracks that change its attributes and marks drawn over it.

import { NEUTRAL } from "./colours.js";
import { element, nextPaint } from "./dom.js";
import { asTraces, paint, resolve } from "./marks.js";
import { at } from "./payload.js";
import { Pointer } from "./pointer.js";

let webgl;
function hasWebGL() {
  if (webgl === undefined) {
    const context = document.createElement("canvas").getContext("webgl");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    webgl = Boolean(context);
  }
  return webgl;
}

function assign(target, path, value) {
  const keys = path.split(/[.[\]]+/).filter(Boolean);
  const last = keys.pop();
  keys.reduce((node, key) => (node[key] ??= {}), target)[last] = value;
}

/** A copy for Plotly to write in, with the colour named "ink" following the theme. */
function themed(value, ink) {
  if (value === "var(--ink)") return ink;
  if (Array.isArray(value)) return value.map((item) => themed(item, ink));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, themed(item, ink)]));
}

/** Plotly would render the tags in a name. */
function asText(text) {
  return text.replace(/[&<>$]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export class Plot {
  constructor(player) {
    this.player = player;
    this.frame = element("div", "em-frame");
    this.graph = element("div", "em-graph");
    this.canvas = element("canvas", "em-marks");
    this.notice = element("p", "em-notice");
    this.frame.append(this.graph, this.canvas, this.notice);
    this.pointer = new Pointer(this);
    this.observer = new ResizeObserver(() => this.resize());
    this.observer.observe(this.frame);
    this.graph.addEventListener("pointerdown", () => {
      this.pressed = true;
      window.addEventListener("pointerup", () => {
        this.pressed = false;
        setTimeout(() => this.show(), 50);
      }, { once: true });
    }, true);
  }

  async load(panel, sameView) {
    const view = sameView ? this.view() : {};
    this.panel = panel;
    this.stroke = null;
    this.ready = false;
    this.solid = "scene" in panel.layout;
    this.frame.classList.toggle("em-seekable", panel.marks.some((mark) => mark.kind === "cursor"));
    this.frame.classList.toggle("em-drawable", panel.drawable);
    const missing = this.solid && !hasWebGL();
    this.notice.textContent = missing ? "The 3-D view needs WebGL, which is switched off or missing in this browser. The other views work without it." : "";
    if (missing) return this.player.Plotly.purge(this.graph);
    // Let the flat plots reach the screen before the slow 3-D one starts.
    if (this.solid) await nextPaint();
    if (this.panel !== panel) return;

    const { Plotly, theme } = this.player;
    const { data, layout } = themed({ data: panel.data, layout: panel.layout }, theme.ink);
    this.shown = new Map();
    for (const [track, value] of this.changes()) {
      assign(track.trace === null ? layout : data[track.trace], track.attribute, value);
    }
    for (const [path, value] of Object.entries(view)) assign(layout, path, value);
    Object.assign(layout, this.size(), {
      font: { family: theme.font, size: 12, color: theme.ink },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: NEUTRAL, activecolor: theme.accent },
    });
    // On a touch screen a swipe should scroll the page. The toolbar still offers zoom and pan.
    if (!this.solid && matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
    await Plotly.react(this.graph, data, layout, this.config());
    if (this.panel !== panel) return;
    if (sameView) this.restoreHome();
    for (const event of ["plotly_afterplot", "plotly_relayouting"]) {
      this.graph.removeAllListeners(event);
      this.graph.on(event, () => this.paint());
    }
    this.ready = true;
    this.resize();
    this.show();
  }

  size() {
    return { width: Math.max(this.frame.clientWidth, 50), height: Math.max(this.frame.clientHeight, 50) };
  }

  resize() {
    const size = this.size();
    const { layout } = this.graph;
    if (!this.ready || !this.frame.clientWidth) return;
    if (size.width !== layout.width || size.height !== layout.height) this.player.Plotly.relayout(this.graph, size);
  }

  /** The zoom and the camera, where the user has changed them. */
  view() {
    const { layout, _fullLayout: full } = this.graph;
    if (!layout || !full) return {};
    if (full.scene?._scene) return { "scene.camera": full.scene._scene.getCamera() };
    const moved = (axis) => this.panel.layout[axis]?.range && String(layout[axis]?.range) !== String(this.panel.layout[axis].range);
    return Object.fromEntries(["xaxis", "yaxis"].filter(moved).map((axis) => [`${axis}.range`, [...layout[axis].range]]));
  }

  /** Plotly would take a carried-over zoom for the view that a double click goes back to. */
  restoreHome() {
    for (const name of ["xaxis", "yaxis"]) {
      const [axis, range] = [this.graph._fullLayout[name], this.panel.layout[name]?.range];
      if (axis && range) [axis._rangeInitial0, axis._rangeInitial1] = range;
    }
  }

  config() {
    const { Icons } = this.player.Plotly;
    const save = (format, icon) => ({ name: format, title: `Save as ${format.toUpperCase()}`, icon, click: () => this.save(format) });
    const tools = this.solid ? ["resetCameraLastSave3d"] : ["zoom2d", "pan2d", "resetScale2d"];
    const still = this.panel.layout.dragmode === false;
    this.buttons ??= [save("png", Icons.camera), save("svg", Icons.disk)];
    return { displaylogo: false, showTips: false, scrollZoom: false, doubleClick: "reset", modeBarButtons: still ? [this.buttons] : [tools, this.buttons] };
  }

  save(format) {
    const { Plotly, theme, position } = this.player;
    let data = [...this.graph.data, ...asTraces(resolve(this.panel.marks, position, theme))];
    const layout = { ...this.graph.layout, paper_bgcolor: theme.paper };
    layout.title = { text: asText(this.panel.title), x: 0.01, font: { size: 14 } };
    layout.margin = { ...layout.margin, t: (layout.margin?.t ?? 0) + 32 };
    // On screen, the table beside the chart says which colour is which.
    const coloured = this.panel.marks.find((mark) => mark.rows && (mark.shares ?? mark.labels));
    const names = coloured ? (coloured.names ?? this.player.scene.names).slice(0, 20) : [];
    if (names.length && !layout.showlegend) {
      const key = (name, j) => ({ x: [null], y: [null], mode: "markers", name: asText(name), marker: { color: theme.palette.of(j), size: 9 } });
      data = [...data.map((trace) => ({ ...trace, showlegend: false })), ...names.map(key)];
      layout.showlegend = true;
    }
    const filename = this.panel.title.replace(/[^\p{L}\p{N}]+/gu, "-").toLowerCase() || "chart";
    return Plotly.downloadImage({ data, layout }, { format, filename, ...this.size(), scale: format === "png" ? 3 : 1 });
  }

  /** The tracks that are behind the player's position, with their new values. */
  changes() {
    const { position, theme } = this.player;
    return this.panel.tracks.flatMap((track) => {
      const slot = Math.min(track.clock === "assigned" ? position.assigned : position.slot, track.values.length - 1);
      if (this.shown.get(track) === slot) return [];
      this.shown.set(track, slot);
      const value = at(track.values, slot);
      if (!track.blend) return [[track, themed(value, theme.ink)]];
      return [[track, slot < 0 ? NEUTRAL : theme.palette.blended(value)]];
    });
  }

  show() {
    if (!this.ready) return;
    if (!this.solid) {
      this.restyle();
      return this.paint();
    }
    // 3-D drops frames sooner than hold the flat plots back, and a restyle would end a rotation.
    if (this.pressed || this.waiting) return;
    this.waiting = setTimeout(() => {
      const began = performance.now();
      const changed = this.ready && !this.pressed && this.restyle();
      requestAnimationFrame(() => {
        if (changed) this.restUntil = performance.now() + 3 * (performance.now() - began);
        this.waiting = null;
        if (changed) this.show();
      });
    }, Math.max(0, (this.restUntil ?? 0) - performance.now()));
  }

  restyle() {
    const changes = this.changes();
    if (!changes.length) return false;
    const traces = [...new Set(changes.map(([track]) => track.trace).filter((trace) => trace !== null))];
    const [styles, layout] = [{}, {}];
    for (const [{ trace, attribute }, value] of changes) {
      if (trace === null) layout[attribute] = value;
      else (styles[attribute] ??= traces.map(() => undefined))[traces.indexOf(trace)] = value;
    }
    if (this.solid) this.graph.layout.scene.camera = this.view()["scene.camera"];
    this.player.Plotly.update(this.graph, styles, layout, traces);
    return true;
  }

  /** The plotting area in pixels, and conversions to and from the data's coordinates. */
  axes() {
    const { xaxis: x, yaxis: y } = this.graph._fullLayout ?? {};
    if (!x?._length || this.solid) return null;
    const [[x0, x1], [y0, y1]] = [x, y].map((axis) => axis.range.map(axis.r2l));
    const [left, top, width, height] = [x._offset, y._offset, x._length, y._length];
    return {
      left, top, width, height,
      toX: (value) => left + ((value - x0) / (x1 - x0)) * width,
      toY: (value) => top + ((y1 - value) / (y1 - y0)) * height,
      fromX: (pixel) => x0 + ((pixel - left) / width) * (x1 - x0),
      fromY: (pixel) => y1 - ((pixel - top) / height) * (y1 - y0),
    };
  }

  paint() {
    const axes = this.axes();
    const { canvas, panel, stroke } = this;
    const { position, theme } = this.player;
    canvas.hidden = !axes || !(panel.marks.length || panel.drawable);
    if (canvas.hidden) return;
    const ratio = window.devicePixelRatio;
    const [width, height] = Object.values(this.size()).map((size) => Math.round(size * ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.reset();
    context.scale(ratio, ratio);
    const edge = panel.marks.every((mark) => mark.kind === "cursor") ? 7 : 0;
    context.rect(axes.left - edge, axes.top - edge, axes.width + 2 * edge, axes.height + 2 * edge);
    context.clip();
    const shapes = resolve(panel.marks, position, theme);
    if (stroke) shapes.push({ ...stroke, dots: true, size: 6, colours: stroke.x.map(() => theme.accent) });
    paint(context, shapes, axes.toX, axes.toY, { ...theme, ...this.size() });
  }

  destroy() {
    this.ready = false;
    this.panel = null;
    this.observer.disconnect();
    this.player.Plotly.purge(this.graph);
  }
}
