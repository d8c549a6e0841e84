// Text only ever enters the page through textContent, so that users' text stays text.

export function element(tag, className = "", text = "") {
  const node = document.createElement(tag);
  if (className) node.className = className;
  if (text) node.textContent = text;
  return node;
}

export function swatch(colour) {
  const dot = element("span", "em-swatch");
  dot.style.background = colour;
  return dot;
}

const ICONS = {
  play: "M7 4.5v15l12.5-7.5z",
  pause: "M6 5h4.5v14H6zM13.5 5H18v14h-4.5z",
  back: "M6 6h2.2v12H6zM18 6v12l-9-6z",
  forward: "M15.8 6H18v12h-2.2zM6 6v12l9-6z",
  expand: "M4 4h6v2H6v4H4zM14 4h6v6h-2V6h-4zM4 14h2v4h4v2H4zM18 14h2v6h-6v-2h4z",
};

/** Give a button an icon and a label. `hint` is its tooltip and what a screen reader says. */
export function dress(button, icon, label, hint) {
  if (button.dataset.look === icon + label + hint) return;
  button.dataset.look = icon + label + hint;
  const picture = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  picture.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", ICONS[icon]);
  picture.append(path);
  button.replaceChildren(picture, ...(label ? [element("span", "", label)] : []));
  button.title = hint;
  button.setAttribute("aria-label", hint);
}

export function nextPaint() {
  return new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30)));
}
