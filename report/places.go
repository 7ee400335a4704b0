package report

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model"
)

// Places let the page show one row of the model on two items at once. They are in a figure's own
// frame: the page's space for shapes, and for pictures one in which the longest side runs from -1 to 1.
const (
	mostPlaces = 800     // on a surface they are then about 3% of its width apart
	placeUnit  = 1 << 12 // stored coordinates are multiples of 1/placeUnit; assets/compare.js agrees
)

// placeRows returns the rows of a model that can be pointed at: all, or an even spread.
func placeRows(m *model.Model) []int32 {
	if m.Mean.Len() > mostPlaces {
		return mesh.Spread(positions(m.Mean, min(m.Mean.Dim, max(m.Spatial, 2), 3)), mostPlaces)
	}
	rows := make([]int32, m.Mean.Len())
	for j := range rows {
		rows[j] = int32(j)
	}
	return rows
}

// packPlaces stores the first dim coordinates of the images under t of some points.
func packPlaces(points [][3]float64, rows []int32, t group.Transform, dim int) packed[int16] {
	stored := make(packed[int16], 0, dim*len(rows))
	for _, j := range rows {
		q := t.Apply(points[j])
		for _, v := range q[:dim] {
			stored = append(stored, int16(math.Round(min(max(v*placeUnit, -math.MaxInt16), math.MaxInt16))))
		}
	}
	return stored
}

func (r shapeRenderer) places(_ item.Item, f model.Fitted, _ figure, rows []int32) packed[int16] {
	return packPlaces(positions(f.Aligned, r.dim), rows, r.space.view, r.dim)
}

func (imageRenderer) places(it item.Item, f model.Fitted, own figure, rows []int32) packed[int16] {
	m := shownImage(it)
	centred := group.Shift(-float64(own.Width-1)/2, -float64(own.Height-1)/2).Mul(resizing(own.Width, own.Height, m.W, m.H).Inverse())
	return packPlaces(positions(f.Points, 2), rows, group.Scale(2/float64(max(own.Width, own.Height)), 2).Mul(centred), 2)
}

// addComparison adds the section that sets two items side by side, each by one of its thumbnail's figures.
// Those have Places for the given rows of the model or, with no rows, are in the common frame.
func (p *page) addComparison(figure int, rows []int32) {
	note := "Both are in the common frame, so the ring should lie on the same thing in each."
	if rows != nil {
		note = "The ring goes to the nearest point of the model, and shows where that point lies on the other."
	}
	if len(p.Thumbnails) > 1 {
		p.addSection("compare", "Compare", "Point at a place on either item, and click to hold it. "+note, map[string]any{"figure": figure, "rows": packed[int32](rows)})
	}
}
