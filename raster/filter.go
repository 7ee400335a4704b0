package raster

import (
	"math"
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// Blur returns p smoothed by a Gaussian of the given deviation in pixels.
// Here and in the other filters, the border pixels extend outwards and NaN spreads.
func (p *Plane) Blur(sigma float64) *Plane {
	taps := Gaussian(sigma)
	return p.Filter(nil, taps, taps)
}

// Gaussian returns the taps of a blur, which sum to 1.
func Gaussian(sigma float64) []float32 {
	if !(sigma > 0) {
		return []float32{1}
	}
	return symmetricTaps(int(math.Ceil(3*sigma)), func(distance float64) float64 {
		z := distance / sigma
		return math.Exp(-z * z / 2)
	})
}

// symmetricTaps returns 2·radius + 1 weights, each by its distance from the middle, scaled to sum to one.
func symmetricTaps(radius int, weight func(distance float64) float64) []float32 {
	taps := make([]float32, 2*radius+1)
	var total float32
	for k := range taps {
		taps[k] = float32(weight(math.Abs(float64(k - radius))))
		total += taps[k]
	}
	simd.Scale(taps, 1/total)
	return taps
}

// Gradient returns the central differences along x and y.
func (p *Plane) Gradient() (dx, dy *Plane) {
	same, slope := []float32{1}, []float32{-0.5, 0, 0.5}
	return p.Filter(nil, slope, same), p.Filter(nil, same, slope)
}

// Filter correlates p with an odd number of centred taps along each axis. It
// returns the result in dst, which may be nil but not p.
func (p *Plane) Filter(dst *Plane, alongX, alongY []float32) *Plane {
	dst = Reuse(dst, p.W, p.H)
	var small [256]float32
	radius := len(alongX) / 2
	line := slices.Grow(small[:0], p.W+2*radius)[:p.W+2*radius]
	for y := range p.H {
		p.mixRows(line[radius:radius+p.W], y-len(alongY)/2, alongY)
		extend(line, radius)
		simd.Filter(dst.Row(y), line, alongX, 1)
	}
	return dst
}

// Halve returns p smoothed and at half the size, rounded up, in dst, which may be
// nil. Pixel (x, y) of the result is centred on (2x + 0.5, 2y + 0.5) of p.
func (p *Plane) Halve(dst *Plane) *Plane {
	dst = Reuse(dst, (p.W+1)/2, (p.H+1)/2)
	p.halve(dst, true, true)
	return dst
}

var halvingTaps = []float32{0.125, 0.375, 0.375, 0.125}

// halve fills dst with p, halved along the given axes.
func (p *Plane) halve(dst *Plane, alongX, alongY bool) {
	var small [1028]float32
	line := slices.Grow(small[:0], p.W+4)[:p.W+4]
	for y := range dst.H {
		if alongY {
			p.mixRows(line[2:2+p.W], 2*y-1, halvingTaps)
		} else {
			copy(line[2:], p.Row(y))
		}
		if extend(line, 2); alongX {
			simd.Halve(dst.Row(y), line[1:])
		} else {
			copy(dst.Row(y), line[2:])
		}
	}
}

// Pyramid returns p itself and then its halvings, levels planes in all.
func (p *Plane) Pyramid(levels int) []*Plane {
	pyramid := []*Plane{p}
	for len(pyramid) < levels {
		pyramid = append(pyramid, pyramid[len(pyramid)-1].Halve(nil))
	}
	return pyramid
}

// mixRows sets dst to the sum of taps[k] times row top+k.
func (p *Plane) mixRows(dst []float32, top int, taps []float32) {
	if top < 0 || top+len(taps) > p.H {
		first, last := max(top, 0), min(top+len(taps), p.H)-1
		var small [32]float32
		folded := slices.Grow(small[:0], last-first+1)[:last-first+1]
		for k, tap := range taps {
			folded[min(max(top+k, first), last)-first] += tap
		}
		top, taps = first, folded
	}
	simd.Filter(dst, p.Pix[top*p.W:], taps, p.W)
}

// extend fills the margin at each end of line with the nearest value inside.
func extend(line []float32, margin int) {
	last := len(line) - 1
	for i := range margin {
		line[i], line[last-i] = line[margin], line[last-margin]
	}
}
