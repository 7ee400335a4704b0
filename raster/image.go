// Package raster holds images: as files store them ([Image]), and as floats to compute
// on ([Plane], and [Grid] for two or three dimensions), with pyramids and warps.
//
// Pixel centres are at integers, the origin is the top left, x runs right and y down.
package raster

import (
	"image"
	"image/color"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

// A Type is how one sample is stored.
type Type uint8

// The sample types.
const (
	Uint8 Type = iota
	Int8
	Uint16
	Int16
	Uint32
	Int32
	Float32
	Float64
)

var types = [...]struct {
	name   string
	size   int
	lo, hi float64
}{
	Uint8:   {"uint8", 1, 0, math.MaxUint8},
	Int8:    {"int8", 1, math.MinInt8, math.MaxInt8},
	Uint16:  {"uint16", 2, 0, math.MaxUint16},
	Int16:   {"int16", 2, math.MinInt16, math.MaxInt16},
	Uint32:  {"uint32", 4, 0, math.MaxUint32},
	Int32:   {"int32", 4, math.MinInt32, math.MaxInt32},
	Float32: {"float32", 4, math.Inf(-1), math.Inf(1)},
	Float64: {"float64", 8, math.Inf(-1), math.Inf(1)},
}

// String returns the type's NumPy name.
func (t Type) String() string { return types[t].name }

// Size returns the bytes in one sample.
func (t Type) Size() int { return types[t].size }

// Range returns the least and greatest values of the type.
func (t Type) Range() (lo, hi float64) { return types[t].lo, types[t].hi }

// IsFloat reports whether the type holds fractions and NaN.
func (t Type) IsFloat() bool { return t >= Float32 }

// A Layout is all that describes an image but its samples.
type Layout struct {
	W, H     int
	Channels int  // at least 1, alpha included
	Slices   int  // at least 1; more for a time point with a Z axis
	Type     Type // of every sample
	RGB      bool // the first three channels are red, green and blue
	Alpha    bool // the last channel is opacity, not premultiplied
}

// Planes returns the number of W x H planes.
func (l Layout) Planes() int { return l.Channels * l.Slices }

// An Image holds samples exactly as its file gave them, one plane after another.
type Image struct {
	Layout
	// Data is little-endian. Channel c of slice z is plane p = z*Channels + c,
	// and its sample (x, y) starts at ((p*H + y)*W + x) * Type.Size().
	Data []byte
	// Indexed is the same picture as palette indices, if its file held it so.
	Indexed *image.Paletted
	// ToWorld maps voxel indices (x, y, z) to physical space, with x to the left, y to the back
	// and z up if the file says which way those are (LPS). It is zero if nothing is known.
	ToWorld group.Transform
}

// Extent returns the size of one channel, with the spacing that ToWorld gives.
func (m *Image) Extent() Extent {
	e := NewExtent(m.W, m.H, m.Slices)
	if l := m.ToWorld.Linear; m.ToWorld.Det() != 0 {
		for axis := range e.Spacing {
			e.Spacing[axis] = math.Sqrt(l[0][axis]*l[0][axis] + l[1][axis]*l[1][axis] + l[2][axis]*l[2][axis])
		}
	}
	return e
}

// Slice returns slice z with all of its channels, sharing m's samples.
func (m *Image) Slice(z int) *Image {
	l, size := m.Layout, len(m.Data)/m.Slices
	l.Slices = 1
	return &Image{Layout: l, Data: m.Data[z*size : (z+1)*size]}
}

// NewImage returns an image of zeros. Channels and Slices of 0 mean 1.
func NewImage(l Layout) *Image {
	l.Channels, l.Slices = max(l.Channels, 1), max(l.Slices, 1)
	return &Image{Layout: l, Data: make([]byte, l.W*l.H*l.Planes()*l.Type.Size())}
}

// FromPlanes returns an image of the given type with a channel for each plane.
// Three planes are taken as red, green and blue.
func FromPlanes(t Type, planes ...*Plane) *Image {
	m := NewImage(Layout{W: planes[0].W, H: planes[0].H, Channels: len(planes), Type: t, RGB: len(planes) == 3})
	for p, plane := range planes {
		m.SetPlane(p, plane)
	}
	return m
}

// FromPaletted returns the 8-bit colours of p, with as few channels as its palette
// needs. It keeps p as Indexed, unless each index is simply its own grey level.
func FromPaletted(p *image.Paletted) *Image {
	var table [4][256]byte
	l, ramp := Layout{W: p.Rect.Dx(), H: p.Rect.Dy(), Type: Uint8}, true
	for i, entry := range p.Palette[:min(len(p.Palette), 256)] {
		c := color.NRGBAModel.Convert(entry).(color.NRGBA)
		table[0][i], table[1][i], table[2][i], table[3][i] = c.R, c.G, c.B, c.A
		l.RGB = l.RGB || c.R != c.G || c.G != c.B
		l.Alpha = l.Alpha || c.A != math.MaxUint8
		ramp = ramp && c == color.NRGBA{R: byte(i), G: byte(i), B: byte(i), A: math.MaxUint8}
	}
	channels := []int{0}
	if l.RGB {
		channels = append(channels, 1, 2)
	}
	if l.Alpha {
		channels = append(channels, 3)
	}
	l.Channels = len(channels)
	m := NewImage(l)
	for plane, c := range channels {
		for y := range l.H {
			row := m.PlaneBytes(plane)[y*l.W:]
			for x, index := range p.Pix[y*p.Stride:][:l.W] {
				row[x] = table[c][index]
			}
		}
	}
	if !ramp {
		m.Indexed = p
	}
	return m
}

// PlaneBytes returns the part of Data that holds plane p.
func (m *Image) PlaneBytes(p int) []byte {
	size := m.W * m.H * m.Type.Size()
	return m.Data[p*size : (p+1)*size]
}

// Plane returns a copy of plane p as floats, with values unscaled.
func (m *Image) Plane(p int) *Plane {
	plane := NewPlane(m.W, m.H)
	m.ReadPlane(plane, p)
	return plane
}

// ReadPlane is [Image.Plane] into dst, which must have the image's size.
func (m *Image) ReadPlane(dst *Plane, p int) { decode(dst.Pix[:m.W*m.H], m.PlaneBytes(p), m.Type) }

// SetPlane stores src as plane p. Integer types round, clamp, and store NaN as 0.
func (m *Image) SetPlane(p int, src *Plane) { encode(m.PlaneBytes(p), src.Pix, m.Type) }

// Channel returns channel c, averaged over the slices.
func (m *Image) Channel(c int) *Plane {
	mean := NewPlane(m.W, m.H)
	m.ReadChannel(mean, c)
	return mean
}

// ReadChannel is [Image.Channel] into dst, which must have the image's size.
func (m *Image) ReadChannel(dst *Plane, c int) { m.blend(dst, c, 1) }

// Gray returns the Rec. 601 luma of a colour image, and the first channel of any other.
func (m *Image) Gray() *Plane {
	gray := NewPlane(m.W, m.H)
	m.ReadGray(gray)
	return gray
}

// ReadGray is [Image.Gray] into dst, which must have the image's size.
func (m *Image) ReadGray(dst *Plane) {
	if m.RGB {
		m.blend(dst, 0, 0.299, 0.587, 0.114)
	} else {
		m.blend(dst, 0, 1)
	}
}

// blend sets dst to a weighted sum of the channels from first on, averaged over the slices.
func (m *Image) blend(dst *Plane, first int, weights ...float32) {
	m.ReadPlane(dst, first)
	terms := len(weights) * m.Slices
	if terms <= 1 {
		return
	}
	const run = 2048 // samples converted at a time, to stay in the first-level cache
	term := make([]float32, min(run, m.W*m.H))
	for at := 0; at < m.W*m.H; at += run {
		sum := dst.Pix[at:min(at+run, m.W*m.H)]
		simd.Scale(sum, weights[0]/float32(m.Slices))
		for k := 1; k < terms; k++ {
			z, c := k/len(weights), k%len(weights)
			decode(term[:len(sum)], m.PlaneBytes(z*m.Channels + first + c)[at*m.Type.Size():], m.Type)
			simd.AddScaled(sum, weights[c]/float32(m.Slices), term)
		}
	}
}
