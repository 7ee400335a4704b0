package warp

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/spline"
)

// displace sets dst to u at some positions, which it overwrites.
func (f *Field) displace(dst, at simd.Positions) {
	dim, shape := f.Dim(), f.Shape()
	if shape[0] == 1 || shape[1] == 1 {
		for i := range at[0] {
			var p [3]float64
			for axis := range dim {
				p[axis] = float64(at[axis][i])
			}
			for axis, q := 0, f.Apply(p); axis < dim; axis++ {
				dst[axis][i] = float32(q[axis] - p[axis])
			}
		}
		return
	}
	knots := simd.Source[float32]{Origin: 1 + shape[0] + (dim-2)*shape[0]*shape[1], Row: shape[0], Slice: shape[0] * shape[1], Margin: math.MaxFloat32}
	for axis := range dim {
		knots.Hi[axis] = float32(f.Cells[axis])
		simd.Scale(at[axis], float32(1/f.Step(axis)))
	}
	for axis := range dim {
		knots.Pix = f.Knots[axis*f.Len():][:f.Len()]
		knots.Cubic(dst[axis], at, &spline.Taps)
	}
	if rows, step := len(f.Lines)/2, float32(f.Step(1)); rows > 0 {
		for i, y := range at[1] {
			row, t := simd.Cell(y*step, rows)
			next := min(row+1, rows-1)
			dst[0][i] += f.Lines[row] + t*(f.Lines[next]-f.Lines[row])
			dst[1][i] += f.Lines[rows+row] + t*(f.Lines[rows+next]-f.Lines[rows+row])
		}
	}
}

// An inverter undoes a field at many points, a row at a time, by the iteration p <- q - u(p).
// It starts from the answer for the row before, and leaves to Newton's method what does not settle.
type inverter struct {
	shift, next, p simd.Positions // u(p), the next u(p), and p
	moved          []float32
}

func (v *inverter) invert(f *Field, at [3][]float32, first, n int) {
	const (
		tolerance = 2e-3 // voxels
		mostSteps = 10
	)
	dim := f.Dim()
	if v.moved == nil {
		v.moved = make([]float32, n)
		for axis := range dim {
			v.shift[axis], v.next[axis], v.p[axis] = make([]float32, n), make([]float32, n), make([]float32, n)
		}
	}
	for step, worst := 0, float32(1); step < mostSteps && worst > tolerance*tolerance; step++ {
		for axis := range dim {
			f32.Sub(v.p[axis], at[axis][first:][:n], v.shift[axis])
		}
		f.displace(v.next, v.p)
		clear(v.moved)
		for axis := range dim {
			simd.AddScaled(v.shift[axis], -1, v.next[axis])
			simd.AddProduct(v.moved, v.shift[axis], v.shift[axis])
		}
		v.shift, v.next = v.next, v.shift
		_, worst = simd.Bounds(v.moved)
	}
	for i, moved := range v.moved {
		if moved > tolerance*tolerance {
			var p, q [3]float64
			for axis := range dim {
				q[axis] = float64(at[axis][first+i])
				p[axis] = q[axis] - float64(v.shift[axis][i])
			}
			p = f.unapplyFrom(p, q)
			for axis := range dim {
				if shift := q[axis] - p[axis]; !math.IsNaN(shift) {
					v.shift[axis][i] = float32(shift)
				}
			}
		}
	}
	for axis := range dim {
		simd.AddScaled(at[axis][first:][:n], -1, v.shift[axis])
	}
}
