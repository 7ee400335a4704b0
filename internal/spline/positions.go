package spline

import (
	"iter"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/internal/simd"
)

// A Map takes voxel i of a grid to Matrix (p + u(p)), where p = Origin + Step i, axis by axis.
// The displacement u is the splines in Knots plus, between its rows, the table in Lines.
type Map struct {
	Grid         *Grid
	Dim          int
	Origin, Step [3]float64
	Knots        []float32 // Dim splines, or none
	Lines        []float32 // a row of equal length for each of x and y, or none
	Matrix       [4][4]float64
}

// A Tracer finds where maps take the voxels of their grids. The zero value is ready.
type Tracer struct {
	evaluator  Evaluator
	terms, out []float32
}

// Trace yields each band with its positions, which last until the next.
func (t *Tracer) Trace(m *Map) iter.Seq2[Band, simd.Positions] {
	return func(yield func(Band, simd.Positions) bool) {
		w, splines := m.Grid[0].N, 0
		if m.Knots != nil {
			splines = m.Dim
			t.evaluator.Load(m.Grid, m.Knots)
		}
		// Each row of each coordinate is a blend of the rows of u, a ramp and a constant.
		stride, most := (splines+2)*w, min(max(4, bandVoxels/w), m.Grid[1].N)
		t.terms, t.out = Resize(t.terms, most*stride), Resize(t.out, (3*most+1)*w)
		for x := range w {
			t.terms[splines*w+x], t.terms[(splines+1)*w+x] = float32(x), 1
		}
		for r := 1; r < most; r++ {
			copy(t.terms[r*stride+splines*w:], t.terms[splines*w:stride])
		}
		for b := range m.Grid.Bands() {
			var at simd.Positions
			for axis := range m.Dim {
				if at[axis] = t.out[axis*most*w:][:b.Rows*w]; splines > 0 {
					t.evaluator.Evaluate(simd.Strided{Data: t.terms[axis*w:], Stride: stride}, axis, b)
				}
			}
			for r := range b.Rows {
				m.blend(at, r*w, t.terms[r*stride:][:stride], t.out[3*most*w:], b.Y+r, b.Z)
			}
			if !yield(b, at) {
				return
			}
		}
	}
}

// blend sets the positions of one row, from index first on. depth is scratch as long as a row.
func (m *Map) blend(at simd.Positions, first int, terms, depth []float32, y, z int) {
	w := len(depth)
	p := [3]float64{m.Origin[0], m.Origin[1] + m.Step[1]*float64(y), m.Origin[2] + m.Step[2]*float64(z)}
	shift := LineShift(m.Lines, p[1])
	p[0], p[1] = p[0]+shift[0], p[1]+shift[1]
	splines := len(terms)/w - 2
	mix := func(dst []float32, row *[4]float64) {
		taps := [5]float32{float32(row[0]), float32(row[1]), float32(row[2])}
		taps[splines], taps[splines+1] = float32(row[0]*m.Step[0]), float32(row[0]*p[0]+row[1]*p[1]+row[2]*p[2]+row[3])
		simd.Filter(dst, terms, taps[:splines+2], w)
	}
	for axis := range m.Dim {
		mix(at[axis][first:][:w], &m.Matrix[axis])
	}
	if m.Matrix[3] != [4]float64{3: 1} {
		mix(depth, &m.Matrix[3])
		for axis := range m.Dim {
			f32.Div(at[axis][first:][:w], at[axis][first:][:w], depth)
		}
	}
}
