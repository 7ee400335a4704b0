package transforms

import (
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/group"
)

// An entry is the column that holds one place of the 4 x 4 matrix on (x, y, z, 1).
type entry struct {
	name string
	i, j int
}

// A table has all of a set's columns or none. It always has the planar ones.
var (
	planar      = []entry{{"m00", 0, 0}, {"m01", 0, 1}, {"m02", 0, 3}, {"m10", 1, 0}, {"m11", 1, 1}, {"m12", 1, 3}}
	perspective = []entry{{"m20", 3, 0}, {"m21", 3, 1}, {"m22", 3, 3}}
	spatial     = []entry{{"x_from_z", 0, 2}, {"y_from_z", 1, 2}, {"z_from_x", 2, 0}, {"z_from_y", 2, 1}, {"z_from_z", 2, 2}, {"z_shift", 2, 3}}
)

func names(entries []entry) []string {
	all := make([]string, len(entries))
	for k, e := range entries {
		all[k] = e.name
	}
	return all
}

func readTransforms(cells *table.Table, path string) ([]group.Transform, error) {
	var (
		entries []entry
		columns []int
	)
	for k, set := range [][]entry{planar, perspective, spatial} {
		if k > 0 && cells.Column(names(set)...) < 0 {
			continue
		}
		for _, e := range set {
			if entries, columns = append(entries, e), append(columns, cells.Column(e.name)); cells.Column(e.name) < 0 {
				return nil, fmt.Errorf("%s has no column %s, so it is not a table of transforms such as align writes", path, e.name)
			}
		}
	}
	all := make([]group.Transform, len(cells.Rows))
	for row := range all {
		m := group.Identity().Matrix()
		for k, e := range entries {
			v, err := cells.Number(row, columns[k])
			if err != nil {
				return nil, err
			}
			if m[e.i][e.j] = v; !finite(v) {
				return nil, cells.Errorf(row, "%s is %q, and a transform needs finite numbers", e.name, cells.Rows[row][columns[k]])
			}
		}
		t, scale := &all[row], m[3][3]
		for i := range 3 {
			t.Linear[i], t.Shift[i], t.Perspective[i] = [3]float64{m[i][0] / scale, m[i][1] / scale, m[i][2] / scale}, m[i][3]/scale, m[3][i]/scale
		}
		if len(entries) < len(planar)+len(perspective)+len(spatial) {
			t.Linear[2][2] = m[2][2] // a homography's scale is that of its own three rows
		}
		if inverse := t.Inverse().Matrix(); !finite(t.Det()) || !finite(slices.Concat(inverse[0][:], inverse[1][:], inverse[2][:], inverse[3][:])...) {
			return nil, cells.Errorf(row, "the transform has no inverse")
		}
	}
	return all, nil
}

func finite(values ...float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
}

// matrixColumns returns those that the table's transforms need.
func (t Table) matrixColumns() []Column {
	entries := planar
	if t.Projective || slices.ContainsFunc(t.Transforms, func(m group.Transform) bool { return !m.IsAffine() }) {
		entries = slices.Concat(entries, perspective)
	}
	if t.Frame.D > 1 || slices.ContainsFunc(t.Transforms, func(m group.Transform) bool { return !m.IsPlanar() }) {
		entries = slices.Concat(entries, spatial)
	}
	columns := make([]Column, len(entries))
	for k, e := range entries {
		// Adding zero turns -0 into 0.
		columns[k] = Column{e.name, func(row int) any { return t.Transforms[row].Matrix()[e.i][e.j] + 0 }}
	}
	return columns
}
