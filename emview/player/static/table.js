// A table whose cells change with the timeline.

import { element, swatch } from "./dom.js";
import { at } from "./payload.js";

export class Table {
  constructor(player) {
    this.player = player;
    this.frame = element("div", "em-frame em-table");
    this.frame.tabIndex = 0;
  }

  load(panel) {
    this.panel = panel;
    this.slot = null;
    const table = element("table");
    table.createTHead().insertRow().append(...panel.columns.map((name) => element("th", "", name)));
    this.body = table.createTBody();
    this.frame.replaceChildren(table);
    this.show();
  }

  show() {
    const { position, theme } = this.player;
    const slot = this.panel.clock === "assigned" ? position.assigned : position.slot;
    if (slot === this.slot) return;
    this.slot = slot;
    this.body.replaceChildren(...at(this.panel.rows, slot).map((cells, j) => {
      const row = element("tr");
      row.append(...cells.map((cell) => element("td", "", cell)));
      if (this.panel.swatches) row.firstChild.prepend(swatch(theme.palette.of(j)));
      return row;
    }));
  }

  destroy() {}
}
