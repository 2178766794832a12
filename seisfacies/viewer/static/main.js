// Starts the page, and moves it from line to line.

import { clamp, nearestPosition, positionOf, shortNumber, valueAt } from "./arrays.js";
import { startWells } from "./boreholes.js";
import { startLineMap } from "./lines.js";
import { startMap } from "./map.js";
import { startModel } from "./model.js";
import { startPicking } from "./picking.js";
import { $, act, ask, changed, complain, currentSurvey, onChange, state, tell } from "./state.js";
import { startView } from "./view.js";

const POLL_MS = 500;

/** The axis along which a place steps. A traverse has none. */
function axisOf({ direction }) {
  return currentSurvey()[direction === "slice" ? "sample" : direction];
}

function go(change) {
  state.place = { ...state.place, ...change };
  history.replaceState(null, "", `#${encodeURIComponent(JSON.stringify(state.place))}`);
  changed();
}

function openSurvey(survey) {
  const { inline, crossline } = state.surveys[survey];
  const direction = crossline.count > 1 ? "inline" : "crossline";
  go({ survey, direction, position: direction === "inline" ? inline.count >> 1 : 0, corners: [] });
}

/** Change direction, through the middle of what is on the screen. */
function turn(direction, plot) {
  if (direction === "traverse") return state.place.corners.length ? go({ direction }) : $("draw").click();
  const middle = (name) => nearestPosition(plot.axes[name], (plot.view[name][0] + plot.view[name][1]) / 2);
  const { rows, columns } = state.shown.seismic;
  const places = rows
    ? { inline: rows[middle("x")], crossline: columns[middle("x")], slice: middle("y") }
    : { inline: middle("y"), crossline: middle("x"), slice: state.place.position };
  go({ direction, position: places[direction] });
}

function step(count) {
  const { place, surveys } = state;
  if (!currentSurvey().is3d) return openSurvey(clamp(place.survey + count, 0, surveys.length - 1));
  const [axis, stride] = [axisOf(place), Math.max(1, Math.round($("stride").value))];
  if (axis) go({ position: nearestPosition(axis, place.position + count * stride) });
}

function showPlace() {
  const [survey, axis] = [currentSurvey(), axisOf(state.place)];
  document.title = $("title").textContent = survey.name;
  $("survey").value = state.place.survey;
  $("lines").hidden = !survey.is3d;
  $("direction").value = state.place.direction;
  $("direction").options[2].text = `${survey.sample.title.split(" ")[0]} slice`;
  $("back").disabled = $("forward").disabled = $("number").disabled = !axis;
  if (document.activeElement !== $("number")) {
    $("number").value = axis ? shortNumber(valueAt(axis, state.place.position)) : "";
  }
}

function startControls(plot) {
  $("survey").append(...state.surveys.map(({ name }, index) => new Option(name, index)));
  $("title").hidden = !($("survey").hidden = state.surveys.length === 1);
  $("survey").onchange = () => openSurvey(Number($("survey").value));
  $("channel").append(...state.surveys[0].attributes.map((name) => new Option(name)));
  $("channel").hidden = $("channel").length === 1;
  $("channel").onchange = changed;
  $("direction").onchange = () => turn($("direction").value, plot);
  $("back").onclick = () => step(-1);
  $("forward").onclick = () => step(1);
  $("fit").onclick = () => plot.reset();
  $("number").onchange = ({ target }) => {
    const [axis, value] = [axisOf(state.place), target.valueAsNumber];
    target.blur();
    go(Number.isNaN(value) ? {} : { position: nearestPosition(axis, positionOf(axis, value)) });
  };
  // A control that kept the focus would take the arrow keys.
  document.addEventListener("change", ({ target }) => target.id === "new-name" || target.blur());
  onChange(showPlace);
}

function startKeys(plot, toolKeys) {
  const gain = (steps) => ($("gain").stepUp(steps), plot.draw());
  const keys = {
    arrowleft: () => step(-1),
    arrowright: () => step(1),
    i: () => currentSurvey().is3d && turn("inline", plot),
    c: () => currentSurvey().is3d && turn("crossline", plot),
    "+": () => plot.zoom(0.7),
    "=": () => plot.zoom(0.7),
    "-": () => plot.zoom(1 / 0.7),
    0: () => plot.reset(),
    "[": () => gain(-3),
    "]": () => gain(3),
    f: () => $("show-facies").click(),
    h: () => $("show-horizons").click(),
    w: () => $("show-wells").click(),
    n: () => currentSurvey().is3d && $("next").click(),
    u: () => $("update").click(),
    "ctrl+z": (event) => $(event.shiftKey ? "redo" : "undo").click(),
    "ctrl+y": () => $("redo").click(),
    ...toolKeys,
  };
  document.addEventListener("keydown", (event) => {
    const action = keys[(event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase()];
    if (!action || event.altKey || event.target.matches("input:not([type]), [type=number], select")) return;
    event.preventDefault();
    action(event);
  });
}

function savedPlace() {
  try {
    const place = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    return state.surveys[place.survey] ? place : null;
  } catch {
    return null;
  }
}

/** Other tabs, and jobs, change the server's state too. */
async function poll() {
  await act("state").catch(complain);
  setTimeout(poll, POLL_MS);
}

const { surveys, rocks, folder } = await ask("surveys");
Object.assign(state, { surveys, rocks, server: await ask("state") });
const plot = startView();
startControls(plot);
startKeys(plot, startPicking(plot));
startMap(go);
startLineMap(openSurvey);
startWells(go, openSurvey);
startModel();
tell(`Every edit is saved in ${folder}`);
const saved = savedPlace();
saved ? go(saved) : openSurvey(0);
poll();
