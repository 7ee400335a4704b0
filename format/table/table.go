// Package table reads delimited text as people and spreadsheets save it, and writes CSV.
//
// Text is UTF-8, or UTF-16 with a byte order mark. The reader has five rules, of which the first three look at the first 200 rows:
//
//  1. The separator is the tab, semicolon, comma, bar or run of spaces that cuts most rows alike, and into numbers.
//  2. The usual row is the commonest by its count of cells and of numbers.
//  3. The header is the row with most of the names that the caller wants. Failing that, it is pandas's 0, 1, ...,
//     or the fullest row of words above the numbers. So a table of words alone has none.
//  4. Every other row is data, except comments, empty rows, a last row of totals, and words where the usual
//     row has numbers: titles and units above the first row, and titles after an empty one.
//  5. A column's decimal mark is that of its cells that read only one way, or else that of the other columns.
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
)

// A Table is rows of cells, all of one length, with spaces trimmed.
type Table struct {
	Header []string // nil if there is none
	Rows   [][]string

	path      string
	lines     []int    // where each row starts, from 1
	units     []string // the row of them under the header, if any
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

// Read reads a table of at least one row, whose header has some of the wanted names if it can.
func Read(r io.Reader, wanted ...string) (*Table, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	records, separator, err := split(text)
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

// Unit returns what a row of units under the header says of a column, or "".
func (t *Table) Unit(column int) string {
	if column < len(t.units) {
		return t.units[column]
	}
	return ""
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

// IsNumeric reports whether a column has numbers in the given rows, and nothing else there but missing values.
func (t *Table) IsNumeric(column int, rows []int) bool {
	number := func(row int) bool { return isNumber(t.Rows[row][column]) }
	return slices.ContainsFunc(rows, number) && !slices.ContainsFunc(rows, func(row int) bool { return !number(row) && !isMissing(t.Rows[row][column]) })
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
