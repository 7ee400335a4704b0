package raster

import (
	"math"
	"slices"
)

// A Plane is one channel of floats. Pixel (x, y) is Pix[y*W + x]; NaN marks a missing one.
type Plane struct {
	W, H int
	Pix  []float32
}

// NewPlane returns a plane of zeros.
func NewPlane(w, h int) *Plane { return &Plane{W: w, H: h, Pix: make([]float32, w*h)} }

// Reuse returns a w x h plane with any content, in p's storage if that is large enough. p may be nil.
func Reuse(p *Plane, w, h int) *Plane {
	if p == nil {
		return NewPlane(w, h)
	}
	p.W, p.H, p.Pix = w, h, slices.Grow(p.Pix[:0], w*h)[:w*h]
	return p
}

// Clone returns a copy that shares nothing with p.
func (p *Plane) Clone() *Plane { return &Plane{W: p.W, H: p.H, Pix: slices.Clone(p.Pix)} }

// Row returns row y, sharing its pixels.
func (p *Plane) Row(y int) []float32 { return p.Pix[y*p.W : (y+1)*p.W] }

// At returns the pixel nearest to (x, y) that lies inside the plane.
func (p *Plane) At(x, y int) float32 {
	return p.Pix[min(max(y, 0), p.H-1)*p.W+min(max(x, 0), p.W-1)]
}

// Bilinear returns the value between pixels. The border pixels extend outwards.
func (p *Plane) Bilinear(x, y float64) float32 {
	left, top := math.Floor(x), math.Floor(y)
	i, j, fx, fy := int(left), int(top), float32(x-left), float32(y-top)
	upper := p.At(i, j)*(1-fx) + p.At(i+1, j)*fx
	lower := p.At(i, j+1)*(1-fx) + p.At(i+1, j+1)*fx
	return upper*(1-fy) + lower*fy
}

// Range returns the least and greatest finite pixels; lo > hi if there are none.
func (p *Plane) Range() (lo, hi float32) {
	lo, hi = math.MaxFloat32, -math.MaxFloat32
	for _, v := range p.Pix {
		if v < lo && v >= -math.MaxFloat32 {
			lo = v
		}
		if v > hi && v <= math.MaxFloat32 {
			hi = v
		}
	}
	return lo, hi
}
