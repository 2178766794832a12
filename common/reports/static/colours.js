// A paint turns a grid's value into a pixel, packed as ImageData holds it. 0 is transparent.
// Paints with the same `key` are equal, so that a picture need not be made twice.

export const RAMPS = {
  grey: ["#000000", "#ffffff"],
  "red and blue": ["#053061", "#4393c3", "#f7f7f7", "#d6604d", "#67001f"],
  "brown and grey": ["#8c3b00", "#e0a050", "#ffffff", "#808080", "#000000"],
  depth: ["#fde725", "#5ec962", "#21918c", "#3b528b", "#440154"],
  thickness: ["#ffffd9", "#c7e9b4", "#41b6c4", "#225ea8", "#081d58"],
  confidence: ["#00224e", "#434e6c", "#7d7c78", "#bcae6c", "#fee838"],
  change: ["#2166ac", "#f7f7f7", "#b2182b"],
};

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

const pixel = ([red, green, blue], alpha = 255) =>
  ((alpha << 24) | (blue << 16) | (green << 8) | red) >>> 0;

/** Values from `low` to `high` along a ramp. NaN is transparent. */
export function rampPaint(name, low, high) {
  const stops = RAMPS[name].map(channels);
  const table = Uint32Array.from({ length: 256 }, (_, index) => {
    const place = (index / 255) * (stops.length - 1);
    const [from, to] = [stops[Math.floor(place)], stops[Math.ceil(place)]];
    return pixel(from.map((own, i) => Math.round(own + (to[i] - own) * (place % 1))));
  });
  const scale = 255 / (high - low);
  const paint = (value) => {
    const place = (value - low) * scale + 0.5;
    return place > 255 ? table[255] : place > 0 ? table[place | 0] : place <= 0 ? table[0] : 0;
  };
  return Object.assign(paint, { key: [name, low, high] });
}

/** A colour for each class index. Any other index, and a colour of null, is transparent. */
export function classPaint(colours) {
  const table = colours.map((colour) => (colour ? pixel(channels(colour)) : 0));
  return Object.assign((index) => (index >= 0 && table[index]) || 0, { key: colours });
}

/** Red that deepens as a confidence, in percent, falls. 0 stands for no answer. */
export function doubtPaint(percent) {
  return percent ? pixel([255, 0, 60], Math.min(150, 3 * (100 - percent))) : 0;
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children); // Strings become text, never markup.
  return made;
}

/** A coloured square and a name, for a legend. */
export function key(name, colour) {
  const swatch = element("i");
  swatch.style.background = colour;
  return element("span", { className: "key" }, swatch, name);
}

/** A ramp between the texts of its two ends. */
export function colourBar(name, low, high) {
  const bar = element("i");
  bar.style.background = `linear-gradient(to right, ${RAMPS[name].join(", ")})`;
  return element("span", { className: "key bar" }, low, bar, high);
}
