package model

import (
	"context"
	"fmt"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model/internal/outlines"
	"github.com/congeal/congeal/model/internal/shapes"
	"github.com/congeal/congeal/model/internal/surfaces"
)

// Doubtful is the status of a surface or outline that the template fitted far worse
// than the others. It has all its numbers, but takes no part in the mean and modes.
const Doubtful = item.Doubtful

// Closed reports whether the model is of outlines whose last point joins their first.
func (m *Model) Closed() bool { return outlines.Closed(m.state()) }

// MixedHands reports whether some of the surfaces or landmarks that the model was fitted to, without
// Options.Mirror, look like mirror images of the others, as left and right bones do.
func (m *Model) MixedHands() bool { return m.state().Flag(shapes.MixedArray) }

// Quality holds a shape model's compactness, generalisation and specificity, for each of some numbers of modes.
type Quality = shapes.Quality

// Quality measures a model of surfaces or outlines, given the items and result of its fit.
func (m *Model) Quality(ctx context.Context, items item.Collection, result *Result) (*Quality, error) {
	return shapes.Measure(ctx, m.state(), m.method(), items, result.Item)
}

// Remeshed returns a fitted surface on the template's mesh, in its own coordinates. Vertex j is then the same place on every item.
func (m *Model) Remeshed(it item.Item, f Fitted) (*mesh.Mesh, error) {
	if m.Kind != Surface {
		return nil, fmt.Errorf("a model of %s has no mesh", m.Kind)
	}
	return surfaces.Remeshed(m.state(), it, f)
}

// A Sketcher draws the surfaces of a model with fewer vertices than [Model.Draw], for a quick look.
type Sketcher interface {
	// Mesh returns the surface through tuples in the common frame. Its faces are always the same.
	Mesh(tuples bag.Bag) *mesh.Mesh
	// Spread takes a value for each tuple to one for each vertex.
	Spread(values []float64) []float64
}

// Sketcher returns one whose meshes have at most about so many vertices, or nil if the model is not of surfaces.
func (m *Model) Sketcher(vertices int) Sketcher {
	if m.Kind != Surface {
		return nil
	}
	return surfaces.NewSketcher(m.state(), vertices)
}
