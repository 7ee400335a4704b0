// The modes of a model: a view with a slider for each, and strips from -3 to +3 deviations.

const signed = (v, decimals) => (v > 0 ? "+" : v < 0 ? "−" : "") + Math.abs(v).toFixed(decimals);
const alongMode = (k, by) => [...Array(k).fill(0), by];

// A source turns deviations along the modes into a view. Shapes mix their modes in the page.
function shapeSource({ modes, mean }) {
  const base = mean.layers.map(unpackLayer), steps = modes.map((mode) => unpackPoints(mode.step));
  const moved = (deviations) => {
    const points = base[0].points.slice();
    deviations.forEach((by, k) => by && steps[k].forEach((v, i) => (points[i] += by * v)));
    return [{ ...base[0], points }];
  };
  const zoom = zoomToFit(modes.flatMap((_, k) => [-3, 3].map((by) => moved(alongMode(k, by))[0].points)));
  return {
    step: 0.1,
    view: (deviations) => shapeView(moved(deviations), zoom),
    update(canvas, deviations) {
      canvas.layers = moved(deviations);
      paintShape(canvas);
    },
  };
}

// Pictures were drawn ahead, along one mode at a time.
function pictureSource({ modes, mean }) {
  const figure = (deviations) => {
    const k = deviations.findIndex(Boolean);
    return k < 0 ? mean : modes[k].frames[Math.round(((deviations[k] + 3) / 6) * (modes[k].frames.length - 1))];
  };
  return {
    step: 6 / ((modes[0]?.frames.length ?? 2) - 1),
    oneAtATime: true,
    view: (deviations) => pictureView(figure(deviations)),
    update: (image, deviations) => (image.src = figure(deviations).picture),
  };
}

function modeViewer(source, modes) {
  const view = source.view([]), outputs = modes.map(() => el("output", {}, "0.0"));
  view.tabIndex = 0;
  const update = (keep) => {
    sliders.forEach((slider, k) => {
      if (!keep(k)) slider.value = 0;
      outputs[k].value = signed(slider.valueAsNumber, 1);
    });
    source.update(view, sliders.map((slider) => slider.valueAsNumber));
  };
  const sliders = modes.map((_, k) =>
    el("input", { type: "range", min: -3, max: 3, step: source.step, value: 0, oninput: () => update((j) => j === k || !source.oneAtATime) }));
  return el("div.card.viewer", {}, view,
    el("div.sliders", {}, sliders.map((slider, k) => el("label", {}, el("span", {}, `Mode ${k + 1}`), slider, outputs[k]))),
    el("div.controls", {}, el("button", { onclick: () => update(() => false) }, "Back to the mean"),
      view.classList.contains("solid") && el("span.push", {}, "Drag to turn")));
}

function modeStrips(source, modes) {
  const deviations = [-3, -2, -1, 0, 1, 2, 3], perPage = 5;
  const strips = el("div.strips"), more = el("button", { onclick: () => addStrips() }, "More modes");
  strips.append(el("span"), ...deviations.map((by) => el("span.muted", {}, by ? `${signed(by, 0)} sd` : "mean")));
  let shown = 0;
  const addStrips = () => {
    for (const { share } of modes.slice(shown, shown + perPage)) {
      const k = shown++;
      strips.append(el("h3", {}, `Mode ${k + 1}`, el("span.muted", {}, `${(100 * share).toFixed(1)}%`)),
        ...deviations.map((by) => source.view(alongMode(k, by))));
    }
    more.hidden = shown === modes.length;
  };
  addStrips();
  return el("div.card", {}, strips, el("div.controls.more", {}, more));
}

function modesSection(data) {
  const source = data.mean.layers ? shapeSource(data) : pictureSource(data);
  return el("div.panes", {}, modeViewer(source, data.modes), data.modes.length > 0 && modeStrips(source, data.modes));
}
