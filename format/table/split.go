package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/congeal/congeal/internal/limit"
)

// sampleRows is how many rows are enough to tell a table's layout.
const sampleRows = 200

func sample[T any](rows []T) []T { return rows[:min(len(rows), sampleRows)] }

// readText returns a table's text. A file that is too large is refused unread.
func readText(r io.Reader) (string, error) {
	var size int64
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
	}
	var text strings.Builder
	if size <= limit.TableBytes {
		text.Grow(int(size))
		decoded := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
		if _, err := io.CopyBuffer(&text, io.LimitReader(decoded, limit.TableBytes+1), make([]byte, 4096)); err != nil {
			return "", err
		}
	}
	switch {
	case max(size, int64(text.Len())) > limit.TableBytes:
		return "", fmt.Errorf("the text is past the limit of %d MiB; save large arrays as .npy", limit.TableBytes>>20)
	case strings.IndexByte(text.String(), 0) >= 0:
		return "", errors.New("not text; save the table as CSV in UTF-8")
	case !strings.Contains(text.String(), "\n"):
		return strings.ReplaceAll(text.String(), "\r", "\n"), nil
	}
	return text.String(), nil
}

// checkSize counts rows and cells before any memory is set aside for them. It takes no account of quotes.
func checkSize(text string, separator rune) (rows int, err error) {
	for line := range strings.Lines(text) {
		own := 1 + strings.Count(line, string(separator))
		if separator == ' ' {
			own = 0
			for range strings.FieldsSeq(line) {
				own++
			}
		}
		if err := limit.Count(own, limit.Columns, "columns"); err != nil {
			return 0, err
		}
		if strings.TrimSpace(line) != "" {
			rows++
		}
	}
	return rows, limit.Count(rows, limit.Items, "rows")
}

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
	best, bestScore := ',', 0.0
	for _, separator := range "\t;,| " {
		if separator != ' ' && !strings.ContainsRune(text, separator) {
			continue
		}
		first, _ := parse(text[:min(len(text), limit.Header)], separator, true, sampleRows) // what was read will do
		if score := regularity(first, separator); score > bestScore {
			best, bestScore = separator, score
		}
	}
	rows, err := checkSize(text, best)
	if err != nil {
		return nil, best, err
	}
	records, err := parseQuoted(text, best, rows)
	return records, best, err
}

// parseQuoted is parse by the strict rule for quotes, or failing that by the lax one.
func parseQuoted(text string, separator rune, rows int) ([]record, error) {
	records, err := parse(text, separator, false, rows)
	if errors.Is(err, csv.ErrBareQuote) { // as in 5" or a quote in a title
		records, err = parse(text, separator, true, rows)
		if i := slices.IndexFunc(records, func(r record) bool { return strings.Contains(strings.Join(r.cells, ""), "\n") }); i >= 0 {
			err = fmt.Errorf("line %d: a quote is not closed", records[i].line)
		}
	}
	return records, err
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
	records = make([]record, 0, min(most, 1+strings.Count(text, "\n")))
	for lastLine := 0; len(records) < most; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return records, err
		}
		r := record{cells: trim(cells), fields: len(cells)}
		r.line, _ = reader.FieldPos(0)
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
