// A lens shows views side by side under one zoom, and rings in each the place that is pointed at in any.
//
// Points are in a view's own frame: the page's space for a shape, and for a picture one in which the
// longest side runs from -1 to 1. Spots are on the screen, in the same measure, with y down.

/** @typedef {{view: View, caption: string, places?: Float32Array}} Subject Place j is the same on every subject. */

const greatestZoom = 32;

/** One view in a lens. */
class Pane {
  centre = [0, 0, 0];
  /** @type {number[] | undefined} */
  ringed;

  /**
   * @param {Lens} lens
   * @param {Subject} subject
   */
  constructor(lens, { view, caption, places }) {
    this.lens = lens;
    this.view = view;
    this.places = places;
    this.dim = isSolid(view) ? 3 : 2;
    this.canvas = el(isShape(view) ? "canvas.shape" : "canvas", { tabIndex: 0, role: "application" });
    this.canvas.ariaLabel = `${caption}. Arrow keys move the ring, with Shift the view; plus and minus zoom.`;
    this.ring = el("div.ring", { hidden: true });
    this.node = captioned(el("div.pane", {}, this.canvas, this.ring), caption);
    view.addEventListener("load", () => this.paint());
  }

  get zoom() {
    return this.lens.scale * (isShape(this.view) ? this.lens.fittingZoom : 1);
  }

  /**
   * Returns the spots of some points, each followed by how near it is to the viewer.
   * @param {Numbers} points
   */
  spots(points) {
    const { dim, centre, zoom } = this, shifted = Float32Array.from(points, (v, k) => v - centre[k % dim]);
    if (dim === 3) return turned(shifted, rotation, 2, zoom).map((v, k) => (k % 3 < 2 ? v - 1 : v));
    return Float32Array.from({ length: 1.5 * points.length }, (_, k) => (k % 3 < 2 ? zoom * shifted[2 * Math.floor(k / 3) + (k % 3)] : 0));
  }

  /**
   * Returns the point at a spot, as deep as the centre.
   * @param {number[]} spot
   */
  pointAt([x, y]) {
    const step = this.dim === 3 ? range(3).map((d) => rotation[d] * x - rotation[3 + d] * y) : [x, y, 0];
    return step.map((v, d) => this.centre[d] + v / this.zoom);
  }

  /**
   * Returns the point of the surface that is seen at a spot, and how near it is to the viewer.
   * @param {Numbers} spot
   */
  surfaceAt([x, y]) {
    let front;
    for (const { points, faces } of isShape(this.view) ? this.view.layers : []) {
      if (!faces) continue;
      const p = this.spots(points);
      for (let f = 0; f < faces.length; f += 3) {
        const a = 3 * faces[f], b = 3 * faces[f + 1], c = 3 * faces[f + 2];
        const bx = p[b] - p[a], by = p[b + 1] - p[a + 1], cx = p[c] - p[a], cy = p[c + 1] - p[a + 1], dx = x - p[a], dy = y - p[a + 1];
        const area = bx * cy - by * cx, v = (dx * cy - dy * cx) / area, w = (dy * bx - dx * by) / area, u = 1 - v - w;
        const nearness = u * p[a + 2] + v * p[b + 2] + w * p[c + 2];
        if (u >= 0 && v >= 0 && w >= 0 && nearness > (front?.nearness ?? -Infinity)) {
          front = { nearness, point: range(3).map((d) => u * points[a + d] + v * points[b + d] + w * points[c + d]) };
        }
      }
    }
    return front;
  }

  /**
   * Returns the place nearest to what is seen at a spot.
   * @param {Float32Array} places
   * @param {number[]} spot
   */
  nearestPlace(places, spot) {
    const front = this.surfaceAt(spot), p = this.spots(places);
    const distances = range(p.length / 3).map((j) => Math.hypot(p[3 * j] - spot[0], p[3 * j + 1] - spot[1], front ? p[3 * j + 2] - front.nearness : 0));
    return distances.indexOf(Math.min(...distances));
  }

  /** @param {MouseEvent} event */
  spotOf({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect(), half = Math.max(box.width, box.height) / 2;
    return [(clientX - box.x - box.width / 2) / half, (clientY - box.y - box.height / 2) / half];
  }

  /**
   * Returns a spot as shares of the width and height.
   * @param {Numbers} spot
   */
  shares([x, y]) {
    const aspect = aspectOf(this.view);
    return [0.5 + x / 2 / Math.min(aspect, 1), 0.5 + (y / 2) * Math.max(aspect, 1)];
  }

  placeRing() {
    this.ring.hidden = !this.ringed;
    if (!this.ringed) return;
    const spot = this.spots(this.ringed.slice(0, this.dim)), [x, y] = this.shares(spot);
    const skin = 0.05 * this.zoom; // a simplified surface passes this far from the model's points
    Object.assign(this.ring.style, { left: `${100 * x}%`, top: `${100 * y}%` });
    this.ring.classList.toggle("behind", (this.surfaceAt(spot)?.nearness ?? -Infinity) > spot[2] + skin);
  }

  /**
   * Draws the picture, with each place in a colour that it has on every pane.
   * @param {CanvasRenderingContext2D} context
   * @param {HTMLImageElement} image
   */
  drawPicture(context, image) {
    paintPicture(context, image, this.lens.scale, this.centre);
    const { places, lens } = this, { width, height } = context.canvas;
    if (!places || !lens.dotted) return;
    const p = this.spots(places), radius = width * clamp(0.1 / Math.sqrt(p.length / 3), 0.004, 0.012);
    lens.placeColours().forEach((colour, j) => {
      const [x, y] = this.shares(p.subarray(3 * j));
      context.fillStyle = colour;
      context.beginPath();
      traceMark(context, x * width, y * height, radius);
      context.fill();
    });
  }

  paint() {
    const { view, canvas, centre, dim } = this;
    canvas.style.setProperty("--aspect", String(aspectOf(view)));
    if (isShape(view)) {
      const layers = view.layers.map((layer) => ({ ...layer, points: layer.points.map((v, k) => v - centre[k % dim]) }));
      paintShape(Object.assign(canvas, { layers, zoom: this.zoom, onpainted: () => this.placeRing() }));
    } else if (canvas.clientWidth) {
      canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
      canvas.height = Math.round(canvas.width / aspectOf(view));
      this.drawPicture(contextOf(canvas), view);
      this.placeRing();
    }
  }

  /**
   * Draws what the pane shows afresh, ring included.
   * @param {number} width
   */
  rendered(width) {
    const { view, canvas } = this;
    const context = isShape(canvas) ? contextOf(rendered(canvas, width)) : newContext(width, width / aspectOf(view));
    if (!isShape(view)) this.drawPicture(context, view);
    if (!this.ringed) return context.canvas;
    const [x, y] = this.shares(this.spots(this.ringed.slice(0, this.dim))), unit = context.canvas.width / 400;
    context.beginPath();
    traceMark(context, x * context.canvas.width, y * context.canvas.height, 8 * unit);
    if (this.ring.classList.contains("behind")) context.setLineDash([3 * unit]);
    Object.assign(context, { strokeStyle: "#000", lineWidth: 4 * unit }).stroke();
    Object.assign(context, { strokeStyle: "#ffc428", lineWidth: 2 * unit }).stroke();
    return context.canvas;
  }
}

class Lens {
  /** @type {Pane[]} */
  panes = [];
  scale = 1;
  /** The zoom at which all its shapes are in view. */
  fittingZoom = 1;
  /** The place that is ringed, if the subjects have places. */
  place = -1;
  /** Whether the ring stays where it was put, instead of following the pointer. */
  held = false;
  /** Whether pictures show their places. */
  dotted = false;

  /** @param {(place: number) => string} [describe] */
  constructor(describe = () => "") {
    this.describe = describe;
    this.row = el("div.side-by-side.lens");
    this.reading = el("output");
    this.controls = [
      el("button", { ariaLabel: "Zoom out", onclick: () => this.zoomBy(0.5) }, "−"),
      el("button", { ariaLabel: "Zoom in", onclick: () => this.zoomBy(2) }, "+"),
      el("button", { onclick: () => this.reset() }, "Reset"),
      this.reading,
    ];
    new ResizeObserver(() => this.paint()).observe(this.row);
  }

  /**
   * Shows other subjects, with the ringed place where it was on the screen.
   * @param {Subject[]} subjects
   */
  show(subjects) {
    const before = this.panes;
    this.fittingZoom = Math.min(...subjects.map(({ view }) => (isShape(view) ? view.zoom : 1)));
    this.panes = subjects.map((subject) => new Pane(this, subject));
    this.ringPlace(this.place);
    this.panes.forEach((pane, k) => {
      const { centre, ringed } = before[k] ?? pane;
      if (this.place < 0) pane.ringed = ringed;
      if (this.scale > 1) pane.centre = centre.map((v, d) => v + (pane.ringed?.[d] ?? 0) - (ringed?.[d] ?? 0));
      steer(this, pane);
    });
    this.row.replaceChildren(...this.panes.map(({ node }) => node));
    this.row.style.setProperty("--aspects", String(subjects.length * Math.min(...subjects.map(({ view }) => aspectOf(view)))));
    this.paint();
  }

  paint() {
    for (const pane of this.panes) pane.paint();
    this.report();
  }

  report() {
    this.row.classList.toggle("zoomed", this.scale > 1);
    const behind = this.panes.some(({ ring }) => !ring.hidden && ring.classList.contains("behind"));
    this.reading.value = [`${Number(this.scale.toFixed(1))}×`, this.place >= 0 && this.describe(this.place), behind && "a dashed ring is behind the surface"]
      .filter(Boolean).join(" · ");
  }

  /** Returns each place's colour, by its direction from the middle of the first subject's places. */
  placeColours() {
    const places = this.panes.find((pane) => pane.places)?.places ?? new Float32Array(), count = places.length / 2;
    const [x, y] = [0, 1].map((d) => range(count).reduce((sum, j) => sum + places[2 * j + d], 0) / count);
    return range(count).map((j) => cssColour(along(wheelStops, Math.atan2(places[2 * j + 1] - y, places[2 * j] - x) / (2 * Math.PI) + 0.5)));
  }

  /** @param {number} place or -1 for none */
  ringPlace(place) {
    this.place = place;
    for (const pane of this.panes) {
      pane.ringed = pane.places && place >= 0 ? [...pane.places.subarray(pane.dim * place, pane.dim * (place + 1)), 0].slice(0, 3) : undefined;
    }
  }

  /**
   * Rings in all panes what is at a spot of one.
   * @param {Pane} pane
   * @param {number[]} spot
   */
  point(pane, spot) {
    if (this.panes.some(({ places }) => places)) {
      this.ringPlace(pane.places ? pane.nearestPlace(pane.places, spot) : -1);
    } else {
      const point = pane.surfaceAt(spot)?.point ?? pane.pointAt(spot);
      for (const other of this.panes) other.ringed = point;
    }
    for (const other of this.panes) other.placeRing();
    this.report();
  }

  /**
   * Zooms about the rings, or else the middle.
   * @param {number} factor
   */
  zoomBy(factor) {
    const scale = clamp(this.scale * factor, 1, greatestZoom);
    for (const pane of this.panes) {
      // Going in, the ring drifts to the middle; going out, the view does.
      const target = factor > 1 ? (pane.ringed ?? pane.centre) : [0, 0, 0];
      const kept = factor > 1 ? (this.scale / scale) ** (this.held ? 2 : 1) : (1 - 1 / scale) / (1 - 1 / this.scale || 1);
      pane.centre = pane.centre.map((v, d) => target[d] + (v - target[d]) * kept);
    }
    this.scale = scale;
    this.paint();
  }

  /**
   * Follows a drag, which turns solids and otherwise pans.
   * @param {number[]} by
   * @param {boolean} pan even a solid
   */
  drag([x, y], pan) {
    if (this.panes[0].dim === 3 && !pan) {
      rotation = spun(rotation, (2 * x) / Math.sqrt(this.scale), (2 * y) / Math.sqrt(this.scale));
      repaint();
    } else if (this.scale > 1) {
      for (const pane of this.panes) pane.centre = pane.pointAt([-x, -y]).map((v) => clamp(v, -1 / this.fittingZoom, 1 / this.fittingZoom));
    }
    this.paint();
  }

  reset() {
    this.held = false;
    this.ringPlace(-1);
    this.zoomBy(0);
  }
}

/**
 * Lets the pointer, the wheel and the keys on one pane work the lens.
 * @param {Lens} lens
 * @param {Pane} pane
 */
function steer(lens, pane) {
  const { canvas } = pane;
  let last = [0, 0], dragged = 0;
  /** @type {number[] | undefined} Where the arrow keys have got to, which the ring may not be, as it goes to places. */
  let cursor;
  canvas.onpointerdown = (event) => {
    [last, dragged] = [pane.spotOf(event), 0];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const spot = pane.spotOf(event), by = [spot[0] - last[0], spot[1] - last[1]];
    if (canvas.hasPointerCapture(event.pointerId)) {
      [last, dragged] = [spot, dragged + Math.hypot(...by)];
      lens.drag(by, event.shiftKey);
    } else if (!lens.held) {
      lens.point(pane, spot);
    }
  };
  canvas.onclick = (event) => {
    if (dragged > 0.03) return;
    lens.held = true;
    lens.point(pane, (cursor = pane.spotOf(event)));
  };
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && document.activeElement !== canvas) return; // the page scrolls past, unless this was clicked or is pinched
    event.preventDefault();
    lens.zoomBy(2 ** clamp(-event.deltaY / (event.ctrlKey ? 50 : 200), -0.5, 0.5));
  }, { passive: false });
  canvas.onblur = () => (cursor = undefined);
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [-0.05, 0], ArrowRight: [0.05, 0], ArrowUp: [0, -0.05], ArrowDown: [0, 0.05] }[event.key];
    const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
    if (!(step || factor) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (factor) lens.zoomBy(factor);
    else if (step && event.shiftKey) lens.drag(step.map((v) => 2 * v), false);
    if (!step || event.shiftKey) {
      cursor = undefined;
      return;
    }
    const from = cursor ?? (pane.ringed ? pane.spots(pane.ringed.slice(0, pane.dim)) : [0, 0]);
    lens.held = true;
    lens.point(pane, (cursor = step.map((v, d) => clamp(from[d] + v, -1, 1))));
  };
}
