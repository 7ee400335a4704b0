package register

import (
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// Stripes says whether each column, and each row, of a sensor has an offset of its own. It may be fixed, or new in every item.
type Stripes struct{ Columns, Rows bool }

// FindStripes looks at a window of each of a few items. An offset differs from one column to the next as
// noise does, yet is the same in the upper and the lower half. No scene that came through a lens does both.
func FindStripes(windows []*raster.Grid) Stripes {
	const (
		alike = 0.5  // mean product of the signs of the halves' second differences
		rough = -0.3 // that of neighbouring ones, which is -0.46 for noise
	)
	var found [2]bool
	for axis := range found {
		var across, along, count float32
		for _, w := range windows {
			p := w.Slice(0)
			halves := [2][]float32{profile(p, axis, 0), profile(p, axis, 1)}
			sign := func(line []float32, i int) float32 {
				bend := line[i-1] - 2*line[i] + line[i+1]
				return bend / (abs32(bend) + 1e-30)
			}
			for i := 1; i+2 < len(halves[0]) && min(p.W, p.H) >= 32; i++ {
				if a, b, next := sign(halves[0], i), sign(halves[1], i), sign(halves[0], i+1); !isNaN(a + b + next) {
					across, along, count = across+a*b, along+a*next, count+1
				}
			}
		}
		found[axis] = across > alike*count && along < rough*count
	}
	return Stripes{found[0], found[1]}
}

// profile returns the mean of each column of p for axis 0, or of each row for axis 1, over one half of its length.
func profile(p *raster.Plane, axis, half int) []float32 {
	if axis == 1 {
		means := make([]float32, p.H)
		for y := range means {
			means[y] = total(p.Row(y)[half*p.W/2:(half+1)*p.W/2]) * 2 / float32(p.W)
		}
		return means
	}
	means := make([]float32, p.W)
	for y := half * p.H / 2; y < (half+1)*p.H/2; y++ {
		simd.AddScaled(means, 2/float32(p.H), p.Row(y))
	}
	return means
}

// Remove takes the detail of the columns' or rows' means out of p, in place. What the scene
// has of it goes too, which costs a little precision and biases nothing.
func (s Stripes) Remove(p *raster.Plane) {
	const scale = 8 // pixels; broader offsets have too little slope to capture a fit
	for axis, striped := range []bool{s.Columns, s.Rows} {
		if !striped {
			continue
		}
		whole := p
		if hasNaN(p.Pix) {
			whole = p.Clone()
			whole.Grid().FillHoles()
		}
		means := profile(whole, axis, 0)
		simd.AddScaled(means, 1, profile(whole, axis, 1))
		line := &raster.Plane{W: len(means), H: 1, Pix: means}
		simd.AddScaled(means, -1, line.Filter(nil, raster.Gaussian(scale), []float32{1}).Pix)
		for y := range p.H {
			if axis == 0 {
				simd.AddScaled(p.Row(y), -0.5, means)
			} else {
				simd.Retone(p.Row(y), simd.Tone{Gain: 1, Offset: means[y] / 2})
			}
		}
	}
}
