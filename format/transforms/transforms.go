// Package transforms reads and writes transforms.csv, which has a transform for each item, and the warps beside it.
//
// A row holds the matrix M that maps the common frame to the item: aligned(x) = item(M x), or
// item(M (x + u(x))) if the row has a warp u. The columns m00 to m12 are the rows of M for x and y.
package transforms

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// A Table has an entry for each item in every slice that is not nil.
type Table struct {
	Names      []string
	Transforms []group.Transform
	// Projective asks for the columns m20 to m22 even if no transform needs them. It is never read.
	Projective bool
	// Warps is nil if no item has a warp. That of a table that was read opens their file at each call.
	Warps warp.Source
	// Status is never nil when read: a table without the column has every item ok.
	Status []item.Status
	// Scores and Uncertainty are written if they are not nil, and never read.
	Scores, Uncertainty []float64
	// Sizes are the items' own, if known; zero for an unreadable item.
	// They let points and cropped images find the same crop as the images did.
	Sizes []raster.Geometry
	// Frame is the grid that all items are written on. If it is zero, each keeps its own size.
	Frame raster.Geometry
	// LineOffset is that of a scan that runs both ways: on odd rows, what belongs at x was recorded at x + LineOffset.
	LineOffset float64
}

// A Column is an extra column to write.
type Column struct {
	Name  string
	Value func(row int) any // a string, number or boolean
}

// Read reads the file at path. Every transform in it must be finite and invertible.
func Read(path string) (Table, error) {
	cells, err := table.ReadFile(path, append([]string{"name"}, names(planar)...)...)
	if err != nil {
		return Table{}, err
	}
	t := Table{Names: make([]string, len(cells.Rows)), Status: slices.Repeat([]item.Status{item.OK}, len(cells.Rows))}
	if t.Transforms, err = readTransforms(cells, path); err != nil {
		return Table{}, err
	}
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
	if t.Sizes, err = readGeometries(cells, ""); err != nil {
		return Table{}, err
	}
	frames, err := readGeometries(cells, framePrefix)
	if err != nil {
		return Table{}, err
	}
	for row, frame := range frames {
		if t.Frame = frames[0]; frame != t.Frame {
			return Table{}, cells.Errorf(row, "the common frame is not that of the first row; a table is for one frame")
		}
	}
	if t.LineOffset, err = readLineOffset(cells); err != nil {
		return Table{}, err
	}
	t.Warps, err = readWarps(cells, path)
	return t, err
}

func readLineOffset(cells *table.Table) (float64, error) {
	c := cells.Column("line_offset")
	if c < 0 {
		return 0, nil
	}
	offsets, err := cells.Numbers(c)
	if err != nil {
		return 0, err
	}
	if row := slices.IndexFunc(offsets, func(v float64) bool { return v != offsets[0] || !finite(v) }); row >= 0 {
		return 0, cells.Errorf(row, "line_offset must be one finite number, the same in every row")
	}
	return offsets[0], nil
}

// Write writes the columns that t has, and then any extra ones. If t has warps, those must include that of [WriteWarps].
func Write(w io.Writer, t Table, extra ...Column) error {
	if t.Warps != nil && !slices.ContainsFunc(extra, func(c Column) bool { return c.Name == warpColumn }) {
		return errors.New("a table with warps needs the column that WriteWarps returns")
	}
	columns := []Column{{"name", func(i int) any { return t.Names[i] }}}
	if t.Status != nil {
		columns = append(columns, Column{"status", func(i int) any { return t.Status[i] }})
	}
	if t.Scores != nil {
		columns = append(columns, Column{"score", func(i int) any { return t.Scores[i] }})
	}
	columns = append(columns, t.matrixColumns()...)
	if t.Sizes != nil {
		columns = append(columns, geometryColumns("", t.Sizes...)...)
	}
	if t.Uncertainty != nil { // after the columns of version 1, for programs that count them
		extra = append(slices.Clip(extra), Column{"uncertainty", func(i int) any { return t.Uncertainty[i] }})
	}
	if t.LineOffset != 0 {
		extra = append(slices.Clip(extra), Column{"line_offset", func(int) any { return t.LineOffset }})
	}
	if t.Frame != (raster.Geometry{}) {
		extra = slices.Concat(extra, geometryColumns(framePrefix, t.Frame))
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
