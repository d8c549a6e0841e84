// Puts players into a Streamlit page. Streamlit calls this again on new data and on a new theme.

import { nextPaint } from "./dom.js";
import { Player } from "./player.js";

const MOST_PARKED = 2; // Players that have left the page keep their zoom; each holds a WebGL context.
const players = new Map();
let loading;

function load(tag, attributes) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
  });
}

/** Our own Plotly: Streamlit may later set window.Plotly to another version. */
async function loadAssets(plotlyUrl) {
  const style = load("link", { rel: "stylesheet", href: new URL("player.css", import.meta.url) });
  const Plotly = await load("script", { src: plotlyUrl }).then(() => window.Plotly);
  await style;
  return Plotly;
}

// Keys go to the page's player when nothing else has the focus.
document.addEventListener("keydown", (event) => {
  if (!event.target.matches("body, [data-testid=stMain]")) return;
  [...players.values()].find(({ root, controls }) => root.isConnected && !controls.bar.hidden)?.controls.press(event);
});

export async function mount({ key, data, parentElement, setTriggerValue }, plotlyUrl) {
  const Plotly = await (loading ??= loadAssets(plotlyUrl));
  // Let the players on screen reach it before those further down the page start.
  if (parentElement.getBoundingClientRect().top > innerHeight) await nextPaint();
  const player = players.get(key) ?? new Player(Plotly);
  players.delete(key);
  players.set(key, player);
  player.send = (event) => setTriggerValue("event", event);
  if (player.root.parentNode !== parentElement) parentElement.append(player.root);
  const parked = [...players].filter(([, { root }]) => !root.isConnected);
  for (const [name, old] of parked.slice(0, -MOST_PARKED)) {
    old.destroy();
    players.delete(name);
  }
  await player.load(data);
}
