// One filter narrows the gallery and the table, and fades the other items in the plot.

/** @typedef {{label: string, keep: (i: number) => boolean}} Filter */

/** @type {Filter} */
const noFilter = { label: "", keep: () => true };
let itemFilter = noFilter;

/** @type {(() => void)[]} */
const filterListeners = [];

/** @param {() => void} listener */
function onFilter(listener) {
  filterListeners.push(listener);
}

/** @param {Filter} filter */
function setFilter(filter) {
  itemFilter = filter;
  for (const listener of filterListeners) listener();
  filterTable(filter.label, filter.keep);
}

/**
 * Sets the filter, and goes to the gallery.
 * @param {string} label
 * @param {Filter["keep"]} keep
 */
function showOnly(label, keep) {
  setFilter({ label, keep });
  jumpTo(one("section.gallery"));
}

/** The filter for the items of each finding. */
const findingFilters = page.findings.map(({ word, items }) => {
  const members = new Set(unpack(items, Int32Array));
  return { label: word && `${word} (${counted(members.size)})`, keep: (/** @type {number} */ i) => members.has(i) };
});

/**
 * Returns the pictured items that pass the filter, and then those with no picture, so that none is missed.
 * @param {number[]} pictured
 */
function filtered(pictured) {
  return itemFilter === noFilter ? pictured : [...pictured, ...worstFirst.filter((i) => !page.thumbnails[i])].filter(itemFilter.keep);
}

/** Returns a menu of the findings' filters, which also names any filter that was set elsewhere. */
function filterMenu() {
  const offered = [noFilter, ...findingFilters.filter(({ label }) => label)];
  let listed = offered;
  const select = el("select", { onchange: () => setFilter(listed[select.selectedIndex]) });
  const menu = el("label.filter", {}, "Show ", select);
  const update = () => {
    const at = offered.findIndex(({ label }) => label === itemFilter.label);
    listed = at < 0 ? [...offered, itemFilter] : offered;
    select.replaceChildren(...listed.map(({ label }) => el("option", {}, label || "all items")));
    select.selectedIndex = at < 0 ? offered.length : at;
    menu.classList.toggle("active", itemFilter !== noFilter);
  };
  update();
  onFilter(update);
  return menu;
}

/**
 * Returns a plot's colouring with the items outside the filter faded.
 * @param {(i: number) => string} colourOf
 */
const fadedByFilter = (colourOf) => (/** @type {number} */ i) => (itemFilter.keep(i) ? colourOf(i) : "#9aa0a830");
