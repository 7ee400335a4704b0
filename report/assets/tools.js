// Once the sections are built, each figure gets its buttons and legend, and the page is made ready to print.

/**
 * Adds buttons at the foot of a card.
 * @param {HTMLElement} card
 * @param {...(HTMLElement | false)} buttons
 */
const addTools = (card, ...buttons) => card.append(el("div.tools", {}, buttons));

/**
 * Returns the buttons that enlarge and save a card's row of views.
 * @param {HTMLElement} card
 * @param {string} title
 * @param {() => string[]} captions
 * @param {() => string} [note]
 */
function viewTools(card, title, captions, note = () => "") {
  const slots = () => every(":scope > :is(.picture, .shape), figure > :first-child", card);
  const subjects = () => slots().flatMap((view, k) => (cellOf(view) ? [{ view: /** @type {View} */ (view), caption: captions()[k] }] : []));
  return [
    el("button", { ariaLabel: `Zoom: ${title}`, onclick: () => enlarge(title, subjects(), one(".scale", card)) }, "Zoom"),
    saveButton("PNG", title, () => savePNG({ title, captions: captions(), rows: [{ label: "", cells: slots().map(cellOf) }], note: note(), scale: one(".scale", card) })),
  ];
}

/**
 * @param {string} selector
 * @param {HTMLElement} within
 */
const textsOf = (selector, within) => every(selector, within).map((node) => node.textContent);

/** Only a model gives shapes their matching colours. */
const shapeNote = () => (page.space && page.sections.some(({ kind }) => kind === "compare") ? matchingNote : "");

/** @param {PlotElement} plot */
function equipPlot(plot) {
  const card = /** @type {HTMLElement} */ (plot.parentElement), heading = card.querySelector("h3")?.textContent;
  const title = () => heading ?? `${plot.spec().yLabel} against ${plot.spec().xLabel}`;
  Object.assign(plot, { role: "img", ariaLabel: heading ?? "Plot of all items" });
  addTools(card, saveButton("SVG", heading ?? "plot of all items", () => saveSVG(title(), () => chartSVG(plot, card, title()))));
  if (!plot.linked) return;
  stepWithArrows(plot);
  // A finger does not hover, and the film may be out of sight.
  const canvas = /** @type {HTMLCanvasElement} */ (one("canvas", plot));
  canvas.addEventListener("click", (event) => canvas.onpointermove?.(event));
}

/**
 * @param {HTMLElement} card
 * @param {Stage} stage
 */
function equipStage(card, { title, scale }) {
  if (scale) card.append(scaleLegend(scale));
  const tools = viewTools(card, title, () => textsOf("figcaption", card), () => textsOf(".controls .name", card)[0] ?? textsOf("p", card)[0]);
  const pause = () => every(".controls button", card).find((button) => button.textContent === "Pause")?.click();
  for (const tool of tools) tool.addEventListener("click", pause);
  addTools(card, ...tools);
}

/** @param {HTMLElement} card */
function equipViewer(card) {
  const moves = () => textsOf("output", card).flatMap((by, k) => (by === "0.0" ? [] : [`mode ${k + 1} at ${by} sd`]));
  one(".picture, .shape", card).ariaLabel = "The model's drawing";
  addTools(card, ...viewTools(card, "Model", () => [moves().join(", ") || "mean"], shapeNote));
}

/** @param {HTMLElement} strips */
function equipStrips(strips) {
  const save = () => {
    const captions = textsOf(":scope > .muted", strips), views = every(".picture, .shape", strips).map(cellOf);
    const rows = every("h3", strips).map(({ childNodes: [mode, share] }, k) =>
      ({ label: `${mode.textContent} (${share.textContent})`, cells: views.slice(k * captions.length, (k + 1) * captions.length) }));
    savePNG({ title: "Modes", captions, rows, note: `Percentages are of the variance; sd is standard deviations from the mean. ${shapeNote()}` });
  };
  addTools(/** @type {HTMLElement} */ (strips.parentElement), saveButton("PNG", "modes", save));
}

/** @param {HTMLElement} section */
function equipGallery(section) {
  const title = one("h2", section).textContent;
  const save = () => {
    const tiles = every(".tile:has(.side-by-side)", section);
    const rows = page.captions.map((label, k) => ({ label, cells: tiles.map((tile) => cellOf(one(".side-by-side", tile).children[k])) }));
    if (tiles.length) savePNG({ title, captions: tiles.map((tile) => one(".name", tile).textContent), rows, note: shapeNote(), scale: one(".scale", section) });
  };
  section.append(el("div.foot", {}, page.scale && scaleLegend(page.scale), el("div.tools", {}, saveButton("PNG", title, save))));
}

/** @param {HTMLElement} card which is rebuilt at each choice */
function equipInspector(card) {
  const row = card.querySelector(".side-by-side"), compare = document.querySelector("section.compare:has(.lens)");
  if (!row) return;
  if (page.scale) row.after(scaleLegend(page.scale));
  const compared = compare instanceof HTMLElement && /** @type {HTMLSelectElement} */ (one("select", compare)).value === String(chosen);
  addTools(card, compared && el("button", { onclick: () => jumpTo(compare) }, "Compare"),
    ...viewTools(card, page.names[chosen], () => textsOf("figcaption", card), shapeNote));
}

/** @type {PlotElement[]} */
const plots = every(".plot");
plots.forEach(equipPlot);
every(".stage").forEach((card, k) => equipStage(card, pageStages[k]));
every(".viewer").forEach(equipViewer);
every(".strips").forEach(equipStrips);
every("section.gallery").forEach(equipGallery);
for (const card of every(".inspector")) {
  equipInspector(card);
  onChoice(() => equipInspector(card));
}
for (const table of /** @type {HTMLTableElement[]} */ (every("table.matrix"))) {
  addTools(/** @type {HTMLElement} */ (table.parentElement), saveButton("SVG", "confusion matrix", () => saveSVG("Confusion", () => matrixSVG(table))));
}
for (const button of every("[data-finding]")) {
  const { label, keep } = findingFilters[Number(button.dataset.finding)];
  button.onclick = () => showOnly(label, keep);
}
addEventListener("scroll", () => (tip.hidden = true));

/** Past this many items a plot prints from its canvas, as an element for each mark would be slow. */
const mostPrintedMarks = 5000;

// A canvas would print at the screen's size and in its theme.
addEventListener("beforeprint", () => onPaper(() => {
  for (const plot of plots) {
    const [width, height] = plot.spec().yLabel ? [640, 340] : [320, 180];
    if (plot.linked && itemCount > mostPrintedMarks) plot.draw();
    else plot.append(plotted(plot, width, height).svg({ top: 0, width, bottom: height }));
  }
  /** @type {ShapeView[]} */ (every(".shape")).forEach(paintShape);
}));
addEventListener("afterprint", () => {
  for (const svg of every(".plot > svg")) svg.remove();
  for (const plot of plots) plot.draw();
  repaint();
});
