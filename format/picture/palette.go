package picture

import (
	"cmp"
	"image"
	"image/color"
	"slices"
	"sync/atomic"

	"github.com/congeal/congeal/raster"
)

const (
	paletteSize    = 256
	paletteSamples = 1 << 16
	cellBits       = 6 // colours that agree in these top bits share their nearest entry
)

// A quantiser maps 8-bit images to one palette.
type quantiser struct {
	palette color.Palette
	exact   map[[3]byte]byte // the index of each colour, if the images have few enough
	nearest []atomic.Uint32  // otherwise 1 + the index for each cell of colours, found when first wanted
}

func newQuantiser(frames []*raster.Image) *quantiser {
	q := new(quantiser)
	if !slices.ContainsFunc(frames, func(m *raster.Image) bool { return m.RGB }) {
		for v := range paletteSize {
			q.add([3]byte{byte(v), byte(v), byte(v)})
		}
		return q
	}
	if !q.takeAll(frames) {
		q.palette, q.exact, q.nearest = nil, nil, make([]atomic.Uint32, 1<<(3*cellBits))
		for _, b := range splitColours(sampleColours(frames)) {
			q.add(b.mean)
		}
	}
	return q
}

func (q *quantiser) add(c [3]byte) { q.palette = append(q.palette, color.RGBA{c[0], c[1], c[2], 255}) }

func colourPlanes(m *raster.Image) (r, g, b []byte) {
	return colourPlane(m, 0), colourPlane(m, 1), colourPlane(m, 2)
}

// takeAll gives every colour an entry, and reports whether there was room.
func (q *quantiser) takeAll(frames []*raster.Image) bool {
	q.exact = map[[3]byte]byte{}
	for _, m := range frames {
		r, g, b := colourPlanes(m)
		for i := range r {
			c := [3]byte{r[i], g[i], b[i]}
			if _, known := q.exact[c]; known {
				continue
			}
			if len(q.palette) == paletteSize {
				return false
			}
			q.exact[c] = byte(len(q.palette))
			q.add(c)
		}
	}
	return true
}

func sampleColours(frames []*raster.Image) (colours [][3]byte) {
	pixels := frames[0].W * frames[0].H
	total := pixels * len(frames)
	step := total/paletteSamples | 1
	for at := 0; at < total; at += step {
		r, g, b := colourPlanes(frames[at/pixels])
		colours = append(colours, [3]byte{r[at%pixels], g[at%pixels], b[at%pixels]})
	}
	return colours
}

// A box is a cluster of colours, and the channel along which they spread most.
type box struct {
	colours [][3]byte
	mean    [3]byte
	channel int
	cut     float64 // the exact mean of that channel
	spread  float64 // its sum of squared deviations
}

func newBox(colours [][3]byte) box {
	b, n := box{colours: colours}, float64(len(colours))
	for c := range 3 {
		var sum, squares float64
		for _, colour := range colours {
			v := float64(colour[c])
			sum, squares = sum+v, squares+v*v
		}
		b.mean[c] = byte(sum/n + 0.5)
		if spread := squares - sum*sum/n; spread > b.spread {
			b.channel, b.cut, b.spread = c, sum/n, spread
		}
	}
	return b
}

// splitColours makes clusters by cutting the most spread one at its mean, again and again.
func splitColours(colours [][3]byte) []box {
	boxes := []box{newBox(colours)}
	for len(boxes) < paletteSize {
		slices.SortStableFunc(boxes, func(a, b box) int { return cmp.Compare(b.spread, a.spread) })
		widest, below := boxes[0], 0
		if widest.spread < 0.25 { // all are one colour
			break
		}
		for i, c := range widest.colours {
			if float64(c[widest.channel]) < widest.cut {
				widest.colours[i], widest.colours[below] = widest.colours[below], c
				below++
			}
		}
		boxes[0] = newBox(widest.colours[:below])
		boxes = append(boxes, newBox(widest.colours[below:]))
	}
	return boxes
}

// dither returns an offset from -3 to 3 that is spread evenly over the plane, by the R2 sequence.
// Unlike diffused error, it stands still from frame to frame.
func dither(x, y int) int32 { return int32(uint16(49471*x+37345*y))*7>>16 - 3 }

func (q *quantiser) apply(m *raster.Image) *image.Paletted {
	out := image.NewPaletted(image.Rect(0, 0, m.W, m.H), q.palette)
	r, g, b := colourPlanes(m)
	switch {
	case q.nearest != nil:
		for i := range out.Pix {
			d := dither(i%m.W, i/m.W)
			out.Pix[i] = q.index(clamp(int32(r[i])+d), clamp(int32(g[i])+d), clamp(int32(b[i])+d))
		}
	case q.exact != nil:
		for i := range out.Pix {
			out.Pix[i] = q.exact[[3]byte{r[i], g[i], b[i]}]
		}
	default:
		copy(out.Pix, r)
	}
	return out
}

func (q *quantiser) index(r, g, b byte) byte {
	const shift, low = 8 - cellBits, 1<<(8-cellBits) - 1
	cell := &q.nearest[int(r>>shift)<<(2*cellBits)|int(g>>shift)<<cellBits|int(b>>shift)]
	if cell.Load() == 0 {
		middle := func(v byte) byte { return v&^low | v>>cellBits } // spans 0 to 255
		cell.Store(1 + uint32(q.palette.Index(color.RGBA{middle(r), middle(g), middle(b), 255})))
	}
	return byte(cell.Load() - 1)
}
