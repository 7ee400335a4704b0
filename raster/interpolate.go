package raster

import (
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/warp"
)

var (
	linearTaps = simd.Taps{{}, {1, -1}, {0, 1}, {}}
	cubicTaps  = simd.Taps{{0, -0.5, 1, -0.5}, {1, 0, -2.5, 1.5}, {0, 0.5, 2, -1.5}, {0, 0, -0.5, 0.5}}
	splineTaps = simd.Taps{
		{4.0 / 21, -11.0 / 21, 0.5, -1.0 / 6}, {13.0 / 21, 1.0 / 14, -1, 0.5}, {4.0 / 21, 3.0 / 7, 0.5, -0.5}, {0, 1.0 / 42, 0, 1.0 / 6},
	}
)

// border is how many times a source's edge is repeated, so that no tap needs a bounds test.
const border = 2

// A source is a plane or a volume with a border, ready to interpolate.
type source[T simd.Float] struct {
	simd.Source[T]
	taps  *simd.Taps
	holed bool // some sample is not finite

	samples, row []T
}

// sources holds those that are done with, which are too large to allocate for every frame.
var sources sync.Pool

// newSource reads a source by rows. A size whose depth is 0 is a plane's. Put the result in sources after use.
func newSource[T simd.Float](size [3]int, how Interpolation, fill T, mayHaveHoles bool, load func(y, z int, row []T)) *source[T] {
	s, ok := sources.Get().(*source[T])
	if !ok {
		s = new(source[T])
	}
	padded, margin := NewExtent(size[0]+2*border, size[1]+2*border, 1), 0
	if size[2] > 0 {
		padded.D, margin = size[2]+2*border, border
	}
	s.samples = resized(s.samples, padded.Len())
	s.Source = simd.Source[T]{Pix: s.samples, Row: padded.W, Slice: padded.W * padded.H, Fill: fill}
	s.Origin = border + border*s.Row + margin*s.Slice
	for axis, n := range size {
		s.Lo[axis], s.Hi[axis] = -0.5, float32(n)-0.5
	}
	for r := range padded.H * padded.D {
		line := s.Pix[r*s.Row:][:s.Row]
		load(min(max(r%padded.H-border, 0), size[1]-1), max(min(r/padded.H-margin, size[2]-1), 0), line[border:][:size[0]])
		for k := range border {
			line[k], line[s.Row-1-k] = line[border], line[s.Row-1-border]
		}
	}
	s.taps, s.holed = &cubicTaps, mayHaveHoles && !finite(simd.Dot(s.Pix, s.Pix))
	switch samples, single := any(s.Pix).([]float32); {
	case how == Linear:
		s.taps = &linearTaps
	case how == Spline && single && !s.holed:
		toSpline(&Grid{padded, samples})
		s.taps = &splineTaps
	}
	return s
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// interpolateLines runs a planar affine map, and hands each output row to store with the index of its first pixel.
func (s *source[T]) interpolateLines(w *planar, store func(first int, values []T)) {
	s.row = resized(s.row, w.w+s.Row)
	row, sums := s.row[:w.w], s.row[w.w:]
	for y := range w.h {
		span := w.span(y)
		fillAround(row, span, s.Fill)
		if inner := row[span.lo:span.hi]; len(inner) > 0 {
			u, v := span.x+border, span.y+border
			if single, ok := any(inner).([]float32); ok && w.isShift() {
				shiftRow(single, any(s.Pix).([]float32), any(sums).([]float32), u, v, s.taps)
			} else {
				simd.Resample(inner, s.Pix, s.Row, u, v, w.m[0], w.m[3], s.taps)
			}
			for i := 0; s.holed && i < len(inner); i++ {
				if !finite(inner[i]) {
					inner[i] = s.mended([]float64{span.x + float64(i)*w.m[0], span.y + float64(i)*w.m[3]})
				}
			}
		}
		store(y*w.w, row)
	}
}

// interpolateAt is interpolateLines for any positions.
func (s *source[T]) interpolateAt(positions warp.Positions, store func(first int, values []T)) {
	first := 0
	for at := range positions {
		if s.row = resized(s.row, len(at[0])); s.taps == &linearTaps {
			s.Linear(s.row, at)
		} else {
			s.Cubic(s.row, at, s.taps)
		}
		for i := 0; s.holed && i < len(s.row); i++ {
			if finite(s.row[i]) {
				continue
			}
			p, inside := make([]float64, 0, 3), true
			for axis := 0; axis < 3 && at[axis] != nil; axis++ {
				p, inside = append(p, float64(at[axis][i])), inside && at[axis][i] >= s.Lo[axis] && at[axis][i] < s.Hi[axis]
			}
			if inside {
				s.row[i] = s.mended(p)
			}
		}
		store(first, s.row)
		first += len(s.row)
	}
}

// shiftRow sets dst[i] to src at (x + i, y). All pixels share their weights, so
// this is two filters. sums is scratch for one row of src.
func shiftRow(dst, src, sums []float32, x, y float64, taps *simd.Taps) {
	stride, left := len(sums), int(x)-1
	across, down := simd.Weights(taps, float32(x-math.Floor(x))), simd.Weights(taps, float32(y-math.Floor(y)))
	simd.Filter(sums[:len(dst)+3], src[(int(y)-1)*stride+left:], down[:], stride)
	simd.Filter(dst, sums, across[:], 1)
}

func finite[T simd.Float](v T) bool { return !math.IsNaN(float64(v * 0)) }

// mended returns the value at a position that touches a hole, linearly from its finite neighbours.
func (s *source[T]) mended(p []float64) T {
	strides, nearest := [3]int{1, s.Row, s.Slice}, s.Origin
	for axis, v := range p {
		nearest += int(math.Floor(v+0.5)) * strides[axis]
	}
	if !finite(s.Pix[nearest]) {
		return s.Pix[nearest]
	}
	var sum, total float64
	for corner := range 1 << len(p) {
		index, weight := s.Origin, 1.0
		for axis, v := range p {
			whole := math.Floor(v) + float64(corner>>axis&1)
			index, weight = index+int(whole)*strides[axis], weight*(1-math.Abs(v-whole))
		}
		if value := s.Pix[index]; finite(value) {
			sum, total = sum+weight*float64(value), total+weight
		}
	}
	return T(sum / total)
}
