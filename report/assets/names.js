// Long names, shortened so that what tells them apart is kept.

/** The letters that fit a tile, a chip or a legend. */
const nameRoom = 24;

/**
 * Splits a name into words and numbers, each with the separators that follow it.
 * @param {string} name
 */
const wordsOf = (name) => name.match(/(?:\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{N}+|[^])[^\p{L}\p{N}]*/gu) ?? [];

/** @type {WeakMap<string[], Map<string, number>>} */
const wordCounts = new WeakMap();

/**
 * Counts the names that hold each word.
 * @param {string[]} names
 */
function countWords(names) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const name of names) {
    for (const word of new Set(numbered(wordsOf(name)))) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  wordCounts.set(names, counts);
  return counts;
}

/**
 * Keeps a word's repeats apart, since the second 1 of run_1_frame_1 is not the first.
 * @param {string[]} words
 */
const numbered = (words) => words.map((word, k) => `${words.slice(0, k).filter((other) => other === word).length}${word}`);

/**
 * Returns one of some names in at most `room` letters. The words that most names share go first.
 * @param {string} name
 * @param {string[]} names
 */
function shortened(name, names, room = nameRoom) {
  if (name.length <= room) return name;
  const counts = wordCounts.get(names) ?? countWords(names), words = wordsOf(name);
  const shared = numbered(words).map((word) => counts.get(word) ?? 0), rarest = shared.lastIndexOf(Math.min(...shared));
  const goingFirst = range(words.length).sort((a, b) => shared[b] - shared[a] || Math.abs(b - rarest) - Math.abs(a - rarest));
  let text = name;
  for (const k of goingFirst.slice(0, -1)) {
    words[k] = "…";
    text = words.join("").replace(/…+/g, "…");
    if (text.length <= room) return text;
  }
  const letters = [...text], start = Math.floor(room / 3);
  return letters.length <= room ? text : `${letters.slice(0, start).join("")}…${letters.slice(start + 1 - room).join("")}`;
}

/** @param {number} i */
const shortName = (i, room = nameRoom) => shortened(page.names[i], page.names, room);

/**
 * @param {Column} column
 * @param {number} i
 */
const shortCell = (column, i, room = nameRoom) => (column.levels ? shortened(cellText(column, i), column.levels, room) : cellText(column, i));
