// A canvas with two axes that zooms, pans and reads out. The reports and the viewer share it.
// Places are {x, y} positions along the axes, counted from 0: traces and samples, say.

import { clamp, positionOf, shortNumber, valueAt } from "./arrays.js";
import { element } from "./colours.js";

const MIN_SPAN = 4;
const CLICK_PIXELS = 4;

export class Plot {
  /**
   * @param parent The element to fill.
   * @param options.paint Draws the content, by `raster`, `curve` and `context`.
   * @param options.hover Is told the place under the cursor, or null.
   * @param options.zooms The axes that zoom and pan.
   * @param options.needsCtrl In a long page, the wheel alone scrolls until the plot is clicked.
   */
  constructor(parent, { paint, hover, zooms = ["x", "y"], needsCtrl = false, margins = {} }) {
    Object.assign(this, { paint, hover, zooms, needsCtrl });
    this.margins = { left: 58, right: 18, top: 8, bottom: 36, ...margins };
    this.canvas = parent.appendChild(element("canvas", { className: "plot", tabIndex: 0 }));
    this.context = this.canvas.getContext("2d");
    /** Each grid's last picture. */
    this.pictures = new WeakMap();
    /** Takes the left button's drags from panning: {move(places), end(places)}. */
    this.tool = null;
    /** Is told the place of each click that is no drag. */
    this.click = null;
    /** The plots that zoom and pan with this one. */
    this.linked = [this];
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    this.canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.canvas.addEventListener("pointerdown", (event) => this.#press(event));
    this.canvas.addEventListener("pointermove", (event) => this.#point(this.placeOf(event)));
    this.canvas.addEventListener("pointerleave", () => this.#point(null));
    this.canvas.addEventListener("dblclick", () => this.tool || this.click || this.reset());
    this.canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** An axis that stays the same keeps its zoom. `y.up` turns a map the usual way. */
  setAxes(x, y) {
    const [before, view] = [this.axes, this.view];
    this.axes = { x, y };
    this.reset();
    for (const name of ["x", "y"]) {
      const isSame = before && JSON.stringify(before[name]) === JSON.stringify(this.axes[name]);
      if (isSame) this.view[name] = view[name];
    }
  }

  reset() {
    for (const name of ["x", "y"]) this.show(name, -0.5, this.axes[name].count);
  }

  /** Show `factor` times as much of each axis in `names`, keeping `centre` where it is. */
  zoom(factor, centre = null, names = this.zooms) {
    for (const name of names) {
      const [low, high] = this.view[name];
      const fixed = centre ? centre[name] : (low + high) / 2;
      const count = this.axes[name].count;
      const span = clamp((high - low) * factor, Math.min(MIN_SPAN, count), count);
      this.show(name, fixed - ((fixed - low) * span) / (high - low), span);
    }
  }

  show(name, low, span) {
    const start = clamp(low, -0.5, this.axes[name].count - 0.5 - span);
    for (const plot of this.linked) {
      plot.view = { ...plot.view, [name]: [start, start + span] };
      plot.draw();
    }
  }

  get frame() {
    const { left, right, top, bottom } = this.margins;
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    return { left, top, width: width - left - right, height: height - top - bottom };
  }

  /** The pixel of a position is `offset + scale * position`. */
  transform(name) {
    const [frame, [low, high]] = [this.frame, this.view[name]];
    const [start, length] = name === "x" ? [frame.left, frame.width] : [frame.top, frame.height];
    const scale = length / (high - low);
    if (this.axes[name].up) return { scale: -scale, offset: start + high * scale };
    return { scale, offset: start - low * scale };
  }

  /** A function from positions along an axis to pixels. */
  toPixel(name) {
    const { offset, scale } = this.transform(name);
    return (position) => offset + scale * position;
  }

  placeOf(event) {
    if (!this.axes) return null;
    const [box, x, y] = [this.canvas.getBoundingClientRect(), this.transform("x"), this.transform("y")];
    return {
      x: (event.clientX - box.left - x.offset) / x.scale,
      y: (event.clientY - box.top - y.offset) / y.scale,
    };
  }

  contains(place) {
    return ["x", "y"].every((n) => this.view[n][0] <= place[n] && place[n] <= this.view[n][1]);
  }

  /** A grid's value at a place. A grid with fewer cells than the axes still covers them. */
  lookUp({ values, shape: [rows, columns] }, { x, y }) {
    const cell = (position, axis, size) =>
      clamp(Math.floor(((position + 0.5) * size) / axis.count), 0, size - 1);
    return values[cell(y, this.axes.y, rows) * columns + cell(x, this.axes.x, columns)];
  }

  /** Draw again, once, before the next frame. */
  draw() {
    this.request ??= requestAnimationFrame(() => {
      this.request = null;
      if (this.axes && this.frame.width > 0 && this.frame.height > 0) this.#render();
    });
  }

  raster(grid, paint, { smooth = false, opacity = 1 } = {}) {
    const key = JSON.stringify([this.view, this.frame, paint.key]);
    if (this.pictures.get(grid)?.key !== key) {
      this.pictures.set(grid, { key, canvas: this.#picture(grid, paint, smooth) });
    }
    this.context.globalAlpha = opacity;
    this.context.drawImage(this.pictures.get(grid).canvas, this.frame.left, this.frame.top);
    this.context.globalAlpha = 1;
  }

  /** Made pixel by pixel, so that the size of the grid does not matter. */
  #picture({ values, shape: [rows, columns] }, paint, smooth) {
    const { left, top, width, height } = this.frame;
    const across = this.#cells("x", left, width, columns, smooth);
    const down = this.#cells("y", top, height, rows, smooth);
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    for (let j = 0, at = 0; j < height; j++) {
      const [above, below, v] = [down.first[j] * columns, down.next[j] * columns, down.share[j]];
      for (let i = 0; i < width; i++) {
        const a = across.first[i];
        let value = values[above + a];
        if (smooth) {
          const b = across.next[i];
          const u = across.share[i];
          value += u * (values[above + b] - value);
          value += v * (values[below + a] + u * (values[below + b] - values[below + a]) - value);
        }
        pixels[at++] = paint(value);
      }
    }
    const canvas = element("canvas", { width, height });
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }

  /** Join [x, y] points. A point that is not finite breaks the line. */
  curve(points, { colour, width = 1.5, dash = [] }) {
    const [context, x, y] = [this.context, this.toPixel("x"), this.toPixel("y")];
    context.beginPath();
    let isJoined = false;
    for (const point of points) {
      const isFinite = Number.isFinite(point[0] + point[1]);
      if (isFinite) context[isJoined ? "lineTo" : "moveTo"](x(point[0]), y(point[1]));
      isJoined = isFinite;
    }
    Object.assign(context, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
    context.setLineDash(dash);
    context.stroke();
    context.setLineDash([]);
  }

  /** Round values along an axis, or its `names`, each with its position. */
  ticks(name) {
    const axis = this.axes[name];
    if (axis.names) return axis.names.map((text, i) => ({ text, position: positionOf(axis, i + 0.5) }));
    const [low, high] = this.view[name].map((position) => valueAt(axis, position));
    const room = name === "x" ? this.frame.width / 70 : this.frame.height / 45;
    const least = Math.max((high - low) / room, axis.whole ? 1 : 0);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((each) => each * power >= least);
    const ticks = [];
    for (let count = Math.ceil(low / step); count * step <= high; count++) {
      ticks.push({ value: count * step, position: positionOf(axis, count * step) });
    }
    return ticks;
  }

  #cells(name, start, pixels, size, smooth) {
    const { offset, scale } = this.transform(name);
    const places = Float64Array.from({ length: pixels }, (_, i) => {
      const position = (start + i + 0.5 - offset) / scale;
      return clamp(((position + 0.5) * size) / this.axes[name].count - 0.5, 0, size - 1);
    });
    const first = Int32Array.from(places, smooth ? Math.floor : Math.round);
    return { first, next: Int32Array.from(places, Math.ceil), share: places.map((at) => at % 1) };
  }

  #render() {
    const [canvas, context, ratio] = [this.canvas, this.context, window.devicePixelRatio];
    const { left, top, width, height } = this.frame;
    [canvas.width, canvas.height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio];
    context.scale(ratio, ratio);
    context.font = "12px system-ui, sans-serif";
    context.save();
    context.rect(left, top, width, height);
    context.clip();
    this.paint(this);
    context.restore();
    context.fillStyle = context.strokeStyle = getComputedStyle(canvas).color;
    context.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
    this.#labelAxes();
  }

  #labelAxes() {
    const [context, x, y] = [this.context, this.toPixel("x"), this.toPixel("y")];
    const { left, top, width, height } = this.frame;
    Object.assign(context, { textAlign: "right", textBaseline: "middle" });
    for (const { value, text, position } of this.ticks("y")) {
      context.fillRect(left - 4, y(position), 4, 1);
      context.fillText(text ?? shortNumber(value), left - 6, y(position), text && left - 6);
    }
    context.textAlign = "center";
    const { title, names } = this.axes.x;
    for (const { value, text, position } of title || names ? this.ticks("x") : []) {
      context.fillRect(x(position), top + height, 1, 4);
      context.fillText(text ?? shortNumber(value), x(position), top + height + 13, text && width / names.length - 4);
    }
    context.fillText(title, left + width / 2, top + height + 28);
    context.rotate(-Math.PI / 2);
    context.fillText(this.axes.y.title, -top - height / 2, 8);
  }

  #point(place) {
    this.hover?.(place && this.contains(place) ? place : null);
  }

  #wheel(event) {
    const isMeant = !this.needsCtrl || event.ctrlKey || document.activeElement === this.canvas;
    if (!this.axes || !isMeant) return;
    event.preventDefault();
    const turn = clamp((event.deltaY || event.deltaX) * (event.deltaMode ? 40 : 1), -150, 150);
    const only = event.shiftKey ? "x" : event.altKey ? "y" : null;
    const names = this.zooms.filter((name) => !only || name === only);
    this.zoom(Math.exp(turn / 400), this.placeOf(event), names);
  }

  #press(press) {
    const places = [this.placeOf(press)];
    if (!places[0] || !this.contains(places[0])) return;
    const tool = press.button === 0 ? this.tool : null;
    const listening = new AbortController();
    const listen = (type, handler) => this.canvas.addEventListener(type, handler, listening);
    let isDrag = false;
    this.canvas.setPointerCapture(press.pointerId);
    listen("pointermove", (event) => {
      const place = this.placeOf(event);
      isDrag ||= Math.hypot(event.x - press.x, event.y - press.y) > CLICK_PIXELS;
      if (tool) return tool.move((places.push(place), places));
      for (const name of isDrag ? this.zooms : []) {
        const [low, high] = this.view[name];
        this.show(name, low + places[0][name] - place[name], high - low);
      }
    });
    listen("lostpointercapture", () => {
      listening.abort();
      if (tool) tool.end(places);
      else if (!isDrag && press.button === 0) this.click?.(places[0]);
    });
  }
}
