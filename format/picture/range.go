package picture

import (
	"math"

	"github.com/congeal/congeal/raster"
)

// A Range is the span of the finite samples of some images, from which they are
// brought to 8 bits alike. The zero value has seen none.
type Range struct {
	lo, hi float32
	seen   bool
}

// Include widens the range to hold the samples of m. Images of 8 bits need none.
func (r *Range) Include(m *raster.Image) {
	if m.Type == raster.Uint8 {
		return
	}
	for p := range m.Planes() {
		if isAlpha(m, p) {
			continue
		}
		for _, v := range m.Plane(p).Pix {
			if v-v != 0 { // NaN or infinite
				continue
			}
			if !r.seen {
				*r = Range{v, v, true}
			}
			r.lo, r.hi = min(r.lo, v), max(r.hi, v)
		}
	}
}

func isAlpha(m *raster.Image, plane int) bool { return m.Alpha && plane%m.Channels == m.Channels-1 }

// ends returns the values to show as black and white: 0 to 1 or 0 to 255 when the samples
// fill one of those but for a little overshoot, and otherwise the least and greatest.
func (r Range) ends() (black, white float32) {
	for _, top := range []float32{1, 255} {
		if r.lo >= -top/8 && r.hi <= top+top/8 && r.hi > top/4 {
			return 0, top
		}
	}
	return r.lo, r.hi
}

// Eight returns m with 8-bit samples. An image that has them is returned as it is.
func (r Range) Eight(m *raster.Image) *raster.Image {
	if m.Type == raster.Uint8 {
		return m
	}
	layout := m.Layout
	layout.Type = raster.Uint8
	eight := raster.NewImage(layout)
	for p := range m.Planes() {
		black, white := r.ends()
		if _, top := m.Type.Range(); isAlpha(m, p) {
			if black, white = 0, float32(top); math.IsInf(top, 1) {
				white = r.opaque()
			}
		}
		plane := m.Plane(p)
		for i, v := range plane.Pix {
			plane.Pix[i] = (v - black) / (white - black) * 255
		}
		eight.SetPlane(p, plane)
	}
	return eight
}

// opaque returns the alpha of an opaque float pixel, which is on the scale of the colours.
func (r Range) opaque() float32 {
	if black, white := r.ends(); black == 0 && white == 255 {
		return white
	}
	return 1
}

// eightBits returns one image with 8-bit samples.
func eightBits(m *raster.Image) *raster.Image {
	var r Range
	r.Include(m)
	return r.Eight(m)
}
