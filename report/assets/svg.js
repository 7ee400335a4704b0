// Charts as SVG, for saving and printing. The code that draws them on a canvas draws them here too.

/** A face that drawing programs have, which the page's own may not be. */
const figureFont = "Helvetica, Arial, 'Liberation Sans', sans-serif";

/**
 * @param {string} tag
 * @param {Record<string, string | number | undefined>} attributes
 */
function svgElement(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, String(typeof value === "number" ? Number(value.toFixed(2)) : value));
  }
  return node;
}

/** Takes the calls that plots make on a canvas's context, and keeps an element for each thing drawn. */
class SvgPen {
  fillStyle = "#000";
  strokeStyle = "#000";
  globalAlpha = 1;
  lineWidth = 1;
  textAlign = "left";
  font = "11.5px";
  group = svgElement("g", {});
  #path = "";
  #turn = 0;
  #ruler = newContext(1, 1);

  /** @param {number} height of the plot, which sets the size of its dots */
  constructor(height) {
    this.canvas = { clientHeight: height };
  }

  /**
   * Adds a filled element, unless it is at a missing value.
   * @param {string} tag
   * @param {Record<string, string | number | undefined>} attributes
   */
  #add(tag, attributes, text = "") {
    if (Object.values(attributes).some((v) => v === "" || (typeof v === "number" && !Number.isFinite(v)))) return;
    const [, colour = this.fillStyle, alpha = "ff"] = this.fillStyle.match(/^(#\w{6})(\w\w)$/) ?? []; // few editors read #rrggbbaa
    const opacity = (this.globalAlpha * parseInt(alpha, 16)) / 255;
    this.group.appendChild(svgElement(tag, { fill: colour.replace(/(\d) /g, "$1,"), opacity: opacity < 1 ? opacity : undefined, ...attributes })).append(text);
  }

  /** @type {Pen["fillRect"]} */
  fillRect = (x, y, width, height) => this.#add("rect", { x, y: Math.min(y, y + height), width, height: Math.abs(height) });

  /** @type {(text: string, x: number, y: number) => void} */
  fillText = (text, x, y) => {
    if (!text) return;
    const size = parseFloat(this.font), anchor = { right: "end", center: "middle" }[this.textAlign];
    const transform = this.#turn ? `rotate(${(180 * this.#turn) / Math.PI})` : undefined;
    // XML allows no control characters. The offset centres the line, as few editors know dominant-baseline.
    this.#add("text", { x, y: y + 0.35 * size, "font-size": size, "text-anchor": anchor, transform }, text.replace(/\p{Cc}/gu, " "));
  };

  /** @param {string} text */
  measureText(text) {
    return Object.assign(this.#ruler, { font: `${parseFloat(this.font)}px ${figureFont}` }).measureText(text);
  }

  /** @type {(command: string, x: number, y: number) => void} */
  #step = (command, x, y) => {
    if (Number.isFinite(x + y)) this.#path += `${this.#path ? command : "M"}${x.toFixed(2)} ${y.toFixed(2)}`;
  };

  beginPath = () => (this.#path = "");
  /** @type {Pen["moveTo"]} */
  moveTo = (x, y) => this.#step("M", x, y);
  /** @type {Pen["lineTo"]} */
  lineTo = (x, y) => this.#step("L", x, y);
  /** @type {Pen["arc"]} Plots draw only whole, filled circles. */
  arc = (cx, cy, r) => this.#add("circle", { cx, cy, r });
  fill = () => this.#add("path", { d: this.#path && `${this.#path}Z` });
  stroke = () => this.#add("path", { d: this.#path, fill: "none", stroke: this.strokeStyle, "stroke-width": this.lineWidth, "stroke-linejoin": "round" });
  /** @param {number} angle */
  rotate = (angle) => (this.#turn = angle);
  save = () => {};
  restore = () => this.rotate(0);

  /**
   * Writes lines of text from the left edge, and returns the y below them.
   * @param {string} text
   * @param {number} top
   * @param {number} width
   * @param {number} size
   */
  paragraph(text, top, width, size) {
    Object.assign(this, { font: `${size}px`, textAlign: "left" });
    const lines = wrapped(text, (line) => this.measureText(line).width <= width);
    lines.forEach((line, k) => this.fillText(line, 0, top + 1.4 * size * (k + 0.5)));
    return top + 1.4 * size * lines.length;
  }

  /**
   * Returns the drawing of the given extent, on white.
   * @param {{top: number, width: number, bottom: number}} extent
   */
  svg({ top, width, bottom }, margin = 0) {
    const box = { x: -margin, y: top - margin, width: width + 2 * margin, height: Math.ceil(bottom - top) + 2 * margin };
    const svg = svgElement("svg", { width: box.width, height: box.height, viewBox: Object.values(box).join(" "), "font-family": figureFont });
    svg.append(svgElement("rect", { ...box, fill: "#fff" }), this.group);
    return svg;
  }
}

/**
 * Breaks text into lines that fit.
 * @param {string} text
 * @param {(line: string) => boolean} fits
 */
function wrapped(text, fits) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(" ").filter(Boolean)) {
    if (lines.length && fits(`${lines.at(-1)} ${word}`)) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

/**
 * Returns a pen that has drawn a plot.
 * @param {PlotElement} plot
 * @param {number} width
 * @param {number} height
 */
function plotted(plot, width, height) {
  const pen = new SvgPen(height), spec = plot.spec(), [xs, ys] = drawAxes(pen, width, height, spec);
  spec.series.forEach((series, k) => drawSeries(pen, spec.x, { colour: levelColour(k), ...series }, xs, ys));
  if (plot.linked) markFlagged(pen, spec, xs);
  return pen;
}

/**
 * Draws a legend in rows from the given y, and returns the y below it.
 * @param {SvgPen} pen
 * @param {{label: string, colour?: string, mark?: number}[]} entries
 * @param {number} top
 * @param {number} width
 */
function drawLegend(pen, entries, top, width) {
  const pitch = 17, swatch = 14, gap = 14;
  let x = 0, y = top + pitch / 2;
  Object.assign(pen, { font: "11.5px", textAlign: "left" });
  for (const { label, colour, mark } of entries) {
    const indent = colour ? swatch : 0, length = indent + pen.measureText(label).width;
    if (x > 0 && x + length > width) [x, y] = [0, y + pitch];
    if (colour) {
      pen.fillStyle = colour;
      pen.beginPath();
      traceMark(pen, x + 5, y, 4, mark);
      pen.fill();
    }
    pen.fillStyle = theme("ink");
    pen.fillText(label, x + indent, y);
    x += length + gap;
  }
  return entries.length ? y + pitch / 2 : top;
}

/**
 * Returns a plot with its title, legend and note, at a size that does not depend on the window.
 * @param {PlotElement} plot
 * @param {HTMLElement} card that holds it
 * @param {string} title
 */
function chartSVG(plot, card, title) {
  const { yLabel, legendTitle, whole } = plot.spec(), width = 560, height = yLabel ? 420 : 280, pen = plotted(plot, width, height);
  const entries = every(".legend > *", card).map((entry) => {
    const swatch = entry.querySelector("i");
    return { label: entry.title || entry.textContent, colour: swatch?.style.backgroundColor, mark: Number(swatch?.dataset.mark ?? 0) };
  });
  const notes = [card.querySelector("p")?.textContent, yLabel && itemFilter.label && `Faded: all but ${itemFilter.label}.`,
    plot.linked && whole && Object.keys(page.flags).length > 0 && "Ticks along the top mark flagged items."];
  pen.fillStyle = theme("ink");
  pen.paragraph(title, -28, Infinity, 14);
  const below = drawLegend(pen, legendTitle && entries.length ? [{ label: `${legendTitle}:` }, ...entries] : entries, height + 4, width);
  pen.fillStyle = theme("muted");
  return pen.svg({ top: -28, width, bottom: pen.paragraph(notes.filter(Boolean).join(" "), below + 2, width, 11.5) }, 12);
}

/**
 * Returns the confusion matrix, with its caption.
 * @param {HTMLTableElement} table
 */
function matrixSVG(table) {
  const pen = new SvgPen(0), [head, ...rows] = table.rows, labels = [...head.cells].slice(1).map((cell) => cell.title);
  const widest = (/** @type {string[]} */ texts) => Math.max(0, ...texts.map((text) => pen.measureText(text).width));
  const side = Math.max(30, widest(every("td", table).map((cell) => cell.textContent)) + 8);
  const left = widest(rows.map((row) => row.cells[0].title)) + 8, upright = widest(labels) < side, top = upright ? 20 : widest(labels) + 8;
  Object.assign(pen, { fillStyle: theme("ink"), textAlign: upright ? "center" : "left" });
  pen.rotate(upright ? 0 : -Math.PI / 2);
  labels.forEach((label, c) => (upright ? pen.fillText(label, left + side * (c + 0.5), 10) : pen.fillText(label, 6 - top, left + side * (c + 0.5))));
  pen.restore();
  const sampler = /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d", { willReadFrequently: true })); // turns color-mix() into a colour that SVG has
  rows.forEach(({ cells: [heading, ...cells] }, r) => {
    Object.assign(pen, { fillStyle: theme("ink"), textAlign: "right" }).fillText(heading.title, left - 6, top + side * (r + 0.5));
    cells.forEach((cell, c) => {
      Object.assign(sampler, { fillStyle: getComputedStyle(cell).backgroundColor }).fillRect(0, 0, 1, 1);
      pen.fillStyle = cssColour([...sampler.getImageData(0, 0, 1, 1).data.subarray(0, 3)]);
      pen.fillRect(left + side * c + 1, top + side * r + 1, side - 2, side - 2);
      Object.assign(pen, { fillStyle: theme("ink"), textAlign: "center" }).fillText(cell.textContent, left + side * (c + 0.5), top + side * (r + 0.5));
    });
  });
  const width = Math.max(260, left + side * labels.length);
  pen.fillStyle = theme("muted");
  return pen.svg({ top: 0, width, bottom: pen.paragraph(table.caption?.textContent ?? "", top + side * rows.length + 6, width, 11.5) }, 12);
}

/**
 * @param {string} title
 * @param {() => Element} draw
 */
function saveSVG(title, draw) {
  download(title, "svg", new Blob([new XMLSerializer().serializeToString(onPaper(draw))], { type: "image/svg+xml" }));
}
