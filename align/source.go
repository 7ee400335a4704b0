package align

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// cacheBytes is the most that a collection may take to be kept in memory between rounds.
const cacheBytes = 160 << 20

// brightness is the channel that stands for [raster.Image.Gray].
const brightness = -1

var nan = float32(math.NaN())

// A source turns items into the planes that are aligned.
type source struct {
	Channel int
	Mask    *raster.Plane

	cache []atomic.Pointer[raster.Image] // nil when items are read afresh
}

// image returns item i, or nil if it is unreadable and to be skipped.
func (s *source) image(items item.Collection, i int) (*raster.Image, error) {
	if s.cache != nil && s.cache[i].Load() != nil {
		return s.cache[i].Load(), nil
	}
	m, err := item.Image(items, i)
	switch {
	case errors.Is(err, item.ErrSkipped):
		return nil, nil
	case err != nil:
		return nil, err
	case s.Channel >= m.Channels:
		return nil, fmt.Errorf("%s has no channel %d: it has %d, counted from 0", items.Name(i), s.Channel, m.Channels)
	case s.Mask != nil && (s.Mask.W != m.W || s.Mask.H != m.H):
		return nil, fmt.Errorf("%s is %d x %d pixels, but the mask is %d x %d", items.Name(i), m.W, m.H, s.Mask.W, s.Mask.H)
	}
	if s.cache != nil && len(m.Data) <= cacheBytes/len(s.cache) {
		s.cache[i].Store(m)
	}
	return m, nil
}

// read returns the plane to align in dst, which may be nil, and whether any of it may be NaN.
func (s *source) read(dst *raster.Plane, m *raster.Image) (_ *raster.Plane, holed bool) {
	dst = raster.Reuse(dst, m.W, m.H)
	if s.Channel == brightness {
		m.ReadGray(dst)
	} else {
		m.ReadChannel(dst, s.Channel)
	}
	if m.Alpha && s.Channel == brightness {
		layOnGray(dst, m)
	}
	if m.Type.IsFloat() {
		const exponent = 0xff << 23
		for i, v := range dst.Pix {
			if math.Float32bits(v)&exponent == exponent {
				dst.Pix[i], holed = nan, true
			}
		}
	}
	if s.Mask != nil {
		for i, v := range s.Mask.Pix {
			if v == 0 || v != v {
				dst.Pix[i], holed = nan, true
			}
		}
	}
	return dst, holed
}

// layOnGray composites p over mid-grey, against which both black and white cut-outs show.
func layOnGray(p *raster.Plane, m *raster.Image) {
	opaque := float32(1)
	if _, hi := m.Type.Range(); !m.Type.IsFloat() {
		opaque = float32(hi)
	}
	for i, alpha := range m.Channel(m.Channels - 1).Pix {
		p.Pix[i] = opaque/2 + (p.Pix[i]-opaque/2)*(alpha/opaque)
	}
}
