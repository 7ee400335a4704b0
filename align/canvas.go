package align

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

// A canvas is the working frame, in which a template is built. It drifts a little from
// the common frame, so that no template ever has to be resampled.
type canvas struct {
	register.Frame
	Item raster.Geometry // of a typical item
	Home group.Transform // to such an item that has not moved
}

// newCanvas can leave a margin, for ink that may move beyond the items' edges.
func newCanvas(typical raster.Geometry, margin bool) canvas {
	e := extentOf(typical)
	if margin {
		e.W, e.H = (e.W+e.W/8+7)/8*8, (e.H+e.H/8+7)/8*8
	}
	frame := register.NewFrame(e)
	return canvas{frame, typical, frame.HomeIn(extentOf(typical))}
}

func extentOf(g raster.Geometry) raster.Extent {
	return (&raster.Image{Layout: raster.Layout{W: g.W, H: g.H, Slices: max(g.D, 1)}, ToWorld: g.ToWorld}).Extent()
}

// between returns the map from one item's indices to another's that lays their centres together, in physical space.
func between(from, to raster.Geometry) group.Transform {
	a, b := extentOf(from), extentOf(to)
	if from.ToWorld.Det() == 0 || to.ToWorld.Det() == 0 || from.ToWorld.Linear == to.ToWorld.Linear {
		b.Spacing = a.Spacing
		return register.Frame{Extent: a}.HomeIn(b)
	}
	turn, centre, wanted := group.Transform{Linear: to.ToWorld.Inverse().Mul(from.ToWorld).Linear}, a.Centre(), b.Centre()
	return group.Shift(wanted[:]...).Mul(turn).Mul(group.Shift(centre[:]...).Inverse())
}

// homes returns the poses at which an item might be said not to have moved. In the first, its centre is a typical
// item's. One of another size may instead be the same picture at another resolution, and a volume may be where its file says.
func (c canvas) homes(g raster.Geometry, family group.Family) []group.Transform {
	if g == c.Item {
		return []group.Transform{c.Home}
	}
	homes := []group.Transform{between(c.Item, g).Mul(c.Home)}
	const leastZoom = 0.05 // which a descent would not reach
	if zoom := math.Sqrt(float64(g.W) * float64(g.H) / float64(c.Item.W*c.Item.H)); g.D == 0 && math.Abs(math.Log(zoom)) > leastZoom && strains(family) {
		homes = append(homes, group.Scale(zoom, 2).About(float64(g.W-1)/2, float64(g.H-1)/2).Mul(homes[0]))
	}
	if g.ToWorld.Det() != 0 && c.Item.ToWorld.Det() != 0 {
		if stated := g.ToWorld.Inverse().Mul(c.Item.ToWorld).Mul(c.Home); c.Distance(stated, homes[0]) > 2 {
			homes = append(homes, stated)
		}
	}
	return homes
}

// strains reports whether a family can change an item's shape or size.
func strains(family group.Family) bool { return family.Freedom() > group.Rigid.Freedom() }

// gauge returns the change of working frame after which motions from home average to none.
func (c canvas) gauge(motions []group.Transform) group.Transform {
	return c.Moved(group.Identity(), group.Gauge(motions, c.Origin()...))
}

// cell returns the size of a cell of level l, in pixels of level 0.
func (c canvas) cell(l int) float64 { return c.Pixel(l) / c.Pixel(0) }
