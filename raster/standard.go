package raster

import (
	"image"
	"image/color"
)

// FromImage copies an image of the standard library. Grey stays grey, 16 bits stay 16, and
// there is an alpha channel only if some pixel is not opaque.
func FromImage(src image.Image) *Image {
	if paletted, ok := src.(*image.Paletted); ok && paletted.Rect.Min == (image.Point{}) {
		return FromPaletted(paletted)
	}
	box := src.Bounds()
	l := Layout{W: box.Dx(), H: box.Dy(), Channels: 3, RGB: true}
	switch src.ColorModel() {
	case color.GrayModel:
		l.Channels, l.RGB = 1, false
	case color.Gray16Model:
		l.Channels, l.RGB, l.Type = 1, false, Uint16
	case color.RGBA64Model, color.NRGBA64Model:
		l.Type = Uint16
	}
	if solid, ok := src.(interface{ Opaque() bool }); l.RGB && (!ok || !solid.Opaque()) {
		l.Channels, l.Alpha = 4, true
	}
	m, n := NewImage(l), l.W*l.H
	for i := range n {
		c := color.NRGBA64Model.Convert(src.At(box.Min.X+i%l.W, box.Min.Y+i/l.W)).(color.NRGBA64)
		for k, v := range []uint16{c.R, c.G, c.B, c.A}[:l.Channels] {
			if l.Type == Uint8 {
				m.Data[k*n+i] = byte(v >> 8)
			} else {
				m.Data[2*(k*n+i)], m.Data[2*(k*n+i)+1] = byte(v), byte(v>>8)
			}
		}
	}
	return m
}
