package model

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
)

// MaxMorphFrames limits [MorphOptions.Frames].
const MaxMorphFrames = 1000

// MorphOptions are the settings of a morph. The zero value works.
type MorphOptions struct {
	Frames int    // both ends included; default 21
	Model  *Model // whose correspondence to follow; nil finds one from the two items alone
}

// A tween returns the item that lies a share t of the way through a morph.
type tween func(t float64) item.Item

// Morph returns the items on the way from a to b, which are drawn on demand. Parts move to
// where they correspond, and do not fade. Images and clips take the size and length of a.
func Morph(ctx context.Context, a, b item.Item, o MorphOptions) (item.Collection, error) {
	if o.Frames == 0 {
		o.Frames = 21
	}
	if o.Frames < 2 || o.Frames > MaxMorphFrames {
		return nil, fmt.Errorf("%d frames: choose 2 to %d", o.Frames, MaxMorphFrames)
	}
	if err := errors.Join(checkItem(a, "the first item"), checkItem(b, "the second item")); err != nil {
		return nil, err
	}
	if a.Form() != b.Form() {
		return nil, fmt.Errorf("%s cannot become %s", a.Form(), b.Form())
	}
	prepare := morphPoints
	switch {
	case framesOf(a) != nil:
		prepare = morphFrames
	case a.Mesh != nil:
		prepare = morphMeshes
	}
	between, err := prepare(ctx, a, b, o.Model)
	if err != nil {
		return nil, err
	}
	return morphing{o.Frames, between}, nil
}

type morphing struct {
	frames  int
	between tween
}

func (m morphing) Len() int          { return m.frames }
func (m morphing) Name(i int) string { return fmt.Sprint("frame ", i) }
func (m morphing) Item(i int) (item.Item, error) {
	return m.between(float64(i) / float64(m.frames-1)), nil
}

// carried returns where the model takes places on one item to on another.
func (m *Model) carried(ctx context.Context, a, b item.Item, places bag.Bag) (bag.Bag, error) {
	all, err := m.Transfer(ctx, item.List{a, b}, 0, places, nil)
	if err != nil {
		return bag.Bag{}, err
	}
	if math.IsNaN(all[1].Landmarks.Data[0]) {
		return bag.Bag{}, fmt.Errorf("the second item is %s", all[1].Status)
	}
	return all[1].Landmarks, nil
}

// morphPoints pairs the points by transport, once the model has carried those of a near
// to b. The smaller set's points are repeated, so that both ends are whole.
func morphPoints(ctx context.Context, a, b item.Item, m *Model) (tween, error) {
	from, to, near, spatial := a.Points, b.Points, a.Points, 0
	if m != nil {
		var err error
		if near, err = m.carried(ctx, a, b, from); err != nil {
			return nil, err
		}
		spatial = m.Spatial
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

// morphMeshes carries the vertices of a onto b, by a model of the two if there is no other.
func morphMeshes(ctx context.Context, a, b item.Item, m *Model) (tween, error) {
	if m == nil {
		result, err := Fit(ctx, item.List{a, b}, Options{})
		if err != nil {
			return nil, err
		}
		m = result.Model
	}
	from := pointsOf(a)
	to, err := m.carried(ctx, a, b, from)
	if err != nil {
		return nil, err
	}
	path := glide(from, to, 3)
	return keepEnds(a, b, func(t float64) item.Item {
		return item.Item{Mesh: &mesh.Mesh{Vertices: positions(path(t), 3), Faces: a.Mesh.Faces}}
	}), nil
}

func keepEnds(a, b item.Item, between tween) tween {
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
