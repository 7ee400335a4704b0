package flow

import (
	"sync"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/spline"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// A Template is what items are warped onto. Its fields must not change once it
// is in use, and it may then be shared by goroutines.
type Template struct {
	Full  raster.Extent // of the common frame
	First int           // the level of the frame's pyramid that the grids are at
	// Channels hold the values, none of them NaN. Their contrast should be about 1.
	Channels []*raster.Grid
	// Weight is in proportion to the inverse of the variance of an item's values.
	Weight  *raster.Grid
	Lattice warp.Lattice

	mutex  sync.Mutex
	levels map[int]*level
	modes  *modes
}

// A level is a template at one size, with all that does not depend on the item.
type level struct {
	place
	channels []*raster.Grid
	slopes   []simd.Positions // of each channel, per voxel of the full frame
	weight   *raster.Grid
	// tensors holds at each knot the weighted sum of the gradient's outer products, over its trace.
	// It has an array of knots for each of the entries in [pairs].
	tensors []float32
}

// pairs lists the entries of a symmetric matrix, those of a plane first.
var pairs = [6][2]int{{0, 0}, {1, 1}, {0, 1}, {2, 2}, {0, 2}, {1, 2}}

// derivative has fourth order, since central differences flatten fine detail and so make steps overshoot.
var derivative = []float32{1.0 / 12, -8.0 / 12, 0, 8.0 / 12, -1.0 / 12}

// NewTemplate returns a copy of one level of an image as a template.
func NewTemplate(channels []*raster.Pyramid, l int, lattice warp.Lattice) *Template {
	t := &Template{Full: channels[0].Full, First: l, Lattice: lattice, Weight: raster.NewGrid(channels[0].Level(l).Extent)}
	for c, channel := range channels {
		g, tone := channel.Level(l).Clone(), standardTone(channel)
		for i, v := range g.Pix {
			if g.Pix[i] = (v - tone.Offset) * tone.Gain; v != v {
				t.Weight.Pix[i] = 0
			} else if c == 0 {
				t.Weight.Pix[i] = 1
			}
		}
		g.FillHoles()
		t.Channels = append(t.Channels, g)
	}
	return t
}

// Coarsest returns the level at which a fit from far away should start: the last with a few voxels in all, and in each cell.
func Coarsest(frame raster.Extent, lattice warp.Lattice) (l int) {
	const fewestAlong, fewestInCell = 20, 1.3
	for e := frame.Halved(); min(e.W, e.H) >= FewestVoxels && max(e.W, e.H, e.D) >= fewestAlong && float64(e.W) >= fewestInCell*float64(lattice.Cells[0]); e = e.Halved() {
		l++
	}
	return l
}

func (t *Template) at(l int) (*level, *modes) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.levels == nil {
		t.levels, t.modes = map[int]*level{}, modesOf(t.Lattice, t.Full.Spacing)
	}
	return t.build(l), t.modes
}

func (t *Template) build(l int) *level {
	if made := t.levels[l]; made != nil {
		return made
	}
	v := &level{place: placeOf(t.Lattice, t.Full, l), channels: t.Channels, weight: t.Weight}
	if l > t.First {
		finer := t.build(l - 1)
		v.channels, v.weight = nil, finer.weight.Halve(nil)
		for _, channel := range finer.channels {
			v.channels = append(v.channels, channel.Halve(nil))
		}
	}
	for _, channel := range v.channels {
		var slopes simd.Positions
		for axis := range v.Dim() {
			taps := [3][]float32{{1}, {1}, {1}}
			taps[axis] = make([]float32, len(derivative))
			simd.AddScaled(taps[axis], float32(1/v.step[axis]), derivative)
			slopes[axis] = channel.Filter(nil, taps[0], taps[1], taps[2]).Pix
		}
		v.slopes = append(v.slopes, slopes)
	}
	v.sumTensors()
	t.levels[l] = v
	return v
}

// A place is a level of the frame, as a lattice sees it.
type place struct {
	raster.Extent
	lattice      warp.Lattice
	grid         *spline.Grid
	origin, step [3]float64 // of its voxels in the full frame
}

func placeOf(lattice warp.Lattice, full raster.Extent, l int) place {
	p := place{Extent: full.Level(l), lattice: lattice, grid: new(spline.Grid)}
	toFull := p.To(full)
	for axis, n := range p.Size() {
		p.origin[axis], p.step[axis] = toFull.Shift[axis], toFull.Linear[axis][axis]
		p.grid[axis] = spline.NewAxis(lattice.Cells[axis], n, p.origin[axis]/lattice.Step(axis), p.step[axis]/lattice.Step(axis))
	}
	return p
}

func (v *level) sumTensors() {
	var (
		sums          spline.Projector
		scaled, terms []float32
	)
	entries, knots := pairs[:3*(v.Dim()-1)], v.grid.Knots()
	sums.Reset(v.grid, len(entries))
	for b := range v.grid.Bands() {
		first, n := (b.Z*v.H+b.Y)*v.W, b.Rows*v.W
		scaled, terms = spline.Resize(scaled, n), spline.Resize(terms, n)
		for k, pair := range entries {
			clear(terms)
			for _, slopes := range v.slopes {
				clear(scaled)
				simd.AddProduct(scaled, v.weight.Pix[first:], slopes[pair[0]][first:])
				simd.AddProduct(terms, scaled, slopes[pair[1]][first:])
			}
			sums.Add(k, b, terms)
		}
	}
	v.tensors = make([]float32, len(entries)*knots)
	sums.Finish(v.tensors)
	for j := range knots {
		trace := float32(1e-30)
		for k, pair := range entries {
			if pair[0] == pair[1] {
				trace += v.tensors[k*knots+j]
			}
		}
		for k := range entries {
			v.tensors[k*knots+j] /= trace
		}
	}
}
