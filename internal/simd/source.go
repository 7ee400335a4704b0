package simd

import "math"

//go:generate go run -C _asm ./source

// Positions are the x, y and z of some points. The third is nil in a plane.
type Positions = [3][]float32

// A Source is a plane or a volume to interpolate. Sample (x, y, z) is Pix[Origin + x + y*Row + z*Slice].
type Source[T Float] struct {
	Pix                []T
	Origin, Row, Slice int
	// A position outside [Lo, Hi), or NaN, gives Fill. All neighbours of one inside must lie in Pix.
	Lo, Hi [3]float32
	Fill   T
	// Margin widens those bounds. A position in it gives the value at the nearest one inside.
	Margin float32
}

// Linear sets dst[i] to the linear blend of the samples around position i. dst must not overlap the positions.
func (s *Source[T]) Linear(dst []T, at Positions) {
	if !s.vector(dst, at, nil) {
		s.sampleGo(dst, at, nil)
	}
}

// Cubic is [Source.Linear] with four samples along each axis, weighed by taps.
func (s *Source[T]) Cubic(dst []T, at Positions, taps *Taps) {
	if !s.vector(dst, at, taps) {
		s.sampleGo(dst, at, taps)
	}
}

// window returns the index of the first sample that position (0, 0, 0) reads, and how many it reads along an axis.
func (s *Source[T]) window(dim int, taps *Taps) (first, width int) {
	if taps == nil {
		return s.Origin, 2
	}
	return s.Origin - 1 - s.Row - (dim-2)*s.Slice, 4
}

// vector runs the assembly, if that can do the job.
func (s *Source[T]) vector(dst []T, at Positions, taps *Taps) bool {
	single, ok := any(s).(*Source[float32])
	if !ok || !useAVX2 || len(dst) < 8 || len(s.Pix) > math.MaxInt32 {
		return false
	}
	n, dim := len(dst), dimOf(at)
	first, width := s.window(dim, taps)
	lowest, highest := first, first
	for axis, stride := range []int{1, s.Row, s.Slice}[:dim] {
		_ = at[axis][n-1]
		lowest += stride * int(math.Floor(float64(s.Lo[axis])))
		highest += stride * (int(math.Ceil(float64(max(s.Hi[axis], s.Lo[axis])))) + width - 2)
		if !(s.Lo[axis] < s.Hi[axis]) {
			return false
		}
	}
	if lowest < 0 || highest >= len(s.Pix) {
		return false
	}
	box := [13]float32{12: single.Fill}
	for axis := range dim {
		box[axis], box[3+axis], box[6+axis], box[9+axis] = s.Lo[axis]-s.Margin, s.Hi[axis]+s.Margin, s.Lo[axis], s.last(axis)
	}
	out, src, xs, ys, weights := &any(dst).([]float32)[0], &single.Pix[0], &at[0][0], &at[1][0], (*[4][4]float32)(taps)
	switch {
	case dim == 2 && taps == nil:
		linear2AVX2(out, src, xs, ys, nil, first, n, s.Row, 0, &box, nil)
	case dim == 2:
		cubic2AVX2(out, src, xs, ys, nil, first, n, s.Row, 0, &box, weights)
	case taps == nil:
		linear3AVX2(out, src, xs, ys, &at[2][0], first, n, s.Row, s.Slice, &box, nil)
	default:
		cubic3AVX2(out, src, xs, ys, &at[2][0], first, n, s.Row, s.Slice, &box, weights)
	}
	return true
}

// last returns the greatest position that is inside.
func (s *Source[T]) last(axis int) float32 { return math.Nextafter32(s.Hi[axis], s.Lo[axis]) }

func dimOf(at Positions) int {
	if at[2] == nil {
		return 2
	}
	return 3
}

func (s *Source[T]) sampleGo(dst []T, at Positions, taps *Taps) {
	dim := dimOf(at)
	first, width := s.window(dim, taps)
	strides, deep := [3]int{1, s.Row, s.Slice}, 1+(dim-2)*(width-1)
	last := [3]float32{s.last(0), s.last(1), s.last(2)}
points:
	for i := range dst {
		index, weights := first, [3][4]T{2: {1}}
		for axis := range dim {
			p := at[axis][i]
			if !(p >= s.Lo[axis]-s.Margin && p < s.Hi[axis]+s.Margin && s.Lo[axis] < s.Hi[axis]) {
				dst[i] = s.Fill
				continue points
			}
			p = min(max(p, s.Lo[axis]), last[axis])
			whole := math.Floor(float64(p))
			f := T(float64(p) - whole)
			if index += int(whole) * strides[axis]; taps == nil {
				weights[axis] = [4]T{1 - f, f}
			} else {
				weights[axis] = Weights(taps, f)
			}
		}
		var sum T
		for z, wz := range weights[2][:deep] {
			for y, wy := range weights[1][:width] {
				var across T
				for x, v := range s.Pix[index+z*s.Slice+y*s.Row:][:width] {
					across += weights[0][x] * v
				}
				sum += wz * wy * across
			}
		}
		dst[i] = sum
	}
}
