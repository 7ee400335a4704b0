package warp

import (
	"iter"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/spline"
)

// A Transform maps the common frame to an item: x -> Matrix (x + u(x)).
type Transform struct {
	Matrix group.Transform
	Field  *Field // u, or nil for none

	origin [3]float64 // added to x first
}

// From returns the transform of a common frame that is cropped to start at the given corner.
func (t Transform) From(corner [3]float64) Transform {
	if t.Field == nil {
		t.Matrix = t.Matrix.Mul(group.Shift(corner[:]...))
	} else {
		t.origin = group.Shift(corner[:]...).Apply(t.origin)
	}
	return t
}

// inFrame returns the place of p in the frame as it was before any crop, or with a sign of -1 the reverse.
func (t Transform) inFrame(p [3]float64, sign float64) [3]float64 {
	return [3]float64{p[0] + sign*t.origin[0], p[1] + sign*t.origin[1], p[2] + sign*t.origin[2]}
}

// A Source yields the field of each item on demand, so that they need not all be in memory.
// It may be called from many goroutines. A nil field moves nothing.
type Source func(i int) (*Field, error)

// Apply returns where a point of the common frame lies in the item.
func (t Transform) Apply(p [3]float64) [3]float64 {
	if t.Field != nil {
		p = t.Field.Apply(t.inFrame(p, 1))
	}
	return t.Matrix.Apply(p)
}

// Unapply returns where a point of the item lies in the common frame.
func (t Transform) Unapply(q [3]float64) [3]float64 {
	if q = t.Matrix.Inverse().Apply(q); t.Field != nil {
		q = t.inFrame(t.Field.Unapply(q), -1)
	}
	return q
}

// Dim returns 2 if the transform treats every slice alike and leaves z alone, and otherwise 3.
func (t Transform) Dim() int {
	if !t.Matrix.IsPlanar() {
		return 3
	}
	if t.Field != nil {
		return t.Field.Dim()
	}
	return 2
}

// Det returns the determinant of the Jacobian at a point of the common frame: the item's volume per unit of the frame's.
func (t Transform) Det(p [3]float64) float64 {
	local := 1.0
	if t.Field != nil {
		var jacobian [3][3]float64
		p, jacobian = t.Field.Linearise(t.inFrame(p, 1))
		local = group.Transform{Linear: jacobian}.Det()
	}
	return local * t.Matrix.Tangent(p).Det()
}

// Positions yields the x, y and z of where the voxels of a grid fall, a run of voxels at a time and in
// their order. The third is nil in a plane. The slices last until the next run.
type Positions = iter.Seq[[3][]float32]

// Forward returns where the voxels of the common frame, which has the given size, fall in the item.
// dim must be at least t.Dim(). If it is 2, only one slice is given.
func (t Transform) Forward(dim int, size [3]int) Positions {
	if dim == 2 {
		size[2] = 1
	}
	return func(yield func([3][]float32) bool) {
		m := &spline.Map{Dim: dim, Origin: t.origin, Step: [3]float64{1, 1, 1}, Matrix: t.Matrix.Matrix()}
		var lattice Lattice
		if f := t.Field; f != nil {
			lattice, m.Knots, m.Lines = f.Lattice, f.Knots, f.Lines
			if f.Dim() < dim {
				m.Knots = slices.Concat(m.Knots, make([]float32, f.Len()))
			}
		}
		m.Grid = lattice.grid(size, m.Origin, m.Step)
		for _, at := range new(spline.Tracer).Trace(m) {
			if !yield(at) {
				return
			}
		}
	}
}

// Backward returns where the voxels of the item, which has the given size, fall in the common frame. dim is as for Forward.
func (t Transform) Backward(dim int, size [3]int) Positions {
	return func(yield func([3][]float32) bool) {
		var rows inverter
		for at := range (Transform{Matrix: t.Matrix.Inverse()}).Forward(dim, size) {
			for first := 0; t.Field != nil && first < len(at[0]); first += size[0] {
				rows.invert(t.Field, at, first, size[0])
			}
			for axis, values := range at {
				for i := 0; i < len(values) && t.origin[axis] != 0; i++ {
					values[i] -= float32(t.origin[axis])
				}
			}
			if !yield(at) {
				return
			}
		}
	}
}
