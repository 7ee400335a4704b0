// Two items side by side, and any row of figures enlarged.

/** Stored places are multiples of its inverse; places.go agrees. */
const placeUnit = 4096;

/**
 * Returns a lens's card, with its controls.
 * @param {Lens} lens
 * @param {string} title for the saved picture
 * @param {...(HTMLElement | false)} extras further controls
 */
function lensCard(lens, title, ...extras) {
  const save = saveButton("PNG", title, () => savePNG({
    title,
    captions: lens.panes.map(({ node }) => node.textContent),
    rows: [{ label: "", cells: lens.panes.map((pane) => ({ view: pane.view, draw: (width) => pane.rendered(width) })) }],
    note: [lens.panes.some(({ ringed }) => ringed) && "The rings mark one place.", (lens.dotted || (page.space && lens.panes[0].places)) && matchingNote].filter(Boolean).join(" "),
    scale: one(".scale", card),
  }));
  /** @type {HTMLElement} */
  const card = el("div.card.lens-card", {}, lens.row, el("div.controls", {}, lens.controls, extras, el("span.tools", {}, save)));
  return card;
}

/**
 * Returns a menu of items.
 * @param {string} label
 * @param {number[]} items
 * @param {number} initial
 */
function itemMenu(label, items, initial) {
  const options = items.map((i) => el("option", { value: String(i) }, shortName(i, 40), page.flags[i] && ` (${page.flags[i]})`));
  return Object.assign(el("select", { ariaLabel: label }, options), { value: String(initial) });
}

/**
 * Returns two items side by side. The left one follows the chosen item, and the right starts as an ordinary one.
 * @param {{figure: number, rows: Packed}} data which figure of the thumbnails to show, and the model's row at each place
 */
function compareSection({ figure, rows }) {
  const modelRows = unpack(rows, Int32Array);
  const items = [...worstFirst].filter((i) => page.thumbnails[i]?.[figure]?.[modelRows.length ? "places" : "width"]);
  if (items.length < 2) return el("p.muted", {}, "Fewer than two items can be compared.");
  const inOrder = items.toSorted((a, b) => a - b);
  const widthOf = (/** @type {number} */ i) => page.thumbnails[i][figure].width ?? 0;
  const ordinary = items.slice(items.length / 2).reduce((sharpest, i) => (widthOf(i) >= widthOf(sharpest) ? i : sharpest));
  const placed = modelRows.length ? undefined : items.find((i) => !page.flags[i]); // a flagged frame may not be in the common frame
  const menus = [itemMenu("Left item", inOrder, placed ?? items[0]), itemMenu("Right item", inOrder, ordinary)];
  const lens = new Lens((place) => `point ${modelRows[place]}`);
  const show = () => lens.show(menus.map(({ value }) => {
    const i = Number(value), figures = page.thumbnails[i], { places } = figures[figure];
    return {
      view: /** @type {View} */ (figureView(figures[figure], "", [figures[figure]])),
      caption: shortName(i, 40),
      places: places ? Float32Array.from(unpack(places, Int16Array), (v) => v / placeUnit) : undefined,
    };
  }));
  for (const menu of menus) menu.onchange = show;
  onChoice((i) => {
    if (!items.includes(i)) return;
    menus[0].value = String(i);
    show();
  });
  const dots = el("input", { type: "checkbox", checked: (lens.dotted = !page.space && modelRows.length > 0 && modelRows.length <= 300) });
  dots.onchange = () => Object.assign(lens, { dotted: dots.checked }).paint();
  show();
  const card = lensCard(lens, "Comparison", !page.space && modelRows.length > 0 && el("label", {}, dots, " Show the points"));
  card.prepend(el("div.side-by-side.menus", {}, menus));
  return card;
}

/**
 * Opens views in a lens that fills the window.
 * @param {string} title
 * @param {{view: View, caption: string}[]} subjects
 * @param {HTMLElement | null} scale the legend of their heat, if any
 */
function enlarge(title, subjects, scale) {
  const lens = new Lens(), card = lensCard(lens, title);
  const dialog = el("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, card);
  card.prepend(el("div.controls", {}, el("h3", {}, title), el("button.push", { onclick: () => dialog.close() }, "Close")));
  if (scale) card.append(scale.cloneNode(true));
  document.body.append(dialog);
  lens.show(subjects.map(({ view, caption }) => ({ view: isShape(view) ? view : /** @type {HTMLImageElement} */ (view.cloneNode()), caption })));
  dialog.showModal();
}
