// The page's data, and what every part shares: elements, numbers, colours and the chosen item.
// These files are joined into one module. Text reaches the page only as text nodes.

const page = JSON.parse(document.getElementById("data").textContent);

// unpack turns base64 of little-endian numbers into a typed array.
function unpack(text, Type) {
  const binary = atob(text ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Type(bytes.buffer);
}

// A column has a number for each item; with levels, that number picks a word. NaN is missing.
const columns = page.columns.map((c) => ({ ...c, values: unpack(c.values, Float32Array) }));
const columnNamed = (label) => columns.find((c) => c.label === label);
const itemCount = page.names.length;
const worstFirst = unpack(page.order, Int32Array);
const fullName = (i) => page.place + page.names[i];

// el("div.card.tile", {title: "…"}, ...children) makes an element.
function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

function dropdown(label, options, initial, onchange) {
  const select = el("select", { onchange: () => onchange(select.selectedIndex) }, options.map((text) => el("option", {}, text)));
  select.selectedIndex = initial;
  return el("label", {}, label, " ", select);
}

const range = (n) => Array.from({ length: n }, (_, i) => i);
const clamp = (v, lo, hi) => Math.min(Math.max(v, lo), hi);
const counted = (n) => n.toLocaleString("en");

function formatNumber(v) {
  if (!Number.isFinite(v)) return Number.isNaN(v) ? "" : v < 0 ? "−∞" : "∞";
  const size = Math.abs(v);
  let text = v.toPrecision(3);
  if (size >= 1e7 || (size > 0 && size < 1e-4)) text = v.toExponential(1);
  else if (size >= 100 || Number.isInteger(v)) text = counted(Math.round(v) + 0);
  return text.replaceAll("-", "−");
}

// decimalsOf gives a column three digits of its usual size, or of its spread if that is less.
function decimalsOf(values) {
  const [lo, hi] = extent(values), stride = Math.ceil(values.length / 500);
  const sizes = values.filter((v, i) => i % stride === 0 && v && Number.isFinite(v)).map(Math.abs).sort();
  const usual = sizes[Math.floor(0.75 * sizes.length)] ?? 1;
  return Math.max(0, 2 - Math.floor(Math.log10(Math.min(usual, 3 * (hi - lo) || usual))));
}

function cellText(column, i) {
  const v = column.values[i];
  if (column.levels) return column.levels[v] ?? "";
  column.decimals ??= decimalsOf(column.values);
  return column.decimals > 6 || !(Math.abs(v) < 1000) ? formatNumber(v) : v.toFixed(column.decimals).replace(/^-([0.]*)$/, "$1").replace("-", "−");
}

// extent returns the least and greatest finite values.
function extent(...arrays) {
  let lo = Infinity, hi = -Infinity;
  for (const values of arrays) {
    for (const v of values) {
      if (Number.isFinite(v)) [lo, hi] = [Math.min(lo, v), Math.max(hi, v)];
    }
  }
  return lo <= hi ? [lo, hi] : [0, 1];
}

const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const onThemeChange = (listener) => matchMedia("(prefers-color-scheme: dark)").addEventListener("change", listener);

const distinctColours = ["#2f86c0", "#e58429", "#2fa273", "#d1495b", "#8b68c9", "#c9a914", "#26b3c4", "#d973b4", "#8a6240", "#7d9c2d"];
const levelColour = (k) => distinctColours[k % distinctColours.length];
const cssColour = (rgb) => `rgb(${rgb.join(" ")})`;

// along returns the colour a share t of the way along a list of [r, g, b] stops.
function along(stops, t) {
  const at = clamp(t, 0, 1) * (stops.length - 1), k = Math.min(Math.floor(at), stops.length - 2);
  return stops[k].map((v, c) => Math.round(v + (stops[k + 1][c] - v) * (at - k)));
}

// The chosen item is shared by the plots, galleries and table.
let chosen = worstFirst[0];
const choiceListeners = [];

function onChoice(listener) {
  choiceListeners.push(listener);
}

function choose(i) {
  chosen = i;
  for (const listener of choiceListeners) listener(i);
}

// reveal chooses an item and brings its details into view.
function reveal(i) {
  choose(i);
  jumpTo(document.querySelector(".inspector"));
}
