package raster

import (
	"image"
	"image/color"
	"math"

	"github.com/congeal/congeal/group"
)

// An Interpolation is how values between pixels are found.
type Interpolation string

// The interpolations. The empty one means Cubic.
const (
	Nearest Interpolation = "nearest" // copies samples, so labels keep their values
	Linear  Interpolation = "linear"  // never overshoots, but blurs
	Cubic   Interpolation = "cubic"   // Catmull-Rom
	// Spline keeps the most detail, and rings a little further from an edge. It is the cubic
	// O-MOMS of Blu, Thévenaz and Unser. Planes with NaN, or that need double precision, get Cubic.
	Spline Interpolation = "spline"
)

// Resample sets dst(x) = src(t x), and fill where t x is outside src, which
// reaches half a pixel past its outer centres. The result is NaN only where the
// nearest pixel is: holes do not grow.
func Resample(dst, src *Plane, t group.Transform, how Interpolation, fill float32) {
	w := newWarp(t, src.W, src.H, dst.W, dst.H, how)
	if w.how != Nearest {
		interpolate(w, fill, true, func(y int, row []float32) { copy(row, src.Row(y)) }, func(y int, row []float32) { copy(dst.Row(y), row) })
		return
	}
	for y := range dst.H {
		row, s := dst.Row(y), w.span(y)
		fillAround(row, s, fill)
		for i := range s.hi - s.lo {
			row[s.lo+i] = src.Pix[w.nearest(s, i)]
		}
	}
}

// Warp returns the width x height image whose every plane is m(t x), as [Resample]
// defines it. Values are rounded and clamped to the type. Nearest keeps Indexed.
func (m *Image) Warp(t group.Transform, width, height int, how Interpolation, fill float64) *Image {
	w := newWarp(t, m.W, m.H, width, height, how)
	if m.Indexed != nil && how == Nearest {
		return FromPaletted(w.copyIndices(m.Indexed, fill))
	}
	l := m.Layout
	l.W, l.H = width, height
	out, size := NewImage(l), m.Type.Size()
	for p := range m.Planes() {
		dst, src := out.PlaneBytes(p), m.PlaneBytes(p)
		switch {
		case w.how == Nearest:
			blank := make([]byte, size)
			m.Type.Put(blank, fill)
			w.copySamples(dst, src, m.W, blank)
		case size <= 2 || m.Type == Float32:
			interpolate(w, float32(fill), m.Type.IsFloat(),
				func(y int, row []float32) { decode(row, src[y*m.W*size:], m.Type) },
				func(y int, row []float32) { encode(dst[y*width*size:], row, m.Type) })
		default:
			w.interpolateWide(dst, src, m.Type, fill)
		}
	}
	return out
}

// A warp maps a grid of output pixels into a source.
type warp struct {
	m          [6]float64
	srcW, srcH int
	w, h       int
	how        Interpolation
}

func newWarp(t group.Transform, srcW, srcH, w, h int, how Interpolation) *warp {
	whole := true
	for _, v := range t.Entries() {
		whole = whole && v == math.Round(v)
	}
	if whole { // every output pixel falls on a centre
		how = Nearest
	}
	return &warp{m: t.Entries(), srcW: srcW, srcH: srcH, w: w, h: h, how: how}
}

func (w *warp) isShift() bool { return w.m[0] == 1 && w.m[1] == 0 && w.m[3] == 0 && w.m[4] == 1 }

// A span is the pixels [lo, hi) of an output row that fall in the source; pixel lo falls at (x, y).
type span struct {
	lo, hi int
	x, y   float64
}

func (w *warp) span(row int) span {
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
func (w *warp) nearestPixel(s span, i int) (x, y int) {
	return min(int(s.x+w.m[0]*float64(i)+0.5), w.srcW-1), min(int(s.y+w.m[3]*float64(i)+0.5), w.srcH-1)
}

// nearest is nearestPixel as an index into a plane.
func (w *warp) nearest(s span, i int) int {
	x, y := w.nearestPixel(s, i)
	return y*w.srcW + x
}

func fillAround[T any](row []T, s span, fill T) {
	for _, outside := range [2][]T{row[:s.lo], row[s.hi:]} {
		for i := range outside {
			outside[i] = fill
		}
	}
}

// copySamples warps a plane of samples the size of blank, whose rows are stride samples apart.
func (w *warp) copySamples(dst, src []byte, stride int, blank []byte) {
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
			switch size {
			case 1:
				row[i] = from[0]
			case 2:
				le.PutUint16(row[2*i:], le.Uint16(from))
			case 4:
				le.PutUint32(row[4*i:], le.Uint32(from))
			default:
				le.PutUint64(row[8*i:], le.Uint64(from))
			}
		}
	}
}

// copyIndices warps a palette image. A fill of 0 is index 0, the background of
// a label image; any other is the entry nearest to that grey level.
func (w *warp) copyIndices(src *image.Paletted, fill float64) *image.Paletted {
	blank := []byte{0}
	if Uint8.Put(blank, fill); blank[0] != 0 {
		blank[0] = byte(src.Palette.Index(color.Gray{Y: blank[0]}))
	}
	dst := image.NewPaletted(image.Rect(0, 0, w.w, w.h), src.Palette)
	w.copySamples(dst.Pix, src.Pix, src.Stride, blank)
	return dst
}
