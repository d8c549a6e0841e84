// What the pointer does on a flat plot: hover over points, drag starts, seek, and draw strokes.

import { element, swatch } from "./dom.js";
import { at } from "./payload.js";

const REACH = 14; // Pixels.

export class Pointer {
  constructor(plot) {
    this.plot = plot;
    this.tip = element("div", "em-tip");
    this.tip.hidden = true;
    plot.frame.append(this.tip);
    const { frame } = plot;
    frame.addEventListener("pointerdown", (event) => this.down(event), true);
    frame.addEventListener("pointermove", (event) => this.move(event), true);
    frame.addEventListener("pointerup", () => this.up(), true);
    frame.addEventListener("pointercancel", () => this.cancel(), true);
    frame.addEventListener("pointerleave", () => (this.tip.hidden = true));
    // Plotly starts its zoom box on these, so keep them from it during our own gestures.
    for (const type of ["mousedown", "touchstart"]) {
      frame.addEventListener(type, (event) => {
        if (!this.gesture) return;
        event.stopPropagation();
        event.preventDefault();
      }, { capture: true, passive: false });
    }
  }

  marks(kind) {
    return this.plot.panel.marks.filter((mark) => mark.kind === kind);
  }

  /** The pointer in pixels and in data coordinates, or null before the axes exist. */
  locate(event) {
    const axes = this.plot.axes();
    if (!axes || event.target.closest(".modebar")) return null;
    const box = this.plot.frame.getBoundingClientRect();
    const [left, top] = [event.clientX - box.left, event.clientY - box.top];
    const inside = left >= axes.left && left <= axes.left + axes.width && top >= axes.top && top <= axes.top + axes.height;
    const distance = (x, y) => Math.hypot(axes.toX(x) - left, axes.toY(y) - top);
    return { left, top, inside, distance, place: [axes.fromX(left), axes.fromY(top)] };
  }

  handleAt({ distance }) {
    const mark = this.marks("centres").find((centres) => centres.draggable);
    const gaps = mark ? at(mark.places, 0).map(([x, y]) => distance(x, y)) : [];
    const gap = Math.min(...gaps);
    return gap < REACH ? { mark, index: gaps.indexOf(gap) } : null;
  }

  down(event) {
    const where = this.locate(event);
    if (!where?.inside || event.button !== 0) return;
    const handle = this.handleAt(where);
    const [cursor] = this.marks("cursor");
    if (handle) this.gesture = this.dragging(handle, where);
    else if (this.plot.panel.drawable) this.gesture = this.drawing();
    else if (cursor) this.gesture = this.seeking(cursor);
    else return this.hover(where);
    this.tip.hidden = true;
    this.plot.frame.setPointerCapture(event.pointerId);
    this.gesture.move(where);
  }

  move(event) {
    const where = this.locate(event);
    if (where && this.gesture) this.gesture.move(where);
    else if (where && !event.buttons) this.hover(where);
  }

  up() {
    this.gesture?.end?.();
    this.gesture = null;
  }

  cancel() {
    this.gesture = null;
    for (const mark of this.marks("centres")) mark.held = null;
    this.plot.stroke = null;
    this.plot.paint();
  }

  dragging({ mark, index }, origin) {
    return {
      move: (where) => {
        if (!mark.held && where.distance(...origin.place) < 3) return;
        mark.held = { index, place: where.place };
        this.plot.paint();
      },
      end: () => {
        if (mark.held?.index === index) this.plot.player.send({ kind: "drag", ...mark.held });
      },
    };
  }

  drawing() {
    const stroke = (this.plot.stroke = { x: [], y: [] });
    return {
      move: ({ place, inside, distance }) => {
        if (!inside || distance(stroke.x.at(-1), stroke.y.at(-1)) < 6) return;
        stroke.x.push(place[0]);
        stroke.y.push(place[1]);
        this.plot.paint();
      },
      end: () => this.plot.player.send({ kind: "stroke", ...stroke }),
    };
  }

  seeking(cursor) {
    const places = Array.from({ length: cursor.places.length }, (_, slot) => at(cursor.places, slot)[0]);
    return {
      move: ({ place }) => {
        const gaps = places.map((x) => Math.abs(x - place[0]));
        this.plot.player.jump(gaps.indexOf(Math.min(...gaps)));
      },
    };
  }

  hover(where) {
    const handle = where.inside && this.handleAt(where);
    this.plot.frame.classList.toggle("em-grab", Boolean(handle));
    const lines = where.inside ? this.describe(where) : [];
    if (handle) lines.push(element("div", "em-hint", `Drag to move start ${handle.index + 1}`));
    this.tip.hidden = !lines.length;
    if (!lines.length) return;
    this.tip.replaceChildren(...lines);
    const { clientWidth, clientHeight } = this.plot.frame;
    const beside = (start, size, room) => Math.max(0, start + 14 + size > room ? start - 14 - size : start + 14);
    this.tip.style.left = `${beside(where.left, this.tip.offsetWidth, clientWidth)}px`;
    this.tip.style.top = `${beside(where.top, this.tip.offsetHeight, clientHeight)}px`;
  }

  /** The row and the shares of the point under the pointer. */
  describe({ distance }) {
    const { position, theme, scene } = this.plot.player;
    let nearest = { gap: REACH };
    for (const mark of this.marks("points").filter((points) => points.rows)) {
      const [x, y] = at(mark.places, position.slot);
      for (let i = 0; i < x.length; i++) {
        const gap = distance(x[i], y[i]);
        if (gap < nearest.gap) nearest = { gap, mark, i, x: x[i], y: y[i] };
      }
    }
    const { mark, i, x, y } = nearest;
    if (!mark) return [];
    const shown = (mark.flat ? [x] : [x, y]).map((value) => Number(value.toPrecision(Math.abs(value) < 1e5 ? 5 : 12)));
    const lines = [element("div", "em-strong", `Row ${mark.rows[i] + 1}`), element("div", "em-hint", shown.join(", "))];
    const line = (j, value) => {
      const row = element("div", "em-share");
      const name = j < 0 ? "No cluster" : (mark.names ?? scene.names)[j] ?? `Cluster ${j + 1}`;
      row.append(swatch(theme.palette.of(j)), element("span", "", name), element("b", "", value));
      return row;
    };
    if (position.assigned < 0) return lines;
    if (mark.labels) return [...lines, line(at(mark.labels, position.assigned)[i], "")];
    const shares = mark.shares ? at(mark.shares, position.assigned).map((row, j) => [j, row[i]]) : [];
    const largest = shares.length > 6 ? shares.sort((a, b) => b[1] - a[1]).slice(0, 6) : shares;
    return [...lines, ...largest.map(([j, share]) => line(j, share.toFixed(3)))];
  }
}
