// Package morph draws the items on the way from one to another.
package morph

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/model/internal/subspace"
)

// A Tween returns the item that lies a share t of the way through a morph.
type Tween func(t float64) item.Item

// A Guide is a model's correspondence between the two ends.
type Guide struct {
	Spatial  int                          // how many coordinates the model's pose moves
	From, To core.Fitted                  // the ends as the model sees them
	Carry    func(places bag.Bag) bag.Bag // from the first to the second
}

func (guide *Guide) mirrored() bool { return guide.From.Flipped() != guide.To.Flipped() }

// handover is the time after which a morph between mirror images has the second's handedness.
// No motion joins the two hands without crushing the object flat, so it changes in one step.
const handover = 0.5

// Between returns the morph from a to b, which are of one form. The guide may be nil, except for meshes.
func Between(ctx context.Context, a, b item.Item, guide *Guide) (Tween, error) {
	switch {
	case pictures.FramesOf(a) != nil:
		return morphFrames(ctx, a, b, guide)
	case a.Mesh != nil:
		return morphMeshes(a, b, guide), nil
	}
	return morphPoints(ctx, a, b, guide)
}

// morphPoints pairs the points by transport, once the model has carried those of a near
// to b. The smaller set's points are repeated, so that both ends are whole.
func morphPoints(ctx context.Context, a, b item.Item, guide *Guide) (Tween, error) {
	from, to, near, spatial, mirrored := a.Points, b.Points, a.Points, 0, false
	if guide != nil {
		near, spatial, mirrored = guide.Carry(from), guide.Spatial, guide.mirrored()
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
	path := glide(from, to, spatial, mirrored)
	return keepEnds(a, b, func(t float64) item.Item { return item.Item{Points: path(t)} }), nil
}

// morphMeshes carries the vertices of a onto b.
func morphMeshes(a, b item.Item, guide *Guide) Tween {
	from, late := core.PointsOf(a), a.Mesh.Faces
	if guide.mirrored() { // or the mesh would be inside out
		late = slices.Clone(late)
		for i := range late {
			slices.Reverse(late[i][:])
		}
	}
	path := glide(from, guide.Carry(from), 3, guide.mirrored())
	return keepEnds(a, b, func(t float64) item.Item {
		between := &mesh.Mesh{Vertices: core.Positions(path(t), 3), Faces: a.Mesh.Faces}
		if t > handover {
			between.Faces = late
		}
		return item.Item{Mesh: between}
	})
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
func glide(from, to bag.Bag, spatial int, mirrored bool) func(t float64) bag.Bag {
	mirror := group.Identity()
	if mirrored {
		mirror = thinnestMirror(from, spatial)
	}
	var pairs group.Procrustes
	for n := range from.Len() {
		pairs.Add(from.At(n)[:spatial], to.At(n)[:spatial])
	}
	turn := group.Transform{Linear: pairs.Fit(group.Rigid, spatial, mirrored).Linear}.Mul(mirror)
	if turn.Det() < 0 { // a flat shape is its own mirror image
		turn, mirror = turn.Mul(mirror), group.Identity()
	}
	unturned := to.Moved(turn.Mul(mirror).Inverse().About(to.Centroid()[:spatial]...), spatial)
	return func(t float64) bag.Bag {
		mixed, part := from.Clone(), partTurn(turn, t)
		floats.Scale(1-t, mixed.Data)
		floats.AddScaled(mixed.Data, t, unturned.Data)
		if t > handover {
			part = part.Mul(mirror)
		}
		return mixed.Moved(part.About(mixed.Centroid()[:spatial]...), spatial)
	}
}

// thinnestMirror returns the reflection that moves the points least about their centroid.
func thinnestMirror(points bag.Bag, spatial int) group.Transform {
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, mat.NewDense(points.Len(), points.Dim, points.Data).Slice(0, points.Len(), 0, spatial), nil)
	mirror := group.Identity()
	if _, axes := subspace.Eigen(spatial, math.Inf(-1), covariance.At); len(axes) == spatial*spatial {
		normal := axes[len(axes)-spatial:]
		for i, a := range normal {
			for j, b := range normal {
				mirror.Linear[i][j] -= 2 * a * b
			}
		}
	}
	return mirror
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
