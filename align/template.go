package align

import (
	"slices"
	"sync"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A template is the weighted mean of some aligned items, at one level of its canvas.
type template struct {
	Canvas canvas
	Level  int
	Mean   *raster.Plane // with no NaN
	Weight *raster.Plane // of each pixel in a fit; 0 where no item reached
	// Guide is the estimate of the noiseless scene whose slopes steer the fit. Nil means Mean.
	Guide *raster.Plane
	// Noise gives a pixel's variance, relative to a typical one's, as 1 + Noise times its value.
	Noise float32
	// Typical is the score of a typical item, or 1 if that is not known.
	Typical float64
	// Tumbling says that the items have no upright, so that any turn is as likely as none.
	Tumbling bool

	targets [32]struct {
		once sync.Once
		*target
	}
	searches [2]struct {
		once sync.Once
		*searcher
	}
}

// A stack is a running sum of aligned items on a grid, with the total weight at each pixel.
type stack struct{ sum, cover []float32 }

func newStack(c canvas, level int) stack {
	w, h, _ := c.grid(level)
	return stackIn(make([]float32, 2*w*h))
}

func stackIn(storage []float32) stack {
	return stack{storage[:len(storage)/2], storage[len(storage)/2:]}
}

func (s stack) add(weight float32, other stack) {
	simd.AddScaled(s.sum, weight, other.sum)
	simd.AddScaled(s.cover, weight, other.cover)
}

// newTemplate returns the mean of a stack. Pixels that few items cover weigh less.
func newTemplate(c canvas, level int, s stack) *template {
	w, h, _ := c.grid(level)
	t := &template{Canvas: c, Level: level, Mean: raster.NewPlane(w, h), Weight: raster.NewPlane(w, h), Typical: 1}
	full, holed := max(s.cover[simd.ArgMax(s.cover)]/4, 1), false
	for i, cover := range s.cover {
		if cover > 1e-3 {
			t.Mean.Pix[i], t.Weight.Pix[i] = s.sum[i]/cover, 1
			if cover < full {
				t.Weight.Pix[i] = cover / full
			}
		} else {
			t.Mean.Pix[i], holed = nan, true
		}
	}
	if holed {
		fillHoles(t.Mean)
	}
	return t
}

// fillHoles replaces NaN by nearby values, so that a hole has no steep rim.
func fillHoles(p *raster.Plane) {
	for y := range p.H {
		fillLine(p.Row(y), 1)
	}
	if slices.ContainsFunc(p.Pix, isNaN) { // whole rows are missing
		for x := range p.W {
			fillLine(p.Pix[x:], p.W)
		}
	}
	if isNaN(p.Pix[0]) {
		clear(p.Pix)
	}
}

func isNaN(v float32) bool { return v != v }

// fillLine interpolates across the gaps in every step-th value, and extends the ends.
func fillLine(line []float32, step int) {
	known := -step
	for i := 0; i < len(line); i += step {
		if isNaN(line[i]) {
			continue
		}
		for k := known + step; k < i; k += step {
			if line[k] = line[i]; known >= 0 {
				line[k] += (line[known] - line[i]) * float32(i-k) / float32(i-known)
			}
		}
		known = i
	}
	for k := known + step; known >= 0 && k < len(line); k += step {
		line[k] = line[known]
	}
}

// A target is one level of a template, ready to be matched.
type target struct {
	canvas        canvas
	level, side   int
	mean, dx, dy  *raster.Plane
	cover, weight *raster.Plane // the template's Weight, and that over the variance of the noise
	// powers holds, for each tile, 1, x, y, x², xy, y² and two zeros, with x and y in radii from the centre.
	powers []float32
	// precision holds each tile's mean of the part of weight that allows for noise.
	precision []float32
}

// at returns level l, which must not be finer than t.Level.
func (t *template) at(l int) *target {
	cached := &t.targets[l]
	cached.once.Do(func() {
		w, h, side := t.Canvas.grid(l)
		g := &target{canvas: t.Canvas, level: l, side: side, mean: t.Mean, cover: t.Weight}
		if l > t.Level {
			finer := t.at(l - 1)
			g.mean, g.cover = reframe(finer.mean.Halve(nil), w, h, true), reframe(finer.cover.Halve(nil), w, h, false)
			for i, u := range g.cover.Pix {
				g.cover.Pix[i] = u * u // the rim of a hole is partly invented
			}
		}
		g.weight, g.precision = g.cover, slices.Repeat([]float32{1}, w*h/(side*side))
		if l == t.Level && t.Noise != 0 {
			g.allowForNoise(t.Noise)
		}
		if l == t.Level && t.Guide != nil {
			g.dx, g.dy = t.Guide.Gradient()
		} else {
			g.dx, g.dy = g.mean.Gradient()
		}
		g.powers = tilePowers(t.Canvas, l)
		cached.target = g
	})
	return cached.target
}

// allowForNoise weighs the pixels by the inverse of their variance, within bounds.
func (g *target) allowForNoise(noise float32) {
	g.weight = g.cover.Clone()
	clear(g.precision)
	for y := range g.mean.H {
		means, weights, tiles := g.mean.Row(y), g.weight.Row(y), g.precision[y/g.side*(g.mean.W/g.side):]
		for left := 0; left < len(means); left += g.side {
			var sum float32
			for x := left; x < left+g.side; x++ {
				variance := 1 + noise*means[x]
				if !(variance > quietest) {
					variance = quietest
				}
				precision := 1 / variance
				weights[x], sum = weights[x]*precision, sum+precision
			}
			tiles[left/g.side] += sum / float32(g.side*g.side)
		}
	}
}

// quietest is the least variance credited to a pixel, relative to a typical one's.
const quietest = 0.2

// reframe crops or pads p to w x h, extending its border or else with zeros.
func reframe(p *raster.Plane, w, h int, extend bool) *raster.Plane {
	if p.W == w && p.H == h {
		return p
	}
	framed := raster.NewPlane(w, h)
	for y := 0; y < h && (extend || y < p.H); y++ {
		row := framed.Row(y)
		for x := copy(row, p.Row(min(y, p.H-1))); extend && x < w; x++ {
			row[x] = row[x-1]
		}
	}
	return framed
}

func tilePowers(c canvas, l int) []float32 {
	w, h, side := c.grid(l)
	centreX, centreY := c.centre()
	radius, powers := c.radius(), make([]float32, 0, 8*w*h/(side*side))
	place := func(corner int, centre float64) float32 {
		return float32((float64((corner+side/2)<<l) - 0.5 - centre) / radius)
	}
	for top := 0; top < h; top += side {
		for left := 0; left < w; left += side {
			x, y := place(left, centreX), place(top, centreY)
			powers = append(powers, 1, x, y, x*x, x*y, y*y, 0, 0)
		}
	}
	return powers
}

// covered returns the mean, with NaN where no item reached.
func (t *template) covered() *raster.Plane {
	mean := t.Mean.Clone()
	for i, weight := range t.Weight.Pix {
		if weight == 0 {
			mean.Pix[i] = nan
		}
	}
	return mean
}
