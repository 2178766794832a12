// What the page shows, and the requests that fill it. The server owns the picks and the runs.

import { unpack } from "./arrays.js";

export const $ = (id) => document.getElementById(id);

export const state = {
  surveys: [],
  /** Each lithology of the wells, with its colour. */
  rocks: [],
  /** The server's last word: revision, names, runs and job. */
  server: null,
  /** Where the user is going. The address keeps it, so that a reload returns there. */
  place: { survey: 0, direction: "inline", position: 0, corners: [] },
  /** What is on the screen: its own `place`, with `seismic`, `picks`, `prediction`, `compared`. */
  shown: null,
  map: null,
  /** The horizon or body that the tools work on: {name, isBody}. It may have no pick yet. */
  chosen: null,
  tool: "look",
  /** The horizons of the current run. */
  predicted: [],
};

export const currentSurvey = () => state.surveys[state.place.survey];

/** Calls each `listener` after any change of `state`. */
const listeners = [];
export const onChange = (listener) => listeners.push(listener);
export const changed = () => listeners.forEach((listener) => listener());

export async function ask(action, message = {}) {
  const stopped = "The viewer has stopped. Your picks are saved. Start it again, at a new address.";
  const response = await fetch(action, { method: "POST", body: JSON.stringify(message) }).catch(
    () => Promise.reject(new Error(stopped)),
  );
  if (response.ok) return unpack(await response.json());
  if (response.status === 400) throw new Error((await response.json()).error);
  throw new Error(response.status === 403 ? stopped : "That failed. The terminal says why.");
}

export function tell(text, isError = false) {
  $("message").textContent = text;
  $("message").classList.toggle("error", isError);
}

export const complain = (error) => tell(error.message, true);

let queue = Promise.resolve();

/** Send a request that answers with the server's state. They go one by one, in order. */
export function act(action, message) {
  const answer = queue.then(() => ask(action, message));
  queue = answer.catch(() => {});
  return answer.then((server) => {
    if (JSON.stringify(server) === JSON.stringify(state.server)) return;
    state.server = server;
    changed();
  });
}

/**
 * Keep one piece of the screen in step with `wanted()`, a request or null. One is sent at a time,
 * so that holding a key down skips lines and builds no backlog.
 */
export function follow(action, wanted, receive) {
  let [sent, isBusy] = [null, false];
  onChange(async function check() {
    const message = wanted();
    if (isBusy || JSON.stringify(message) === sent) return;
    [sent, isBusy] = [JSON.stringify(message), true];
    const answer = message && (await ask(action, message).catch(complain));
    isBusy = false;
    receive(answer ?? null, message);
    changed();
  });
}

const COLOURS = [
  "#ffe14d", "#3ee6ff", "#ff6ad5", "#7dff6a", "#ff9a3d", "#a78bff",
  "#ff5c5c", "#4d9bff", "#c8ffe0", "#ffc9b0", "#00b89c", "#b8b800",
];
const coloured = [];

/** A horizon or a body keeps its colour while the page is open. A mask's colour is its own name. */
export function colourOf(name) {
  if (/^#[0-9a-f]{6}$/.test(name)) return name;
  if (!coloured.includes(name)) coloured.push(name);
  return COLOURS[coloured.indexOf(name) % COLOURS.length];
}
