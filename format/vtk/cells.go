package vtk

import (
	"slices"

	"github.com/congeal/congeal/format/internal/scan"
)

// The linear cell types of an unstructured grid. Those below triangle have no area.
const (
	triangle = iota + 5
	strip
	polygon
	pixel
	quad
	tetrahedron
	voxel
	hexahedron
	wedge
	pyramid
)

// solids lists each solid cell's corner count, and its sides as seen from outside.
var solids = [...]struct {
	corners int
	sides   []string
}{
	tetrahedron: {4, []string{"021", "013", "123", "203"}},
	voxel:       {8, []string{"0231", "4576", "0154", "1375", "3267", "2046"}},
	hexahedron:  {8, []string{"0321", "4567", "0154", "1265", "2376", "3047"}},
	wedge:       {6, []string{"012", "354", "0341", "1452", "2530"}},
	pyramid:     {5, []string{"0321", "014", "124", "234", "304"}},
}

func (d *decoder) readCellTypes() {
	if n := d.Count(); n != len(d.cells) {
		d.Fail("%d cell types for %d cells", n, len(d.cells))
	}
	d.startData()
	var sides [][]int32
	for i := 0; i < len(d.cells) && d.Err() == nil; i++ {
		switch kind, c := d.Whole(d.encoding, scan.Int32), d.cells[i]; {
		case kind < triangle:
		case kind == triangle || kind == polygon || kind == quad:
			d.Face(c)
		case kind == strip || kind == pixel:
			d.Strip(c)
		case kind <= pyramid && len(c) == solids[kind].corners:
			for _, side := range solids[kind].sides {
				corners := make([]int32, len(side))
				for k := range side {
					corners[k] = c[side[k]-'0']
				}
				sides = append(sides, corners)
			}
		default:
			d.Fail("a cell of type %d with %d corners is not read; extract the surface first", kind, len(c))
		}
		d.Within("cell", i, len(d.cells))
	}
	d.cells = nil
	d.addBoundary(sides)
}

// addBoundary adds the sides that belong to one solid only.
func (d *decoder) addBoundary(sides [][]int32) {
	key := func(side []int32) [4]int32 {
		sorted := [4]int32{-1, -1, -1, -1}
		slices.Sort(sorted[:copy(sorted[:], side)])
		return sorted
	}
	uses := make(map[[4]int32]int, len(sides)/2)
	for _, side := range sides {
		uses[key(side)]++
	}
	for _, side := range sides {
		if uses[key(side)] == 1 {
			d.Face(side)
		}
	}
}
