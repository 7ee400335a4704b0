package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/congeal/congeal/internal/limit"
)

// sampleRows is how many rows are enough to tell a table's layout.
const sampleRows = 200

// A record is a row that is not empty, without the empty cells at its end.
type record struct {
	cells    []string
	fields   int // with those empty cells
	line     int
	spaced   bool // its separator is a run of spaces
	afterGap bool // an empty row is above it
}

// numbers counts the cells that are numbers.
func (r record) numbers() (n int) {
	for _, cell := range r.cells {
		if isNumber(cell) {
			n++
		}
	}
	return n
}

// cutAtDecimals reports whether a record holds another separator, and was only ever cut between two digits.
func (r record) cutAtDecimals() bool {
	digit := func(c byte) bool { return '0' <= c && c <= '9' }
	for c := 1; c < len(r.cells); c++ {
		if before, after := r.cells[c-1], r.cells[c]; before == "" || after == "" || !digit(before[len(before)-1]) || !digit(after[0]) {
			return false
		}
	}
	return slices.ContainsFunc(r.cells, func(cell string) bool { return strings.ContainsAny(cell, ";\t|") })
}

// split returns the records of a text, and the separator that gives the most regular ones.
func split(text string) ([]record, rune, error) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	best, bestScore := ',', 0.0
	for _, separator := range "\t;,| " {
		if separator != ' ' && !strings.ContainsRune(text, separator) {
			continue
		}
		sample, _ := parse(text[:min(len(text), limit.Header)], separator, true, sampleRows) // what was read will do
		if score := regularity(sample, separator); score > bestScore {
			best, bestScore = separator, score
		}
	}
	records, err := parse(text, best, false, limit.Items+1)
	if errors.Is(err, csv.ErrBareQuote) { // as in 5" or a quote in a title
		records, err = parse(text, best, true, limit.Items+1)
	}
	if err == nil {
		err = limit.Count(len(records), limit.Items, "rows")
	}
	return records, best, err
}

// regularity scores a separator by the records that it splits alike, and more so into numbers.
func regularity(records []record, separator rune) (best float64) {
	scores := map[int]float64{}
	for _, r := range records {
		if separator == ',' && r.cutAtDecimals() {
			continue
		}
		// Spaces and commas also stand between words, but only spaces are common there.
		if numbers := r.numbers(); r.fields > 1 && (separator != ' ' || numbers > 1) {
			scores[r.fields] += 1 + float64(numbers)/float64(len(r.cells))
			best = max(best, scores[r.fields])
		}
	}
	if separator == ' ' {
		return best * 0.9
	}
	return best
}

// parse returns at most the given number of records.
func parse(text string, separator rune, lazyQuotes bool, most int) (records []record, err error) {
	if separator == ' ' {
		text = strings.ReplaceAll(text, "\t", " ")
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, lazyQuotes
	reader.TrimLeadingSpace = separator != '\t' // which also makes a run of spaces one separator
	for lastLine := 0; len(records) < most; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return records, err
		}
		r := record{cells: trim(cells), fields: len(cells)}
		if r.line, _ = reader.FieldPos(0); r.fields > limit.Columns {
			return records, fmt.Errorf("line %d: %w", r.line, limit.Count(r.fields, limit.Columns, "columns"))
		}
		if lazyQuotes && most > sampleRows && slices.ContainsFunc(cells, func(c string) bool { return strings.Contains(c, "\n") }) {
			return records, fmt.Errorf("line %d: a quote is not closed", r.line)
		}
		if r.spaced = separator == ' '; r.spaced {
			r.fields = len(r.cells)
		}
		if len(r.cells) > 0 {
			r.afterGap = r.line > lastLine+1
			lastLine, _ = reader.FieldPos(len(cells) - 1)
			records = append(records, r)
		}
	}
	return records, nil
}

func trim(cells []string) []string {
	end := 0
	for c := range cells {
		if cells[c] = strings.TrimSpace(cells[c]); cells[c] != "" {
			end = c + 1
		}
	}
	return cells[:end]
}
