// Arrays and axes as common/reports/arrays.py packs them. A grid is (row, column), row by row.

const TYPES = {
  int8: Int8Array, uint8: Uint8Array, int32: Int32Array,
  float32: Float32Array, float64: Float64Array,
};

/** A copy of `data` in which each packed array has become {values, shape}. */
export async function unpack(data) {
  if (data === null || typeof data !== "object") return data;
  if (Array.isArray(data)) {
    return typeof data[0] === "number" ? data : Promise.all(data.map(unpack));
  }
  if (data.base64 === undefined || !data.shape) {
    const values = await Promise.all(Object.values(data).map(unpack));
    return Object.fromEntries(Object.keys(data).map((key, index) => [key, values[index]]));
  }
  const text = atob(data.base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const buffer = data.compressed ? await inflate(bytes) : bytes.buffer;
  const values = new TYPES[data.type](buffer);
  return { values: data.step ? addUp(values, data) : values, shape: data.shape };
}

function addUp(differences, { step, missing }) {
  const values = new Float64Array(differences.length);
  for (let i = 0, count = 0; i < values.length; i++) {
    count += differences[i];
    values[i] = count === missing ? NaN : count * step;
  }
  return values;
}

function inflate(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** The survey's own number, time or depth at a position of an axis. */
export const valueAt = (axis, position) => axis.first + axis.step * position;

export const positionOf = (axis, value) => (value - axis.first) / axis.step;

export const nearestPosition = (axis, position) => clamp(Math.round(position), 0, axis.count - 1);

/** A number without the noise of floating point, and never in powers of ten. */
export const shortNumber = (value, digits = 8) => String(Number(value.toPrecision(digits)));

/** `Inline 328`, at the nearest position. */
export function axisText(axis, position) {
  return `${axis.title} ${shortNumber(valueAt(axis, nearestPosition(axis, position)))}`;
}

/** The lowest and the highest finite value, a little apart even if they are equal. */
export function rangeOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  }
  return low < high ? [low, high] : low === high ? [low - 0.5, high + 0.5] : [0, 1];
}
