package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A layout is what the usual row of a table looks like.
type layout struct {
	record      // an example of it
	named  bool // its first cell could be its name or number
}

// usual returns the commonest layout among the rows with numbers, or among all if few have any.
func usual(records []record) (best layout) {
	records = sample(records)
	votes, most := map[[2]int]int{}, 0
	for _, r := range records {
		shape := [2]int{len(r.cells), r.numbers()}
		if votes[shape] += 1 + 2*min(shape[1], 2); votes[shape] >= most {
			best.record, most = r, votes[shape]
		}
	}
	if len(best.cells) > 2 {
		row, err := strconv.Atoi(best.cells[0])
		best.named = !isNumber(best.cells[0]) || err == nil && row >= 1 && row <= len(records)
	}
	return best
}

// isWordAt reports whether a record has a word where the usual row has a number.
func (l layout) isWordAt(r record, c int) bool {
	return c < len(l.cells) && isNumber(l.cells[c]) && !isNumber(r.cells[c]) && !isMissing(r.cells[c])
}

// isWords reports whether a record has no numbers, and words where the usual row has some.
func (l layout) isWords(r record) bool {
	words := false
	for c, cell := range r.cells {
		if isNumber(cell) {
			return false
		}
		words = words || l.isWordAt(r, c)
	}
	return words
}

// isData reports whether a record is as full of numbers as the usual row.
func (l layout) isData(r record) bool {
	return l.numbers() > 0 && len(r.cells) >= len(l.cells) && r.numbers() >= l.numbers()
}

// admits reports whether a record is as wide as a header could be. A sentence is not, though it splits into words.
func (l layout) admits(r record) bool {
	width := len(r.names())
	if r.spaced || isComment(r.cells[0]) {
		return width == len(l.cells) || width == len(l.cells)-1 && l.named && !isComment(r.cells[0])
	}
	return width > 1 || len(l.cells) == 1
}

// isTitle reports whether a record is words, perhaps numbered as in "Outline 7", that cannot be a row of numbers.
func (l layout) isTitle(r record) bool {
	numbered := r.spaced && l.numbers() == len(l.cells) && strings.Trim(r.cells[len(r.cells)-1], "0123456789:") == ""
	return l.isWordAt(r, 0) && (numbered || len(r.cells) < len(l.cells)) || len(r.cells) < len(l.cells) && l.isWords(r)
}

// isUnits reports whether a record could be the units of columns of numbers.
func (l layout) isUnits(r record) bool {
	dashes := strings.Trim(strings.Join(r.cells[1:], ""), "-") == "" && r.numbers() == 0 && len(r.cells) >= len(l.cells)
	return l.numbers() > 1 && (dashes || l.isWords(r))
}

// isPreamble reports whether a record above the rows of a table with no header is a title, a labelled value or a count of rows.
func (l layout) isPreamble(r record) bool {
	_, notCount := strconv.Atoi(r.cells[0])
	lone := len(r.cells) == 1 && len(l.cells) > 1 && l.numbers() > 0 && (notCount == nil || !isNumber(r.cells[0]))
	return lone || strings.HasPrefix(r.cells[0], "sep=") || l.isTitle(r) || l.numbers() > 1 && l.isWords(r)
}

func isComment(first string) bool {
	return first == "#" || strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "##") || strings.HasPrefix(first, "```")
}

// names returns a record as a header. NumPy writes one as a comment.
func (r record) names() []string {
	names := slices.Clone(r.cells)
	names[0] = strings.TrimLeft(names[0], "# ")
	// Between spaces, the mark of a comment and units are cells of their own.
	return slices.DeleteFunc(names, func(name string) bool { return r.spaced && (name == "" || name[0] == '(' || name[0] == '[') })
}

// wantedHeader returns the index of the record of words with most of the wanted names, or -1.
func (l layout) wantedHeader(records []record, wanted []string) int {
	best, most := -1, 0
	for i, r := range sample(records) {
		if l.isData(r) && isNumber(r.cells[0]) {
			break
		}
		score := 0
		for c := 0; c < len(r.cells) && !isNumber(r.cells[c]); c++ {
			if own := key(r.cells[c]); slices.Contains(wanted, own) {
				score += 2
			}
		}
		if score > 0 && len(r.names()) >= len(l.cells) {
			score++
		}
		if score > most && r.numbers() == 0 && l.admits(r) {
			best, most = i, score
		}
	}
	return best
}

// plainHeader returns the index of the fullest record of words above the first rows of numbers, or -1.
func (l layout) plainHeader(records []record) int {
	best, most := -1, 0
	for i, r := range sample(records) {
		if l.isData(r) && !isComment(r.cells[0]) {
			break
		}
		// A row of group names or of units repeats itself.
		names := r.names()
		distinct := len(slices.Compact(slices.Sorted(slices.Values(names))))
		if l.admits(r) && l.isWords(r) && len(names) >= len(l.cells)-1 && len(names) <= l.fields && (distinct > most || best >= 0 && r.afterGap) {
			best, most = i, distinct
		}
	}
	// A column of labels may have both words and numbers, and then a word at its top is no name.
	if best >= 0 && l.numbers() == 1 && slices.ContainsFunc(records[best+1:], l.isWords) {
		return -1
	}
	return best
}

// isCounted reports whether the first record is the header 0, 1, ... that pandas gives unnamed columns.
// It is when an unnamed index comes first, or when no number below is written as a whole one.
func isCounted(records []record) bool {
	cells := records[0].cells
	indexed := cells[0] == ""
	if indexed {
		cells = cells[1:]
	}
	whole := func(cell string) bool { return !strings.ContainsAny(cell, ".,eE") }
	return len(cells) > 1 && len(records) > 2 && cells[0] == "0" && Counts(cells) &&
		(indexed || !slices.ContainsFunc(records[1:], func(r record) bool { return slices.ContainsFunc(r.cells, whole) }))
}

// Counts reports whether cells count up from 0 or from 1.
func Counts(cells []string) bool {
	first := slices.Index([]string{"0", "1"}, cells[0])
	for i, cell := range cells {
		if first < 0 || cell != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// arrange sorts records into the header, the rows, and what stands around them.
func (t *Table) arrange(records []record, wanted []string) error {
	l, keys := usual(records), make([]string, len(wanted))
	for i, name := range wanted {
		keys[i] = key(name)
	}
	at := l.wantedHeader(records, keys)
	if at < 0 && isCounted(records) {
		at = 0
	} else if at < 0 {
		at = l.plainHeader(records)
	}
	var header record
	if at >= 0 {
		header, t.Header, records = records[at], records[at].names(), records[at+1:]
		l = usual(records)
	}
	t.Rows, t.lines = make([][]string, 0, len(records)), make([]int, 0, len(records))
	gap := false
	for i, r := range records {
		gap = gap || r.afterGap
		switch started, last := len(t.Rows) > 0, i == len(records)-1; {
		case isComment(r.cells[0]):
		case !started && at >= 0 && l.isUnits(r):
			t.units = r.cells
		case !started && (at < 0 && l.isPreamble(r) || l.numbers() > 1 && l.isTitle(r)):
		case started && (slices.Equal(r.cells, header.cells) || gap && l.isTitle(r)):
			gap, t.titled = true, t.titled || !last
		case started && last && key(r.cells[0]) == "total" && l.numbers() > 0:
		default:
			if gap && started {
				t.breaks = append(t.breaks, len(t.Rows))
			}
			t.Rows, t.lines, gap = append(t.Rows, r.cells), append(t.lines, r.line), false
		}
	}
	if len(t.Rows) == 0 {
		return ErrNoRows
	}
	return t.square(header.fields - len(header.cells))
}

// square gives the header and every row one length. The header ends in the given number of empty cells.
func (t *Table) square(unnamed int) error {
	width, cells := len(t.Header), 0
	if t.Header != nil && unnamed == 0 && t.hasRowNames() {
		t.Header, width = slices.Insert(t.Header, 0, ""), width+1
	}
	for r, row := range t.Rows {
		if t.Header != nil && len(row) > len(t.Header)+unnamed {
			return t.Errorf(r, "%d cells under a header of %d; a cell that holds the separator %q needs quotes", len(row), width, t.separator)
		}
		width, cells = max(width, len(row)), cells+len(row)
	}
	if width*len(t.Rows) > 1<<20+32*cells {
		return fmt.Errorf("not a table: its rows are far shorter than the longest, of %d cells", width)
	}
	if t.Header != nil {
		t.Header = append(t.Header, make([]string, width-len(t.Header))...)
	}
	for r, row := range t.Rows {
		t.Rows[r] = append(row, make([]string, width-len(row))...)
	}
	return nil
}

// hasRowNames reports whether each row starts with a name or its number that the header has no cell for, as R writes them.
func (t *Table) hasRowNames() bool {
	for r, row := range t.Rows {
		if len(row) != len(t.Header)+1 || isNumber(row[0]) && row[0] != strconv.Itoa(r+1) || !isNumber(row[0]) && t.separator == ',' {
			return false
		}
	}
	return true
}
