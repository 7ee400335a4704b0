package report

import (
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model"
)

// shownModes is how many modes get a slider, and a column in the table.
const shownModes = 10

// An artist draws a model and its items: as shapes that the page can turn and morph, or as pictures.
type artist interface {
	// modes returns the mean, and what the page needs to move it along each of the first count modes.
	modes(count int) (figure, []mode, error)
	// item returns an item beside its reconstruction, and where the two differ if
	// that is asked for and known. An item that failed stands alone.
	item(it item.Item, f model.Fitted, departure bool) ([]figure, error)
}

// A mode is either one deviation's Step at each point, or Frames from -3 to +3 deviations.
type mode struct {
	Share  float64       `json:"share"` // of the variance
	Step   packed[int16] `json:"step,omitempty"`
	Frames []figure      `json:"frames,omitempty"`
}

// newArtist returns the artist for a kind of model, and gives the page the space that its shapes need.
func newArtist(p *page, m *model.Model) artist {
	if !slices.Contains([]model.Kind{model.Points, model.Outline, model.Surface}, m.Kind) {
		return painter{m}
	}
	d := draughtsman{model: m, style: "dots", dim: 2}
	if m.Spatial == 3 || m.Spatial == 0 && m.Mean.Dim >= 3 {
		d.dim = 3
	}
	switch {
	case len(m.Faces) > 0:
		d.style = "surface"
	case m.Kind == model.Outline && d.dim == 2 && m.Closed():
		d.style = "ring"
	case m.Kind == model.Outline && d.dim == 2:
		d.style = "chain"
	}
	mean, orientation := d.positions(m.Mean), group.Identity()
	if d.dim == 3 {
		orientation = broadside(&mesh.Mesh{Vertices: mean, Faces: m.Faces})
	} else if m.Canvas.W == 0 {
		orientation = group.Planar(1, 0, 0, 0, -1, 0) // outside images, y runs up
	}
	p.Space = newSpace(mean, m.Faces, d.dim, orientation)
	d.space = p.Space
	return d
}

// A draughtsman draws point sets, outlines and surfaces.
type draughtsman struct {
	model *model.Model
	space *space
	style string
	dim   int
}

// shownRows returns the values at those rows of the model that are drawn.
func shownRows[T any](d draughtsman, values []T) []T {
	if d.style == "surface" {
		return values
	}
	return thinned(values, mostDots)
}

func (d draughtsman) positions(tuples bag.Bag) [][3]float64 {
	return shownRows(d, positions(tuples, d.dim))
}

func (d draughtsman) modes(count int) (figure, []mode, error) {
	modes := make([]mode, count)
	for k := range modes {
		step := d.positions(bag.Bag{Dim: d.model.Mean.Dim, Data: d.model.Mode(k)})
		modes[k].Step = d.space.pack(step, group.Transform{Linear: d.space.view.Linear}.Mul(group.Scale(d.model.Deviation(k), 3)))
	}
	return figure{Layers: []layer{d.space.layer(d.style, "match", d.positions(d.model.Mean))}}, modes, nil
}

func (d draughtsman) item(it item.Item, f model.Fitted, departure bool) ([]figure, error) {
	if math.IsNaN(f.Error) {
		return nil, nil // without a pose it has no place in the page's space
	}
	aligned := d.positions(f.Aligned)
	own := []layer{d.space.layer(d.style, "match", aligned)}
	switch {
	case d.style == "dots":
	case it.Mesh != nil && len(it.Mesh.Faces) > 0 && d.dim == 3:
		own = []layer{d.space.surface(it.Mesh, f.Pose), d.space.marks(aligned)}
	case it.Points.Dim == 2 && d.dim == 2:
		curve := thinned(positions(it.Points.Moved(f.Pose.Inverse(), 2), 2), mostDots/4)
		own = []layer{d.space.layer(d.style, "plain", curve), d.space.marks(aligned)}
	default:
		own = []layer{d.space.layer(d.style, "plain", aligned), d.space.marks(aligned)}
	}
	figures := []figure{{Layers: own}, {Layers: []layer{d.space.layer(d.style, "match", d.positions(d.model.Tuples(f.Scores)))}}}
	if departure && len(f.Departure) == f.Aligned.Len() {
		heat := d.space.layer(d.style, "heat", aligned)
		for _, distance := range shownRows(d, f.Departure) {
			heat.Heat = append(heat.Heat, uint8(255*heatOf(d.model, distance)))
		}
		figures = append(figures, figure{Layers: []layer{heat}})
	}
	return figures, nil
}

// heatOf puts a departure on the scale that all items' maps share, from 0 for a usual one to 1.
func heatOf(m *model.Model, departure float64) float64 {
	usual, from, to := 0.0, 1.0, 5.0
	if len(m.Errors) > 0 {
		usual = math.Sqrt(m.Errors[len(m.Errors)/2])
	}
	if m.Kind == model.Photo || m.Kind == model.Clip {
		from, to = 0.8, 2.5 // their error is already that of the worst patch
	}
	if !(departure > from*usual) {
		return 0
	}
	return min((departure/usual-from)/(to-from), 1)
}
