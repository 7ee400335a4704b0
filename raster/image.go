// Package raster holds images: as files store them ([Image]), and as planes of
// floats to compute on ([Plane]), with pyramids and warps.
//
// Pixel centres are at integers, the origin is the top left, x runs right and y down.
package raster

import "math"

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

// PlaneBytes returns the part of Data that holds plane p.
func (m *Image) PlaneBytes(p int) []byte {
	size := m.W * m.H * m.Type.Size()
	return m.Data[p*size : (p+1)*size]
}

// Plane returns a copy of plane p as floats, with values unscaled.
func (m *Image) Plane(p int) *Plane {
	plane := NewPlane(m.W, m.H)
	decode(plane.Pix, m.PlaneBytes(p), m.Type)
	return plane
}

// SetPlane stores src as plane p. Integer types round, clamp, and store NaN as 0.
func (m *Image) SetPlane(p int, src *Plane) { encode(m.PlaneBytes(p), src.Pix, m.Type) }

// Channel returns channel c, averaged over the slices.
func (m *Image) Channel(c int) *Plane {
	mean := m.Plane(c)
	for z := 1; z < m.Slices; z++ {
		mean.mix(float32(z)/float32(z+1), m.Plane(z*m.Channels+c), 1/float32(z+1))
	}
	return mean
}

// Gray returns the Rec. 601 luma of a colour image, and the first channel of any other.
func (m *Image) Gray() *Plane {
	gray := m.Channel(0)
	if m.RGB {
		gray.mix(0.299, m.Channel(1), 0.587)
		gray.mix(1, m.Channel(2), 0.114)
	}
	return gray
}
