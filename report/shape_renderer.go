package report

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/kdtree"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model"
)

// A shapeRenderer draws point sets, outlines and surfaces.
type shapeRenderer struct {
	model    *model.Model
	space    *space
	style    string
	dim      int
	sketcher model.Sketcher // for surfaces, which are drawn with more vertices than the model has points
	marked   []int32        // the rows of the model, or of those shown, that get a dot
}

// newShapeRenderer also gives the page the space that its shapes share.
func newShapeRenderer(p *page, m *model.Model) shapeRenderer {
	r := shapeRenderer{model: m, style: "dots", dim: 2}
	if m.Spatial == 3 || m.Spatial == 0 && m.Mean.Dim >= 3 {
		r.dim = 3
	}
	switch {
	case m.Kind == model.Surface:
		r.style, r.sketcher = "surface", m.Sketcher(modelCorners)
	case m.Kind == model.Outline && r.dim == 2 && m.Closed():
		r.style = "ring"
	case m.Kind == model.Outline && r.dim == 2:
		r.style = "chain"
	}
	mean, orientation := &mesh.Mesh{Vertices: r.positions(m.Mean)}, group.Identity()
	if r.sketcher != nil {
		mean = r.sketcher.Mesh(m.Mean)
	}
	if r.dim == 3 {
		orientation = broadside(mean)
	} else if m.Canvas.W == 0 {
		orientation = group.Planar(1, 0, 0, 0, -1, 0) // outside images, y runs up
	}
	p.Space = newSpace(mean.Vertices, mean.Faces, r.dim, orientation)
	r.space = p.Space
	rows, tree := r.rows(m.Mean), kdtree.New(flattened(mean.Vertices), 3)
	if r.marked = mesh.Spread(rows, surfaceMarks); r.dim == 2 {
		r.marked = r.marked[:min(len(r.marked), curveMarks)]
	}
	for _, j := range r.marked {
		r.space.Marks = append(r.space.Marks, int32(tree.Nearest(rows[j][:]).Index))
	}
	return r
}

func flattened(points [][3]float64) (flat []float64) {
	for _, p := range points {
		flat = append(flat, p[:]...)
	}
	return flat
}

// rows returns the positions of those rows of the model that can be shown.
func (r shapeRenderer) rows(tuples bag.Bag) [][3]float64 {
	if r.sketcher != nil {
		return positions(tuples, r.dim)
	}
	return thinned(positions(tuples, r.dim), mostDots)
}

// positions returns what is drawn of some tuples: their surface's vertices, or else their rows.
func (r shapeRenderer) positions(tuples bag.Bag) [][3]float64 {
	if r.sketcher != nil {
		return r.sketcher.Mesh(tuples).Vertices
	}
	return r.rows(tuples)
}

// marks returns a few of the model's rows, in their matching colours.
func (r shapeRenderer) marks(tuples bag.Bag) layer {
	rows, marked := r.rows(tuples), make([][3]float64, len(r.marked))
	for k, j := range r.marked {
		marked[k] = rows[j]
	}
	return r.space.layer("marks", "match", marked)
}

// heat returns a shape painted by a value at each tuple, which level takes to between 0 and 1.
func (r shapeRenderer) heat(tuples bag.Bag, values []float64, level func(float64) float64) figure {
	l := r.space.layer(r.style, "heat", r.positions(tuples))
	if r.sketcher != nil {
		values = r.sketcher.Spread(values)
	} else {
		values = thinned(values, mostDots)
	}
	for _, v := range values {
		l.Heat = append(l.Heat, uint8(255*level(v)))
	}
	return figure{Layers: []layer{l}}
}

func (r shapeRenderer) modes(count int) (figure, []mode, error) {
	modes, mean := make([]mode, count), r.positions(r.model.Mean)
	for k := range modes {
		step := r.positions(r.model.Tuples(r.model.Along(k, 1)))
		for j := range step {
			floats.Sub(step[j][:], mean[j][:])
		}
		modes[k].Step = r.space.pack(step, group.Transform{Linear: r.space.view.Linear})
	}
	return figure{Layers: []layer{r.space.layer(r.style, "match", mean)}}, modes, nil
}

func (r shapeRenderer) item(it item.Item, f model.Fitted, departure bool, _ int) ([]figure, error) {
	if math.IsNaN(f.Error) {
		return nil, nil // without a pose it has no place in the page's space
	}
	var own []layer
	switch {
	case r.style == "dots":
		own = []layer{r.space.layer(r.style, "match", r.positions(f.Aligned))}
	case it.Mesh != nil && len(it.Mesh.Faces) > 0 && r.dim == 3:
		own = []layer{r.space.surface(it.Mesh, f.Pose), r.marks(f.Aligned)}
	case it.Points.Dim == 2 && r.dim == 2:
		curve := thinned(positions(it.Points.Moved(f.Pose.Inverse(), 2), 2), mostDots/4)
		own = []layer{r.space.layer(r.style, "plain", curve), r.marks(f.Aligned)}
	default:
		own = []layer{r.space.layer(r.style, "plain", r.positions(f.Aligned)), r.marks(f.Aligned)}
	}
	figures := []figure{{Layers: own}, {Layers: []layer{r.space.layer(r.style, "match", r.positions(r.model.Tuples(f.Scores)))}}}
	if departure && len(f.Departure) == f.Aligned.Len() {
		figures = append(figures, r.heat(f.Aligned, f.Departure, func(distance float64) float64 { return heatOf(r.model, distance) }))
	}
	return figures, nil
}
