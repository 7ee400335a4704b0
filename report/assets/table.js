// The table of all items. Only the rows in view exist, whatever the number of items.

const rowHeight = 28, rowsInView = 14, barRoom = 18, tallest = 8e6; // browsers cap an element's height

// filterTable(label, keep) narrows the table to the items that keep accepts.
let filterTable;

// sorted returns the items in order of a column, or of their names, with missing values last.
function sorted(column, sign) {
  const words = new Intl.Collator("en", { numeric: true }).compare;
  if (!column) return range(itemCount).sort((a, b) => sign * words(page.names[a], page.names[b]));
  const key = (i) => (Number.isNaN(column.values[i]) ? Number.MAX_VALUE : sign * column.values[i]);
  return range(itemCount).sort((a, b) => key(a) - key(b) || a - b);
}

function tableHead(onSort) {
  const longest = (words) => words.reduce((most, word) => Math.max(most, word.length), 0);
  const cells = [null, ...columns].map((column) => {
    const label = column?.label ?? "name", words = column ? column.levels : page.names;
    const cell = el(words ? "th" : "th.number", { title: column?.hint ?? "" }, el("button", {}, label));
    cell.style.width = `${clamp(Math.max(label.length + 2, words ? longest(words) : 7), 7, 40) + (words ? 3.5 : 1.5)}ch`;
    cell.onclick = () => {
      const descending = cell.ariaSort === "ascending";
      for (const other of cells) other.ariaSort = null;
      cell.ariaSort = descending ? "descending" : "ascending";
      onSort(sorted(column, descending ? -1 : 1));
    };
    return cell;
  });
  return el("thead", {}, el("tr", {}, cells));
}

function tableRow(i) {
  const cells = columns.map((column) => el(column.levels ? "td.name" : "td.number", {}, shortCell(column, i, 36)));
  return el(i === chosen ? "tr.chosen" : "tr", { onclick: () => choose(i) },
    el(page.flags[i] ? "td.name.flag" : "td.name", { title: fullName(i) }, shortName(i, 36)), cells);
}

function tableCard() {
  let order = [...worstFirst], rows = order, keep = () => true;
  const body = el("tbody"), spacer = el("div"), count = el("span.push");
  const hiddenRows = () => Math.max(0, rows.length - rowsInView);
  const pitch = () => Math.min(rowHeight, tallest / hiddenRows());
  const firstRow = () => Math.min(Math.round(scroller.scrollTop / pitch()), hiddenRows());
  const draw = () => body.replaceChildren(...rows.slice(firstRow(), firstRow() + rowsInView).map(tableRow));
  const refresh = () => {
    const wanted = search.value.toLowerCase(), has = (text) => text.toLowerCase().includes(wanted);
    rows = order.filter((i) => keep(i) && (!wanted || has(fullName(i)) || columns.some((c) => c.levels && has(cellText(c, i)))));
    count.textContent = `${rows.length < itemCount ? `${counted(rows.length)} of ` : ""}${counted(itemCount)} items`;
    spacer.style.height = `${hiddenRows() && hiddenRows() * pitch() + barRoom}px`;
    scroller.scrollTop = 0;
    draw();
  };
  const head = tableHead((items) => {
    order = items;
    refresh();
  });
  const scroller = el("div.scroller", { tabIndex: 0, onscroll: draw }, el("table", {}, head, body), spacer);
  scroller.style.height = `${(Math.min(itemCount, rowsInView) + 1) * rowHeight + barRoom}px`;
  scroller.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !rows.length) return;
    event.preventDefault();
    choose(rows[clamp(rows.indexOf(chosen) + step, 0, rows.length - 1)]);
  };
  const search = el("input", { type: "search", placeholder: "Find a name or word", ariaLabel: "Find", oninput: refresh });
  const clear = el("button", { hidden: true, onclick: () => setFilter(noFilter) });
  filterTable = (label, accepts) => {
    keep = accepts;
    Object.assign(clear, { hidden: !label, textContent: `${label} ×` });
    refresh();
    if (label && rows.length) choose(rows[0]);
  };
  onChoice((i) => {
    const row = rows.indexOf(i);
    if (row >= 0) scroller.scrollTop = clamp(firstRow(), row - rowsInView + 1, row) * pitch();
    draw();
  });
  refresh();
  return el("div.card", {}, el("div.controls", {}, search, clear, count), scroller);
}
