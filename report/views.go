package report

import (
	"image"
	"iter"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// leastDepthShown is the share of a stack's width that its depth is stretched to, if need be, so that a few slices can be seen.
const leastDepthShown = 0.2

// A layout places the views of a plane or a volume in one picture. A volume has three orthogonal
// ones through its centre, in physical proportions: XY, with ZY to its right and XZ below.
type layout struct {
	w, h  int
	views []view
}

// A view is a slice that fills a rectangle of a picture.
type view struct {
	image.Rectangle
	axes [2]int // of the volume, that run across and down
	// toVoxel maps the picture's pixels to the slice, in voxels. It is invertible, taking z to the third axis.
	toVoxel group.Transform
}

// newLayout returns the views of a grid, in a picture of the given longest side. Where the grid's place in the
// world is known, axes are reversed as need be to put the front and the top of a head at the top.
func newLayout(g raster.Geometry, side int) layout {
	size, spacing := [3]int{g.W, g.H, max(g.D, 1)}, spacingOf(g)
	var lengths [3]float64
	for d := range lengths {
		lengths[d] = float64(size[d]) * spacing[d]
	}
	depth := 0.0
	if size[2] > 1 {
		depth = max(lengths[2], leastDepthShown*max(lengths[0], lengths[1]))
	}
	scale := float64(side) / (max(lengths[0], lengths[1]) + depth)
	pixels := func(length float64) int { return max(int(math.Round(scale*length)), 1) }
	w, h := pixels(lengths[0]), pixels(lengths[1])
	l := layout{w: w, h: h}
	add := func(r image.Rectangle, across, down int) {
		v, through := view{Rectangle: r, axes: [2]int{across, down}}, 3-across-down
		for k, axis := range v.axes {
			step, middle := float64(size[axis])/float64([]int{r.Dx(), r.Dy()}[k]), float64([]int{r.Min.X + r.Max.X, r.Min.Y + r.Max.Y}[k]-1)/2
			if size[2] > 1 && g.ToWorld.Linear[axis][axis]*[3]float64{-1, -1, 1}[axis] > 0 {
				step = -step
			}
			v.toVoxel.Linear[axis][k], v.toVoxel.Shift[axis] = step, float64(size[axis]-1)/2-step*middle
		}
		v.toVoxel.Linear[through][2], v.toVoxel.Shift[through] = 1, float64(size[through]/2)
		l.views, l.w, l.h = append(l.views, v), max(l.w, r.Max.X), max(l.h, r.Max.Y)
	}
	add(image.Rect(0, 0, w, h), 0, 1)
	if gap, d := 1+side/64, pixels(depth); size[2] > 1 {
		add(image.Rect(w+gap, 0, w+gap+d, h), 2, 1)
		add(image.Rect(0, h+gap, w, h+gap+d), 0, 2)
	}
	return l
}

func spacingOf(g raster.Geometry) [3]float64 {
	return (&raster.Image{Layout: raster.Layout{W: g.W, H: g.H, Slices: g.D}, ToWorld: g.ToWorld}).Extent().Spacing
}

// voxels yields the index of each pixel that a view covers, and the position that it shows.
func (l layout) voxels() iter.Seq2[int, [3]float64] {
	return func(yield func(int, [3]float64) bool) {
		for _, v := range l.views {
			for y := v.Min.Y; y < v.Max.Y; y++ {
				for x := v.Min.X; x < v.Max.X; x++ {
					if !yield(y*l.w+x, v.toVoxel.Apply([3]float64{float64(x), float64(y)})) {
						return
					}
				}
			}
		}
	}
}

// plane returns a function of position in the views, and NaN between them.
func (l layout) plane(at func(p [3]float64) float32) *raster.Plane {
	plane := &raster.Plane{W: l.w, H: l.h, Pix: slices.Repeat([]float32{float32(math.NaN())}, l.w*l.h)}
	for i, p := range l.voxels() {
		plane.Pix[i] = at(p)
	}
	return plane
}

// A volume is the slices of one grey channel, or of red, green and blue.
type volume [][]*raster.Plane

func volumeOf(m *raster.Image, channel int) (v volume) {
	for _, c := range shownChannels(m, channel) {
		slices := make([]*raster.Plane, m.Slices)
		for z := range slices {
			slices[z] = m.Plane(z*m.Channels + c)
		}
		v = append(v, slices)
	}
	return v
}

func volumeOfGrids(channels []*raster.Grid) volume {
	v := make(volume, len(channels))
	for c, g := range channels {
		for z := range g.D {
			v[c] = append(v[c], g.Slice(z))
		}
	}
	return v
}

// seenIn returns the views of v(t x) over a grid, by linear interpolation, with NaN outside v. They have
// at most the given longest side, and no more than three pixels to a voxel.
func (v volume) seenIn(g raster.Geometry, t warp.Transform, side int) picture {
	l := newLayout(g, min(side, 3*(max(g.W, g.H)+g.D)))
	seen := picture{source: group.Identity()}
	for _, slices := range v {
		size := [3]int{slices[0].W, slices[0].H, len(slices)}
		seen.planes = append(seen.planes, l.plane(func(p [3]float64) float32 {
			p = t.Apply(p)
			for d, at := range p {
				if !(at >= -0.5 && at <= float64(size[d])-0.5) {
					return float32(math.NaN())
				}
			}
			z, past := math.Modf(max(p[2], 0))
			near, far := slices[int(z)].Bilinear(p[0], p[1]), slices[min(int(z)+1, size[2]-1)].Bilinear(p[0], p[1])
			return near + float32(past)*(far-near)
		}))
	}
	return seen
}
