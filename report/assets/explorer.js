// The score plot, the chosen item's details, and the table, all linked.

const rampStops = [[59, 82, 160], [42, 157, 160], [150, 195, 70], [240, 170, 40]];

// colouring returns each item's colour by a column, and the legend that explains it.
function colouring(column) {
  const missing = "#9aa0a8";
  if (!column) return { colourOf: () => levelColour(0), legend: [] };
  if (column.levels) return groupColouring(column, missing);
  const [lo, hi] = extent(column.values), shades = range(65).map((k) => cssColour(along(rampStops, k / 64)));
  return {
    colourOf: (i) => shades[Math.round((64 * (column.values[i] - lo)) / (hi - lo || 1))] ?? missing,
    legend: range(5).map((k) => legendEntry(formatNumber(lo + (k * (hi - lo)) / 4), shades[16 * k])),
  };
}

function scorePlot(initial) {
  const across = [{ label: "item", values: Float32Array.from(range(itemCount)) }, ...columns], up = across.filter((c) => !c.levels);
  const paints = [null, ...columns], find = (list, label) => Math.max(0, list.findIndex((c) => c?.label === label));
  const picked = { x: find(across, initial.x), y: find(up, initial.y), colour: find(paints, initial.colour) };
  const key = el("div.legend");
  const view = plot(() => {
    const x = across[picked.x], y = up[picked.y], { colourOf, markOf, legend } = colouring(paints[picked.colour]);
    key.replaceChildren(...legend);
    const series = [{ label: y.label, y: y.values, style: "dots", colourOf: fadedByFilter(colourOf), markOf }];
    const spots = x.levels ? x.values.map((level, i) => level + 0.56 * (((i * 0.618) % 1) - 0.5)) : x.values; // classes are strips
    return { x: spots, series, xLabel: x.label, xLevels: x.levels, yLabel: y.label, whole: picked.x === 0, legendTitle: paints[picked.colour]?.label };
  }, true);
  onFilter(view.draw);
  const picker = (label, name, list) => dropdown(label, list.map((c) => c?.label ?? "nothing"), picked[name], (k) => {
    picked[name] = k;
    view.draw();
  });
  return el("div.card.scores", {}, el("div.controls", {}, picker("Across", "x", across), picker("Up", "y", up), picker("Colour", "colour", paints)), view, key);
}

function inspector() {
  const card = el("div.card.inspector");
  const show = (i) => card.replaceChildren(
    el("h3", { title: fullName(i) }, page.names[i], page.flags[i] && el("span.flag", {}, ` ${page.flags[i]}`)),
    thumbnails(i, true) ?? el("p.muted", {}, "No picture of this item is in the page, which holds the worst items and an even sample of the rest."),
    el("dl", {}, columns.filter((column) => cellText(column, i)).slice(0, 14).map((column) =>
      el("div", { title: column.hint ?? "" }, el("dt", {}, column.label), el("dd.name", {}, cellText(column, i))))));
  show(chosen);
  onChoice(show);
  return card;
}

const explorerSection = (axes) => el("div", {}, el("div.panes", {}, scorePlot(axes), inspector()), tableCard());
