// The bar of buttons, and the keys that do the same.

import { dress, element } from "./dom.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16];

export class Controls {
  constructor(player) {
    this.player = player;
    this.bar = element("div", "em-controls");
    const button = (name, action) => {
      const node = element("button", `em-${name}`);
      node.type = "button";
      node.addEventListener("click", action);
      return node;
    };
    this.play = button("play", () => player.toggle());
    this.back = button("back", () => player.step(-1));
    this.forward = button("forward", () => player.step(1));
    this.expand = button("expand", () => player.toggleFullScreen());
    dress(this.back, "back", "", "Step back (←)");
    dress(this.expand, "expand", "", "Full screen (F)");

    this.slider = Object.assign(element("input"), { type: "range", min: 0, ariaLabel: "Step" });
    this.slider.addEventListener("input", () => player.jump(Number(this.slider.value)));
    this.ticks = element("div", "em-ticks");
    const track = element("div", "em-track");
    track.append(this.slider, this.ticks);

    this.speed = Object.assign(element("select", "em-speed"), { title: "Speed", ariaLabel: "Speed" });
    this.speed.append(...SPEEDS.map((speed) => new Option(`${speed}×`, speed, speed === 1, speed === 1)));
    this.status = element("output", "em-status");
    this.bar.append(this.play, this.back, this.forward, track, this.status, this.speed, this.expand);
  }

  load({ labels, notes }) {
    const last = labels.length - 1;
    this.bar.hidden = last < 1;
    this.slider.max = last;
    this.status.style.minWidth = `${Math.min(30, Math.max(...labels.map((label) => label.length)) * 0.9)}ch`;
    this.ticks.replaceChildren(...Object.entries(notes).map(([slot, note]) => {
      const tick = Object.assign(element("button", "em-tick"), { title: note, ariaLabel: note });
      tick.style.left = `${(100 * slot) / last}%`;
      tick.addEventListener("click", () => this.player.jump(Number(slot)));
      return tick;
    }));
  }

  show() {
    const { playing, position, scene } = this.player;
    const { labels, halves } = scene.timeline;
    const between = position.assigned < position.slot;
    const label = playing ? "Pause" : "Play";
    dress(this.play, label.toLowerCase(), label, `${label} (space)`);
    const next = halves?.[between ? 0 : 1] ?? { name: "Next", hint: "Step forward" };
    dress(this.forward, "forward", next.name, `${next.hint} (→)`);
    this.forward.disabled = !between && position.slot === labels.length - 1;
    this.back.disabled = position.slot === 0 && (between || !halves);
    this.slider.value = position.slot;
    this.slider.ariaValueText = this.status.textContent = labels[position.slot];
  }

  /** Act on a key, unless it is meant for the control that has the focus. */
  press(event) {
    const { player } = this;
    const tag = event.target.tagName;
    if (this.bar.hidden || event.ctrlKey || event.metaKey || event.altKey || tag === "SELECT") return;
    const action = {
      " ": tag === "BUTTON" ? null : () => player.toggle(),
      ArrowRight: () => player.step(1),
      ArrowLeft: () => player.step(-1),
      Home: () => player.jump(0),
      End: () => player.jump(player.last),
      f: () => player.toggleFullScreen(),
    }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!action) return;
    event.preventDefault();
    action();
    // A button that has just been disabled would swallow the next key.
    if (event.target.disabled) player.root.focus({ preventScroll: true });
  }
}
