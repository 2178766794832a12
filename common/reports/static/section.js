// A seismic section with its overlays, as both the reports and the viewer draw it.

import { classPaint, doubtPaint, rampPaint } from "./colours.js";

/** Amplitudes beyond this many times their RMS take the end of the colour map. */
export const CLIP_RMS = 2.5;

/** A longer step between two traces is a fault or a skip, and is left open. */
const MAX_JOINED_SAMPLES = 15;

export function drawSeismic(plot, amplitudes, clip, ramp = "grey") {
  plot.raster(amplitudes, rampPaint(ramp, -clip, clip), { smooth: true });
}

export function drawClasses(plot, classes, colours, opacity = 0.35) {
  plot.raster(classes, classPaint(colours), { opacity });
}

export function drawDoubt(plot, confidence) {
  plot.raster(confidence, doubtPaint);
}

/** A horizon's position on each trace, with a dark edge that shows on any background. */
export function drawHorizon(plot, positions, style) {
  const points = [];
  positions.values.forEach((sample, trace, all) => {
    if (Math.abs(sample - all[trace - 1]) > MAX_JOINED_SAMPLES) points.push([NaN, NaN]);
    points.push([trace - 0.3, sample], [trace + 0.3, sample]);
  });
  plot.curve(points, { ...style, colour: "#000b", width: style.width + 1.5 });
  plot.curve(points, style);
}

/** `Sand (97%)`, or nothing where there is no answer. */
export function classText(plot, { classes, confidence, names }, place) {
  const name = names[plot.lookUp(classes, place)];
  return name === undefined ? "" : `${name} (${plot.lookUp(confidence, place)}%)`;
}
