package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A layout is what the usual row of a table looks like.
type layout struct {
	width   int    // its cells, up to the last that is filled
	fields  int    // with the empty ones after
	numbers int    // how many are numbers
	numeric []bool // which are
	named   bool   // its first cell could be its name or number
}

// usual returns the commonest layout among the rows with numbers, or among all if few have any.
func usual(records []record) layout {
	records = records[:min(len(records), sampleRows)]
	var best layout
	var example record
	votes, most := map[[2]int]int{}, 0
	for _, r := range records {
		shape := [2]int{len(r.cells), r.numbers()}
		weight := 1
		if shape[1] > 0 {
			weight = 1 + 2*min(shape[1], 2)
		}
		if votes[shape] += weight; votes[shape] >= most {
			best, example, most = layout{width: shape[0], fields: r.fields, numbers: shape[1]}, r, votes[shape]
		}
	}
	if first := example.cells; len(first) > 2 {
		row, err := strconv.Atoi(first[0])
		best.named = !isNumber(first[0]) || err == nil && row >= 1 && row <= len(records)
	}
	for _, cell := range example.cells {
		best.numeric = append(best.numeric, isNumber(cell))
	}
	return best
}

// isWords reports whether a record has no numbers, and words where the usual row has numbers.
func (l layout) isWords(r record) bool {
	words := false
	for c, cell := range r.cells {
		if isNumber(cell) {
			return false
		}
		words = words || c < l.width && l.numeric[c] && !isMissing(cell)
	}
	return words
}

// isData reports whether a record is as full of numbers as the usual row.
func (l layout) isData(r record) bool {
	return l.numbers > 0 && len(r.cells) >= l.width && r.numbers() >= l.numbers
}

// admits reports whether a record is as wide as a header could be. A sentence is not, though it splits into words.
func (l layout) admits(r record) bool {
	width := len(r.names())
	if r.spaced || isComment(r) {
		return width == l.width || width == l.width-1 && l.named && !isComment(r)
	}
	return width > 1 || l.width == 1
}

// isTitle reports whether a record is words, perhaps numbered, that cannot be a row of numbers.
func (l layout) isTitle(r record) bool {
	first, last := r.cells[0], r.cells[len(r.cells)-1]
	if r.spaced && l.numbers == l.width && !isNumber(first) && !isMissing(first) && strings.Trim(last, "0123456789:") == "" {
		return true // as in "Outline 7"
	}
	return len(r.cells) < l.width && (l.isWords(r) || l.numeric[0] && !isNumber(first) && !isMissing(first))
}

// isUnits reports whether a record could be the units of columns of numbers.
func (l layout) isUnits(r record) bool {
	return l.numbers > 1 && (l.isWords(r) || strings.Trim(strings.Join(r.cells[1:], ""), "-") == "" && r.numbers() == 0 && len(r.cells) >= l.width)
}

func isComment(r record) bool {
	first := r.cells[0]
	return first == "#" || strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "##") || strings.HasPrefix(first, "```")
}

// names returns a record as a header. NumPy writes one as a comment.
func (r record) names() []string {
	names := slices.Clone(r.cells)
	names[0] = strings.TrimLeft(names[0], "# ")
	if r.spaced { // where the mark of a comment and units are cells of their own
		return slices.DeleteFunc(names, func(name string) bool { return name == "" || name[0] == '(' || name[0] == '[' })
	}
	return names
}

// wantedHeader returns the index of the record of words with most of the wanted names, or -1.
func wantedHeader(records []record, wanted []string) int {
	keys := map[string]bool{}
	for _, name := range wanted {
		keys[key(name)] = true
	}
	best, most, l := -1, 0, usual(records)
	for i, r := range records[:min(len(records), sampleRows)] {
		if r.numbers() > 0 {
			if l.isData(r) && isNumber(r.cells[0]) {
				break // what follows is no longer a preamble
			}
			continue
		}
		score := 0
		for _, cell := range r.cells {
			if keys[key(cell)] {
				score += 2
			}
		}
		if width := len(r.names()); score > 0 && width >= l.width {
			score++
		}
		if score > most && l.admits(r) {
			best, most = i, score
		}
	}
	return best
}

// plainHeader returns the index of the fullest record of words above the first rows of numbers, or -1.
func plainHeader(records []record) int {
	l := usual(records)
	if isCounted(records) {
		return 0
	}
	best, most := -1, 0
	for i, r := range records[:min(len(records), sampleRows)] {
		if l.isData(r) && !isComment(r) {
			break
		}
		if !l.admits(r) || !l.isWords(r) || len(r.names()) < l.width-1 || len(r.names()) > l.fields {
			continue
		}
		// A row of group names or of units repeats itself.
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(r.names())))); distinct > most || best >= 0 && r.afterGap {
			best, most = i, distinct
		}
	}
	// A column of labels may have both words and numbers, and then a word at its top is no name.
	if best >= 0 && l.numbers == 1 && slices.ContainsFunc(records[best+1:], l.isWords) {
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
	for c, cell := range cells {
		if cell != strconv.Itoa(c) {
			return false
		}
	}
	whole := func(cell string) bool { return !strings.ContainsAny(cell, ".,eE") }
	return len(cells) > 1 && len(records) > 2 &&
		(indexed || !slices.ContainsFunc(records[1:], func(r record) bool { return slices.ContainsFunc(r.cells, whole) }))
}

// arrange sorts records into the header, the rows, and what stands around them.
func (t *Table) arrange(records []record, wanted []string) error {
	at := wantedHeader(records, wanted)
	if at < 0 {
		at = plainHeader(records)
	}
	var header []string
	var unnamed int
	if at >= 0 {
		header, t.Header, unnamed = records[at].cells, records[at].names(), records[at].fields-len(records[at].cells)
		records = records[at+1:]
	}
	l, gap := usual(records), false
	for i, r := range records {
		gap = gap || r.afterGap
		switch started := t.Rows != nil; {
		case isComment(r):
		case !started && t.isPreamble(r, l):
		case started && (slices.Equal(r.cells, header) || gap && l.isTitle(r)):
			gap, t.titled = true, t.titled || i < len(records)-1
		case started && i == len(records)-1 && key(r.cells[0]) == "total" && l.numbers > 0:
		default:
			if gap && started {
				t.breaks = append(t.breaks, len(t.Rows))
			}
			t.Rows, t.lines, gap = append(t.Rows, r.cells), append(t.lines, r.line), false
		}
	}
	if t.Rows == nil {
		return ErrNoRows
	}
	return t.square(unnamed)
}

// isPreamble reports whether a record above the first row is no row: units below
// a header or, where there is none, a title, a labelled value or a count of rows.
func (t *Table) isPreamble(r record, l layout) bool {
	if t.Header != nil {
		return l.isUnits(r) || l.numbers > 1 && l.isTitle(r)
	}
	_, notCount := strconv.Atoi(r.cells[0])
	lone := len(r.cells) == 1 && l.width > 1 && l.numbers > 0 && (notCount == nil || !isNumber(r.cells[0]))
	return lone || strings.HasPrefix(r.cells[0], "sep=") || l.isTitle(r) || l.numbers > 1 && l.isWords(r)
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
