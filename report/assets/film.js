// A film follows the chosen item.

/**
 * Shows a row of figures in a film's images.
 * @param {HTMLElement} row
 * @param {Figure[]} figures
 */
function showFigures(row, figures) {
  /** @type {HTMLImageElement[]} */ (every("img", row)).forEach((image, k) => {
    const shown = Boolean(figures[k].picture);
    image.style.visibility = shown ? "" : "hidden";
    if (shown) image.src = urlOf(figures[k]);
  });
}

/**
 * Stops a film at each item that is chosen. An item that is not among its frames is shown
 * by its thumbnails, if the film is made of those, and otherwise by the nearest frame.
 * @param {{row: HTMLElement, name: HTMLElement, frames: Figure[][], items: number[]}} film
 * @param {(f: number) => void} stopAt
 */
function followChoice({ row, name, frames, items }, stopAt) {
  const ofThumbnails = frames[0] === page.thumbnails[items[0]];
  onChoice((i) => {
    const nearest = items.reduce((best, item, f) => (Math.abs(item - i) < Math.abs(items[best] - i) ? f : best), 0);
    stopAt(nearest);
    if (items[nearest] !== i && !(ofThumbnails && page.thumbnails[i])) {
      name.append(el("span.aside", {}, ` nearest to ${shortName(i)}`));
      return;
    }
    if (items[nearest] !== i) showFigures(row, page.thumbnails[i]);
    name.replaceChildren(shortName(i), page.flags[i] ? el("b.aside.flag", {}, ` ${page.flags[i]}`) : "");
  });
}
