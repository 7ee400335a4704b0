package align

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

// cacheBytes is the most that a collection may take to be kept in memory between rounds.
const cacheBytes = 160 << 20

// brightness is the channel that stands for [raster.Image.Gray].
const brightness = -1

var nan = float32(math.NaN())

// A source turns items into the images that are aligned.
type source struct {
	Channel int
	Mask    *raster.Plane
	Volumes bool // slices are kept apart, not averaged
	// Grounded says that the items are objects on a plain ground, which goes on beyond their edges.
	Grounded bool
	// Ink, unless nil, reads each item as ink on paper that may be shaded.
	Ink        *figure.Style
	LineOffset float64
	Stripes    register.Stripes
	// Camera, unless nil, is taken out of the items that have the extent Sensor.
	Camera *register.Camera
	Sensor raster.Extent

	cache []atomic.Pointer[raster.Image] // nil when items are read afresh
}

// A look is what the first reading of an item found out, which later ones need not find again.
type look struct {
	register.Tone
	Spikes register.Band // set if the item has spikes, which must be cut each time that it is read
}

var images = sync.Pool{New: func() any { return new(register.Image) }}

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
	case s.Volumes && m.Slices == 1:
		return nil, fmt.Errorf("%s is a single plane, but the other items are volumes", items.Name(i))
	}
	if s.cache != nil && len(m.Data) <= cacheBytes/len(s.cache) {
		s.cache[i].Store(m)
	}
	return m, nil
}

// geometry returns that of an item as it is aligned.
func (s *source) geometry(m *raster.Image) raster.Geometry {
	if s.Volumes {
		return m.Geometry()
	}
	return raster.Geometry{W: m.W, H: m.H}
}

// load makes im the item m, reusing its storage. A look that is still blank is found, and any other is used.
func (s *source) load(im *register.Image, m *raster.Image, l *look) {
	g := im.Reset(extentOf(s.geometry(m)), 0)
	im.Holed = s.read(g, m, s.Channel)
	first, ground := l.Blank(), nan
	if first && s.Grounded {
		ground, _ = groundOf(g.Slice(0))
	} else if first && s.Ink == nil {
		l.Spikes = register.BandOf(g.Pix)
	}
	if s.Ink != nil {
		s.Ink.SeparatePlane(g.Slice(0))
		im.Holed, ground = false, 0
	}
	if !l.Spikes.CutSpikes(&raster.Plane{W: g.W, H: g.H * g.D, Pix: g.Pix}, im.Holed) {
		l.Spikes = register.Band{}
	}
	if s.Ink == nil {
		s.hidePadding(im, m)
	}
	for z := range g.D {
		s.Stripes.Remove(g.Slice(z))
	}
	if s.Mask != nil {
		im.Holed = true
		for slice := range slices.Chunk(g.Pix, g.W*g.H) {
			for i, v := range s.Mask.Pix {
				if v == 0 || v != v {
					slice[i] = nan
				}
			}
		}
	}
	if s.Camera != nil && g.Extent == s.Sensor {
		if first { // a blank item would show the camera's negative
			if im.Standardise(); im.Blank() {
				return
			}
		}
		s.Camera.Clean(im)
	}
	if first {
		im.Standardise()
		l.Tone, l.Ground = im.Tone, ground
	}
	im.Tone = l.Tone
}

// read fills g with a channel of m, and reports whether any of it is missing.
func (s *source) read(g *raster.Grid, m *raster.Image, channel int) (holed bool) {
	for z := range g.D {
		dst, from := g.Slice(z), m
		if s.Volumes {
			from = m.Slice(z)
		}
		if channel == brightness {
			from.ReadGray(dst)
		} else {
			from.ReadChannel(dst, channel)
		}
		if m.Alpha && channel == brightness {
			layOnGray(dst, from)
		}
		if s.LineOffset != 0 {
			dst.ShiftOddRows(s.LineOffset)
		}
	}
	if m.Type.IsFloat() {
		const exponent = 0xff << 23
		for i, v := range g.Pix {
			if math.Float32bits(v)&exponent == exponent {
				g.Pix[i], holed = nan, true
			}
		}
	}
	return holed
}

// focusOf returns the slice, with a fraction, about which the contrast of an item's slices is centred. It is 0 for a plane.
func (s *source) focusOf(m *raster.Image) (focus float64) {
	if m.Slices == 1 {
		return 0
	}
	var total float64
	for z := range m.Slices {
		slice := raster.NewGrid(raster.NewExtent(m.W, m.H, 1))
		s.read(slice, m.Slice(z), s.Channel)
		im := register.NewImage(slice)
		if variance := 1 / float64(im.Gain*im.Gain); !im.Blank() {
			focus, total = focus+float64(z)*variance, total+variance
		}
	}
	return focus / max(total, math.SmallestNonzeroFloat64)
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

// groundOf returns the commonest of the values in p's corners, and the share of its border that has that value.
func groundOf(p *raster.Plane) (ground float32, share float64) {
	last := len(p.Pix) - 1
	for _, corner := range [4]float32{p.Pix[0], p.Pix[last], p.Pix[p.W-1], p.Pix[last-p.W+1]} {
		same := 0
		count := func(v float32) {
			if v == corner {
				same++
			}
		}
		for x := range p.W {
			count(p.Pix[x])
			count(p.Pix[last-x])
		}
		for y := range p.H {
			count(p.Pix[y*p.W])
			count(p.Pix[y*p.W+p.W-1])
		}
		if part := float64(same) / float64(2*(p.W+p.H)); part > share {
			ground, share = corner, part
		}
		if share > 0.5 {
			break
		}
	}
	return ground, share
}
