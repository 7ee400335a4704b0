package picture

import (
	"bytes"
	"image"
	"image/draw"

	"github.com/congeal/congeal/raster"
)

func layoutOf(w, h int, t raster.Type, rgb, alpha bool) raster.Layout {
	l := raster.Layout{W: w, H: h, Channels: 1, Slices: 1, Type: t, RGB: rgb, Alpha: alpha}
	if rgb {
		l.Channels = 3
	}
	if alpha {
		l.Channels++
	}
	return l
}

// packed is the pixels of a standard image: big-endian samples, channels interleaved.
type packed struct {
	pix              []byte
	stride, channels int
}

// source returns which packed channel holds channel c of an image.
func (p packed) source(l raster.Layout, c int) int {
	if l.Alpha && c == l.Channels-1 {
		return p.channels - 1
	}
	return c
}

// unpack returns the image of the given layout.
func (p packed) unpack(l raster.Layout) *raster.Image {
	m, size := raster.NewImage(l), l.Type.Size()
	for c := range l.Channels {
		plane := m.PlaneBytes(c)
		for y := range l.H {
			dst, src := plane[y*l.W*size:][:l.W*size], p.pix[y*p.stride+p.source(l, c)*size:]
			switch {
			case size == 2:
				for x := range l.W {
					dst[2*x+1], dst[2*x] = src[2*x*p.channels], src[2*x*p.channels+1]
				}
			case p.channels == 1:
				copy(dst, src)
			default:
				for x := range dst {
					dst[x] = src[x*p.channels]
				}
			}
		}
	}
	return m
}

// set stores a plane of little-endian samples as one channel. Rows must have no padding.
func (p packed) set(channel int, plane []byte, size int) {
	for b := range size {
		for i := range len(plane) / size {
			p.pix[(i*p.channels+channel)*size+b] = plane[(i+1)*size-1-b]
		}
	}
}

// fromStandard converts what a decoder gave. Decoders widen grey with alpha to colour, which rgb undoes.
func fromStandard(decoded image.Image, rgb bool) *raster.Image {
	w, h := decoded.Bounds().Dx(), decoded.Bounds().Dy()
	switch m := decoded.(type) {
	case *image.Gray:
		return packed{m.Pix, m.Stride, 1}.unpack(layoutOf(w, h, raster.Uint8, false, false))
	case *image.Gray16:
		return packed{m.Pix, m.Stride, 1}.unpack(layoutOf(w, h, raster.Uint16, false, false))
	case *image.RGBA: // decoders use the premultiplied types only for opaque pictures
		return packed{m.Pix, m.Stride, 4}.unpack(layoutOf(w, h, raster.Uint8, true, false))
	case *image.RGBA64:
		return packed{m.Pix, m.Stride, 4}.unpack(layoutOf(w, h, raster.Uint16, true, false))
	case *image.NRGBA:
		return packed{m.Pix, m.Stride, 4}.unpack(layoutOf(w, h, raster.Uint8, rgb, true))
	case *image.NRGBA64:
		return packed{m.Pix, m.Stride, 4}.unpack(layoutOf(w, h, raster.Uint16, rgb, true))
	case *image.Paletted:
		return raster.FromPaletted(m)
	case *image.YCbCr:
		return fromYCbCr(m)
	}
	opaque := image.NewRGBA(decoded.Bounds())
	draw.Draw(opaque, opaque.Rect, decoded, opaque.Rect.Min, draw.Src)
	return fromStandard(opaque, true)
}

// Standard returns m as an image of the standard library. Unsigned samples of 8 and 16 bits
// keep their values, and others are brought to 8 bits by their [Range]. Of several slices
// it takes the first, and of several channels that are not colours the first. A palette is kept.
func Standard(m *raster.Image) image.Image {
	if m.Indexed != nil {
		return m.Indexed
	}
	if m.Type != raster.Uint16 {
		m = eightBits(m)
	}
	size, bounds := m.Type.Size(), image.Rect(0, 0, m.W, m.H)
	if !m.RGB && !m.Alpha {
		p := packed{make([]byte, m.W*m.H*size), m.W * size, 1}
		if p.set(0, m.PlaneBytes(0), size); size == 2 {
			return &image.Gray16{Pix: p.pix, Stride: p.stride, Rect: bounds}
		}
		return &image.Gray{Pix: p.pix, Stride: p.stride, Rect: bounds}
	}
	p := packed{bytes.Repeat([]byte{255}, 4*m.W*m.H*size), 4 * m.W * size, 4}
	for c := range 3 {
		p.set(c, colourPlane(m, c), size)
	}
	if m.Alpha {
		p.set(3, m.PlaneBytes(m.Channels-1), size)
	}
	if size == 2 {
		return &image.NRGBA64{Pix: p.pix, Stride: p.stride, Rect: bounds}
	}
	return &image.NRGBA{Pix: p.pix, Stride: p.stride, Rect: bounds}
}

// colourPlane returns red, green or blue, which for a grey image are the same.
func colourPlane(m *raster.Image, c int) []byte {
	if !m.RGB {
		c = 0
	}
	return m.PlaneBytes(c)
}
