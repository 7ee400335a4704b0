// The confusion matrix of two columns of words. A cell narrows the table to its items.

const matrixLimit = 30; // classes; past it, the matrix keeps those with the most mistakes

function confusionSection(labels) {
  const truth = columnNamed(labels.truth), given = columnNamed(labels.given);
  const cells = new Map(), totals = new Map(), mistakes = new Map();
  const add = (tally, key) => tally.set(key, (tally.get(key) ?? 0) + 1);
  for (let i = 0; i < itemCount; i++) {
    const real = cellText(truth, i), label = cellText(given, i);
    if (!real) continue;
    add(totals, real);
    add(cells, JSON.stringify([real, label]));
    if (real !== label) [real, label].forEach((name) => add(mistakes, name));
  }
  const narrow = (real, label) => () =>
    showOnly(`${real} labelled ${label || "nothing"}`, (i) => cellText(truth, i) === real && cellText(given, i) === label);

  const all = [...new Set([...truth.levels, ...given.levels])];
  const kept = new Set(all.toSorted((a, b) => (mistakes.get(b) ?? 0) - (mistakes.get(a) ?? 0)).slice(0, matrixLimit));
  const classes = all.filter((name) => kept.has(name));
  const cell = (real, label) => {
    const n = cells.get(JSON.stringify([real, label]));
    const node = n ? pressable(el("td", { title: `${real} labelled ${label}`, onclick: narrow(real, label) }, counted(n))) : el("td");
    const strength = n ? 10 + 45 * Math.sqrt(n / totals.get(real)) : 0;
    node.style.background = `color-mix(in srgb, var(--${real === label ? "accent" : "check"}) ${strength}%, var(--well))`;
    return node;
  };
  const heading = (name) => el("th.name", { title: name }, shortened(name, all, 14));
  const matrix = el("table.matrix", {},
    el("caption", {}, "True class down, label given across", all.length > matrixLimit && `; the ${matrixLimit} most confused of ${all.length} classes`),
    el("tr", {}, el("th"), classes.map(heading)),
    classes.filter((real) => totals.has(real)).map((real) => el("tr", {}, heading(real), classes.map((label) => cell(real, label)))));

  const slips = [...cells].map(([key, n]) => [...JSON.parse(key), n]).filter(([real, label]) => real !== label).sort((a, b) => b[2] - a[2]);
  const buttons = slips.slice(0, 10).map(([real, label, n]) => el("button", { onclick: narrow(real, label) },
    el("span.name", {}, el("b", {}, shortened(real, all, 18)), " labelled ", el("b", {}, shortened(label, all, 18) || "nothing")), el("span.muted", {}, `${counted(n)} of ${counted(totals.get(real))}`)));
  return el("div.panes", {}, el("div.card", {}, matrix), slips.length > 0 && el("div.card.slips", {}, el("h3", {}, "Commonest mistakes"), buttons));
}
