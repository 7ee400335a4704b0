package register

import (
	"slices"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
)

// A Template is what items are fitted to, at one level of its frame. Its grids have the
// extent [Frame.Grid]. It must not change once it is used, and is then safe for concurrent use.
type Template struct {
	Frame  Frame
	Level  int
	Mean   *raster.Grid // with no NaN
	Weight *raster.Grid // of each cell in a fit, from 0 to 1
	// Guide is the estimate of the noiseless scene whose slopes steer the fit. Nil means Mean.
	Guide *raster.Grid
	// ShotNoise gives an item's variance at a cell, relative to a typical one's, as 1 + ShotNoise times the mean there.
	ShotNoise float32
	// Grain is the variance of the noise in Mean, and GuideGrain the share of its slopes' energy that reaches Guide.
	Grain, GuideGrain float32

	levels [32]struct {
		once sync.Once
		*level
	}
	sweeps [stageCount]struct {
		once sync.Once
		*Sweep
	}
}

// NewTemplate returns a template of one image, at the finest level that it holds. weight, unless nil, has the extent of that level.
func NewTemplate(im *Image, weight *raster.Grid) *Template {
	frame := NewFrame(im.Full)
	frame.Scout = max(frame.Scout, im.First)
	s := NewStack(frame, im.First)
	s.Lay(im, group.Identity())
	t := s.Template()
	if weight != nil {
		for i, w := range reframe(weight, t.Weight.Extent, false).Pix {
			t.Weight.Pix[i] *= w
		}
	}
	return t
}

// Image returns the template as an item, which is missing where the template has no weight.
func (t *Template) Image() *Image {
	im := &Image{Tone: Tone{Gain: 1, Ground: nan}}
	g := im.Reset(t.Frame.Extent, t.Level)
	weight := reframe(t.Weight, g.Extent, false)
	for i, v := range reframe(t.Mean, g.Extent, true).Pix {
		if g.Pix[i] = v; weight.Pix[i] == 0 {
			g.Pix[i], im.Holed = nan, true
		}
	}
	return im
}

// A level is one level of a template, ready to be compared.
type level struct {
	index, side   int
	mean          *raster.Grid
	slopes        [3]*raster.Grid // per cell, along each axis
	cover, weight *raster.Grid    // the template's Weight, and that over the variance of the noise
	area          float32         // the sum of weight
	precision     []float32       // each tile's mean of the part of weight that allows for noise
	grain         float32         // the energy per cell that noise gives the slopes
	monomials     []float32       // those of each tile's centre: see [basis]
	perUnit       [3]float64      // cells along each axis in one of [Frame.Units]
	pixel         float64         // the finest side of a cell, in those units
}

// sharedCells is the size from which a level is worth making on all cores, since every item waits for it.
const sharedCells = 1 << 17

// at returns level l, which must not be finer than t.Level.
func (t *Template) at(l int) *level {
	cached := &t.levels[l]
	cached.once.Do(func() {
		e, side, dim := t.Frame.Grid(l), t.Frame.tileSide(l), t.Frame.Dim()
		// A central difference of white noise has half its variance. Halving leaves about its share of the cells.
		g := &level{index: l, side: side, mean: t.Mean, cover: t.Weight, grain: float32(dim) / 2 * t.Grain}
		if l > t.Level {
			finer := t.at(l - 1)
			g.mean, g.cover = reframe(finer.mean.Halve(nil), e, true), reframe(finer.cover.Halve(nil), e, false)
			for i, u := range g.cover.Pix {
				g.cover.Pix[i] = u * u // the rim of a hole is partly invented
			}
			g.grain *= float32(t.Frame.Level(l).Len()) / float32(t.Frame.Level(t.Level).Len())
		}
		g.weight, g.precision = g.cover, slices.Repeat([]float32{1}, e.Len()/(side*side))
		if l == t.Level && t.ShotNoise != 0 {
			g.allowForShotNoise(t.ShotNoise)
		}
		guide := g.mean
		if l == t.Level && t.Guide != nil {
			guide, g.grain = t.Guide, g.grain*t.GuideGrain
		}
		slope := func(axis int) {
			g.slopes[axis], g.perUnit[axis] = guide.Slope(nil, axis), t.Frame.Radius()/e.Spacing[axis]
		}
		if e.Len() > sharedCells {
			parallel.Each(dim, slope)
		} else {
			for axis := range dim {
				slope(axis)
			}
		}
		g.area, g.pixel, g.monomials = total(g.weight.Pix), t.Frame.Pixel(l)/t.Frame.Radius(), tileMonomials(t.Frame, e, side)
		cached.level = g
	})
	return cached.level
}

// quietest is the least variance credited to a cell, relative to a typical one's.
const quietest = 0.2

// allowForShotNoise weighs the cells by the inverse of their variance.
func (g *level) allowForShotNoise(slope float32) {
	g.weight = g.cover.Clone()
	clear(g.precision)
	for y, w := 0, g.mean.W; y*w < len(g.mean.Pix); y++ {
		means, weights, tiles := g.mean.Pix[y*w:][:w], g.weight.Pix[y*w:][:w], g.precision[y/g.side*(w/g.side):]
		for left := 0; left < w; left += g.side {
			var sum float32
			for x := left; x < left+g.side; x++ {
				variance := 1 + slope*means[x]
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

// reframe crops or pads the slices of g to those of e, extending their borders or else with zeros.
func reframe(g *raster.Grid, e raster.Extent, extend bool) *raster.Grid {
	if g.W == e.W && g.H == e.H {
		return g
	}
	framed := raster.NewGrid(e)
	for z := range e.D {
		from, to := g.Slice(z), framed.Slice(z)
		for y := 0; y < e.H && (extend || y < g.H); y++ {
			row := to.Row(y)
			for x := copy(row, from.Row(min(y, g.H-1))); extend && x < e.W; x++ {
				row[x] = row[x-1]
			}
		}
	}
	return framed
}
