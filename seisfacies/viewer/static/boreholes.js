// The list of wells. A click goes to a section along the well.

import { element, key } from "./colours.js";
import { $, currentSurvey, onChange, state, tell } from "./state.js";

const MAX_CORNERS = 100;

export function startWells(go, openSurvey) {
  const all = state.surveys.flatMap(({ wells }, survey) => wells.map((well) => ({ ...well, survey })));
  const names = [...new Set(all.map(({ name }) => name))];
  $("wells").hidden = $("well-layer").hidden = !names.length;
  $("synthetic-layer").hidden = !all.some(({ tie }) => tie);
  $("well-names").append(
    ...names.map((name) => {
      const own = all.filter((well) => well.name === name);
      const { tie } = own[0];
      const remark = { poor: " (poor tie)", "needs a shift": " (needs a shift)" }[tie?.verdict] ?? "";
      const onclick = () => {
        // Each click goes to the next line that the well is on.
        const well = own.find(({ survey }) => survey > state.place.survey) ?? own[0];
        state.surveys[well.survey].is3d ? go(along(well.path)) : openSurvey(well.survey);
        tell(well.tie?.text ?? "");
      };
      return element("button", { onclick, title: tie?.text ?? "" }, name, element("span", { className: "error" }, remark));
    }),
  );
  $("rocks").append(...state.rocks.map((rock) => key(...rock)));
  $("through-wells").onclick = () => go({ direction: "traverse", corners: tour(currentSurvey().wells) });
  onChange(() => ($("through-wells").hidden = !currentSurvey().is3d || currentSurvey().wells.length < 2));
}

/** A line that holds the whole [crossline, inline] path, or else a traverse that follows it. */
function along(path) {
  const [first, last] = [path[0], path.at(-1)];
  const keeps = (axis) => path.every((point) => point[axis] === first[axis]);
  if (keeps(0) && (state.place.direction === "crossline" || !keeps(1))) {
    return { direction: "crossline", position: first[0] };
  }
  if (keeps(1)) return { direction: "inline", position: first[1] };
  // It goes on past both ends, so that the reflectors can be followed away from the well.
  const length = Math.hypot(last[0] - first[0], last[1] - first[1]) || 1;
  const beyond = (end, traces) => end.map((at, axis) => Math.max(0, Math.round(at + (traces * (last[axis] - first[axis])) / length)));
  const points = [beyond(first, -40), ...path.filter((_, index) => index % 6 === 0), last, beyond(last, 40)];
  return { direction: "traverse", corners: points.map(([column, row]) => [row, column]) };
}

/** From the outermost well, always on to the nearest. */
function tour(wells) {
  const left = wells.map(({ mark: [column, row] }) => [row, column]);
  const takeNearest = ([row, column], sign = 1) => {
    const distances = left.map(([r, c]) => sign * Math.hypot(r - row, c - column));
    return left.splice(distances.indexOf(Math.min(...distances)), 1)[0];
  };
  const corners = [takeNearest(left[0], -1)];
  while (left.length && corners.length < MAX_CORNERS) corners.push(takeNearest(corners.at(-1)));
  return corners;
}
