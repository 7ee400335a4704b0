package table

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/congeal/congeal/internal/names"
)

// A Writer writes CSV in UTF-8. Numbers keep all their digits, and NaN is an empty cell.
// Text that a spreadsheet would run as a formula gets a leading apostrophe, which [Table.Text] removes.
type Writer struct {
	out *bufio.Writer
	row []byte
}

// NewWriter starts a table, with a header unless none is given.
func NewWriter(w io.Writer, header ...string) *Writer {
	writer := &Writer{out: bufio.NewWriter(w)}
	if len(header) > 0 {
		writer.Row(header)
	}
	return writer
}

// Row writes a row of strings, numbers and booleans. A slice of those gives a cell for each element,
// and nil an empty cell. An error in writing is kept for [Writer.Flush].
func (w *Writer) Row(cells ...any) {
	w.row = w.row[:0]
	for _, cell := range cells {
		w.add(reflect.ValueOf(cell))
	}
	w.row = append(w.row[:max(len(w.row)-1, 0)], '\n') // in place of the last comma
	_, _ = w.out.Write(w.row)
}

func (w *Writer) add(cell reflect.Value) {
	switch kind := cell.Kind(); {
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range cell.Len() {
			w.add(cell.Index(i))
		}
		return
	case kind == reflect.Interface:
		w.add(cell.Elem())
		return
	case kind == reflect.String:
		w.row = appendText(w.row, guard(names.Valid(cell.String())))
	case cell.CanInt():
		w.row = strconv.AppendInt(w.row, cell.Int(), 10)
	case cell.CanFloat():
		if v := cell.Float(); !math.IsNaN(v) {
			w.row = strconv.AppendFloat(w.row, v, 'g', -1, cell.Type().Bits())
		}
	case cell.IsValid():
		w.row = appendText(w.row, guard(fmt.Sprint(cell)))
	}
	w.row = append(w.row, ',')
}

// Flush finishes the table, and returns the first error in writing it.
func (w *Writer) Flush() error { return w.out.Flush() }

// appendText also quotes the separators of other locales, so that no spreadsheet starts a cell inside the text.
func appendText(row []byte, text string) []byte {
	if strings.ContainsAny(text, ",;\"\t\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(row, text...)
}

// needsGuard reports whether text, after any apostrophes, would be taken for a formula or a comment, or be trimmed.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "'")
	if text == "" || isNumber(text) {
		return false
	}
	return strings.ContainsAny(text[:1], "=+-@ \t\r\n") || isComment(text)
}

func guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

func unguard(text string) string {
	if needsGuard(text) {
		return strings.TrimPrefix(text, "'")
	}
	return text
}
