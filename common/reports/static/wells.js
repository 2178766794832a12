// Wells on a section and on a map, as both the reports and the viewer draw them.

const ROCK_PIXELS = 9;
const NEAR_PIXELS = 12;
const WIGGLE_PIXELS = 6;
const LINE_PIXELS = 11;

/** Text with a dark edge, unless it would cover one of the `taken` boxes. */
export function drawLabel(plot, text, x, y, taken, { colour = "#fff", gap = 9, bold = false } = {}) {
  const [context, { left, top, width, height }] = [plot.context, plot.frame];
  if (x < left || x > left + width || y < top || y > top + height) return;
  context.save();
  context.font = `${bold ? "bold 12" : "11"}px system-ui, sans-serif`;
  const size = context.measureText(text).width;
  const middle = Math.min(top + height - 7, Math.max(top + 8, y));
  const isFree = (start) =>
    start > left && start + size < left + width &&
    taken.every((box) => Math.abs(box.middle - middle) >= LINE_PIXELS || start > box.stop || start + size < box.start);
  const start = [x + gap, x - gap - size].find(isFree);
  if (start !== undefined) {
    taken.push({ start: start - 4, stop: start + size + 4, middle });
    Object.assign(context, { textAlign: "left", textBaseline: "middle", lineJoin: "round" });
    Object.assign(context, { strokeStyle: "#000d", lineWidth: 3, fillStyle: colour });
    context.strokeText(text, start, middle);
    context.fillText(text, start, middle);
  }
  context.restore();
}

const titleOf = ({ name, away }) => name + (away ? ` (${away} trace${away > 1 ? "s" : ""} away)` : "");

function drawEdged(plot, points, style) {
  plot.curve(points, { ...style, colour: "#000", width: style.width + 2 });
  plot.curve(points, style);
}

/** Each well's path, lithology and tops. A well beside the section is dashed. */
export function drawWells(plot, { wells, rocks }, { colourOf = () => "#ffe14d", synthetics = false } = {}) {
  const [x, y, pixel] = [plot.toPixel("x"), plot.toPixel("y"), 1 / plot.transform("x").scale];
  const taken = [];
  for (const well of wells) {
    const path = Array.from(well.x.values, (trace, point) => [trace, well.y.values[point]]);
    drawEdged(plot, path, { colour: "#fff", width: 1.5, dash: well.away ? [5, 4] : [] });
    drawRocks(plot, path, well.rock.values, rocks);
    if (synthetics && well.synthetic) {
      const offset = (point) => pixel * (WIGGLE_PIXELS * well.synthetic.values[point] - 4 * WIGGLE_PIXELS);
      const side = x(path[path.length >> 1][0]) < plot.frame.left + 45 ? 8 * WIGGLE_PIXELS * pixel : 0;
      drawEdged(plot, path.map(([trace, sample], point) => [trace + side + offset(point), sample]), { colour: "#3ee6ff", width: 1.2 });
    }
    const first = path.find(([trace, sample]) => plot.contains({ x: trace, y: sample }));
    if (first) drawLabel(plot, titleOf(well), x(first[0]), y(first[1]), taken, { bold: true });
  }
  // The tops that are horizons have the first claim to room for their names.
  const tops = wells.flatMap((well) => well.tops).sort((a, b) => !a.horizon - !b.horizon);
  const colour = (top) => (top.horizon ? colourOf(top.horizon) : "#fff");
  for (const top of tops) {
    drawEdged(plot, [[top.x - 9 * pixel, top.y], [top.x + 9 * pixel, top.y]], { colour: colour(top), width: 2 });
  }
  for (const top of tops) {
    // A name that crossed another well would seem to be that well's.
    for (const well of wells) {
      const across = x(well.x.values[well.y.values.findIndex((sample) => sample >= top.y)]);
      if (Number.isFinite(across)) taken.push({ start: across - 5, stop: across + 5, middle: y(top.y) });
    }
    drawLabel(plot, top.name, x(top.x), y(top.y), taken, { colour: colour(top), gap: 13 });
  }
}

function drawRocks(plot, path, indices, rocks) {
  const stretch = (isOwn) => path.map((point, i) => (isOwn(indices[i]) || isOwn(indices[i - 1]) ? point : [NaN, NaN]));
  plot.curve(stretch((index) => index >= 0), { colour: "#000", width: ROCK_PIXELS + 2 });
  rocks.forEach(([, colour], rock) => plot.curve(stretch((index) => index === rock), { colour, width: ROCK_PIXELS }));
}

/** `F02-1, MD 1286 m, shale`, if the place is on a well. */
export function boreholeText(plot, { wells, rocks }, at) {
  const [across, down] = [plot.transform("x").scale, plot.transform("y").scale];
  const pixelsTo = (x, y) => Math.hypot((x - at.x) * across, (y - at.y) * down);
  let [nearest, least] = [null, NEAR_PIXELS];
  for (const well of wells) {
    well.x.values.forEach((x, point) => {
      const pixels = pixelsTo(x, well.y.values[point]);
      if (pixels < least) [nearest, least] = [{ well, point }, pixels];
    });
  }
  if (!nearest) return "";
  const { well, point } = nearest;
  const above = well.tops.findLast((top) => top.y <= well.y.values[point] + 3 / down);
  return [
    titleOf(well),
    `${well.reference} ${Math.round(well.md.values[point])} m`,
    above?.name,
    rocks[well.rock.values[point]]?.[0],
  ].filter(Boolean).join(", ");
}

/** Each well's path, with a dot and its name. */
export function drawWellsOnMap(plot, wells) {
  const [x, y, taken] = [plot.toPixel("x"), plot.toPixel("y"), []];
  for (const { path, mark } of wells) {
    drawEdged(plot, path, { colour: "#fff", width: 1.5 });
    const context = Object.assign(plot.context, { fillStyle: "#000", strokeStyle: "#fff", lineWidth: 1.5 });
    context.beginPath();
    context.arc(x(mark[0]), y(mark[1]), 3.5, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
  for (const { name, mark } of wells) drawLabel(plot, name, x(mark[0]), y(mark[1]), taken, { gap: 7 });
}
