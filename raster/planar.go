package raster

import (
	"math"
	"slices"
)

// A planar is an affine map from a plane of output pixels into a source. Rows fall on lines,
// which is faster and more precise than any positions.
type planar struct {
	m          [6]float64
	srcW, srcH int
	w, h       int
}

// isWhole reports whether every output pixel falls on a centre.
func (w *planar) isWhole() bool {
	return !slices.ContainsFunc(w.m[:], func(v float64) bool { return v != math.Round(v) })
}

func (w *planar) isShift() bool { return w.m[0] == 1 && w.m[1] == 0 && w.m[3] == 0 && w.m[4] == 1 }

// A span is the pixels [lo, hi) of an output row that fall in the source; pixel lo falls at (x, y).
type span struct {
	lo, hi int
	x, y   float64
}

func (w *planar) span(row int) span {
	x, y := w.m[1]*float64(row)+w.m[2], w.m[4]*float64(row)+w.m[5]
	lo, hi := 0.0, float64(w.w)
	for _, axis := range [2][3]float64{{x, w.m[0], float64(w.srcW)}, {y, w.m[3], float64(w.srcH)}} {
		if start, step, size := axis[0], axis[1], axis[2]; step != 0 {
			a, b := (-0.5-start)/step, (size-0.5-start)/step
			lo, hi = max(lo, math.Floor(min(a, b))), min(hi, math.Floor(max(a, b))+2)
		}
	}
	if !(lo < hi) {
		return span{}
	}
	// The bounds above are generous; the ends are settled by the test that keeps reads in range.
	inside := func(i int) bool {
		u, v := x+w.m[0]*float64(i), y+w.m[3]*float64(i)
		return u >= -0.5 && u < float64(w.srcW)-0.5 && v >= -0.5 && v < float64(w.srcH)-0.5
	}
	s := span{lo: int(lo), hi: int(hi)}
	for s.lo < s.hi && !inside(s.lo) {
		s.lo++
	}
	for s.lo < s.hi && !inside(s.hi-1) {
		s.hi--
	}
	s.x, s.y = x+w.m[0]*float64(s.lo), y+w.m[3]*float64(s.lo)
	return s
}

// nearestPixel returns the source pixel under pixel lo+i of a span.
func (w *planar) nearestPixel(s span, i int) (x, y int) {
	return min(int(s.x+w.m[0]*float64(i)+0.5), w.srcW-1), min(int(s.y+w.m[3]*float64(i)+0.5), w.srcH-1)
}

func fillAround[T any](row []T, s span, fill T) {
	for _, outside := range [2][]T{row[:s.lo], row[s.hi:]} {
		for i := range outside {
			outside[i] = fill
		}
	}
}

// copySamples warps a plane of samples the size of blank, whose rows are stride samples apart.
func (w *planar) copySamples(dst, src []byte, stride int, blank []byte) {
	size := len(blank)
	for y := range w.h {
		row, s := dst[y*w.w*size:][:w.w*size], w.span(y)
		for _, outside := range [2][]byte{row[:s.lo*size], row[s.hi*size:]} {
			for done := copy(outside, blank); done < len(outside); done *= 2 {
				copy(outside[done:], outside[:done])
			}
		}
		row = row[s.lo*size : s.hi*size]
		for i := range s.hi - s.lo {
			u, v := w.nearestPixel(s, i)
			from := src[(v*stride+u)*size:]
			if w.isShift() {
				copy(row, from)
				break
			}
			copySample(row[i*size:], from, size)
		}
	}
}
