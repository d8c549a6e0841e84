// Marks are drawn on a canvas over Plotly's axes, many times faster than Plotly restyles them.
// Each kind resolves to plain dots and lines in data coordinates, for the canvas and for export.

import { NEUTRAL } from "./colours.js";
import { at } from "./payload.js";

const CIRCLE = Array.from({ length: 61 }, (_, i) => [Math.cos(i * Math.PI / 30), Math.sin(i * Math.PI / 30)]);

/** Rows of numbers at the position's slot, on their way from the slot before while gliding. */
function gliding(series, { slot, from, progress }) {
  const rows = at(series, slot);
  if (progress >= 1) return rows;
  const before = at(series, from);
  return rows.map((row, i) => row.map((value, j) => before[i][j] + (value - before[i][j]) * progress));
}

function pointColours(mark, slot, palette) {
  const changes = (mark.shares ?? mark.labels)?.length > 1;
  if ((slot < 0 && changes) || !(mark.shares || mark.labels)) return null;
  if (mark.coloured?.slot !== slot) {
    const colours = mark.shares
      ? palette.blended(at(mark.shares, slot))
      : Array.from(at(mark.labels, slot), (label) => palette.of(label));
    mark.coloured = { slot, colours };
  }
  return mark.coloured.colours;
}

const KINDS = {
  points(mark, position, { palette }) {
    const [x, y] = gliding(mark.places, position);
    const colours = pointColours(mark, position.assigned, palette) ?? Array(x.length).fill(NEUTRAL);
    return [{ dots: true, x, y, colours, size: mark.size, symbol: mark.symbol, opacity: mark.opacity }];
  },

  // Each row is a centre, then the two half-axes.
  ellipses(mark, position, { palette, ink }) {
    return gliding(mark.shapes, position).map(([x, y, ax, ay, bx, by], j) => ({
      x: CIRCLE.map(([c, s]) => x + c * ax + s * bx),
      y: CIRCLE.map(([c, s]) => y + c * ay + s * by),
      colour: mark.dashed ? ink : palette.of(j),
      width: mark.dashed ? 1.2 : 2.2,
      dashed: mark.dashed,
    }));
  },

  centres(mark, position, { palette }) {
    const places = gliding(mark.places, position);
    const passed = Math.min(position.progress < 1 ? Math.min(position.from, position.slot) : position.slot, mark.places.length - 1);
    const history = Array.from({ length: passed + 1 }, (_, slot) => at(mark.places, slot));
    const colours = places.map((_, j) => palette.of(mark.components?.[j] ?? j));
    const trails = places.map((place, j) => ({
      x: [...history.map((row) => row[j][0]), place[0]],
      y: [...history.map((row) => row[j][1]), place[1]],
      colour: colours[j],
      width: 1.6,
    }));
    const dots = (rows, more) => ({ dots: true, x: rows.map((row) => row[0]), y: rows.map((row) => row[1]), colours, ...more });
    const starts = history[0].map((place, j) => (mark.held?.index === j ? mark.held.place : place));
    const numbers = places.map((_, j) => String((mark.components?.[j] ?? j) + 1));
    return [
      ...trails,
      ...(mark.draggable ? [dots(starts, { size: 19, symbol: "diamond-open" })] : []),
      dots(places, { size: places.length > 12 ? 14 : 18, texts: numbers }),
    ];
  },

  cursor(mark, { slot }, { accent }) {
    const [x, y] = at(mark.places, slot);
    return [{ dots: true, x: [x], y: [y], colours: [accent], size: 11, texts: [""], beside: at(mark.texts, slot) }];
  },
};

export function resolve(marks, position, theme) {
  return marks.flatMap((mark) => KINDS[mark.kind](mark, position, theme));
}

function addDot(context, x, y, radius, symbol) {
  if (symbol === "diamond-open") {
    context.moveTo(x - radius, y);
    for (const [dx, dy] of [[0, -1], [1, 0], [0, 1], [-1, 0], [0, -1]]) context.lineTo(x + dx * radius, y + dy * radius);
  } else if (symbol === "x-thin") {
    for (const dy of [-radius, radius]) {
      context.moveTo(x - radius, y - dy);
      context.lineTo(x + radius, y + dy);
    }
  } else {
    context.moveTo(x + radius, y);
    context.arc(x, y, radius, 0, 2 * Math.PI);
  }
}

function paintDots(context, shape, toX, toY, theme) {
  const { x, y, colours, size, symbol, texts } = shape;
  const hollow = symbol && symbol !== "circle";
  context.globalAlpha = shape.opacity ?? 1;
  context.lineWidth = hollow && size < 12 ? 1.4 : 2;
  for (let i = 0; i < x.length; i++) {
    if (Number.isNaN(x[i] + y[i])) continue;
    const [left, top] = [toX(x[i]), toY(y[i])];
    context.fillStyle = colours[i];
    context.beginPath();
    addDot(context, left, top, size / 2, symbol);
    if (!hollow) context.fill();
    if (hollow || texts) {
      context.strokeStyle = hollow ? colours[i] : theme.paper;
      context.stroke();
    }
    if (texts) {
      context.fillStyle = "#fff";
      context.fillText(texts[i], left, top + 0.5);
    }
  }
  context.globalAlpha = 1;
  if (shape.beside) paintBeside(context, shape.beside, toX(x[0]), toY(y[0]), theme);
}

/** A value next to its dot, on the side that has room. */
function paintBeside(context, text, left, top, { ink, paper, width, height }) {
  const x = left + (left > width / 2 ? -1 : 1) * (context.measureText(text).width / 2 + 8);
  const y = top + (top > height / 3 ? -12 : 14);
  Object.assign(context, { strokeStyle: paper, fillStyle: ink, lineWidth: 3 });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

export function paint(context, shapes, toX, toY, theme) {
  context.font = `700 11px ${theme.font}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineJoin = "round";
  for (const shape of shapes) {
    if (shape.dots) {
      paintDots(context, shape, toX, toY, theme);
      continue;
    }
    context.beginPath();
    shape.x.forEach((x, i) => context.lineTo(toX(x), toY(shape.y[i])));
    context.setLineDash(shape.dashed ? [5, 4] : []);
    context.strokeStyle = shape.colour;
    context.lineWidth = shape.width;
    context.stroke();
    context.setLineDash([]);
  }
}

/** The same shapes as Plotly traces, so that a saved picture holds everything. */
export function asTraces(shapes) {
  return shapes.map(({ dots, x, y, colour, colours, width, dashed, size, symbol, opacity, texts }) => ({
    type: "scatter",
    x,
    y,
    showlegend: false,
    mode: dots ? (texts ? "markers+text" : "markers") : "lines",
    line: { color: colour, width, dash: dashed ? "dash" : "solid" },
    marker: { color: colours, size, symbol, opacity, line: { color: colours, width: symbol ? 1.4 : 0 } },
    text: texts,
    textfont: { color: "#fff", size: 11 },
  }));
}
