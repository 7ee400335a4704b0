package report

import (
	"math"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model"
)

// A shapeRenderer draws point sets, outlines and surfaces.
type shapeRenderer struct {
	model *model.Model
	space *space
	style string
	dim   int
}

// newShapeRenderer also gives the page the space that its shapes share.
func newShapeRenderer(p *page, m *model.Model) shapeRenderer {
	r := shapeRenderer{model: m, style: "dots", dim: 2}
	if m.Spatial == 3 || m.Spatial == 0 && m.Mean.Dim >= 3 {
		r.dim = 3
	}
	switch {
	case len(m.Faces) > 0:
		r.style = "surface"
	case m.Kind == model.Outline && r.dim == 2 && m.Closed():
		r.style = "ring"
	case m.Kind == model.Outline && r.dim == 2:
		r.style = "chain"
	}
	mean, orientation := r.positions(m.Mean), group.Identity()
	if r.dim == 3 {
		orientation = broadside(&mesh.Mesh{Vertices: mean, Faces: m.Faces})
	} else if m.Canvas.W == 0 {
		orientation = group.Planar(1, 0, 0, 0, -1, 0) // outside images, y runs up
	}
	p.Space = newSpace(mean, m.Faces, r.dim, orientation)
	r.space = p.Space
	return r
}

// shownRows returns the values at those rows of the model that are drawn.
func shownRows[T any](r shapeRenderer, values []T) []T {
	if r.style == "surface" {
		return values
	}
	return thinned(values, mostDots)
}

func (r shapeRenderer) positions(tuples bag.Bag) [][3]float64 {
	return shownRows(r, positions(tuples, r.dim))
}

func (r shapeRenderer) modes(count int) (figure, []mode, error) {
	modes := make([]mode, count)
	for k := range modes {
		step := r.positions(bag.Bag{Dim: r.model.Mean.Dim, Data: r.model.Mode(k)})
		modes[k].Step = r.space.pack(step, group.Transform{Linear: r.space.view.Linear}.Mul(group.Scale(r.model.Deviation(k), 3)))
	}
	return figure{Layers: []layer{r.space.layer(r.style, "match", r.positions(r.model.Mean))}}, modes, nil
}

func (r shapeRenderer) item(it item.Item, f model.Fitted, departure bool, _ int) ([]figure, error) {
	if math.IsNaN(f.Error) {
		return nil, nil // without a pose it has no place in the page's space
	}
	aligned := r.positions(f.Aligned)
	own := []layer{r.space.layer(r.style, "match", aligned)}
	switch {
	case r.style == "dots":
	case it.Mesh != nil && len(it.Mesh.Faces) > 0 && r.dim == 3:
		own = []layer{r.space.surface(it.Mesh, f.Pose), r.space.marks(aligned)}
	case it.Points.Dim == 2 && r.dim == 2:
		curve := thinned(positions(it.Points.Moved(f.Pose.Inverse(), 2), 2), mostDots/4)
		own = []layer{r.space.layer(r.style, "plain", curve), r.space.marks(aligned)}
	default:
		own = []layer{r.space.layer(r.style, "plain", aligned), r.space.marks(aligned)}
	}
	figures := []figure{{Layers: own}, {Layers: []layer{r.space.layer(r.style, "match", r.positions(r.model.Tuples(f.Scores)))}}}
	if departure && len(f.Departure) == f.Aligned.Len() {
		heat := r.space.layer(r.style, "heat", aligned)
		for _, distance := range shownRows(r, f.Departure) {
			heat.Heat = append(heat.Heat, uint8(255*heatOf(r.model, distance)))
		}
		figures = append(figures, figure{Layers: []layer{heat}})
	}
	return figures, nil
}
