// Plays a scene that Python described. It knows nothing of models and computes no statistics.

import { Palette } from "./colours.js";
import { Controls } from "./controls.js";
import { element } from "./dom.js";
import { unpack } from "./payload.js";
import { Plot } from "./plot.js";
import { Table } from "./table.js";

const PANELS = { plot: Plot, table: Table };
const STEP_MS = 200; // At speed 1.
const GLIDE_MS = 350; // For a single step.

export class Player {
  constructor(Plotly, send = () => {}) {
    this.Plotly = Plotly;
    this.send = send;
    this.panels = new Map();
    this.controls = new Controls(this);
    this.grid = element("div", "em-grid");
    this.note = element("p", "em-note");
    this.root = element("div", "em-player");
    this.root.tabIndex = 0;
    this.root.player = this;
    this.root.append(this.controls.bar, this.grid, this.note);
    this.root.addEventListener("keydown", (event) => this.controls.press(event));
  }

  get last() {
    return this.scene.timeline.labels.length - 1;
  }

  /** Show these bytes. Loading the same scene again changes nothing but the theme. */
  async load(bytes) {
    const scene = unpack(bytes);
    const previous = this.scene;
    const theme = this.readTheme(scene);
    if (previous?.id === scene.id && this.theme.ink === theme.ink) return;
    Object.assign(this, { scene, theme, playing: false });
    cancelAnimationFrame(this.animation);
    // Another view of the same run stays at its step; a new run opens finished.
    const stays = scene.run && previous?.run === scene.run && previous.timeline.labels.length === this.last + 1;
    const slot = stays ? this.position.slot : (scene.timeline.opens ?? this.last);
    this.position = { slot, assigned: stays ? this.position.assigned : slot, from: slot, progress: 1 };
    this.root.dataset.scene = "";
    this.root.classList.toggle("em-fills", scene.height === null);
    this.root.style.setProperty("--height", scene.height === null ? "" : `${scene.height}px`);
    this.grid.style.setProperty("--areas", scene.areas.map((row) => `"${row}"`).join(" "));
    this.grid.style.setProperty("--columns", scene.columns);
    this.grid.style.setProperty("--rows", scene.rows);
    this.controls.load(scene.timeline);
    this.showStatus();
    const loads = this.arrange(scene).map(([view, panel]) => view.load(panel, previous?.view === scene.view));
    await loads[0];
    this.root.dispatchEvent(new Event("em-drawn", { bubbles: true }));
    await Promise.all(loads);
    if (this.scene === scene) this.root.dataset.scene = scene.id;
  }

  readTheme(scene) {
    const style = getComputedStyle(this.root);
    const [paper, accent] = ["--paper", "--accent"].map((name) => style.getPropertyValue(name).trim());
    return { ink: style.color, paper, accent, font: style.fontFamily, palette: new Palette(scene.palette) };
  }

  /** Put a box for each panel in the grid. Boxes are reused, so that nothing flickers. */
  arrange(scene) {
    const before = this.panels;
    this.panels = new Map();
    const pairs = Object.entries(scene.panels).map(([area, panel], order) => {
      const key = `${area} ${panel.kind} ${Boolean(panel.layout?.scene)}`;
      const box = before.get(key) ?? this.newBox(panel.kind, area);
      before.delete(key);
      this.panels.set(key, box);
      box.node.style.order = order;
      box.node.classList.toggle("em-short", panel.short);
      box.title.textContent = panel.title;
      const hint = panel.marks?.some((mark) => mark.draggable) && "drag a ◇ to refit";
      box.caption.textContent = [panel.caption, hint].filter(Boolean).join("; ");
      box.title.parentNode.title = [panel.title, box.caption.textContent].filter(Boolean).join(": ");
      return [box.view, panel];
    });
    for (const { view, node } of before.values()) {
      view.destroy();
      node.remove();
    }
    return pairs;
  }

  newBox(kind, area) {
    const [node, header, title, caption] = [element("section", "em-panel"), element("header"), element("b"), element("span")];
    const view = new PANELS[kind](this);
    node.style.setProperty("--area", area);
    node.dataset.area = area;
    header.append(title, caption);
    node.append(header, view.frame);
    this.grid.append(node);
    return { node, title, caption, view };
  }

  showStatus() {
    this.controls.show();
    this.note.textContent = this.scene.timeline.notes[this.position.slot] ?? "";
  }

  show() {
    this.showStatus();
    for (const { view } of this.panels.values()) view.show();
  }

  /** Go to a slot. `assigned` is one less between the two halves of a step. */
  moveTo(slot, assigned, duration = 0, then = null) {
    cancelAnimationFrame(this.animation);
    const glides = slot !== this.position.slot && duration > 60 && !matchMedia("(prefers-reduced-motion)").matches;
    const position = (this.position = { slot, assigned, from: this.position.slot, progress: glides ? 0 : 1 });
    const began = performance.now();
    const tick = () => {
      if (!this.root.isConnected) this.playing = false;
      const progress = Math.min(1, (performance.now() - began) / duration || 0);
      if (glides) position.progress = progress;
      if (progress === 1 && then && this.playing) return then();
      if (glides || progress === 1) this.show();
      if (progress < 1) this.animation = requestAnimationFrame(tick);
    };
    this.show();
    if (duration) this.animation = requestAnimationFrame(tick);
  }

  jump(slot) {
    this.playing = false;
    this.moveTo(slot, slot);
  }

  /** One half-step, or one step where the timeline has no halves. */
  step(direction) {
    const { slot, assigned } = this.position;
    const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
    this.playing = false;
    if (!this.scene.timeline.halves) {
      const next = clamp(slot + direction, 0, this.last);
      return this.moveTo(next, next, GLIDE_MS);
    }
    const half = clamp(slot + assigned + direction, -1, 2 * this.last);
    this.moveTo(Math.abs(Math.ceil(half / 2)), Math.floor(half / 2), GLIDE_MS);
  }

  toggle() {
    this.playing = !this.playing;
    if (!this.playing) return this.moveTo(this.position.slot, this.position.assigned);
    const advance = () => {
      const slot = this.position.slot + 1;
      this.playing = slot < this.last;
      this.moveTo(slot, slot, STEP_MS / Number(this.controls.speed.value), advance);
    };
    if (this.position.slot < this.last) return advance();
    this.position.slot = 0;
    this.moveTo(0, 0, (2 * STEP_MS) / Number(this.controls.speed.value), advance);
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else this.root.requestFullscreen?.();
  }

  destroy() {
    cancelAnimationFrame(this.animation);
    for (const { view } of this.panels.values()) view.destroy();
    this.root.remove();
  }
}
