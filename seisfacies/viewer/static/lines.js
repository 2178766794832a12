// The base map of a 2D survey: its lines, the chosen horizon's picks along them, and the wells.

import { positionOf, rangeOf, shortNumber, valueAt } from "./arrays.js";
import { colourBar, rampPaint } from "./colours.js";
import { Plot } from "./plot.js";
import { $, currentSurvey, follow, onChange, state } from "./state.js";
import { drawWellsOnMap } from "./wells.js";

const POSITIONS = 10_000;

/** For each line, its `points` in positions along the axes, and its `picks`. */
let lines = [];
let range = [0, 1];

export function startLineMap(openSurvey) {
  if (!state.surveys.some(({ isLocatedLine }) => isLocatedLine)) return;
  $("lines-base").hidden = false;
  const hover = (at) => ($("readout").textContent = at ? state.surveys[nearestLine(at)].name : "");
  const plot = new Plot($("lines-map"), { paint, hover, margins: { left: 74 } });
  const wanted = () => ({ name: state.chosen?.name ?? "", revision: state.server.revision });
  follow("line_map", wanted, (answer) => {
    if (!answer) return;
    const places = answer.lines.map(({ xy }) => pairs(xy.values));
    plot.setAxes(...axesAround(places.flat(), plot.frame));
    lines = answer.lines.map(({ picks }, index) => ({ picks: picks.values, points: places[index].map(placer(plot)) }));
    const picked = lines.flatMap(({ picks }) => [...picks]).filter(Number.isFinite);
    range = rangeOf(picked);
    const { sample } = currentSurvey();
    const bar = colourBar("depth", ...range.map((end) => shortNumber(valueAt(sample, end), 4)));
    $("lines-scale").replaceChildren(...(picked.length ? [`Your picks: ${sample.title}  `, bar] : []));
  });
  plot.click = (at) => openSurvey(nearestLine(at));
  onChange(() => plot.draw());
}

const pairs = (values) => Array.from({ length: values.length / 2 }, (_, i) => [values[2 * i], values[2 * i + 1]]);

const placer = ({ axes }) => ([x, y]) => [positionOf(axes.x, x), positionOf(axes.y, y)];

/** A metre is as long on both. */
function axesAround(places, { width, height }) {
  const ranges = [0, 1].map((axis) => rangeOf(places.map((place) => place[axis])));
  const perPixel = 1.1 * Math.max((ranges[0][1] - ranges[0][0]) / width, (ranges[1][1] - ranges[1][0]) / height);
  return [width, height].map((pixels, axis) => {
    const [step, middle] = [(perPixel * Math.max(width, height)) / POSITIONS, (ranges[axis][0] + ranges[axis][1]) / 2];
    const count = Math.round((perPixel * pixels) / step);
    return { title: "XY"[axis], first: middle - (step * count) / 2, step, count, up: axis === 1 };
  });
}

function nearestLine({ x, y }) {
  const distances = lines.map(({ points }) => Math.min(...points.map(([u, v]) => Math.hypot(u - x, v - y))));
  return distances.indexOf(Math.min(...distances));
}

function paint(plot) {
  const pixelOf = rampPaint("depth", ...range);
  const colourAt = (pick) => `rgb(${[0, 8, 16].map((shift) => (pixelOf(pick) >> shift) & 255)})`;
  for (const { points } of lines) plot.curve(points, { colour: "#768390", width: 1 });
  for (const { points, picks } of lines) {
    picks.forEach((pick, i) => {
      if (Number.isFinite(pick)) plot.curve(points.slice(i, i + 2), { colour: colourAt(pick), width: 4 });
    });
  }
  plot.curve(lines[state.place.survey].points, { colour: "#ff4b4b", width: 2, dash: [6, 4] });
  if (!$("show-wells").checked) return;
  const wells = new Map(state.surveys.flatMap((survey) => survey.wells.map((well) => [well.name, well.xy])));
  const place = placer(plot);
  drawWellsOnMap(plot, [...wells].map(([name, xy]) => ({ name, path: xy.map(place), mark: place(xy[0]) })));
}
