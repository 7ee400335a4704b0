// The marks of plots. Only about ten colours can be told apart, so further groups change the mark's shape.

/**
 * Returns the corners of a regular polygon or star, as x, y pairs.
 * @param {number} corners
 * @param {number[]} radii which the corners take in turn
 * @param {number} turn of the first corner from the top, in radians
 */
const polygon = (corners, radii, turn = 0) => range(corners).map((k) => {
  const angle = turn + (2 * Math.PI * k) / corners, radius = radii[k % radii.length];
  return [radius * Math.sin(angle), -radius * Math.cos(angle)];
});

/** Shapes of about the area of a unit circle, which is the first. */
const markShapes = [undefined, polygon(3, [1.5]), polygon(4, [1.25], Math.PI / 4), polygon(10, [1.6, 0.7]), polygon(3, [1.5], Math.PI), polygon(4, [1.35])];

/** @param {number} level */
const levelMark = (level) => Math.floor(level / distinctColours.length) % markShapes.length || 0;

/**
 * Adds a mark's outline to the pen's path.
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
function traceMark(pen, x, y, radius, mark = 0) {
  const corners = markShapes[mark];
  if (corners) corners.forEach(([dx, dy], k) => pen[k ? "lineTo" : "moveTo"](x + radius * dx, y + radius * dy));
  else pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Returns the legend's entry for a group. Pressing it shows that group alone.
 * @param {Column} column
 * @param {string[]} levels
 * @param {number} level
 */
function groupEntry(column, levels, level) {
  const label = `${column.label} ${levels[level]}`, swatch = el("i"), corners = markShapes[levelMark(level)];
  swatch.style.background = levelColour(level);
  swatch.dataset.mark = String(levelMark(level));
  if (corners) swatch.style.clipPath = `polygon(${corners.map((corner) => corner.map((v) => `${50 + 33 * v}%`).join(" "))})`;
  swatch.classList.toggle("cornered", Boolean(corners));
  const entry = el("button.name", { title: levels[level] }, swatch, shortened(levels[level], levels));
  entry.onclick = () => setFilter(itemFilter.label === label ? noFilter : { label, keep: (i) => column.values[i] === level });
  const update = () => (entry.ariaPressed = String(itemFilter.label === label));
  update();
  onFilter(update);
  return entry;
}

/** @type {Map<Column, (HTMLElement | string)[]>} */
const groupLegends = new Map();

/**
 * Returns each item's colour and mark by a column of words, and the legend.
 * @param {Column} column
 * @param {string} missing the colour of items with no group
 */
function groupColouring(column, missing) {
  const { levels = [], values } = column, distinct = distinctColours.length * markShapes.length;
  const legend = groupLegends.get(column) ?? [
    ...range(Math.min(levels.length, distinct)).map((level) => groupEntry(column, levels, level)),
    ...(levels.length > distinct ? [el("span", {}, `and ${counted(levels.length - distinct)} more, whose marks repeat these`)] : []),
    ...(values.some(Number.isNaN) ? [legendEntry("none", missing)] : []),
  ];
  groupLegends.set(column, legend);
  return {
    legend,
    colourOf: (/** @type {number} */ i) => (Number.isNaN(values[i]) ? missing : levelColour(values[i])),
    markOf: (/** @type {number} */ i) => levelMark(values[i]),
  };
}

/**
 * Marks the flagged items along the top of a chart in input order. Those that failed have no other mark.
 * @param {Pen} pen
 * @param {PlotSpec} spec
 * @param {Axis} xs
 */
function markFlagged(pen, { x, whole }, xs) {
  if (!whole) return;
  pen.fillStyle = theme("check");
  for (const i of Object.keys(page.flags)) pen.fillRect(xs.at(x[Number(i)]) - 1, 0, 2, 6);
}
