// Plots on a canvas, so that a hundred thousand marks cost no more elements than ten.

const tip = document.body.appendChild(el("div.tip.card", { hidden: true }));

function showTip(event, ...content) {
  if (content.length) tip.replaceChildren(...content.filter(Boolean));
  tip.hidden = false;
  const beside = (at, size, room) => `${at + 16 + size < room ? at + 16 : Math.max(0, at - 16 - size)}px`;
  tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
  tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
}

// axis maps a span of values to pixels, with round ticks about `spacing` pixels apart.
function axis([lo, hi], from, to, spacing, whole) {
  const margin = (hi - lo) * 0.04 > Math.abs(hi) * 1e-7 ? (hi - lo) * 0.04 : Math.abs(hi) * 0.1 || 1;
  [lo, hi] = [lo - margin, hi + margin];
  const rough = Math.max(((hi - lo) * spacing) / Math.abs(to - from), whole ? 1 : 0), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((k) => k * power >= rough * 0.8), first = Math.ceil(lo / step);
  const ticks = range(Math.floor(hi / step) - first + 1).map((k) => (first + k) * step + 0);
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const plain = (v) => v.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
  const text = (v) => (decimals > 5 || step > 1e6 ? (v ? Number(v.toPrecision(5)).toExponential() : "0") : plain(v)).replaceAll("-", "−");
  return { ticks, text, at: (v) => from + ((v - lo) / (hi - lo)) * (to - from) };
}

// nameTicks puts words at 0, 1, 2 and so on: as many, and as much of each, as there is room for.
function nameTicks(xs, words) {
  const room = xs.at(1) - xs.at(0), every = Math.ceil(36 / room), letters = Math.floor((every * room) / 7);
  xs.ticks = range(words.length).filter((k) => k % every === 0);
  xs.text = (k) => shortened(words[k], words, letters);
}

// drawAxes draws the grid and labels for a spec, and returns the two axes.
function drawAxes(context, width, height, { x, series, xLabel, xLevels, yLabel, whole, fromZero }) {
  context.font = `11.5px ${getComputedStyle(document.body).fontFamily}`;
  context.fillStyle = theme("muted");
  const bottom = height - 36, bars = series.some((s) => s.style === "bars");
  const ys = axis(extent(...series.map((s) => s.y), bars || fromZero ? [0] : []), bottom, 6, height > 250 ? 50 : 30);
  const left = Math.max(0, ...ys.ticks.map((v) => context.measureText(ys.text(v)).width)) + (yLabel ? 28 : 8);
  const [lo, hi] = extent(x), xs = axis(bars ? [lo - 0.4, hi + 0.4] : [lo, hi], left, width - 10, 70, whole);
  if (xLevels) nameTicks(xs, xLevels);
  context.textBaseline = "middle";
  context.textAlign = "right";
  for (const v of ys.ticks) context.fillText(ys.text(v), left - 6, ys.at(v));
  context.textAlign = "center";
  for (const v of xs.ticks) context.fillText(xs.text(v), xs.at(v), bottom + 11);
  context.fillText(xLabel, (left + width) / 2, height - 7);
  context.save();
  context.rotate(-Math.PI / 2);
  context.fillText(yLabel ?? "", -bottom / 2, 7);
  context.restore();
  context.fillStyle = theme("line");
  for (const v of ys.ticks) context.fillRect(left, Math.round(ys.at(v)), width - 10 - left, 1);
  if (yLabel) for (const v of xs.ticks) context.fillRect(Math.round(xs.at(v)), 6, 1, bottom - 6);
  return [xs, ys];
}

function drawSeries(context, x, { y, style, colour, colourOf, markOf, breaks }, xs, ys) {
  context.fillStyle = context.strokeStyle = colour;
  if (style === "bars") {
    const width = Math.min(40, 0.7 * (xs.at(1) - xs.at(0)));
    y.forEach((v, i) => context.fillRect(xs.at(x[i]) - width / 2, ys.at(v), width, ys.at(0) - ys.at(v)));
    return;
  }
  if (style === "line") {
    context.lineWidth = y.length > 300 ? 1 : 1.8;
    context.lineJoin = "round";
    // Short paths: one long jagged path is very slow to stroke.
    for (let from = 0; from < y.length; from += 100) {
      context.beginPath();
      for (let i = from; i <= from + 100 && i < y.length; i++) {
        context[Number.isFinite(y[i - 1]) && !breaks?.includes(i) ? "lineTo" : "moveTo"](xs.at(x[i]), ys.at(y[i]));
      }
      context.stroke();
    }
    if (y.length > 40) return;
  }
  const radius = style === "line" ? 2.4 : clamp(context.canvas.clientHeight / 7 / Math.sqrt(y.length), 1.2, 4.5);
  context.globalAlpha = style === "line" ? 1 : y.length > 2000 ? 0.55 : 0.85;
  y.forEach((v, i) => {
    if (colourOf) context.fillStyle = colourOf(i);
    if (radius < 1.5) return context.fillRect(xs.at(x[i]) - 1, ys.at(v) - 1, 2, 2);
    context.beginPath();
    traceMark(context, xs.at(x[i]), ys.at(v), radius, markOf?.(i));
    context.fill();
  });
  context.globalAlpha = 1;
}

// plot returns an element that draws what spec() returns: {x, series: [{label, y, style}], xLabel}.
// When linked, mark i is item i. Call the element's draw() when the spec changes.
function plot(spec, linked) {
  const canvas = el("canvas"), ring = el("div.ring", { hidden: true }), node = el("div.plot", { spec, linked }, canvas, ring);
  let shown, xs, ys, hovered;
  const placeRing = () => {
    const x = xs?.at(shown.x[chosen]), y = ys?.at(shown.series[0].y[chosen]);
    ring.hidden = !linked || !Number.isFinite(x + y);
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
  };
  node.draw = () => {
    const { clientWidth: width, clientHeight: height } = node, context = canvas.getContext("2d");
    if (width < 100) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    shown = spec();
    [xs, ys] = drawAxes(context, width, height, shown);
    shown.series.forEach((s, k) => drawSeries(context, shown.x, { colour: levelColour(k), ...s }, xs, ys));
    if (linked) markFlagged(context, shown, xs);
    placeRing();
  };
  const nearest = ({ offsetX, offsetY }) => {
    let best = -1, least = 40 ** 2;
    for (const { y } of shown?.series ?? []) {
      for (let i = 0; i < y.length; i++) {
        const rise = Math.abs(ys.at(y[i]) - offsetY), miss = shown.whole && !(rise < 8) ? 8 : rise;
        const distance = (xs.at(shown.x[i]) - offsetX) ** 2 + (linked ? miss ** 2 : 0);
        if (distance < least) [best, least] = [i, distance];
      }
    }
    return best;
  };
  canvas.onpointermove = (event) => {
    const i = nearest(event);
    canvas.style.cursor = linked && i >= 0 ? "pointer" : "";
    if (i < 0) tip.hidden = true;
    else if (i === hovered) showTip(event);
    else {
      const readings = [[shown.xLabel, shown.xLevels?.[Math.round(shown.x[i])] ?? formatNumber(shown.x[i])],
        ...shown.series.map((s) => [s.label, formatNumber(s.y[i])])];
      showTip(event, linked && thumbnails(i), linked && el("div.name", {}, shortName(i, 36)),
        el("div.muted", {}, readings.map((reading) => reading.join(" ")).join(" · ")));
    }
    hovered = i;
  };
  canvas.onpointerleave = () => (tip.hidden = true);
  canvas.onclick = (event) => linked && nearest(event) >= 0 && choose(nearest(event));
  new ResizeObserver(node.draw).observe(node);
  onThemeChange(node.draw);
  onChoice(placeRing);
  return node;
}

function legendEntry(label, colour) {
  const swatch = el("i");
  swatch.style.background = colour;
  return el("span.name", { title: label }, swatch, label);
}

// drifts tells whether neighbours are more alike than distant values, as in a movie. If not, lines would only scribble.
function drifts(y) {
  const gap = (lag) => y.reduce((sum, v, i) => sum + (Math.abs(v - y[(i + lag) % y.length]) || 0), 0);
  return gap(1) < 0.6 * gap(Math.floor(y.length / 3));
}

// A chart's series hold their own values, or name a column, which links the chart to the items.
function chartCard(chart) {
  const linked = chart.series[0].values === undefined;
  const series = chart.series.map((s) => ({ ...s, y: linked ? columnNamed(s.label).values : unpack(s.values, Float32Array) }));
  if (linked && itemCount > 40 && !series.some((s) => drifts(s.y))) series.forEach((s) => (s.style = "dots"));
  const x = chart.x ?? series[0].y.map((_, i) => i + chart.first);
  return el("div.card", {},
    el("div.title", {}, el("h3", {}, chart.title), series.length > 1 && el("div.legend", {}, series.map((s, k) => legendEntry(s.label, levelColour(k))))),
    el("p.muted", {}, chart.note), plot(() => ({ ...chart, x, series, whole: true }), linked));
}

const chartsSection = (charts) => el(charts.length % 3 === 1 ? "div.grid.fours" : "div.grid", {}, charts.map(chartCard));
