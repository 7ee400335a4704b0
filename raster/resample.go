package raster

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"iter"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/warp"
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

// A Geometry is the size of an image, and where it lies.
type Geometry struct {
	W, H int
	D    int // the slices; 0 if they do not matter, as for a planar transform
	// ToWorld is as [Image.ToWorld].
	ToWorld group.Transform
}

// Geometry returns that of the image. D is 0 if there is one slice.
func (m *Image) Geometry() Geometry {
	if m.Slices == 1 {
		return Geometry{W: m.W, H: m.H}
	}
	return Geometry{m.W, m.H, m.Slices, m.ToWorld}
}

// Size returns the voxels along x, y and z, with at least one slice.
func (g Geometry) Size() [3]int { return [3]int{g.W, g.H, max(g.D, 1)} }

// String returns the size, as in "640 x 480".
func (g Geometry) String() string {
	if g.D > 0 {
		return fmt.Sprintf("%d x %d x %d", g.W, g.H, g.D)
	}
	return fmt.Sprintf("%d x %d", g.W, g.H)
}

// Resample sets dst(x) = src(t x), and fill where t x is outside src, which
// reaches half a pixel past its outer centres. The result is NaN only where the
// nearest pixel is: holes do not grow.
func Resample(dst, src *Plane, t group.Transform, how Interpolation, fill float32) {
	ResampleGrid(dst.Grid(), src.Grid(), warp.Transform{Matrix: t}, how, fill)
}

// ResampleGrid is [Resample] in two or three dimensions, through any warp. A planar transform moves every slice alike.
func ResampleGrid(dst, src *Grid, t warp.Transform, how Interpolation, fill float32) {
	r := newResampling(t, false, src.Size(), dst.Size(), how)
	in, out := len(src.Pix)/r.parts(), len(dst.Pix)/r.parts()
	for part := range r.parts() {
		from, to := src.Pix[part*in:][:in], dst.Pix[part*out:][:out]
		if r.how != Nearest {
			load := func(y, z int, row []float32) { copy(row, from[(z*src.H+y)*src.W:]) }
			interpolate(r, fill, true, load, func(first int, values []float32) { copy(to[first:], values) })
			continue
		}
		for i, at := range r.nearest(src.W, src.W*src.H) {
			if to[i] = fill; at >= 0 {
				to[i] = from[at]
			}
		}
	}
}

// Warp returns the width x height image whose every plane is m(t x), as [Resample]
// defines it. Values are rounded and clamped to the type. Nearest keeps Indexed.
func (m *Image) Warp(t group.Transform, width, height int, how Interpolation, fill float64) *Image {
	return m.Pull(warp.Transform{Matrix: t}, Geometry{W: width, H: height}, how, fill)
}

// Pull is [Image.Warp] in two or three dimensions, through any warp: from an item to the common frame.
// Where to has no slices or no place in the world, the result keeps m's.
func (m *Image) Pull(t warp.Transform, to Geometry, how Interpolation, fill float64) *Image {
	return m.resample(t, false, to, how, fill)
}

// Push is [Image.Pull] through the inverse of t: from the common frame to an item.
func (m *Image) Push(t warp.Transform, to Geometry, how Interpolation, fill float64) *Image {
	return m.resample(t, true, to, how, fill)
}

func (m *Image) resample(t warp.Transform, inverse bool, to Geometry, how Interpolation, fill float64) *Image {
	l := m.Layout
	l.W, l.H, l.Slices = to.W, to.H, cmp.Or(to.D, m.Slices)
	r := newResampling(t, inverse, [3]int{m.W, m.H, m.Slices}, [3]int{l.W, l.H, l.Slices}, how)
	if m.Indexed != nil && how == Nearest && l.Slices == 1 {
		return FromPaletted(r.copyIndices(m.Indexed, fill))
	}
	out, size := NewImage(l), m.Type.Size()
	out.ToWorld = cmp.Or(to.ToWorld, m.ToWorld)
	// The slices of one channel are a whole set of channels apart.
	in, plane := m.W*m.H*m.Channels, l.W*l.H
	for p := range r.parts() * m.Channels {
		src := m.Data[p*m.W*m.H*size:]
		row := func(y, z int) []byte { return src[(z*in+y*m.W)*size:] }
		place := func(i int) []byte { return out.Data[((p+i/plane*m.Channels)*plane+i%plane)*size:] }
		switch {
		case r.how == Nearest:
			blank := make([]byte, size)
			m.Type.Put(blank, fill)
			r.copySamples(place, src, m.W, in, blank)
		case size <= 2 || m.Type == Float32:
			interpolate(r, float32(fill), m.Type.IsFloat(),
				func(y, z int, values []float32) { decode(values, row(y, z), m.Type) },
				func(first int, values []float32) { encode(place(first), values, m.Type) })
		default: // single precision would round these
			interpolate(r, fill, m.Type.IsFloat(),
				func(y, z int, values []float64) {
					for x, from := 0, row(y, z); x < len(values); x++ {
						values[x] = m.Type.Get(from[x*size:])
					}
				},
				func(first int, values []float64) {
					for x, to := 0, place(first); x < len(values); x++ {
						m.Type.Put(to[x*size:], values[x])
					}
				})
		}
	}
	return out
}

// A resampling says where the voxels of an output fall in a source.
type resampling struct {
	how       Interpolation
	from, to  [3]int // the depths are 0 if each slice is done alone
	slices    int
	positions warp.Positions
	lines     *planar // the same map, if it is planar and affine
}

func newResampling(t warp.Transform, inverse bool, from, to [3]int, how Interpolation) *resampling {
	r := &resampling{how: how, from: from, to: to, slices: from[2]}
	dim := t.Dim()
	if from[2] != to[2] {
		dim = 3
	}
	if inverse && t.Field == nil {
		t.Matrix, inverse = t.Matrix.Inverse(), false
	}
	if r.positions = t.Forward(dim, to); inverse {
		r.positions = t.Backward(dim, to)
	}
	if dim == 2 {
		r.from[2], r.to[2] = 0, 0
	}
	if dim == 2 && t.Field == nil && t.Matrix.IsAffine() {
		if r.lines = (&planar{t.Matrix.Entries(), from[0], from[1], to[0], to[1]}); r.lines.isWhole() {
			r.how = Nearest
		}
	}
	return r
}

// parts returns how many times the map is run for one channel.
func (r *resampling) parts() int { return r.slices / max(r.from[2], 1) }

func interpolate[T simd.Float](r *resampling, fill T, mayHaveHoles bool, load func(y, z int, row []T), store func(first int, values []T)) {
	s := newSource(r.from, r.how, fill, mayHaveHoles, load)
	defer sources.Put(s)
	if r.lines != nil {
		s.interpolateLines(r.lines, store)
	} else {
		s.interpolateAt(r.positions, store)
	}
}

// nearest yields the index of each output voxel and of the source's that is nearest, or -1 outside.
func (r *resampling) nearest(row, slice int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		done, strides := 0, [3]int{1, row, slice}
		for at := range r.positions {
			for i := range at[0] {
				index := 0
				for axis := 0; axis < 3 && at[axis] != nil && index >= 0; axis++ {
					if p := float64(at[axis][i]) + 0.5; p >= 0 && p < float64(r.from[axis]) {
						index += int(p) * strides[axis]
					} else {
						index = -1
					}
				}
				if !yield(done+i, index) {
					return
				}
			}
			done += len(at[0])
		}
	}
}

// copySamples copies samples the size of blank. place finds an output voxel, and row and slice are the source's strides.
func (r *resampling) copySamples(place func(i int) []byte, src []byte, row, slice int, blank []byte) {
	if r.lines != nil {
		r.lines.copySamples(place(0), src, row, blank)
		return
	}
	var dst []byte
	size, plane := len(blank), r.to[0]*r.to[1]
	for i, at := range r.nearest(row, slice) {
		if len(dst) == 0 {
			dst = place(i)[:plane*size]
		}
		from := blank
		if at >= 0 {
			from = src[at*size:]
		}
		copySample(dst, from, size)
		dst = dst[size:]
	}
}

func copySample(dst, src []byte, size int) {
	switch size {
	case 1:
		dst[0] = src[0]
	case 2:
		le.PutUint16(dst, le.Uint16(src))
	case 4:
		le.PutUint32(dst, le.Uint32(src))
	default:
		le.PutUint64(dst, le.Uint64(src))
	}
}

// copyIndices warps a palette image. A fill of 0 is index 0, the background of
// a label image; any other is the entry nearest to that grey level.
func (r *resampling) copyIndices(src *image.Paletted, fill float64) *image.Paletted {
	blank := []byte{0}
	if Uint8.Put(blank, fill); blank[0] != 0 {
		blank[0] = byte(src.Palette.Index(color.Gray{Y: blank[0]}))
	}
	dst := image.NewPaletted(image.Rect(0, 0, r.to[0], r.to[1]), src.Palette)
	r.copySamples(func(int) []byte { return dst.Pix }, src.Pix, src.Stride, 0, blank)
	return dst
}
