// The base map: a horizon or its confidence, the picked traces, and the current line.

import { axisText, nearestPosition, rangeOf, shortNumber, valueAt } from "./arrays.js";
import { classPaint, colourBar, rampPaint } from "./colours.js";
import { Plot } from "./plot.js";
import { $, ask, changed, complain, currentSurvey, follow, onChange, state, tell } from "./state.js";
import { drawMark } from "./view.js";
import { drawWellsOnMap } from "./wells.js";

/** The corners of the traverse that is being drawn. */
let corners = null;
/** The run and the horizon that are mapped. */
let [run, name] = [null, ""];

export function startMap(go) {
  const plot = new Plot($("map"), { paint, hover: (place) => readOut(plot, place), margins: { left: 52 } });
  follow("map", wanted, (map, request) => {
    if (!map) return;
    const isPredicted = Boolean(request.run) && request.shows !== "picks";
    const isConfidence = isPredicted && request.shows === "confidence";
    const range = isConfidence ? [0.4, 1] : rangeOf(map.values.values);
    state.map = { ...map, isPredicted, isConfidence, range };
    plot.setAxes(currentSurvey().crossline, { ...currentSurvey().inline, up: true });
    plot.canvas.dataset.shows = isPredicted ? request.run : "picks";
    showScale(state.map);
  });
  onChange(() => {
    $("base").hidden = !currentSurvey().is3d;
    $("draw").textContent = corners ? "Finish traverse" : "Draw traverse";
    $("draw").ariaPressed = Boolean(corners);
    plot.draw();
  });
  plot.click = ({ x, y }) => {
    const [row, column] = [nearestPosition(plot.axes.y, y), nearestPosition(plot.axes.x, x)];
    if (corners) {
      if (String(corners.at(-1)) !== String([row, column])) corners.push([row, column]);
      return corners.length > 1 ? go({ direction: "traverse", corners: [...corners] }) : changed();
    }
    const isCrossline = state.place.direction === "crossline";
    go({ direction: isCrossline ? "crossline" : "inline", position: isCrossline ? column : row });
  };
  $("draw").onclick = () => {
    corners = corners ? null : [];
    tell(corners ? "Click the traverse's corners on the map." : "");
    changed();
  };
  $("next").onclick = () => ask("next_line", { ...state.place, run: state.server.run }).then(go, complain);
  $("map-shows").onchange = $("show-wells").onchange = changed;
}

function wanted() {
  const { server, chosen, place, shown } = state;
  if (!currentSurvey().is3d) return null;
  // A run's map takes many lines, so it waits for the one on the screen.
  if (!server.run || shown?.prediction?.run === server.run) run = server.run;
  if (chosen && !chosen.isBody) name = chosen.name;
  name ||= server.horizons[0] ?? "";
  return { survey: place.survey, run, name, shows: $("map-shows").value, revision: server.revision };
}

function paint(plot) {
  if (!state.map) return;
  const { values, present, picked, range, isConfidence, isPredicted } = state.map;
  const layers = [
    () => plot.raster(picked, classPaint([null, "#ffffff"])),
    () => plot.raster(values, rampPaint(isConfidence ? "confidence" : "depth", ...range)),
  ];
  plot.raster(present, classPaint([null, "#3a424d"]));
  // Picks are white on a run's map. On their own, those of the chosen horizon show their depth.
  for (const draw of isPredicted ? layers.reverse() : layers) draw();
  const { direction, position } = state.place;
  const [right, top] = [plot.axes.x.count, plot.axes.y.count];
  const path = corners ?? {
    inline: [[position, -1], [position, right]],
    crossline: [[-1, position], [top, position]],
    traverse: state.place.corners,
    slice: [],
  }[direction];
  plot.curve(path.map(([row, column]) => [column, row]), { colour: "#ff4b4b", width: 2, dash: [6, 4] });
  if (corners || direction === "traverse") {
    for (const [row, column] of path) drawMark(plot, column, row, "#ff4b4b", 3);
  }
  if ($("show-wells").checked) drawWellsOnMap(plot, currentSurvey().wells);
}

function valueText(value) {
  const { sample } = currentSurvey();
  return state.map.isConfidence ? `${Math.round(100 * value)}%` : shortNumber(valueAt(sample, value), 4);
}

const valueTitle = () => (state.map.isConfidence ? "Confidence" : currentSurvey().sample.title);

function showScale({ values, range, isConfidence }) {
  const bar = colourBar(isConfidence ? "confidence" : "depth", ...range.map(valueText));
  $("map-scale").replaceChildren(...(values.values.some(Number.isFinite) ? [`${valueTitle()}  `, bar] : []));
}

function readOut(plot, place) {
  if (!place || !state.map) return void ($("readout").textContent = "");
  const value = plot.lookUp(state.map.values, place);
  const parts = [axisText(plot.axes.y, place.y), axisText(plot.axes.x, place.x)];
  if (Number.isFinite(value)) parts.push(`${valueTitle()} ${valueText(value)}`);
  $("readout").textContent = parts.join("    ");
}
