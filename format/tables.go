package format

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/landmarks"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/item"
)

// keptNumbers is how many coordinates a collection keeps from counting its tables. Later lone sets are read again.
const keptNumbers = 1 << 24

func openTable(f *file) (contents, error) {
	c, numbers, err := readTable(f)
	if c.count == 1 && f.handles.numbers.Add(int64(numbers)) > keptNumbers {
		c.item = func(int) (item.Item, error) {
			again, _, err := readTable(f)
			if err != nil {
				return item.Item{}, err
			}
			return again.item(0)
		}
	}
	return c, err
}

// openText is openTable for the extensions that notes and logs also have.
func openText(f *file) (contents, error) {
	c, err := openTable(f)
	if err != nil && f.inFolder && !errors.Is(err, errClutter) && !looksNumeric(f) {
		err = clutter{err}
	}
	return c, err
}

// looksNumeric reports whether a file is empty, or starts with more digits than letters.
func looksNumeric(f *file) bool {
	opened, err := os.Open(f.path)
	if err != nil {
		return true
	}
	defer opened.Close()
	lead, _ := io.ReadAll(io.LimitReader(opened, 4096)) // what was read will do
	balance := 0
	for _, b := range lead {
		if '0' <= b && b <= '9' {
			balance++
		} else if b >= 'A' {
			balance--
		}
	}
	return balance >= 0
}

// readTable returns the point sets in a table, and how many numbers they hold.
func readTable(f *file) (c contents, numbers int, err error) {
	opened, err := os.Open(f.path)
	if err != nil {
		return c, 0, err
	}
	defer opened.Close()
	t, err := table.Read(opened, table.Axes...)
	if err != nil {
		return c, 0, err
	}
	if landmarks.InTable(t) {
		all, err := landmarks.FromTable(t)
		return specimenContents(all, "as the landmarks of "+plural(len(all), "specimen")), len(t.Rows) * len(t.Header), err
	}
	weights, err := weightColumn(t, f.Weights)
	if err != nil {
		return c, 0, err
	}
	columns := slices.DeleteFunc(t.Coordinates(), func(column int) bool { return column == weights })
	if extension, _ := names.Extension(f.path); extension == ".xyz" { // normals or colours may follow
		columns = columns[:min(len(columns), 3)]
	}
	switch {
	case len(columns) == 0:
		return c, 0, clutter{table.ErrNoPoints}
	case len(columns) > maxTuple && f.As != Points:
		return c, 0, clutter{fmt.Errorf("%d columns of numbers; name the coordinates x, y and z, or give --as points to take them all", len(columns))}
	case len(columns) == 1 && f.As != Points:
		return c, 0, clutter{errors.New("only one column of numbers; give --as points to take them as points on a line")}
	}
	points, err := t.Points(columns)
	if err != nil {
		return c, 0, err
	}
	parts, err := t.Sets(points)
	if err != nil {
		return c, 0, err
	}
	sets := parts.Split(points)
	c = contents{count: len(sets), note: tableNote(t, columns, len(sets), parts.Stray), ids: parts.IDs}
	if weights >= 0 && f.Weights != NoWeights {
		if weighed, err := f.weigh(t, weights, parts, sets); err != nil {
			return c, 0, err
		} else if weighed {
			c.note += ", with " + t.Header[weights] + " as mass"
		}
	}
	for _, set := range sets {
		numbers += len(set.Data)
	}
	c.item = item.Bags(sets...).Item
	return c, numbers, nil
}

func tableNote(t *table.Table, columns []int, sets, stray int) string {
	note := "as " + plural(sets, "point set")
	if len(columns) < len(t.Rows[0]) {
		names := make([]string, len(columns))
		for i, c := range columns {
			if names[i] = fmt.Sprint(c + 1); t.Header != nil {
				names[i] = t.Header[c]
			}
		}
		note += ", from columns " + strings.Join(names, ", ")
	} else if sets == 1 && stray == 0 {
		return ""
	}
	if stray > 0 {
		note += ", across " + plural(stray, "empty row")
	}
	return note
}

// writeTable writes points as CSV. Many sets get a first column that numbers them.
func writeTable(w io.Writer, items item.Collection) error {
	var out *table.Writer
	dim := 0
	for i := range items.Len() {
		it, err := items.Item(i)
		if err != nil {
			return err
		}
		points, set := pointsOf(it), []int{i}[:min(1, items.Len()-1)]
		if i == 0 {
			dim = points.Dim
			out = table.NewWriter(w, append([]string{"item"}[:len(set)], table.AxisNames(dim)...)...)
		}
		if points.Dim == 0 || points.Dim != dim {
			return fmt.Errorf("%s is %s; a table holds points of one dimension", items.Name(i), it.Form())
		}
		for p := range points.Len() {
			out.Row(set, points.At(p))
		}
	}
	return out.Flush()
}
