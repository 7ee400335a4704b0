// Keeping the keyboard's focus where the user is looking.

/**
 * Returns the elements that match a selector.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {T[]}
 */
const every = (selector, within = document) => /** @type {T[]} */ ([...within.querySelectorAll(selector)]);

/**
 * Returns an element that the page is known to have.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {T}
 */
const one = (selector, within = document) => /** @type {T} */ (within.querySelector(selector));

/**
 * Brings a part of the page to the top, and lets Tab go on from there.
 * @param {HTMLElement} target
 */
function jumpTo(target) {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

/**
 * Makes an element work as a button. It cannot be one, as it holds pictures or is a table's cell.
 * @template {HTMLElement} T
 * @param {T} node
 */
function pressable(node) {
  node.tabIndex = 0;
  node.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    node.click();
  });
  return node;
}

/** @param {HTMLElement} node */
const takesFocus = (node) => node.isConnected && !node.matches(":disabled") && node.checkVisibility();

// A button may disable, hide or replace itself, as Next does on the last page. Its nearest neighbour then takes over.
document.addEventListener("click", (event) => {
  const [pressed, ...around] = event.composedPath().filter((node) => node instanceof HTMLElement);
  const active = document.activeElement;
  if (!pressed?.matches("button") || (active instanceof HTMLElement && active !== document.body && takesFocus(active))) return;
  for (const parent of around) {
    const usable = every("button, select, input", parent).filter(takesFocus);
    const heir = usable.findLast((node) => node === pressed || node.compareDocumentPosition(pressed) & Node.DOCUMENT_POSITION_FOLLOWING) ?? usable[0];
    if (heir) return heir.focus({ preventScroll: event.detail > 0 });
  }
});

/**
 * Lets the arrow keys step through a plot's items from left to right.
 * @param {PlotElement} plot
 */
function stepWithArrows(plot) {
  Object.assign(plot, { tabIndex: 0, role: "application" });
  plot.ariaLabel += ". The left and right arrow keys step through the items.";
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -itemCount, End: itemCount }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    const { x } = plot.spec(), order = range(itemCount).filter((i) => Number.isFinite(x[i])).sort((a, b) => x[a] - x[b]);
    if (order.length) choose(order[clamp(order.indexOf(chosen) + step, 0, order.length - 1)]);
  });
}
