package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A layout is what the usual row of a table looks like.
type layout struct {
	width   int    // its cells, up to the last that is filled
	numbers int    // how many are numbers
	numeric []bool // which are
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
			best, example, most = layout{width: shape[0], numbers: shape[1]}, r, votes[shape]
		}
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

func isComment(r record) bool {
	first := r.cells[0]
	return first == "#" || strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "##") || strings.HasPrefix(first, "```")
}

// names returns a record as a header. NumPy writes one as a comment.
func (r record) names() []string {
	names := slices.Clone(r.cells)
	if names[0] == "#" && len(names) > 1 && r.spaced {
		return names[1:]
	}
	names[0] = strings.TrimLeft(names[0], "# ")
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
		if score > 0 && len(r.names()) >= l.width {
			score++
		}
		if score > most && (len(r.cells) > 1 || l.width == 1) {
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
		width := len(r.names())
		fits := width == l.width || !isComment(r) && width > 1 && (width == l.width-1 || width > l.width && !r.spaced && r.fields == records[min(i+1, len(records)-1)].fields)
		if !fits || !l.isWords(r) {
			continue
		}
		// A row of group names or of units repeats itself.
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(r.names())))); distinct > most || best >= 0 && r.afterGap {
			best, most = i, distinct
		}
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
	if at >= 0 {
		header, t.Header, records = records[at].cells, records[at].names(), records[at+1:]
	}
	l, gap := usual(records), false
	for i, r := range records {
		gap = gap || r.afterGap
		switch started := t.Rows != nil; {
		case isComment(r):
		case !started && t.isPreamble(r, l):
		case started && (slices.Equal(r.cells, header) || gap && len(r.cells) < l.width && l.isWords(r)):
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
		return errors.New("the table has no rows")
	}
	return t.square()
}

// isPreamble reports whether a record above the first row is no row: units below
// a header or, where there is none, a title, a labelled value or a count of rows.
func (t *Table) isPreamble(r record, l layout) bool {
	if strings.HasPrefix(r.cells[0], "sep=") || l.isWords(r) {
		return true
	}
	if t.Header != nil || len(r.cells) >= l.width {
		return false
	}
	_, notCount := strconv.Atoi(r.cells[0])
	return len(r.cells) == 1 && (notCount == nil || !isNumber(r.cells[0])) || l.numeric[0] && !isNumber(r.cells[0]) && !isMissing(r.cells[0])
}

// square gives the header and every row one length.
func (t *Table) square() error {
	width, cells := len(t.Header), 0
	if t.Header != nil && t.hasRowNames() {
		t.Header, width = slices.Insert(t.Header, 0, ""), width+1
	}
	for r, row := range t.Rows {
		if t.Header != nil && len(row) > width {
			return t.Errorf(r, "%d cells under a header of %d; a cell that holds the separator %q needs quotes", len(row), width, t.separator)
		}
		width, cells = max(width, len(row)), cells+len(row)
	}
	if width*len(t.Rows) > 1<<20+32*cells {
		return fmt.Errorf("not a table: its rows are far shorter than the longest, of %d cells", width)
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
