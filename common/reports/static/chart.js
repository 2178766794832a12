// Boxes, lines, dots and words on two axes, as common/reports/charts.py describes them.

import { positionOf } from "./arrays.js";
import { element, key } from "./colours.js";
import { Plot } from "./plot.js";

/** Each draws one mark, from rows of pixels: x and y, and for a box a second x and y. */
const SHAPES = {
  boxes(context, rows) {
    context.beginPath();
    for (const [left, top, right, base] of rows) context.rect(left, top, right - left, base - top);
    context.fill();
  },
  line(context, rows, { width }) {
    context.beginPath();
    rows.forEach(([x, y], i) => context[Number.isFinite(rows[i - 1]?.[0]) ? "lineTo" : "moveTo"](x, y));
    context.lineWidth = width;
    context.stroke();
  },
  dots(context, rows, { size }) {
    for (const [x, y] of rows) context.fillRect(x - size / 2, y - size / 2, size, size);
  },
  text(context, [[x, y]], { text, align }) {
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 3, textAlign: align, textBaseline: "top" });
    context.strokeText(text, x, y + 2);
    context.fillText(text, x, y + 2);
  },
};

function drawMark(plot, { shape, points, colour = "#111", ...style }) {
  const toPixels = ["x", "y"].map((name) => {
    const pixel = plot.toPixel(name);
    return (value) => pixel(positionOf(plot.axes[name], value));
  });
  const [count, width] = points.shape;
  const rows = Array.from({ length: count }, (_, row) =>
    Array.from(points.values.subarray(row * width, (row + 1) * width), (value, i) => toPixels[i % 2](value)),
  );
  Object.assign(plot.context, { fillStyle: colour, strokeStyle: colour, lineJoin: "round" });
  SHAPES[shape](plot.context, rows, style);
}

export function chartPlot({ x, y, height, left, marks, legend }) {
  const frame = element("div", { className: "frame" });
  frame.style.height = `${height}px`;
  const plot = new Plot(frame, {
    paint: () => marks.forEach((mark) => drawMark(plot, mark)),
    zooms: ["x", "y"].filter((name) => !{ x, y }[name].names),
    needsCtrl: true,
    margins: { left },
  });
  plot.setAxes(x, y);
  return { plots: [plot], parts: [frame, element("div", {}, ...legend.map((each) => key(...each)))] };
}
