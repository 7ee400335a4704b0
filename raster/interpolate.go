package raster

import (
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/internal/simd"
)

var (
	linearTaps = simd.Taps{{}, {1, -1}, {0, 1}, {}}
	cubicTaps  = simd.Taps{{0, -0.5, 1, -0.5}, {1, 0, -2.5, 1.5}, {0, 0.5, 2, -1.5}, {0, 0, -0.5, 0.5}}
	splineTaps = simd.Taps{
		{4.0 / 21, -11.0 / 21, 0.5, -1.0 / 6}, {13.0 / 21, 1.0 / 14, -1, 0.5}, {4.0 / 21, 3.0 / 7, 0.5, -0.5}, {0, 1.0 / 42, 0, 1.0 / 6},
	}
	splineFilter = inverseFilter((math.Sqrt(105)-13)/8, 9)
)

// inverseFilter returns taps that turn samples into the coefficients of a spline with the given pole.
func inverseFilter(pole float64, radius int) []float32 {
	return symmetricTaps(radius, func(distance float64) float64 { return math.Pow(pole, distance) })
}

// border is how many times a source's edge is repeated, so that no tap needs a bounds test.
const border = 2

// scratch holds pointers to slices of floats, which are too large to allocate for every frame.
var scratch sync.Pool

// interpolate runs a warp on a source that load yields by rows, and hands each output row to store.
func interpolate[T simd.Float](w *warp, fill T, mayHaveHoles bool, load, store func(y int, row []T)) {
	stride := w.srcW + 2*border
	size := stride * (w.srcH + 2*border)
	buffer, ok := scratch.Get().(*[]T)
	if !ok {
		buffer = new([]T)
	}
	defer scratch.Put(buffer)
	needed := size + stride + w.w
	if w.how == Spline {
		needed += size // for the coefficients
	}
	*buffer = slices.Grow((*buffer)[:0], needed)[:needed]
	src, sums, row, spare := (*buffer)[:size], (*buffer)[size:][:stride], (*buffer)[size+stride:][:w.w], (*buffer)[size+stride+w.w:]
	for y := range w.srcH + 2*border {
		line := src[y*stride:][:stride]
		load(min(max(y-border, 0), w.srcH-1), line[border:][:w.srcW])
		for k := range border {
			line[k], line[stride-1-k] = line[border], line[stride-1-border]
		}
	}
	taps := &cubicTaps
	switch samples, single := any(src).([]float32); {
	case w.how == Linear:
		taps = &linearTaps
	case w.how == Spline && single && (!mayHaveHoles || finite(simd.Dot(src, src))):
		from, to := Plane{stride, size / stride, samples}, Plane{stride, size / stride, any(spare).([]float32)}
		from.Filter(&to, splineFilter, splineFilter)
		src, taps = spare, &splineTaps
	}
	for y := range w.h {
		s := w.span(y)
		fillAround(row, s, fill)
		if inner := row[s.lo:s.hi]; len(inner) > 0 {
			u, v := s.x+border, s.y+border
			if single, ok := any(inner).([]float32); ok && w.isShift() {
				shiftRow(single, any(src).([]float32), any(sums).([]float32), u, v, taps)
			} else {
				simd.Resample(inner, src, stride, u, v, w.m[0], w.m[3], taps)
			}
			if mayHaveHoles && !finite(simd.Dot(inner, inner)) {
				mend(inner, src, stride, u, v, w.m[0], w.m[3])
			}
		}
		store(y, row)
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

// mend redoes the pixels of a row that touched a hole, linearly from their finite neighbours.
func mend[T simd.Float](dst, src []T, stride int, x, y, dx, dy float64) {
	for i := range dst {
		if finite(dst[i]) {
			continue
		}
		u, v := x+float64(i)*dx, y+float64(i)*dy
		if dst[i] = src[int(v+0.5)*stride+int(u+0.5)]; !finite(dst[i]) {
			continue
		}
		var sum, total float64
		for corner := range 4 {
			column, row := int(u)+corner%2, int(v)+corner/2
			if value := src[row*stride+column]; finite(value) {
				weight := (1 - math.Abs(u-float64(column))) * (1 - math.Abs(v-float64(row)))
				sum, total = sum+weight*float64(value), total+weight
			}
		}
		dst[i] = T(sum / total)
	}
}

// interpolateWide warps samples that single precision would round.
func (w *warp) interpolateWide(dst, src []byte, t Type, fill float64) {
	load := func(y int, row []float64) {
		for x := range row {
			row[x] = t.Get(src[(y*w.srcW+x)*t.Size():])
		}
	}
	store := func(y int, row []float64) {
		for x, v := range row {
			t.Put(dst[(y*w.w+x)*t.Size():], v)
		}
	}
	interpolate(w, fill, t.IsFloat(), load, store)
}
