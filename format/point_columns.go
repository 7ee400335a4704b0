package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/names"
)

// positionColumns returns the columns of x, y and any z. Of napari's axes, however many, x is the last.
func positionColumns(t *table.Table, dim int) []int {
	var axes []int
	for c := t.Column("axis-0"); c >= 0; c = t.Column(fmt.Sprint("axis-", len(axes))) {
		axes = slices.Insert(axes, 0, c)
	}
	if len(axes) >= 2 {
		return axes[:min(dim, len(axes))]
	}
	return t.Coordinates()
}

// isPhysical reports whether a column has a unit of length: under its name, or at its end as in "x [nm]" or "x_um".
func isPhysical(t *table.Table, column int) bool {
	if t.Header == nil {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(names.Valid(t.Header[column]+" "+t.Unit(column))), func(r rune) bool { return strings.ContainsRune(" _()[]", r) })
	return len(words) > 1 && slices.ContainsFunc(words[1:], func(word string) bool { _, known := stack.Millimetres(word); return known && word != "in" })
}

func (p PointTables) frameColumn(t *table.Table, dim int, alone bool) int {
	switch {
	case p.FrameColumn != "":
		return t.Column(p.FrameColumn)
	case t.Column("axis-2") >= 0 && (alone || dim == 2): // napari's points in a movie
		return t.Column("axis-0")
	case dim == 3: // a slice is then a place
		return t.Column("frame", "t", "item", "name")
	}
	return t.Column("frame", "t", "slice", "item", "name")
}
