// The tools, and the list of horizons and bodies that they work on.

import { element, key } from "./colours.js";
import { $, act, changed, colourOf, complain, onChange, state, tell } from "./state.js";
import { drawMark } from "./view.js";

const KEYS = { v: "look", p: "pick", t: "track", a: "accept", x: "absent", b: "paint", e: "erase" };
const CLICKED = ["pick", "track"];

/** The last point of the Pick tool, which the next one is joined to: {point, place, name}. */
let anchor = null;
/** The places of the drag in progress. */
let dragged = null;
let wasAnchored = false;
let listed = null;

/** Returns the keys of the tools. */
export function startPicking(plot) {
  state.chosen = JSON.parse(sessionStorage.getItem("chosen"));
  const drag = {
    move: (places) => ((dragged = places), plot.draw()),
    end: (places) => send(plot, places).finally(() => ((dragged = null), plot.draw())),
  };
  plot.sketch = () => sketch(plot);
  onChange(() => {
    const isClicked = CLICKED.includes(state.tool);
    plot.click = isClicked ? (place) => send(plot, [place]) : null;
    plot.tool = isClicked || state.tool === "look" ? null : drag;
    showNames();
    showTools();
    if (wasAnchored && !isAnchored()) plot.draw();
  });
  for (const button of $("tools").children) button.onclick = () => useTool(button.dataset.tool);
  // A horizon is picked on one kind of event, so each remembers its own.
  $("snap").onchange = () => sessionStorage.setItem(`snap ${state.chosen?.name}`, $("snap").value);
  recallSnap();
  $("add-horizon").onclick = () => add(false);
  $("add-body").onclick = () => add(true);
  $("new-name").onkeydown = (event) => event.key === "Enter" && add(false);
  $("rename").onclick = () => rename(prompt("New name", state.chosen.name)?.trim() || undefined);
  $("delete").onclick = () => rename(null);
  for (const id of ["undo", "redo"]) $(id).onclick = () => ((anchor = null), act(id).catch(complain));
  const keys = Object.entries(KEYS).map(([letter, tool]) => [letter, () => useTool(tool)]);
  return { ...Object.fromEntries(keys), escape: () => ((anchor = null), plot.draw()) };
}

function suits(tool) {
  const { chosen } = state;
  if (tool === "look") return true;
  return Boolean(chosen) && (tool === "erase" || (tool === "paint") === chosen.isBody);
}

function useTool(tool) {
  if (!suits(tool)) return tell(`Add or choose a ${tool === "paint" ? "body" : "horizon"} first.`, true);
  [state.tool, anchor] = [tool, null];
  tell($("tools").querySelector(`[data-tool=${tool}]`).title);
  changed();
}

function recallSnap() {
  $("snap").value = sessionStorage.getItem(`snap ${state.chosen?.name}`) ?? $("snap").value;
  $("snap").onchange();
}

function choose(chosen) {
  state.chosen = chosen;
  sessionStorage.setItem("chosen", JSON.stringify(chosen));
  recallSnap();
  useTool(suits(state.tool) ? state.tool : !chosen ? "look" : chosen.isBody ? "paint" : "track");
}

function add(isBody) {
  const name = $("new-name").value.normalize().trim().replace(/\s+/g, " ");
  if (!name) return (tell("Type a name first.", true), $("new-name").focus());
  $("new-name").value = "";
  $("new-name").blur();
  choose({ name, isBody });
  useTool(isBody ? "paint" : "track");
}

/** A name of null deletes the horizon. */
async function rename(name) {
  if (name === undefined) return;
  try {
    await act("rename", { ...state.place, name: state.chosen.name, new_name: name });
    choose(name && { name, isBody: false });
    if (!name) tell("Deleted. Undo brings it back.");
  } catch (error) {
    complain(error);
  }
}

const isAnchored = () =>
  Boolean(anchor) && anchor.place === state.shown.place && anchor.name === state.chosen?.name;

async function send(plot, places) {
  const { shown: { place }, chosen: { name, isBody }, server: { run } } = state;
  const tool = state.tool === "erase" && isBody ? "rub" : state.tool;
  const points = places.map(({ x, y }) => [x, y]);
  const radii = ["x", "y"].map((axis) => $("brush").value / Math.abs(plot.transform(axis).scale));
  if (tool === "pick") {
    if (isAnchored()) points.unshift(anchor.point);
    anchor = { point: points.at(-1), place, name };
  }
  $("show-picks").checked = true;
  await act("stroke", { ...place, run, name, tool, points, radii, snap: $("snap").value }).then(
    () => tell("Saved."),
    (error) => ((anchor = null), complain(error)),
  );
}

/** What a drag is about to change, and the point that the next pick will be joined to. */
function sketch(plot) {
  wasAnchored = isAnchored();
  if (wasAnchored) drawMark(plot, ...anchor.point, "white", 3);
  if (!dragged) return;
  const colour = state.tool === "erase" ? "#ffffff66" : `${colourOf(state.chosen.name)}66`;
  if (state.chosen.isBody) {
    plot.context.lineCap = "round";
    return plot.curve(dragged.map(({ x, y }) => [x, y]), { colour, width: 2 * $("brush").value });
  }
  const pixels = dragged.map(({ x }) => x).map(plot.toPixel("x"));
  const [left, right] = [Math.min(...pixels), Math.max(...pixels)];
  plot.context.fillStyle = colour;
  plot.context.fillRect(left, plot.frame.top, right - left, plot.frame.height);
}

function showNames() {
  const { server, shown } = state;
  if (shown?.prediction?.horizons.length) state.predicted = shown.prediction.horizons.map(([name]) => name);
  const draft = (isBody) => (state.chosen?.isBody === isBody ? [state.chosen.name] : []);
  const horizons = new Set([...server.horizons, ...(server.run ? state.predicted : []), ...draft(false)]);
  const entries = [
    ...[...horizons].map((name) => ({ name, isBody: false })),
    ...[...new Set([...server.bodies, ...draft(true)])].map((name) => ({ name, isBody: true })),
  ];
  state.chosen ??= entries[0] ?? null;
  $("renaming").hidden = state.chosen?.isBody || !server.horizons.includes(state.chosen?.name);
  // Building the list again would swallow a click that is under way.
  if (listed === (listed = JSON.stringify([entries, state.chosen]))) return;
  const buttons = entries.map((entry) => {
    const label = key(entry.isBody ? `${entry.name} (body)` : entry.name, colourOf(entry.name));
    const ariaPressed = entry.name === state.chosen.name && entry.isBody === state.chosen.isBody;
    return element("button", { ariaPressed, onclick: () => choose(entry) }, label);
  });
  const advice = "Type a name, and add it. Then click its reflector on the section.";
  $("names").replaceChildren(...(entries.length ? buttons : [element("p", {}, advice)]));
}

function showTools() {
  for (const button of $("tools").children) button.ariaPressed = button.dataset.tool === state.tool;
  $("snapping").hidden = !($("brushing").hidden = !state.chosen?.isBody);
  $("undo").disabled = !state.server.canUndo;
  $("redo").disabled = !state.server.canRedo;
}
