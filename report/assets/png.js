// Views as a PNG for a paper: drawn afresh on white, with their captions and legend.

/**
 * @typedef {{view: View, draw: (width: number) => HTMLCanvasElement}} Cell
 * @typedef {object} Sheet
 * @property {string} title
 * @property {string[]} captions of the columns
 * @property {{label: string, cells: (Cell | undefined)[]}[]} rows
 * @property {string} [note]
 * @property {HTMLElement | null} [scale] the legend of a heat map
 */

const matchingNote = "One colour marks the same place on every item.";

/** The width of a sheet's views together: 18 cm at over 500 dpi. */
const sheetWidth = 3600;
const widestCell = 1800;

/**
 * Returns the cell for an element, or nothing if that is the gap for a missing picture.
 * @param {Element | undefined} node
 * @returns {Cell | undefined}
 */
function cellOf(node) {
  if (!node?.matches(".picture, .shape")) return undefined;
  const view = /** @type {View} */ (node);
  return view.style.visibility ? undefined : { view, draw: (width) => rendered(view, width) };
}

/**
 * Draws the legend of a heat map in one line, as the page has it.
 * @param {CanvasRenderingContext2D} context
 * @param {HTMLElement} scale
 * @param {number} x
 * @param {number} y
 * @param {number} size of the text
 */
function drawScale(context, scale, x, y, size) {
  const [label, low, , high] = [...scale.childNodes].map((node) => node.textContent), start = `${label} ${low}`;
  const left = x + context.measureText(start).width + size / 2, length = 8 * size, ramp = context.createLinearGradient(left, 0, left + length, 0);
  context.fillText(start, x, y);
  context.fillText(`${high}`, left + length + size / 2, y);
  heatStops.forEach((rgb, k) => ramp.addColorStop(k / (heatStops.length - 1), cssColour(rgb)));
  Object.assign(context, { fillStyle: ramp }).fillRect(left, y - 0.4 * size, length, 0.8 * size);
}

/** @param {Sheet} sheet */
function drawSheet({ title, captions, rows, note = "", scale }) {
  const tallest = Math.min(...rows.flatMap(({ cells }) => cells.map((cell) => (cell ? aspectOf(cell.view) : Infinity))));
  const cell = Math.floor(Math.min(sheetWidth / captions.length, widestCell * Math.min(tallest, 1)));
  const size = Math.round(clamp(cell / 8, 20, 64)), line = 1.7 * size, gap = Math.round(size / 3), font = `${size}px ${figureFont}`;
  const ruler = Object.assign(newContext(1, 1), { font }), widthOf = (/** @type {string} */ text) => ruler.measureText(text).width;
  const left = size + Math.max(...rows.map(({ label }) => (label ? widthOf(label) + size : 0)));
  const width = left + captions.length * (cell + gap) - gap + size, notes = wrapped(note, (text) => widthOf(text) <= width - 2 * size);
  const heights = rows.map(({ cells }) => Math.ceil(Math.max(0, ...cells.map((c) => (c ? cell / aspectOf(c.view) : 0)))) + gap);
  const context = newContext(width, heights.reduce((a, b) => a + b) + line * (2.5 + notes.length + (scale ? 1 : 0)) + size);
  Object.assign(context, { fillStyle: "#fff" }).fillRect(0, 0, context.canvas.width, context.canvas.height);
  Object.assign(context, { fillStyle: theme("ink"), font: `bold ${font}`, textBaseline: "middle", imageSmoothingQuality: "high" });
  context.fillText(title, size, line, width - 2 * size);
  context.font = font;
  let y = Math.round(1.7 * line);
  rows.forEach(({ label, cells }, r) => {
    context.fillText(label, size, y + heights[r] / 2);
    cells.forEach((c, k) => c && context.drawImage(c.draw(cell), Math.round(left + k * (cell + gap)), y, cell, Math.round(cell / aspectOf(c.view))));
    y += heights[r];
  });
  context.textAlign = "center";
  captions.forEach((caption, k) => context.fillText(caption, left + k * (cell + gap) + cell / 2, y + line / 2, cell));
  Object.assign(context, { textAlign: "left", fillStyle: theme("muted") });
  notes.forEach((text, k) => context.fillText(text, size, y + line * (k + 1.5)));
  if (scale) drawScale(context, scale, size, y + line * (notes.length + 1.5), size);
  return context.canvas;
}

/** @param {Sheet} sheet */
async function savePNG(sheet) {
  const views = sheet.rows.flatMap(({ cells }) => cells.flatMap((cell) => cell?.view ?? []));
  await Promise.allSettled(views.map((view) => !isShape(view) && view.decode())); // a film may be between frames
  onPaper(() => drawSheet(sheet)).toBlob((png) => png && download(sheet.title, "png", png));
}

/**
 * Returns what `draw` makes in the light theme, since paper is white.
 * @template T
 * @param {() => T} draw
 */
function onPaper(draw) {
  document.documentElement.classList.add("on-paper");
  try {
    return draw();
  } finally {
    document.documentElement.classList.remove("on-paper");
  }
}

/**
 * Hands a file to the browser, named after its title.
 * @param {string} title
 * @param {string} extension
 * @param {Blob} content
 */
function download(title, extension, content) {
  const href = URL.createObjectURL(content), name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "figure";
  el("a", { href, download: `${name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {"PNG" | "SVG"} format
 * @param {string} title
 * @param {() => void} save
 */
const saveButton = (format, title, save) => el("button.save", { ariaLabel: `Save ${format}: ${title}`, onclick: save }, `Save ${format}`);
