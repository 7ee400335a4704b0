package register

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

// A Frame is the space of a template: its extent at level 0, and the level to start from.
type Frame struct {
	raster.Extent
	// Scout is the level at which items are found and scored. A descent from far away begins at Coarsest.
	Scout, Coarsest int
}

// shortestSide is the fewest cells along x or y that a level may have.
const shortestSide = 12

// NewFrame returns a frame whose scout level is 40 to 80 pixels across, or 16 to 32 voxels.
func NewFrame(e raster.Extent) Frame {
	scout := LevelFor(e, 80*80)
	if e.D > 1 {
		scout = LevelFor(e, 32*32*32)
	}
	return Frame{e, scout, min(scout+1, LevelFor(e, 0))}
}

// LevelFor returns the first level of e with at most the given cells, or else the coarsest.
func LevelFor(e raster.Extent, cells int) (l int) {
	for next := e.Halved(); e.Len() > cells && min(next.W, next.H) >= shortestSide; next = e.Halved() {
		e, l = next, l+1
	}
	return l
}

// Grid returns the extent of a template's grids at level l, which is padded to whole tiles and vectors.
func (f Frame) Grid(l int) raster.Extent {
	e := f.Level(l)
	side := blockSide(e)
	e.W, e.H = roundUp(e.W, max(side, 8)), roundUp(e.H, side)
	return e
}

// blockSide keeps a slice to a few hundred tiles. Stored templates are padded to it.
func blockSide(e raster.Extent) int {
	side := 4
	for _, across := range []int{40, 160, 400} {
		if e.W*e.H > across*across || side == 4 && e.D > 1 && e.W*e.H > 24*24 {
			side *= 2
		}
	}
	if e.D > 1 && side == 8 && e.W*e.H > 60*60 {
		return 16
	}
	return side
}

// tileSide returns the side of the squares over which residuals are summed at level l. In a volume they lie in slices.
func (f Frame) tileSide(l int) int {
	const fewestTiles = 7 * 7 // for a majority to mean anything
	e := f.Level(l)
	if side := blockSide(e); e.Len() > fewestTiles*side*side {
		return side
	}
	return 4
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// Radius returns the root mean square distance of the frame's points from its centre, in physical units.
func (f Frame) Radius() float64 {
	var squared float64
	for axis, n := range f.Size() {
		if length := float64(n) * f.Spacing[axis]; axis < f.Dim() {
			squared += length * length / 12
		}
	}
	return math.Sqrt(squared)
}

// Pixel returns the physical size of the finest side of a cell at level l.
func (f Frame) Pixel(l int) float64 {
	e := f.Level(l)
	return slices.Min(e.Spacing[:f.Dim()])
}

// Units returns the map from indices to the units in which families act: physical
// proportions, with the origin at the centre and the radius as 1.
func (f Frame) Units() group.Transform {
	t, radius, centre := group.Identity(), f.Radius(), f.Centre()
	for axis := range f.Dim() {
		t.Linear[axis][axis] = f.Spacing[axis] / radius
		t.Shift[axis] = -centre[axis] * t.Linear[axis][axis]
	}
	return t
}

// HomeIn returns the pose that lays the frame's centre on that of an item, to a whole cell if their spacing is the same.
func (f Frame) HomeIn(item raster.Extent) group.Transform {
	home, from, to := group.Identity(), f.Centre(), item.Centre()
	for axis := range f.Dim() {
		ratio := f.Spacing[axis] / item.Spacing[axis]
		if home.Linear[axis][axis], home.Shift[axis] = ratio, to[axis]-ratio*from[axis]; ratio == 1 {
			home.Shift[axis] = math.Trunc(home.Shift[axis])
		}
	}
	return home
}

// probes returns the frame's Gauss points, in indices. The mean over them of a quadratic is its mean over the frame.
func (f Frame) probes() (points [8][3]float64, n int) {
	size, n := f.Size(), 1<<f.Dim()
	for k := range n {
		points[k] = f.Centre()
		for axis := range f.Dim() {
			points[k][axis] += float64(size[axis]*(k>>axis&1*2-1)) / math.Sqrt(12)
		}
	}
	return points, n
}

// Distance returns how far apart two poses put the frame's points, as a root mean square in pixels of level 0.
func (f Frame) Distance(a, b group.Transform) float64 {
	between, squared := a.Inverse().Mul(b), 0.0
	points, n := f.probes()
	for _, p := range points[:n] {
		for axis, v := range between.Apply(p) {
			d := (v - p[axis]) * f.Spacing[axis]
			squared += d * d
		}
	}
	return math.Sqrt(squared/float64(n)) / f.Pixel(0)
}

// Motion returns the way from home to pose, in [Frame.Units].
func (f Frame) Motion(pose, home group.Transform) group.Transform {
	units := f.Units()
	return units.Mul(home.Inverse()).Mul(pose).Mul(units.Inverse())
}

// Moved returns pose after a motion that is given in [Frame.Units].
func (f Frame) Moved(pose, motion group.Transform) group.Transform {
	units := f.Units()
	return pose.Mul(units.Inverse().Mul(motion).Mul(units))
}

// Reach returns the root mean square distance of some tiles of the scout level from their centroid, in radii.
func (f Frame) Reach(tiles []int) float64 {
	monomials, squared := tileMonomials(f, f.Grid(f.Scout), f.tileSide(f.Scout)), 0.0
	for axis := range f.Dim() {
		places := make([]float64, len(tiles))
		for i, k := range tiles {
			places[i] = float64(monomials[(1+axis)*len(monomials)/mostMonomials+k])
		}
		squared += stat.PopVariance(places, nil)
	}
	return math.Sqrt(squared)
}

// Origin returns as many zeros as the frame has dimensions: its centre in [Frame.Units].
func (f Frame) Origin() []float64 { return make([]float64, f.Dim()) }

// Confine returns the pose nearest the fit's that a map of the family reaches from its home.
func (f Frame) Confine(family group.Family, fit Fit) group.Transform {
	return f.Moved(fit.Home, family.Nearest(f.Motion(fit.Pose, fit.Home), f.Origin()...))
}
