// Draws each plot of a report as it comes near the screen, so that a long report opens at once.

import { axisText, shortNumber, unpack } from "./arrays.js";
import { chartPlot } from "./chart.js";
import { classPaint, colourBar, element, key, rampPaint } from "./colours.js";
import { contourPoints } from "./contours.js";
import { logPlot } from "./logs.js";
import { Plot } from "./plot.js";
import { CLIP_RMS, classText, drawClasses, drawDoubt, drawSeismic } from "./section.js";
import { boreholeText, drawWells, drawWellsOnMap } from "./wells.js";

const HINT = "Click, then turn the wheel to zoom. Drag to pan.";
const DRAWN_AT_ONCE = 6;

/** Panels side by side that zoom together. Each is {title, paint, describe, footer}. */
function linkedPanels({ x, y }, panels, readout) {
  const plots = [];
  const columns = panels.map(({ title, paint, describe, footer = "" }) => {
    const frame = element("div", { className: "frame" });
    const hover = (at) => {
      const parts = at ? [axisText(x, at.x), axisText(y, at.y), ...describe(plot, at)] : [];
      readout.textContent = parts.filter(Boolean).join("    ");
    };
    const plot = new Plot(frame, { paint, hover, needsCtrl: true });
    plot.setAxes(x, y);
    plots.push(plot);
    return element("div", {}, title, frame, footer);
  });
  for (const plot of plots) plot.linked = plots;
  return { plots, parts: [element("div", { className: "panels" }, ...columns)] };
}

function sectionPlot(section, readout) {
  const { amplitudes, labels, classes, confidence, names, colours, wells } = section;
  const toggle = (checked) => element("input", { type: "checkbox", checked, onchange: redraw });
  const [facies, doubt, showsWells] = [toggle(true), toggle(false), toggle(true)];
  const painter = (shown) => (plot) => {
    drawSeismic(plot, amplitudes, CLIP_RMS);
    if (facies.checked) drawClasses(plot, shown, colours, 0.45);
    if (doubt.checked && shown === classes) drawDoubt(plot, confidence);
    if (wells && showsWells.checked) drawWells(plot, wells);
  };
  const describe = (plot, at) => {
    const [label, amplitude] = [labels && names[plot.lookUp(labels, at)], plot.lookUp(amplitudes, at)];
    if (Number.isNaN(amplitude)) return ["No data"];
    const strength = `Amplitude ≈ ${shortNumber(amplitude * section.scale, 2)}`;
    return [strength, label && `Label: ${label}`, classText(plot, section, at), wells && boreholeText(plot, wells, at)];
  };
  const panels = [{ title: "Predicted", paint: painter(classes), describe }];
  if (labels) panels.unshift({ title: "Labels", paint: painter(labels), describe });
  const { plots, parts } = linkedPanels(section, panels, readout);
  function redraw() {
    for (const plot of plots) plot.draw();
  }
  const controls = [element("label", {}, facies, "Facies"), element("label", {}, doubt, "Low confidence, in red")];
  const legend = element("div", {}, ...controls, ...names.map((name, i) => key(name, colours[i])));
  const rocks = wells?.rocks.map((rock) => key(...rock));
  const wellKeys = wells ? element("div", {}, element("label", {}, showsWells, "Wells"), ...rocks) : "";
  return { plots, parts: [...parts, legend, wellKeys] };
}

function mapPlot(maps, readout) {
  const panels = maps.panels.map(({ title, label, values, ramp, range, interval, picked }) => {
    const contours = interval ? contourPoints(values, interval, maps) : [];
    const paint = (plot) => {
      plot.raster(values, rampPaint(ramp, ...range));
      plot.curve(contours, { colour: "#000a", width: 0.6 });
      if (picked) plot.raster(picked, classPaint([null, "#ff0000"]));
      drawWellsOnMap(plot, maps.wells ?? []);
    };
    const describe = (plot, at) => {
      const value = plot.lookUp(values, at);
      return [Number.isNaN(value) ? "No value" : `${label} ${shortNumber(value, 5)}`];
    };
    const bar = colourBar(ramp, ...range.map((end) => shortNumber(end, 4)));
    const footer = element("div", {}, `${label} `, bar, interval ? `Contours every ${interval}` : "");
    return { title, paint, describe, footer };
  });
  return linkedPanels(maps, panels, readout);
}

async function drawFigure(figure) {
  nearing.unobserve(figure);
  const source = figure.querySelector("script");
  const data = await unpack(JSON.parse(source.textContent));
  const readout = element("div", { className: "readout" });
  const { plots, parts } = { section: sectionPlot, map: mapPlot, logs: logPlot, chart: chartPlot }[data.kind](data, readout);
  const button = (text, action) => element("button", { onclick: () => action(plots[0]) }, text);
  const controls = element(
    "div",
    {},
    button("Zoom in", (plot) => plot.zoom(0.5)),
    button("Zoom out", (plot) => plot.zoom(2)),
    button("Show all", (plot) => plot.reset()),
    element("span", { className: "hint" }, HINT),
  );
  source.replaceWith(controls, readout, ...parts);
}

const nearing = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && drawFigure(entry.target)),
  { rootMargin: "100% 0px" },
);
document.querySelectorAll("figure.zooms").forEach((figure, index) => {
  if (index < DRAWN_AT_ONCE) drawFigure(figure);
  else nearing.observe(figure);
});
