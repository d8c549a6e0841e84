// Reads the bytes that emview/player/payload.py writes.

const TYPES = { f8: Float64Array, u2: Uint16Array, i2: Int16Array, i4: Int32Array };
const BLANK = 65535;

/** An array with one entry for each slot of the timeline, decoded only when a slot is shown. */
class Series {
  constructor(description, body) {
    this.description = description;
    this.body = body;
    this.length = description.shape[0];
  }

  at(slot) {
    return read(this.description, this.body, slot);
  }
}

function read({ type, shape, start, low, step }, body, slot = null) {
  const inner = slot === null ? shape : shape.slice(1);
  const count = inner.reduce((product, size) => product * size, 1);
  const first = start + (slot ?? 0) * count * TYPES[type].BYTES_PER_ELEMENT;
  let values = new TYPES[type](body, first, count);
  if (step !== undefined) {
    const levels = values;
    values = new Float64Array(count);
    for (let i = 0; i < count; i++) values[i] = levels[i] === BLANK ? NaN : low + levels[i] * step;
  }
  return nest(values, inner);
}

function nest(values, shape) {
  if (shape.length <= 1) return shape.length ? values : values[0];
  const size = values.length / shape[0];
  return Array.from({ length: shape[0] }, (_, i) =>
    nest(values.subarray(i * size, (i + 1) * size), shape.slice(1)),
  );
}

export function unpack(bytes) {
  const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = new TextDecoder().decode(bytes.subarray(4, 4 + length));
  // A copy: typed arrays need an alignment that the incoming bytes do not have.
  const body = new Uint8Array(bytes.subarray(4 + length)).buffer;
  return JSON.parse(header, (_, value) => {
    if (value?.$array) return read(value.$array, body);
    return value?.$series ? new Series(value.$series, body) : value;
  });
}

/** A series' entry at a slot. A short series holds its last entry. */
export function at(series, slot) {
  return series.at(Math.max(0, Math.min(slot, series.length - 1)));
}
