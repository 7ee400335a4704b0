// Package transforms reads and writes transforms.csv: a planar transform for each item.
//
// The columns m00, m01, m02, m10, m11 and m12 are the top rows of the matrix M
// that maps the common frame to the item: aligned(x) = item(M x).
package transforms

import (
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/item"
)

// A Table has an entry for each item in every slice that is not nil.
type Table struct {
	Names      []string
	Transforms []group.Transform
	// Status is never nil when read: a table without the column has every item ok.
	Status []item.Status
	// Scores are written if they are not nil, and never read.
	Scores []float64
	// Sizes are the items' sizes in pixels, if known; 0 x 0 for an unreadable item.
	// They let points and cropped images find the same crop as the images did.
	Sizes []image.Point
}

// A Column is an extra column to write.
type Column struct {
	Name  string
	Value func(row int) any // a string, number or boolean
}

var entries = []string{"m00", "m01", "m02", "m10", "m11", "m12"}

// Read reads the file at path. Every transform in it must be finite and invertible.
func Read(path string) (Table, error) {
	cells, err := table.ReadFile(path, append([]string{"name"}, entries...)...)
	if err != nil {
		return Table{}, err
	}
	for _, name := range entries {
		if cells.Column(name) < 0 {
			return Table{}, fmt.Errorf("%s has no column %s, so it is not a table of transforms such as align writes", path, name)
		}
	}
	t := Table{Names: make([]string, len(cells.Rows)), Status: slices.Repeat([]item.Status{item.OK}, len(cells.Rows))}
	if c := cells.Column("name"); c >= 0 {
		t.Names = cells.Text(c)
	}
	if c := cells.Column("status"); c >= 0 {
		for row, status := range cells.Text(c) {
			if status != "" && !strings.EqualFold(status, string(item.OK)) {
				t.Status[row] = item.Status(status)
			}
		}
	}
	if t.Transforms, err = readTransforms(cells); err == nil {
		t.Sizes, err = readSizes(cells)
	}
	return t, err
}

func readTransforms(cells *table.Table) ([]group.Transform, error) {
	var columns [6]int
	for k, name := range entries {
		columns[k] = cells.Column(name)
	}
	all := make([]group.Transform, len(cells.Rows))
	for row := range all {
		var m [6]float64
		for k, c := range columns {
			var err error
			if m[k], err = cells.Number(row, c); err != nil {
				return nil, err
			}
			if !finite(m[k]) {
				return nil, cells.Errorf(row, "%s is %q, and a transform needs six finite numbers", entries[k], cells.Rows[row][c])
			}
		}
		all[row] = group.Planar(m[0], m[1], m[2], m[3], m[4], m[5])
		if inverse := all[row].Inverse().Entries(); !finite(all[row].Det()) || !finite(inverse[:]...) {
			return nil, cells.Errorf(row, "the transform has no inverse")
		}
	}
	return all, nil
}

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}

func readSizes(cells *table.Table) ([]image.Point, error) {
	columns := [2]int{cells.Column("width"), cells.Column("height")}
	if columns[0] < 0 || columns[1] < 0 {
		return nil, nil
	}
	sizes := make([]image.Point, len(cells.Rows))
	for row := range sizes {
		for k, side := range []*int{&sizes[row].X, &sizes[row].Y} {
			v, err := cells.Number(row, columns[k])
			if err != nil {
				return nil, err
			}
			if math.IsNaN(v) {
				continue
			}
			if v < 0 || v > limit.Side || v != math.Floor(v) {
				return nil, cells.Errorf(row, "%v is not a size in pixels", v)
			}
			*side = int(v)
		}
		if size := sizes[row]; size != (image.Point{}) {
			if err := limit.Image(size.X, size.Y, 1); err != nil {
				return nil, cells.Errorf(row, "%w", err)
			}
		}
	}
	return sizes, nil
}

// Write writes name, status, score, the six entries, width and height, as far as t has them, and then any extra columns.
func Write(w io.Writer, t Table, extra ...Column) error {
	columns := []Column{{"name", func(i int) any { return t.Names[i] }}}
	if t.Status != nil {
		columns = append(columns, Column{"status", func(i int) any { return t.Status[i] }})
	}
	if t.Scores != nil {
		columns = append(columns, Column{"score", func(i int) any { return t.Scores[i] }})
	}
	for k, name := range entries {
		// Adding zero turns -0 into 0.
		columns = append(columns, Column{name, func(i int) any { return t.Transforms[i].Entries()[k] + 0 }})
	}
	if t.Sizes != nil {
		columns = append(columns, Column{"width", func(i int) any { return t.Sizes[i].X }}, Column{"height", func(i int) any { return t.Sizes[i].Y }})
	}
	columns = append(columns, extra...)
	out, row := table.NewWriter(w), make([]any, len(columns))
	for c, column := range columns {
		row[c] = column.Name
	}
	out.Row(row...)
	for i := range t.Transforms {
		for c, column := range columns {
			row[c] = column.Value(i)
		}
		out.Row(row...)
	}
	return out.Flush()
}

// CheckOrder returns an error if the names are plainly those of the table's rows in another order,
// as when the table was sorted or a shell put t10 before t2. Folders and extensions may differ.
func (t Table) CheckOrder(names []string) error {
	keys := func(names []string) []string {
		keys := make([]string, len(names))
		for i, name := range names {
			keys[i] = name[strings.LastIndexAny(name, `/\`)+1:]
			if at := strings.LastIndexByte(keys[i], '#'); at >= 0 && strings.Trim(keys[i][at+1:], "0123456789") == "" {
				keys[i] = keys[i][at:]
			} else {
				keys[i] = strings.TrimSuffix(keys[i], filepath.Ext(keys[i]))
			}
		}
		return keys
	}
	rows, given := keys(t.Names), keys(names)
	if !slices.Equal(slices.Sorted(slices.Values(rows)), slices.Sorted(slices.Values(given))) {
		return nil
	}
	for i := range rows {
		if rows[i] != given[i] {
			return fmt.Errorf("the row for %s would move %s: rows pair with items by order, and these are the same names in another order", t.Names[i], names[i])
		}
	}
	return nil
}
