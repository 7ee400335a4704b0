package register

import (
	"slices"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A Camera is what items of one size show that does not move with their scene. An item is
//
//	scene ∘ pose⁻¹ + Pattern + structured noise + white noise,
//
// except where something fixed hides the scene. [Camera.Clean] leaves the first and last terms.
type Camera struct {
	// Level is that of the items' pyramids at which the camera is known.
	Level int
	// Pattern is in the items' own units, and is NaN where the scene is hidden, as by a lens rim or burnt-in text. It may be nil.
	Pattern *raster.Grid
	// Filter is the gain for each frequency of a slice that takes out noise such as rolling bars or stripes. It may be nil.
	Filter []float32
}

// Clean takes the camera out of an image whose finest level is at most c.Level, in place.
func (c *Camera) Clean(im *Image) {
	src, holed := im.Level(c.Level), im.Holed
	g := src
	if im.First < c.Level {
		g = im.Reset(im.Full, c.Level)
		copy(g.Pix, src.Pix)
	}
	im.Reset(im.Full, c.Level) // its coarser levels are now out of date
	if c.Pattern != nil {
		g.Add(-1, c.Pattern)
		holed = holed || hasNaN(c.Pattern.Pix)
	}
	if im.Holed = holed; c.Filter != nil {
		filterSlices(g, c.Filter)
	}
}

// Hidden returns the share of the cells at which the scene is hidden.
func (c *Camera) Hidden() (share float64) {
	for i := 0; c.Pattern != nil && i < len(c.Pattern.Pix); i++ {
		if isNaN(c.Pattern.Pix[i]) {
			share++
		}
	}
	if share > 0 {
		share /= float64(len(c.Pattern.Pix))
	}
	return share
}

// With returns the camera that takes out what both do. They have one level, and other, which may be nil, has no filter.
func (c *Camera) With(other *Camera) *Camera {
	if other == nil || other.Pattern == nil {
		return c
	}
	if c == nil {
		return other
	}
	both := &Camera{Level: c.Level, Pattern: other.Pattern.Clone(), Filter: c.Filter}
	if c.Pattern != nil {
		both.Pattern.Add(1, c.Pattern)
	}
	return both
}

// CommonHoles returns the camera that hides what all of some images lack at a level, or nil if that is next to nothing.
func CommonHoles(images []*Image, level int) *Camera {
	const least = 0.02 // of the frame
	if !images[0].Holed {
		return nil
	}
	c := &Camera{Level: level, Pattern: raster.NewGrid(images[0].Full.Level(level))}
	for i := range c.Pattern.Pix {
		if !slices.ContainsFunc(images, func(im *Image) bool { return !isNaN(im.Level(level).Pix[i]) }) {
			c.Pattern.Pix[i] = nan
		}
	}
	if c.Hidden() < least {
		return nil
	}
	return c
}

// Finer returns a camera for a finer level of items of the given extent, which only hides what c hides.
func (c *Camera) Finer(full raster.Extent, level int) *Camera {
	if c == nil || c.Hidden() == 0 {
		return &Camera{Level: level}
	}
	fine, from := raster.NewGrid(full.Level(level)), c.Pattern
	ratio := func(axis int) int { return int(from.Spacing[axis]/fine.Spacing[axis] + 0.5) }
	wide, high, deep := ratio(0), ratio(1), ratio(2)
	for row := range fine.H * fine.D {
		coarse := from.Slice(row / fine.H / deep).Row(row % fine.H / high)
		for x := range fine.W {
			fine.Pix[row*fine.W+x] = 0 * coarse[x/wide]
		}
	}
	return &Camera{Level: level, Pattern: fine}
}

// detailScale, in cells, parts the detail of a picture from its lighting, and neighbourhood is the reach of a local mean.
const detailScale, neighbourhood = 1.5, 1.2

// detailOf returns g, whose holes it fills, less its blur.
func detailOf(g *raster.Grid) *raster.Grid {
	if hasNaN(g.Pix) {
		g.FillHoles()
	}
	detail := g.Blur(nil, detailScale)
	simd.Scale(detail.Pix, -1)
	detail.Add(1, g)
	return detail
}

// localProduct returns the local mean of a times b.
func localProduct(a, b *raster.Grid) *raster.Grid {
	product := raster.NewGrid(a.Extent)
	simd.AddProduct(product.Pix, a.Pix, b.Pix)
	return product.Blur(nil, neighbourhood)
}

// quantileOf returns a quantile of a few hundred of the values that keep accepts by index, or 0 if there are none.
func quantileOf(values []float32, share float64, keep func(i int) bool) float32 {
	var some []float32
	for i := 0; i < len(values); i += 1 + len(values)/600*2 {
		if keep(i) {
			some = append(some, values[i])
		}
	}
	if slices.Sort(some); len(some) == 0 {
		return 0
	}
	return some[int(share*float64(len(some)-1))]
}

// constantIn returns whether a cell, by index, has one value in all the images, as has
// the black beyond a field stop, or the part of a frame that a scan leaves empty.
func constantIn(images []*Image, level int) func(i int) bool {
	first := images[0].Level(level).Pix
	return func(i int) bool {
		return !slices.ContainsFunc(images, func(im *Image) bool { return im.Level(level).Pix[i] != first[i] })
	}
}

// spreadHidden floods what a pattern hides over the cells that belong, by index.
func spreadHidden(pattern *raster.Grid, belongs func(i int) bool) {
	var hidden []int
	for i, v := range pattern.Pix {
		if isNaN(v) {
			hidden = append(hidden, i)
		}
	}
	flood(pattern, hidden, belongs)
}

// flood sets to NaN the cells of g that belong and are connected to some others. It returns them after those others.
func flood(g *raster.Grid, cells []int, belongs func(i int) bool) []int {
	for k := 0; k < len(cells); k++ {
		at := cells[k]
		x := at % g.W
		for _, i := range [4]int{at - min(x, 1), at + min(g.W-1-x, 1), at - g.W, at + g.W} {
			if i >= 0 && i < len(g.Pix) && !isNaN(g.Pix[i]) && belongs(i) {
				g.Pix[i], cells = nan, append(cells, i)
			}
		}
	}
	return cells
}
