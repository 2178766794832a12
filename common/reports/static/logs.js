// A well's tracks on one depth axis, as lithogiat/reports/plots.py describes them.

import { positionOf, shortNumber, valueAt } from "./arrays.js";
import { element, key } from "./colours.js";
import { Plot } from "./plot.js";

const TRACK_UNITS = 100; // Positions along the x axis for a track of width 1.

export function logPlot(well, readout) {
  const frame = element("div", { className: "frame" });
  const plot = new Plot(frame, {
    paint: () => drawWell(plot, well),
    hover: (place) => (readout.textContent = place ? wellText(well, valueAt(well.axis, place.y)) : ""),
    zooms: ["y"],
    needsCtrl: true,
    margins: { top: 2, bottom: 8 },
  });
  const width = well.tracks.reduce((sum, track) => sum + track.width, 0);
  plot.setAxes({ title: "", first: 0, step: 1, count: width * TRACK_UNITS }, well.axis);
  const [top, base] = well.shown.map((depth) => positionOf(well.axis, depth));
  plot.show("y", top, Math.min(base - top, well.axis.count));
  const keys = well.tracks.flatMap(({ names = [], colours, classes }) => {
    const present = new Set(classes?.values);
    return names.map((name, i) => [name, colours[i]]).filter(([, colour], i) => colour && present.has(i));
  });
  const legend = element("div", {}, ...[...new Map(keys)].map((each) => key(...each)));
  const headings = element("div", { className: "tracks" }, ...well.tracks.map(trackHeading));
  return { plots: [plot], parts: [headings, frame, legend] };
}

const curveValue = (curve, share) => {
  const value = curve.left + share * (curve.right - curve.left);
  return curve.logarithmic ? 10 ** value : value;
};

function trackHeading({ width, title = "", curves = [] }) {
  const scales = curves.map((curve) => {
    const [left, right] = [0, 1].map((share) => shortNumber(curveValue(curve, share), 3));
    const name = element("b", {}, `${curve.name} ${curve.unit}`);
    const scale = element("div", { className: "scale" }, left, name, right);
    scale.style.color = curve.colour;
    return scale;
  });
  const heading = element("div", { title }, title, ...scales);
  heading.style.flexGrow = width;
  return heading;
}

/** The first row whose base lies below `depth`. */
function rowBelow({ bases }, depth) {
  let [low, high] = [0, bases.values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (bases.values[middle] > depth) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The row at `depth`, or -1 in a gap. */
function rowAt(well, depth) {
  const row = rowBelow(well, depth);
  return well.tops.values[row] <= depth ? row : -1;
}

function drawWell(plot, well) {
  const { context, frame } = plot;
  const { offset, scale } = plot.transform("y");
  const pixelOf = (depth) => offset + scale * positionOf(well.axis, depth);
  const rows = Array.from({ length: frame.height }, (_, pixel) =>
    rowAt(well, valueAt(well.axis, (frame.top + pixel + 0.5 - offset) / scale)),
  );
  context.fillStyle = "#e2e2e2";
  for (const { value } of plot.ticks("y")) context.fillRect(frame.left, pixelOf(value), frame.width, 1);
  let left = frame.left;
  for (const track of well.tracks) {
    const width = track.width * TRACK_UNITS * plot.transform("x").scale;
    context.fillStyle = "#e2e2e2";
    for (const share of track.grid ?? []) context.fillRect(left + share * width, frame.top, 1, frame.height);
    rows.forEach((row, pixel) => {
      context.fillStyle = track.colours?.[track.classes.values[row]] ?? (track.shares ? "#8896a6" : "#0000");
      context.fillRect(left, frame.top + pixel, width * (track.shares ? track.shares.values[row] : 1), 1);
    });
    for (const curve of track.curves?.toReversed() ?? []) drawCurve(plot, well, curve, left, width, pixelOf);
    context.fillStyle = "#444";
    context.fillRect((left += width), frame.top, 1, frame.height);
  }
  Object.assign(context, { fillStyle: "#111", strokeStyle: "#fff", lineWidth: 3 });
  let lowest = -Infinity;
  for (const [depth, name] of well.markers) {
    const y = pixelOf(depth);
    context.fillRect(frame.left, y, frame.width, 1);
    if (y < lowest) continue; // Its name shows once there is room.
    context.strokeText(name, frame.left + 4, y + 13);
    context.fillText(name, frame.left + 4, y + 13);
    lowest = y + 14;
  }
}

function drawCurve(plot, well, { shares, colour }, left, width, pixelOf) {
  const { context, frame } = plot;
  const [tops, bases, depths] = [well.tops.values, well.bases.values, well.depths.values];
  const [first, last] = plot.view.y.map((position) => rowBelow(well, valueAt(well.axis, position)));
  context.save();
  context.beginPath();
  context.rect(left, frame.top, width, frame.height);
  context.clip();
  // As on a paper log, a curve that leaves its track comes back from the other side.
  for (const wrap of [1, -1, 0]) {
    context.beginPath();
    let isJoined = false;
    for (let row = Math.max(0, first - 1); row < Math.min(last + 2, depths.length); row++) {
      const share = shares.values[row] + wrap;
      const isSeen = [-1, 0, 1].some((step) => Math.abs(shares.values[row + step] + wrap - 0.5) <= 0.5);
      if (tops[row] > bases[row - 1] + well.axis.step / 4) isJoined = false;
      if (isSeen) context[isJoined ? "lineTo" : "moveTo"](left + share * width, pixelOf(depths[row]));
      isJoined = isSeen && !Number.isNaN(share);
    }
    Object.assign(context, { strokeStyle: colour, lineWidth: 0.9, globalAlpha: wrap ? 0.35 : 1 });
    context.stroke();
  }
  context.restore();
}

function wellText(well, depth) {
  const row = rowAt(well, depth);
  if (row < 0) return `${well.axis.title} ${depth.toFixed(2)}    No data`;
  const strips = well.tracks.map(({ title, classes, names, shares }) => {
    const value = shares ? shares.values[row].toFixed(2) : names?.[classes.values[row]];
    return value && value !== "NaN" && `${title}: ${value}`;
  });
  const curves = well.tracks
    .flatMap((track) => track.curves ?? [])
    .filter((curve) => !Number.isNaN(curve.shares.values[row]))
    .map((curve) => `${curve.name} ${shortNumber(curveValue(curve, curve.shares.values[row]), 3)}`);
  const zone = well.markers.findLast(([top]) => top <= depth)?.[1];
  const place = `${well.axis.title} ${shortNumber(well.depths.values[row])}`;
  return [place, zone, ...strips, ...curves].filter(Boolean).join("    ");
}
