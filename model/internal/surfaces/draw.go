package surfaces

import (
	"errors"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/surface"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/shapes"
)

// A Sketcher draws a model's surfaces at one level of detail.
type Sketcher struct {
	model *core.Model
	skin  *surface.Skin // nil if the model has only the faces over its points
}

// NewSketcher returns one whose meshes have at most about so many vertices.
func NewSketcher(m *core.Model, vertices int) Sketcher {
	if !Detailed(m) {
		return Sketcher{model: m}
	}
	rest := &mesh.Mesh{Vertices: core.Positions(bag.Bag{Dim: 3, Data: m.Arrays[verticesArray]}, 3), Faces: facesOf(m.Arrays[facesArray])}
	if coarse := rest.Coarsened(vertices); len(coarse.Faces) > 0 {
		rest = coarse
	}
	return Sketcher{m, surface.NewSkin(rest, core.Positions(bag.Bag{Dim: 3, Data: m.Arrays[anchorsArray]}, 3))}
}

// Mesh returns the surface through tuples in the common frame.
func (s Sketcher) Mesh(tuples bag.Bag) *mesh.Mesh {
	if s.skin == nil {
		return &mesh.Mesh{Vertices: core.Positions(tuples, 3), Faces: s.model.Faces}
	}
	return s.skin.Over(core.Positions(tuples, 3), s.model.Flag(shapes.TurnedArray))
}

// Spread takes a value for each tuple to one for each vertex.
func (s Sketcher) Spread(values []float64) []float64 {
	if s.skin == nil {
		return values
	}
	return s.skin.Spread(values)
}

func (method) Draw(m *core.Model, tuples bag.Bag) item.Item {
	return item.Item{Mesh: partsOf(m).full().Mesh(tuples)}
}

// usableSurface returns the surface of an item that has been fitted.
func usableSurface(it item.Item) (*mesh.Mesh, error) {
	skin, _, err := surfaceOf(it)
	if err == nil && !(skin.Area() > 0) {
		err = errors.New("the surface has no area")
	}
	return skin, err
}

// Remeshed returns a fitted item on the template's mesh, in its own coordinates.
func Remeshed(m *core.Model, it item.Item, f core.Fitted) (*mesh.Mesh, error) {
	skin, err := usableSurface(it)
	if err != nil {
		return nil, err
	}
	return surface.Shrink(partsOf(m).full().Mesh(f.Aligned).Moved(f.Pose), skin), nil
}

func (method) Gauge(m *core.Model, it item.Item, f core.Fitted) (func(shape bag.Bag) float64, error) {
	skin, err := usableSurface(it)
	if err != nil {
		return nil, err
	}
	skin = skin.Moved(f.Pose.Inverse())
	spots, toItem, sketcher := skin.Sample(shapes.GaugePoints, m.Seed), skin.Locator(), partsOf(m).gauged()
	drawnSpots := sketcher.Mesh(m.Mean).Sample(shapes.GaugePoints, m.Seed)
	return func(shape bag.Bag) float64 {
		drawn := sketcher.Mesh(shape)
		return (meanDistance(skin, spots, drawn.Locator()) + meanDistance(drawn, drawnSpots, toItem)) / 2
	}, nil
}

func meanDistance(from *mesh.Mesh, spots []mesh.Spot, to *mesh.Locator) (mean float64) {
	for _, spot := range spots {
		_, distance := to.Closest(from.At(spot))
		mean += distance / float64(len(spots))
	}
	return mean
}
