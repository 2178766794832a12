// The large picture: a section or a slice, its overlays, and the readout.

import { axisText, nearestPosition, shortNumber } from "./arrays.js";
import { Plot } from "./plot.js";
import { CLIP_RMS, classText, drawClasses, drawDoubt, drawHorizon, drawSeismic } from "./section.js";
import { $, colourOf, currentSurvey, follow, state } from "./state.js";
import { boreholeText, drawLabel, drawWells, drawWellsOnMap } from "./wells.js";

const PICKED = { width: 3 };
const PREDICTED = { width: 1.5, dash: [7, 5] };
const COMPARED = { width: 1, dash: [2, 4], colour: "#ffffff" };

export function startView() {
  const plot = new Plot($("section"), { paint, hover: (place) => readOut(plot, place) });
  follow("seismic", () => ({ ...state.place, channel: $("channel").selectedIndex }), (seismic, place) => {
    if (!seismic) return;
    state.shown = { place, seismic };
    plot.setAxes(...axesOf(state.shown));
  });
  followOverlay(plot, "picks", "picks", () => ({ revision: state.server.revision }));
  followOverlay(plot, "wells", "wells", () => currentSurvey().wells.length && {});
  followOverlay(plot, "prediction", "prediction", () => state.server.run && { run: state.server.run });
  followOverlay(plot, "compared", "prediction", () => $("compared").value && { run: $("compared").value });
  for (const id of ["gain", "ramp", "reversed", "layers"]) $(id).oninput = () => plot.draw();
  return plot;
}

/** An overlay belongs to one picture, and is dropped if the user has moved on. */
function followOverlay(plot, name, action, details) {
  const pictures = new WeakMap();
  let count = 0;
  const wanted = () => {
    if (!state.shown || !details()) return null;
    if (!pictures.has(state.shown)) pictures.set(state.shown, ++count);
    return { ...state.shown.place, ...details(), picture: pictures.get(state.shown) };
  };
  follow(action, wanted, (answer, message) => {
    if (!state.shown || (message && message.picture !== pictures.get(state.shown))) return;
    state.shown[name] = answer && { ...answer, run: message.run };
    plot.draw();
  });
}

function axesOf({ place, seismic }) {
  const { inline, crossline, sample } = state.surveys[place.survey];
  const count = seismic.amplitudes.shape[1];
  return {
    inline: [crossline, sample],
    crossline: [inline, sample],
    traverse: [{ title: "Trace along the traverse", first: 1, step: 1, count, whole: true }, sample],
    slice: [crossline, { ...inline, up: true }],
  }[place.direction];
}

function paint(plot) {
  const { place, seismic, picks, prediction, compared, wells } = state.shown;
  const clip = (CLIP_RMS * seismic.scale) / 2 ** $("gain").value;
  drawSeismic(plot, seismic.amplitudes, $("reversed").checked ? -clip : clip, $("ramp").value);
  if (prediction && $("show-facies").checked) drawClasses(plot, prediction.classes, prediction.colours);
  if (prediction && $("show-doubt").checked) drawDoubt(plot, prediction.confidence);
  if ($("show-horizons").checked) {
    for (const [, positions] of compared?.horizons ?? []) drawHorizon(plot, positions, COMPARED);
    for (const [name, positions] of prediction?.horizons ?? []) {
      drawHorizon(plot, positions, { ...PREDICTED, colour: colourOf(name) });
    }
  }
  if (picks && $("show-picks").checked) drawPicks(plot, picks, prediction);
  if (wells && $("show-wells").checked) {
    if (wells.marks) drawWellsOnMap(plot, wells.marks);
    else drawWells(plot, wells, { colourOf, synthetics: $("show-synthetics").checked });
  }
  plot.sketch?.();
  // For whoever drives the page: what this frame shows.
  const drawn = [place.direction, place.position, prediction?.run].filter((each) => each !== undefined);
  plot.canvas.dataset.shows = drawn.join(" ");
}

function drawPicks(plot, { horizons = [], cuts = [], crossings = [], painted, names }, prediction) {
  // Paint takes the colour of its class in the run, so that only a disagreement stands out.
  const classOf = (name) => prediction?.names.findIndex((own) => [name, `Class ${name}`].includes(own));
  const colours = names?.map((name) => prediction?.colours[classOf(name)] ?? colourOf(name));
  if (names?.length) drawPainted(plot, painted, colours);
  horizons.forEach(([name, positions], index) => {
    const colour = colourOf(name);
    drawHorizon(plot, positions, { ...PICKED, colour });
    positions.values.forEach((sample, trace, all) => {
      // A lone pick is most often where another picked line crosses this one.
      const isLone = !Number.isFinite(all[trace - 1]) && !Number.isFinite(all[trace + 1]);
      if (Number.isFinite(sample) && isLone) drawMark(plot, trace, sample, colour, 5);
      if (sample === Infinity) drawAbsent(plot, trace, index, colour);
    });
  });
  drawCrossings(plot, crossings);
  for (const [name, cells] of cuts) {
    for (const [row, column] of cells) drawMark(plot, column, row, colourOf(name), 3);
  }
}

/** Each 2D line that crosses this one is named at the bottom, and its picks are dots. */
function drawCrossings(plot, crossings) {
  const [taken, [top, bottom]] = [[], plot.view.y];
  for (const { line, trace, picks } of crossings) {
    plot.curve([[trace, top], [trace, bottom]], { colour: "#ffffff80", width: 1, dash: [2, 4] });
    drawLabel(plot, line, plot.toPixel("x")(trace), plot.frame.top + plot.frame.height - 1, taken, { gap: 3 });
    for (const [name, sample] of picks) drawMark(plot, trace, sample, colourOf(name), 5);
  }
}

/** The user's paint is hatched, and predicted facies are not. */
function drawPainted(plot, painted, colours) {
  const [context, { left, top, width, height }] = [plot.context, plot.frame];
  // A dark line under each coloured one shows even on facies of the same colour.
  [colours, colours.map(() => "#000000")].forEach((shades, row) => {
    context.save();
    context.beginPath();
    for (let y = top + row; y < top + height; y += 7) context.rect(left, y, width, 1);
    context.clip();
    drawClasses(plot, painted, shades, 1 - row / 2);
    context.restore();
  });
}

export function drawMark(plot, x, y, colour, radius) {
  const context = Object.assign(plot.context, { fillStyle: colour, strokeStyle: "black", lineWidth: radius / 4 });
  context.beginPath();
  context.arc(plot.toPixel("x")(x), plot.toPixel("y")(y), radius, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
}

/** A bar along the top edge. Each horizon has its own height. */
function drawAbsent(plot, trace, index, colour) {
  const { offset, scale } = plot.transform("x");
  plot.context.fillStyle = colour;
  plot.context.fillRect(offset + scale * (trace - 0.5), plot.frame.top + 2 + 7 * index, scale + 1, 5);
}

function readOut(plot, at) {
  if (!at) return void ($("readout").textContent = "");
  const { place, seismic, prediction, picks, wells } = state.shown;
  const survey = state.surveys[place.survey];
  const trace = nearestPosition(plot.axes.x, at.x);
  const [row, column, sample] = seismic.rows
    ? [seismic.rows[trace], seismic.columns[trace], at.y]
    : [at.y, at.x, place.position];
  const [x, y] = seismic.xy?.values.slice(2 * trace) ?? [];
  const amplitude = plot.lookUp(seismic.amplitudes, at);
  const near = (horizons = []) =>
    horizons.find(([, positions]) => Math.abs(positions.values[trace] - at.y) < 2)?.[0];
  const own = near(picks?.horizons) ?? (picks?.painted && picks.names[plot.lookUp(picks.painted, at)]);
  const absent = picks?.horizons?.filter(([, positions]) => positions.values[trace] === Infinity);
  $("readout").textContent = [
    survey.inline.count > 1 && axisText(survey.inline, row),
    survey.crossline.count > 1 && axisText(survey.crossline, column),
    axisText(survey.sample, sample),
    Number.isFinite(x) && `X ${x.toFixed(1)}  Y ${y.toFixed(1)}`,
    Number.isNaN(amplitude) ? "No data" : `${$("channel").options[place.channel].text} ${shortNumber(amplitude + seismic.zero, 4)}`,
    wells?.wells && $("show-wells").checked && boreholeText(plot, wells, at),
    prediction && classText(plot, prediction, at),
    own ? `Your pick: ${own}` : near(prediction?.horizons),
    ...(absent ?? []).map(([name]) => `${name} is absent`),
  ].filter(Boolean).join("    ");
}
