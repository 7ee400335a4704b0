// Package morph draws the items on the way from one to another.
package morph

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
)

// A Tween returns the item that lies a share t of the way through a morph.
type Tween func(t float64) item.Item

// A Guide is a model's correspondence between the two ends.
type Guide struct {
	Spatial int                                   // how many coordinates the model's pose moves
	Carry   func(places bag.Bag) (bag.Bag, error) // from the first item to the second
}

// Between returns the morph from a to b, which are of one form. The guide may be nil, except for meshes.
func Between(ctx context.Context, a, b item.Item, guide *Guide) (Tween, error) {
	switch {
	case pictures.FramesOf(a) != nil:
		return morphFrames(ctx, a, b, guide)
	case a.Mesh != nil:
		return morphMeshes(a, b, guide)
	}
	return morphPoints(ctx, a, b, guide)
}

// morphPoints pairs the points by transport, once the model has carried those of a near
// to b. The smaller set's points are repeated, so that both ends are whole.
func morphPoints(ctx context.Context, a, b item.Item, guide *Guide) (Tween, error) {
	from, to, near, spatial := a.Points, b.Points, a.Points, 0
	if guide != nil {
		var err error
		if near, err = guide.Carry(from); err != nil {
			return nil, err
		}
		spatial = guide.Spatial
	}
	n := max(from.Len(), to.Len())
	repeated := func(points bag.Bag) bag.Bag {
		rows := make([]int32, n)
		for i := range rows {
			rows[i] = int32(i * points.Len() / n)
		}
		return points.Select(rows)
	}
	from, near, to = repeated(from), repeated(near), repeated(to)
	to, err := orderedLike(ctx, to, near)
	if err != nil {
		return nil, err
	}
	path := glide(from, to, spatial)
	return keepEnds(a, b, func(t float64) item.Item { return item.Item{Points: path(t)} }), nil
}

// morphMeshes carries the vertices of a onto b.
func morphMeshes(a, b item.Item, guide *Guide) (Tween, error) {
	from := core.PointsOf(a)
	to, err := guide.Carry(from)
	if err != nil {
		return nil, err
	}
	path := glide(from, to, 3)
	return keepEnds(a, b, func(t float64) item.Item {
		return item.Item{Mesh: &mesh.Mesh{Vertices: core.Positions(path(t), 3), Faces: a.Mesh.Faces}}
	}), nil
}

func keepEnds(a, b item.Item, between Tween) Tween {
	return func(t float64) item.Item {
		switch t {
		case 0:
			return a
		case 1:
			return b
		}
		return between(t)
	}
}

// glide returns the path between paired tuples. What is a turn of their first spatial
// coordinates is made as a turn, as straight lines would shrink the shape on the way.
func glide(from, to bag.Bag, spatial int) func(t float64) bag.Bag {
	start, end := from.Centroid()[:spatial], to.Centroid()[:spatial]
	var cross [3][3]float64
	for n := range from.Len() {
		for i := range spatial {
			for j := range spatial {
				cross[i][j] += (to.At(n)[i] - end[i]) * (from.At(n)[j] - start[j])
			}
		}
	}
	turn := group.BestRotation(cross, spatial, false)
	unturned := to.Moved(turn.Inverse().About(end...), spatial)
	return func(t float64) bag.Bag {
		mixed := from.Clone()
		floats.Scale(1-t, mixed.Data)
		floats.AddScaled(mixed.Data, t, unturned.Data)
		return mixed.Moved(partTurn(turn, t).About(mixed.Centroid()[:spatial]...), spatial)
	}
}

// partTurn returns the rotation about the same axis as r, by t times its angle.
func partTurn(r group.Transform, t float64) group.Transform {
	m := r.Linear
	cos := (m[0][0] + m[1][1] + m[2][2] - 1) / 2
	// The columns of (r + r')/2 - cos I all lie along the axis, even at a half turn.
	var axis [3]float64
	for j := range 3 {
		column := [3]float64{(m[0][j] + m[j][0]) / 2, (m[1][j] + m[j][1]) / 2, (m[2][j] + m[j][2]) / 2}
		if column[j] -= cos; floats.Norm(column[:], 2) > floats.Norm(axis[:], 2) {
			axis = column
		}
	}
	part, length := group.Identity(), floats.Norm(axis[:], 2)
	if length < 1e-12 {
		return part
	}
	floats.Scale(1/length, axis[:])
	sin := floats.Dot(axis[:], []float64{m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]}) / 2
	sin, cos = math.Sincos(t * math.Atan2(sin, cos))
	for i := range 3 {
		for j := range 3 {
			part.Linear[i][j] = cos*part.Linear[i][j] + (1-cos)*axis[i]*axis[j]
		}
	}
	for i := range 3 {
		part.Linear[(i+2)%3][(i+1)%3] += sin * axis[i]
		part.Linear[(i+1)%3][(i+2)%3] -= sin * axis[i]
	}
	return part
}
