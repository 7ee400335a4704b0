package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/congeal/congeal/internal/limit"
)

// partBytes is about how much text makes one part.
const partBytes = 1 << 20

// ReadParts is [ReadFile] for a file of any length. It yields a run of rows at a
// time, each as a table with the header and the layout of the first. An error is the last thing that it yields.
func ReadParts(path string, wanted ...string) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		var first *Table
		lines, in := 0, bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 1<<16)
		for more := true; more; {
			text, err := nextPart(in)
			var part *Table
			if more = err == nil; more || errors.Is(err, io.EOF) {
				if first == nil {
					part, err = Read(bytes.NewReader(text), wanted...)
					first = part
				} else {
					part, err = first.continued(string(text), lines)
				}
			}
			if lines += bytes.Count(text, []byte{'\n'}); part != nil {
				part.path = path
			}
			if err != nil {
				yield(part, fmt.Errorf("%s: %w", path, err))
				return
			}
			if len(part.Rows) > 0 && !yield(part, nil) {
				return
			}
		}
	}
}

// nextPart reads whole lines, and does not stop inside quotes unless those seem never to close.
func nextPart(in *bufio.Reader) (text []byte, err error) {
	text = make([]byte, 0, partBytes+partBytes/8)
	for quotes := 0; len(text) <= limit.TableBytes; {
		line, err := in.ReadSlice('\n')
		text, quotes = append(text, line...), quotes+bytes.Count(line, []byte{'"'})
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err != nil:
			return text, err
		case len(text) >= partBytes && quotes%2 == 0 || len(text) >= 4*partBytes:
			return text, nil
		}
	}
	return nil, fmt.Errorf("a line is past the limit of %d MiB", limit.TableBytes>>20)
}

// continued reads text that starts after so many lines of t's file. It sets t's header and
// first rows above it, so that the rules find the same layout, and then takes those rows off.
func (t *Table) continued(text string, lines int) (*Table, error) {
	rows, err := checkSize(text, t.separator)
	if err != nil {
		return nil, err
	}
	records, err := parseQuoted(text, t.separator, rows)
	if err != nil {
		return nil, fmt.Errorf("counting from line %d: %w", lines+1, err)
	}
	if strings.IndexByte(text, 0) >= 0 {
		return nil, errors.New("not text; save the table as CSV in UTF-8")
	}
	for i := range records {
		records[i].line += lines
	}
	var above []record
	if t.Header != nil {
		above = append(above, record{cells: trim(slices.Clone(t.Header)), fields: len(t.Header)})
	}
	for _, row := range sample(t.Rows) {
		above = append(above, record{cells: slices.Clone(row), fields: len(row)})
	}
	part := &Table{separator: t.separator}
	if err := part.arrange(append(above, records...), t.Header); err != nil {
		return nil, err
	}
	if len(part.Rows[0]) != len(t.Rows[0]) {
		return nil, fmt.Errorf("after line %d, rows have more cells than the %d before", lines, len(t.Rows[0]))
	}
	part.Header, part.units, part.decimals = t.Header, t.units, decimalMarks(part.Rows, t.separator)
	own, _ := slices.BinarySearch(part.lines, 1)
	part.Rows, part.lines, part.breaks = part.Rows[own:], part.lines[own:], nil
	return part, nil
}
