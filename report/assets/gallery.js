// Pictures of items: a gallery a page at a time, and stages that hold still figures or a film.

function tile(i, labels) {
  const facts = labels.map(columnNamed).filter((column) => cellText(column, i)).map((column) => `${column.label} ${shortCell(column, i)}`);
  const node = el("div.tile.card", { title: fullName(i), role: "button", item: i, onclick: () => reveal(i) },
    thumbnails(i), el("div.name", {}, shortName(i)),
    el("div.muted.name", {}, page.flags[i] && el("b.flag", {}, page.flags[i]), page.flags[i] && facts.length > 0 && " · ", facts.join(" · ")));
  return pressable(node);
}

function gallerySection({ labels, tileWidth }) {
  const pictured = [...worstFirst.filter((i) => page.thumbnails[i])], perPage = tileWidth > 200 ? 12 : 24;
  const orders = { "flagged, then worst": pictured, "best first": pictured.toReversed(), "as given": pictured.toSorted((a, b) => a - b) };
  const tiles = el("div.tiles"), position = el("span.push");
  tiles.style.setProperty("--tile", `${tileWidth}px`);
  let order = pictured, from = 0;
  const show = (start) => {
    from = start;
    tiles.replaceChildren(...order.slice(from, from + perPage).map((i) => tile(i, labels)));
    position.textContent = `${from + 1}–${from + tiles.children.length} of ${counted(order.length)}` + (order.length < itemCount && !itemFilter.label ? " pictured" : "");
    previous.disabled = from === 0;
    next.disabled = from + perPage >= order.length;
  };
  const previous = el("button", { onclick: () => show(from - perPage) }, "Previous");
  const next = el("button", { onclick: () => show(from + perPage) }, "Next");
  const sort = dropdown("Order", Object.keys(orders), 0, (k) => {
    order = filtered(Object.values(orders)[k]);
    show(0);
  });
  show(0);
  onFilter(sort.querySelector("select").onchange);
  onChoice((i) => [...tiles.children].forEach((node) => node.classList.toggle("chosen", node.item === i)));
  return el("div", {}, el("div.controls", {}, filterMenu(), sort, position, previous, next), tiles);
}

// filmControls plays frames in a row of figures. Frame f shows item items[f].
function filmControls(row, frames, items) {
  const name = el("span.name");
  let timer;
  const show = (f) => {
    slider.value = f;
    name.textContent = shortName(items[f]);
    showFigures(row, frames[f]);
  };
  const play = (on) => {
    clearInterval(timer);
    // On a busy machine the film waits for its images, or they would show different frames.
    const advance = () => every("img", row).every((image) => image.complete) && show((slider.valueAsNumber + 1) % frames.length);
    if (on) timer = setInterval(advance, clamp(3000 / frames.length, 110, 350));
    button.textContent = on ? "Pause" : "Play";
    button.onclick = () => play(!on);
  };
  const button = el("button"), slider = el("input", { type: "range", min: 0, max: frames.length - 1, ariaLabel: "Frame" });
  slider.oninput = () => choose(items[slider.valueAsNumber]);
  followChoice({ row, name, frames, items }, (f) => {
    play(false);
    show(f);
  });
  show(0);
  play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  return el("div.controls", {}, button, slider, name);
}

function stageCard({ title, note, captions, frames, items }) {
  const fullest = frames.find((figures) => figures.every((figure) => figure.picture)) ?? frames[0];
  const row = el("div.side-by-side", {}, fullest.map((figure, k) => captioned(figureView(figure, captions[k], fullest), captions[k])));
  return el("div.card.stage", {}, el("h3", {}, title), el("p.muted", {}, note), row, frames.length > 1 && filmControls(row, frames, items));
}

const figuresSection = (stages) => el("div.stages", {}, stages.map(stageCard));
