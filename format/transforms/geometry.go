package transforms

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/raster"
)

// A geometry is the columns width, height, depth and to_world. Those of the common frame have this prefix.
const framePrefix = "frame_"

// readGeometries returns nil if the table has no width and height with the prefix.
func readGeometries(cells *table.Table, prefix string) ([]raster.Geometry, error) {
	columns := [3]int{cells.Column(prefix + "width"), cells.Column(prefix + "height"), cells.Column(prefix + "depth")}
	if columns[0] < 0 || columns[1] < 0 {
		return nil, nil
	}
	all := make([]raster.Geometry, len(cells.Rows))
	for row := range all {
		g := &all[row]
		for k, side := range []*int{&g.W, &g.H, &g.D} {
			if columns[k] < 0 {
				continue
			}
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
		if *g != (raster.Geometry{}) {
			if err := limit.Image(g.W, g.H, max(g.D, 1)); err != nil {
				return nil, cells.Errorf(row, "%w", err)
			}
		}
	}
	if c := cells.Column(prefix + "to_world"); c >= 0 {
		for row, cell := range cells.Text(c) {
			var ok bool
			if all[row].ToWorld, ok = parseToWorld(cell); !ok {
				return nil, cells.Errorf(row, "%sto_world must be the twelve numbers of an invertible matrix", prefix)
			}
		}
	}
	return all, nil
}

// parseToWorld reads three rows of four numbers, in brackets so that no spreadsheet takes them for a formula.
func parseToWorld(cell string) (t group.Transform, ok bool) {
	fields := strings.Fields(strings.Trim(cell, "[]"))
	if len(fields) != 12 {
		return t, len(fields) == 0
	}
	for k, field := range fields {
		v, err := strconv.ParseFloat(field, 64)
		switch {
		case err != nil || !finite(v):
			return t, false
		case k%4 == 3:
			t.Shift[k/4] = v
		default:
			t.Linear[k/4][k%4] = v
		}
	}
	return t, t.Det() != 0
}

func formatToWorld(t group.Transform) string {
	if t == (group.Transform{}) {
		return ""
	}
	m, fields := t.Matrix(), make([]string, 12)
	for k := range fields {
		fields[k] = strconv.FormatFloat(m[k/4][k%4]+0, 'g', -1, 64)
	}
	return "[" + strings.Join(fields, " ") + "]"
}

// geometryColumns returns those that some of the geometries need. One serves for every row.
func geometryColumns(prefix string, all ...raster.Geometry) []Column {
	at := func(row int) raster.Geometry { return all[min(row, len(all)-1)] }
	columns := []Column{{prefix + "width", func(i int) any { return at(i).W }}, {prefix + "height", func(i int) any { return at(i).H }}}
	if slices.ContainsFunc(all, func(g raster.Geometry) bool { return g.D > 0 }) {
		columns = append(columns, Column{prefix + "depth", func(i int) any { return at(i).D }})
	}
	if slices.ContainsFunc(all, func(g raster.Geometry) bool { return g.ToWorld != group.Transform{} }) {
		columns = append(columns, Column{prefix + "to_world", func(i int) any { return formatToWorld(at(i).ToWorld) }})
	}
	return columns
}
