package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
)

// ErrNoPoints is the error for text that has no columns of numbers.
var ErrNoPoints = errors.New("no columns of numbers, so no points")

// Axes are the names to want of a table of points.
var Axes = []string{"x", "y", "z"}

// Coordinates returns the columns that hold points: x, y and any z if the header
// names them, and otherwise every column of numbers but one that counts the rows.
func (t *Table) Coordinates() []int {
	for _, names := range [][]string{Axes, {"axis-2", "axis-1", "axis-0"}, {"axis-1", "axis-0"}, {"col", "row"}, {"column", "row"}} {
		var columns []int
		for _, name := range names {
			if c := t.axis(name); c >= 0 {
				columns = append(columns, c)
			} else if name != "z" {
				columns = nil
				break
			}
		}
		if columns != nil {
			return columns
		}
	}
	if len(t.Rows) == 0 {
		return nil
	}
	var columns []int
	for c := range t.Rows[0] {
		if t.isMostlyNumeric(c) && !t.isIndex(c) {
			columns = append(columns, c)
		}
	}
	return columns
}

// axis returns the column with the given name, or the only one with that word in it, as in POSITION_X.
func (t *Table) axis(name string) int {
	found := t.Column(name)
	if found >= 0 {
		return found
	}
	for c, own := range t.Header {
		if slices.Contains(words(own), name) {
			if found >= 0 {
				return -1
			}
			found = c
		}
	}
	return found
}

// isMostlyNumeric reports whether a third or more of a column is numbers, so that a few bad cells are an error and not a lost axis.
func (t *Table) isMostlyNumeric(column int) bool {
	numbers := 0
	for _, row := range sample(t.Rows) {
		if isNumber(row[column]) {
			numbers++
		}
	}
	return 3*numbers >= len(sample(t.Rows))
}

// isIndex reports whether a column identifies rows: by its name or, first of three or more, by counting them.
func (t *Table) isIndex(column int) bool {
	if t.Header != nil {
		name := key(t.Header[column])
		if name == "" && (column == 0 || column == len(t.Header)-1) || slices.Contains(SetColumns, name) || slices.Contains([]string{"id", "index", "unnamed0", "point", "landmark", "label", "no"}, name) {
			return true
		}
	}
	return column == 0 && len(t.Rows[0]) >= 3 && len(t.Rows) >= 5 && Counts(t.Text(0))
}

// Points returns the rows as one set of finite points, from the given columns.
// Rows of statistics at the end, such as ImageJ's Mean and SD, are left out.
func (t *Table) Points(columns []int) (bag.Bag, error) {
	if len(columns) == 0 {
		return bag.Bag{}, t.named(ErrNoPoints)
	}
	count := len(t.Rows)
	for count > 1 && slices.ContainsFunc(t.Rows[count-1], isStatistic) && !slices.ContainsFunc(t.Rows[0], isStatistic) {
		count--
	}
	points := bag.New(count, len(columns))
	for r, row := range t.Rows[:count] {
		for d, c := range columns {
			v, err := t.Number(r, c)
			if err == nil && math.IsNaN(v-v) {
				err = t.Errorf(r, "%s has %q, and every point needs finite coordinates", t.columnName(c), row[c])
			}
			if err != nil {
				return bag.Bag{}, err
			}
			points.At(r)[d] = v
		}
		if t.Header == nil && r > 0 && len(trim(row)) != len(trim(t.Rows[0])) {
			return bag.Bag{}, t.Errorf(r, "%d cells, where the first row has %d", len(trim(row)), len(trim(t.Rows[0])))
		}
	}
	return points, nil
}

func isStatistic(cell string) bool {
	return slices.Contains([]string{"total", "sum", "mean", "average", "sd", "min", "max"}, key(cell))
}

// AxisNames returns the header for points of the given dimension.
func AxisNames(dim int) []string {
	if dim <= len(Axes) {
		return Axes[:dim]
	}
	names := make([]string, dim)
	for d := range names {
		names[d] = fmt.Sprint("x", d+1)
	}
	return names
}
