// Figures: pictures, and shapes made of layers of points in the page's unit ball.

const dotRadius = (side, count, style) => Math.max(1.2, side * (style === "marks" ? 0.016 : clamp(0.2 / Math.sqrt(count), 0.003, 0.024)));
const unpackPoints = (text) => Float32Array.from(unpack(text, Int16Array), (v) => v / page.space.unit);

const heatStops = [[226, 222, 212], [246, 196, 92], [226, 96, 42], [140, 20, 50]];
const wheelStops = [[228, 87, 86], [238, 160, 50], [160, 190, 55], [45, 175, 130], [45, 150, 215], [125, 110, 220], [205, 95, 185], [228, 87, 86]];

// matchColours gives point j one colour on every item, from where it lies on the mean.
function matchColours({ mean, dim }) {
  const p = unpackPoints(mean), count = p.length / dim;
  const spans = range(dim).map((d) => extent(range(count).map((j) => p[j * dim + d])));
  return Uint8Array.from(range(count).flatMap((j) => {
    const [x, y, z = 0] = spans.map(([lo, hi], d) => (2 * (p[j * dim + d] - lo)) / (hi - lo || 1) - 1);
    const hue = along(wheelStops, Math.atan2(y, x) / (2 * Math.PI) + 0.5), strength = clamp(0.25 + 1.3 * Math.hypot(x, y), 0, 1);
    return hue.map((v) => clamp(190 + (v - 190) * strength + 22 * z, 0, 255));
  }));
}

const matching = page.space && matchColours(page.space);
const markColours = page.space && Uint8Array.from([...unpack(page.space.marks, Int32Array)].flatMap((j) => [...matching.subarray(3 * j, 3 * j + 3)]));
const pastel = matching?.map((v) => 0.62 * v + 0.38 * 245); // strong colours would hide the shading
const modelFaces = page.space?.faces && unpack(page.space.faces, Int32Array);

function unpackLayer({ style, paint, points, faces, heat }) {
  const layer = { style, paint, points: unpackPoints(points), colours: style === "marks" ? markColours : matching };
  if (style === "surface") layer.faces = faces ? unpack(faces, Uint16Array) : modelFaces;
  if (style === "surface") layer.colours = pastel;
  if (paint === "heat") layer.colours = Uint8Array.from([...unpack(heat, Uint8Array)].flatMap((v) => along(heatStops, v / 255)));
  if (paint === "plain") layer.colours = new Uint8Array(3 * layer.points.length / page.space.dim).map((_, k) => heatStops[0][k % 3]);
  return layer;
}

// segment returns the Bézier handles from point j to the next, on a smooth curve through all points.
function segment(p, j, closed) {
  const n = p.length / 2, at = (k, d) => p[2 * (closed ? (k + n) % n : clamp(k, 0, n - 1)) + d];
  const handle = (from, sign) => [0, 1].map((d) => at(from, d) + (sign * (at(from + 1, d) - at(from - 1, d))) / 6);
  return [...handle(j, 1), ...handle(j + 1, -1), at(j + 1, 0), at(j + 1, 1)];
}

function paintCurve(context, p, { style, paint, colours }) {
  const side = context.canvas.width, n = p.length / 2;
  context.strokeStyle = context.fillStyle = theme("muted");
  context.lineWidth = Math.max(2, side / (paint === "plain" ? 220 : Math.max(55, side / 9)));
  context.lineCap = "round";
  const segments = range(style === "ring" ? n : n - 1).map((j) => segment(p, j, style === "ring"));
  if (style === "ring") {
    context.beginPath();
    context.moveTo(p[0], p[1]);
    for (const handles of segments) context.bezierCurveTo(...handles);
    context.globalAlpha = 0.12;
    context.fill();
    context.globalAlpha = 1;
  }
  segments.forEach((handles, j) => {
    if (paint !== "plain") context.strokeStyle = cssColour(colours.subarray(3 * j, 3 * j + 3));
    context.beginPath();
    context.moveTo(p[2 * j], p[2 * j + 1]);
    context.bezierCurveTo(...handles);
    context.stroke();
  });
}

function paintDots(context, p, { style, colours }) {
  const radius = dotRadius(context.canvas.width, p.length / 2, style);
  for (let j = 0; j < p.length / 2; j++) {
    context.fillStyle = cssColour(colours.subarray(3 * j, 3 * j + 3));
    context.beginPath();
    context.arc(p[2 * j], p[2 * j + 1], radius, 0, 2 * Math.PI);
    context.fill();
  }
}

function paintFlat(context, { layers, zoom }) {
  for (const layer of layers) {
    const pixels = layer.points.map((v) => (context.canvas.width / 2) * (1 + zoom * v));
    (["ring", "chain"].includes(layer.style) ? paintCurve : paintDots)(context, pixels, layer);
  }
}

// All views share one rotation. Stale ones are repainted a few per frame, so dragging stays smooth.
let rotation = spun([1, 0, 0, 0, 1, 0, 0, 0, 1], 0, -0.7);
const stale = new Set();

function paintShape(canvas) {
  stale.delete(canvas);
  if (!canvas.clientWidth) return;
  canvas.width = canvas.height = Math.round(canvas.clientWidth * Math.max(2, devicePixelRatio));
  (page.space.dim === 3 ? paintSolid : paintFlat)(canvas.getContext("2d"), canvas, rotation);
  canvas.onpainted?.();
}

function paintStale() {
  const until = performance.now() + 12;
  for (const canvas of stale) {
    paintShape(canvas);
    if (performance.now() > until) break;
  }
  if (stale.size) requestAnimationFrame(paintStale);
}

function repaint(canvases = shapesInSight()) {
  if (!stale.size) requestAnimationFrame(paintStale);
  for (const canvas of canvases) stale.add(canvas);
}
onThemeChange(() => repaint());
addEventListener("resize", () => repaint());

function makeTurnable(canvas) {
  const turn = (right, down) => {
    rotation = spun(rotation, right, down);
    repaint();
    paintShape(canvas);
  };
  let dragged = 0;
  canvas.classList.add("solid");
  canvas.onpointerdown = (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    turn(event.movementX / 90, event.movementY / 90);
  };
  canvas.onclick = (event) => dragged > 3 && event.stopPropagation(); // the end of a drag is no click
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [-0.2, 0], ArrowRight: [0.2, 0], ArrowUp: [0, -0.2], ArrowDown: [0, 0.2] }[event.key];
    if (!step) return;
    event.preventDefault();
    turn(...step);
  };
}

// zoomToFit returns the zoom at which some sets of points stay in view, however they are turned.
function zoomToFit(sets) {
  const { dim } = page.space;
  let reach = 1;
  for (const p of sets) {
    for (let i = 0; i < p.length; i += dim) {
      reach = Math.max(reach, dim === 3 ? Math.hypot(p[i], p[i + 1], p[i + 2]) : Math.max(Math.abs(p[i]), Math.abs(p[i + 1])));
    }
  }
  return (dim === 3 ? 1 : 0.93) / reach;
}

function shapeView(layers, zoom) {
  const canvas = el("canvas.shape", { layers, zoom });
  if (page.space.dim === 3) makeTurnable(canvas);
  repaint([canvas]);
  return canvas;
}

// urlOf returns a figure's picture, with its outline as a line that is sharp at any size.
function urlOf({ picture, width, height, outline }) {
  if (!outline) return picture;
  return `data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
    <image href="${picture}" width="${width}" height="${height}"/>
    <polygon points="${outline.map((v) => v + 0.5)}" fill="none" stroke="#ffc428" stroke-width="2" vector-effect="non-scaling-stroke"/></svg>`)}`;
}

function pictureView(figure, alt = "") {
  if (!figure.picture) return el("div");
  const image = el("img.picture", { src: urlOf(figure), alt, draggable: false });
  image.style.setProperty("--aspect", figure.width / figure.height);
  image.classList.toggle("coarse", Math.max(figure.width, figure.height) <= 40);
  return image;
}

const captioned = (view, caption) => el("figure", {}, view, el("figcaption", {}, caption));

// thumbnails returns item i's figures side by side, or nothing if the page has none for it.
function thumbnails(i, withCaptions) {
  const figures = page.thumbnails[i];
  if (!figures) return undefined;
  const views = figures.map((figure, k) => figureView(figure, page.captions[k], figures));
  return el("div.side-by-side", {}, withCaptions ? views.map((view, k) => captioned(view, page.captions[k])) : views);
}
