// Package table reads delimited text as people and spreadsheets save it, and writes CSV.
//
// The reader finds the separator (comma, tab, semicolon, bar or spaces), the decimal mark and
// the header, and passes over titles, comments, a row of units and empty rows. Text is UTF-8,
// or UTF-16 with a byte order mark.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/congeal/congeal/internal/limit"
)

// A Table is rows of cells, all of one length, with spaces trimmed.
type Table struct {
	Header []string // nil if there is none
	Rows   [][]string

	path      string
	lines     []int // where each row starts, from 1
	separator rune
	decimals  []byte // for each column, '.' or ',', or 0 if it is in doubt
	breaks    []int  // the rows that follow an empty row or a title
	titled    bool   // a title or the header again stands at some break
}

// ReadFile is [Read] on a file. Its errors, and those of the table's methods, name the file.
func ReadFile(path string, wanted ...string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	t, err := Read(file, wanted...)
	if t != nil {
		t.path = path
	}
	if err != nil {
		return t, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Read reads a table of at least one row. Its header is the row with most of the wanted names.
// Failing that it is the row of words above rows of numbers, so a table of words alone has none.
func Read(r io.Reader, wanted ...string) (*Table, error) {
	var text strings.Builder
	decoded := transform.NewReader(r, textunicode.BOMOverride(transform.Nop))
	if _, err := io.CopyBuffer(&text, io.LimitReader(decoded, limit.TableBytes+1), make([]byte, 4096)); err != nil {
		return nil, err
	}
	if text.Len() > limit.TableBytes {
		return nil, fmt.Errorf("the text is past the limit of %d MiB; save large arrays as .npy", limit.TableBytes>>20)
	}
	if strings.IndexByte(text.String(), 0) >= 0 {
		return nil, errNotText
	}
	records, separator, err := split(text.String())
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, errors.New("the file is empty")
	}
	t := &Table{separator: separator}
	if err := t.arrange(records, wanted); errors.Is(err, ErrNoRows) {
		return t, err
	} else if err != nil {
		return nil, err
	}
	t.decimals = decimalMarks(t.Rows, separator)
	return t, nil
}

// ErrNoRows is the error for a header with nothing below it. The table is returned with it.
var ErrNoRows = errors.New("the table has no rows")

// errNotText is the error for a binary file, such as a workbook.
var errNotText = errors.New("not text; save the table as CSV in UTF-8")

// Column returns the index of the first of the names that the header has, or -1.
// Letter case, spaces, underscores and units in brackets do not matter.
func (t *Table) Column(names ...string) int {
	for _, name := range names {
		wanted := key(name)
		if c := slices.IndexFunc(t.Header, func(own string) bool { return key(own) == wanted }); c >= 0 {
			return c
		}
	}
	return -1
}

// words returns the lower-case words of a column's name, without its units.
func words(name string) []string {
	if at := strings.IndexAny(name, "(["); at > 0 {
		name = name[:at]
	}
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func key(name string) string { return strings.Join(words(name), "") }

// Text returns a column as text, undoing the guard that [Writer] puts on it.
func (t *Table) Text(column int) []string {
	texts := make([]string, len(t.Rows))
	for r, row := range t.Rows {
		texts[r] = unguard(row[column])
	}
	return texts
}

// Numbers returns a column as numbers. An empty cell, NA, NaN and their like give NaN.
func (t *Table) Numbers(column int) ([]float64, error) {
	numbers := make([]float64, len(t.Rows))
	for r := range t.Rows {
		var err error
		if numbers[r], err = t.Number(r, column); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

// Number returns one cell as [Table.Numbers] does.
func (t *Table) Number(row, column int) (float64, error) {
	cell, decimal := t.Rows[row][column], cmp.Or(t.decimals[column], '.')
	if t.decimals[column] == 0 && strings.ContainsAny(cell, ",.") && isNumber(cell) {
		return 0, t.Errorf(row, "%q in %s could have a decimal mark or a thousands separator; save it with commas between cells and a decimal point", cell, t.columnName(column))
	}
	if v, ok := parseNumber(cell, decimal); ok {
		return v, nil
	}
	switch {
	case isMissing(cell):
		return math.NaN(), nil
	case isNumber(cell):
		return 0, t.Errorf(row, "%q in %s does not have the decimal mark %q of the numbers around it", cell, t.columnName(column), decimal)
	}
	return 0, t.Errorf(row, "%.40q in %s is not a number", cell, t.columnName(column))
}

func (t *Table) columnName(column int) string {
	if t.Header != nil && t.Header[column] != "" {
		return fmt.Sprintf("column %.40q", t.Header[column])
	}
	return fmt.Sprint("column ", column+1)
}

// Errorf returns an error about a row, which names its file and line.
func (t *Table) Errorf(row int, format string, args ...any) error {
	return t.named(fmt.Errorf("line %d: %w", t.lines[row], fmt.Errorf(format, args...)))
}

func (t *Table) named(err error) error {
	if t.path == "" {
		return err
	}
	return fmt.Errorf("%s: %w", t.path, err)
}
