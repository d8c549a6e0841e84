// Turns shares or labels into colours of the palette that Python sent.

export const NEUTRAL = "rgb(150,150,150)";

export class Palette {
  constructor(colours) {
    this.colours = colours;
    this.channels = colours.map((hex) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16)));
  }

  of(component) {
    return component < 0 ? NEUTRAL : this.colours[component % this.colours.length];
  }

  /** One colour for each point, from shares[component][point]. */
  blended(shares) {
    return Array.from(shares[0], (_, point) => {
      let [red, green, blue] = [0, 0, 0];
      for (let j = 0; j < shares.length; j++) {
        const share = shares[j][point];
        const colour = this.channels[j % this.channels.length];
        red += share * colour[0];
        green += share * colour[1];
        blue += share * colour[2];
      }
      return `rgb(${Math.round(red)},${Math.round(green)},${Math.round(blue)})`;
    });
  }
}
