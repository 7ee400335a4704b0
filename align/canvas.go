package align

import (
	"math"

	"github.com/congeal/congeal/group"
)

// A canvas is the working frame, in which a template is built. It drifts a little from
// the common frame, so that no template ever has to be resampled.
type canvas struct {
	W, H         int             // at level 0
	ItemW, ItemH int             // of a typical item
	Plain        bool            // the items are ink on plain paper: there is no lighting to allow for, and stray ink is shape
	Home         group.Transform // to a typical item that has not moved
}

// newCanvas leaves a margin round plain items, whose ink may move beyond their edges.
func newCanvas(w, h int, plain bool) canvas {
	c := canvas{W: w, H: h, ItemW: w, ItemH: h, Plain: plain}
	if plain {
		c.W, c.H = roundUp(w+w/8, 8), roundUp(h+h/8, 8)
	}
	c.Home = group.Shift(float64((w-c.W)/2), float64((h-c.H)/2))
	return c
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// halved returns the length at level l of n pixels.
func halved(n, l int) int { return (n + 1<<l - 1) >> l }

// levelFor returns the first level with at most the given pixels, or the last with sides of 12.
func levelFor(w, h, pixels int) (l int) {
	for halved(w, l)*halved(h, l) > pixels && halved(min(w, h), l+1) >= 12 {
		l++
	}
	return l
}

// scoutLevel is where items are first found, and scored: 40 to 80 pixels across.
func scoutLevel(w, h int) int { return levelFor(w, h, 80*80) }

func (c canvas) scout() int { return scoutLevel(c.W, c.H) }

// coarsest is where a descent from far away begins.
func (c canvas) coarsest() int { return min(c.scout()+1, levelFor(c.W, c.H, 0)) }

// grid returns the size of the planes at level l, in whole tiles and vectors, and the side of a tile.
func (c canvas) grid(l int) (w, h, side int) {
	w, h, side = halved(c.W, l), halved(c.H, l), 4
	for _, across := range []int{40, 160, 400} {
		if w*h > across*across {
			side *= 2
		}
	}
	return roundUp(w, max(side, 8)), roundUp(h, side), side
}

func (c canvas) centre() (x, y float64) { return float64(c.W-1) / 2, float64(c.H-1) / 2 }

// radius is the root mean square distance of the pixels from the centre.
func (c canvas) radius() float64 { return math.Hypot(float64(c.W), float64(c.H)) / math.Sqrt(12) }

// homeOf returns the pose at which v's centre is a typical item's.
func (c canvas) homeOf(v *view) group.Transform {
	return group.Shift(float64((v.w-c.ItemW)/2), float64((v.h-c.ItemH)/2)).Mul(c.Home)
}

// moved returns pose after a step about the centre. Each of the step's parts is in
// pixels of level l: turn, zoom and strain by how far they move a pixel at the radius.
func (c canvas) moved(pose group.Transform, step group.Twist, l int) group.Transform {
	step = step.Times(float64(int(1) << l))
	for k, radius := 2, c.radius(); k < len(step); k++ {
		step[k] /= radius
	}
	x, y := c.centre()
	move := step.Exp()
	toX, toY := move.ApplyXY(-x, -y)
	move.Shift[0], move.Shift[1] = x+toX, y+toY
	return pose.Mul(move)
}

// distance returns how far apart two poses put the pixels, as a root mean square at level 0.
func (c canvas) distance(a, b group.Transform) float64 {
	x, y := c.centre()
	ax, ay := a.ApplyXY(x, y)
	bx, by := b.ApplyXY(x, y)
	squared := (ax-bx)*(ax-bx) + (ay-by)*(ay-by)
	for i := range 2 {
		alongX, alongY := (a.Linear[i][0]-b.Linear[i][0])*float64(c.W), (a.Linear[i][1]-b.Linear[i][1])*float64(c.H)
		squared += (alongX*alongX + alongY*alongY) / 12
	}
	return math.Sqrt(squared / a.Mat2().Det())
}

// gauge returns the change of working frame after which poses, taken from their homes, average to none.
func (c canvas) gauge(fromHome []group.Transform) group.Transform {
	x, y := c.centre()
	return group.Gauge(fromHome, x, y)
}

// nearest returns the pose closest to the given one that a map of the family reaches from home.
func (c canvas) nearest(family group.Family, pose, home group.Transform) group.Transform {
	x, y := c.centre()
	return home.Mul(family.Nearest(home.Inverse().Mul(pose), x, y))
}

// turnOf returns the angle from home to pose.
func turnOf(pose, home group.Transform) float64 {
	return home.Mat2().Inverse().Mul(pose.Mat2()).Angle()
}

// strainOf returns the zoom, stretch and shear that take home to pose, as logarithms, leaving out the turn.
func strainOf(pose, home group.Transform) [3]float64 {
	m := home.Mat2().Inverse().Mul(pose.Mat2())
	squared := group.Mat2{{m[0][0], m[1][0]}, {m[0][1], m[1][1]}}.Mul(m)
	log, ok := squared.Log()
	if !ok || !(m.Det() > 0) {
		return [3]float64{math.Inf(1)}
	}
	return [3]float64{(log[0][0] + log[1][1]) / 4, (log[0][0] - log[1][1]) / 4, log[0][1] / 2}
}

// plausible reports whether a strain stretches or squeezes no direction more than 2.5-fold.
func plausible(strain [3]float64) bool {
	return math.Abs(strain[0])+math.Sqrt(strain[1]*strain[1]+strain[2]*strain[2]) < 0.92
}
