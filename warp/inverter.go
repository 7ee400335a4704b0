package warp

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/spline"
)

// An inverter undoes a field at many points, a row at a time, by the iteration p <- q - u(p).
// It starts from the answer for the row before, and leaves to Newton's method what does not settle.
type inverter struct {
	shift   [3][]float32 // u(p)
	inCells simd.Positions
	next    []float32
	moved   []float32
}

func (v *inverter) invert(f *Field, at [3][]float32, first, n int) {
	const (
		tolerance = 2e-3 // voxels
		mostSteps = 10
	)
	dim, shape := f.Dim(), f.Shape()
	if v.next == nil {
		v.next, v.moved = make([]float32, n), make([]float32, n)
		for axis := range dim {
			v.shift[axis], v.inCells[axis] = make([]float32, n), make([]float32, n)
		}
	}
	flat := shape[0] == 1 || shape[1] == 1
	knots := simd.Source[float32]{Origin: 1 + shape[0] + (dim-2)*shape[0]*shape[1], Row: shape[0], Slice: shape[0] * shape[1]}
	for step, worst := 0, float32(1); step < mostSteps && worst > tolerance && !flat; step++ {
		for axis := range dim {
			knots.Hi[axis] = float32(f.Cells[axis])
			scale, most, shift := float32(1/f.Step(axis)), math.Nextafter32(knots.Hi[axis], 0), v.shift[axis]
			for i, q := range at[axis][first:][:n] {
				v.inCells[axis][i] = (q - shift[i]) * scale
			}
			f32.Clamp(v.inCells[axis], v.inCells[axis], 0, most)
		}
		clear(v.moved)
		for axis := range dim {
			knots.Pix = f.Knots[axis*f.Len():][:f.Len()]
			knots.Cubic(v.next, v.inCells, &spline.Taps)
			if rows := len(f.Lines) / 2; rows > 0 {
				lines, scale := f.Lines[axis*rows:][:rows], float32(f.Step(1))
				for i, y := range v.inCells[1] {
					row, t := simd.Cell(y*scale, rows)
					v.next[i] += lines[row] + t*(lines[min(row+1, rows-1)]-lines[row])
				}
			}
			simd.AddScaled(v.shift[axis], -1, v.next)
			simd.AddProduct(v.moved, v.shift[axis], v.shift[axis])
			v.shift[axis], v.next = v.next, v.shift[axis]
		}
		_, worst = simd.Bounds(v.moved)
		worst = float32(math.Sqrt(float64(worst)))
	}
	for i, moved := range v.moved {
		if moved > tolerance*tolerance || flat {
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
