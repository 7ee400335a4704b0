// Views are the elements that show figures: an image for a picture, and a canvas for a shape.

/** The grey where a picture has no pixels; picture.go agrees. */
const missingGrey = "#242424";

/**
 * Returns a picture under a figure's affine map. The map is between pixel centres, and SVG counts from corners.
 * @param {Figure} source
 * @param {Figure} figure
 */
function movedPicture(source, { moved = [], width, height }) {
  const [a, c, x, b, d, y] = moved, matrix = [a, b, c, d, x + (1 - a - c) / 2, y + (1 - b - d) / 2];
  return `data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
    <rect width="100%" height="100%" fill="${missingGrey}"/>
    <image href="${source.picture}" width="${source.width}" height="${source.height}" transform="matrix(${matrix})"/></svg>`)}`;
}

/** The letters of a name that fit under a small figure. */
const captionRoom = 16;

const pageStages = page.sections.flatMap(({ kind, data }) => (kind === "figures" ? /** @type {Stage[]} */ (data) : []));

for (const figures of [...Object.values(page.thumbnails), ...pageStages.flatMap(({ frames }) => frames)]) {
  for (const figure of figures.filter(({ moved }) => moved)) {
    Object.defineProperty(figure, "picture", { get: () => movedPicture(figures[0], figure) });
  }
}
for (const stage of pageStages) {
  if (!stage.frames.length) stage.frames = stage.items.map((i) => page.thumbnails[i]);
  stage.captions = stage.captions.map((caption) => (caption.length > captionRoom && page.names.includes(caption) ? shortened(caption, page.names, captionRoom) : caption));
}

/**
 * Returns the view of a figure. The shapes in one row share a zoom.
 * @param {Figure} figure
 * @param {string} caption
 * @param {Figure[]} row
 */
function figureView(figure, caption, row) {
  if (!figure.layers) return pictureView(figure, caption);
  const zoom = zoomToFit(row.flatMap(({ layers = [] }) => layers.map((layer) => unpackLayer(layer).points)));
  return shapeView(figure.layers.map(unpackLayer), zoom);
}

/**
 * @param {Element} view
 * @returns {view is ShapeView}
 */
const isShape = (view) => "layers" in view;

/** @param {View} view */
const isSolid = (view) => isShape(view) && page.space?.dim === 3;

const awaitingSight = new IntersectionObserver((entries) => {
  const seen = entries.filter(({ isIntersecting }) => isIntersecting).map(({ target }) => target);
  for (const view of seen) awaitingSight.unobserve(view);
  repaint(seen);
});

/** Returns the shapes that are in the window. The others are repainted as they enter it, so that turning one stays smooth. */
function shapesInSight() {
  return every(".shape").filter((view) => {
    const { top, bottom } = view.getBoundingClientRect(), inSight = bottom > 0 && top < innerHeight;
    if (!inSight) awaitingSight.observe(view);
    return inSight;
  });
}

/**
 * Returns a view's width over its height.
 * @param {View} view
 */
const aspectOf = (view) => (!isShape(view) && view.naturalWidth / view.naturalHeight) || Number(view.style.getPropertyValue("--aspect")) || 1;

/**
 * Fills a canvas with a picture, enlarged about a centre. That is measured from the middle, in halves of the longest side.
 * @param {CanvasRenderingContext2D} context
 * @param {HTMLImageElement} image
 * @param {number[]} [centre]
 */
function paintPicture(context, image, scale = 1, centre = [0, 0]) {
  const { width, height } = context.canvas, half = Math.max(width, height) / 2;
  if (!image.complete || !image.naturalWidth) return;
  context.imageSmoothingEnabled = !image.classList.contains("coarse");
  context.imageSmoothingQuality = "high";
  context.drawImage(image, (width * (1 - scale)) / 2 - scale * half * centre[0], (height * (1 - scale)) / 2 - scale * half * centre[1], scale * width, scale * height);
}

/**
 * Returns a blank canvas's context.
 * @param {number} width
 * @param {number} height
 */
const newContext = (width, height) => contextOf(el("canvas", { width: Math.round(width), height: Math.round(height) }));

/** @param {HTMLCanvasElement} canvas */
const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * Draws a view afresh, to be shown at the given width.
 * @param {View} view
 * @param {number} width
 */
function rendered(view, width) {
  const oversampled = isSolid(view) ? 2 * width : width; // the z-buffer does not smooth its edges
  const context = newContext(oversampled, oversampled / aspectOf(view));
  if (isShape(view)) (isSolid(view) ? paintSolid : paintFlat)(context, view, rotation);
  else paintPicture(context, view);
  return context.canvas;
}

/**
 * Returns the legend of a heat map.
 * @param {Scale} scale
 */
function scaleLegend({ label, low, high }) {
  const ramp = el("i");
  ramp.style.background = `linear-gradient(to right, ${heatStops.map(cssColour)})`;
  return el("div.scale", {}, `${label}:`, el("span", {}, low), ramp, el("span", {}, high));
}
