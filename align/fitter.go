package align

import (
	"math"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A fitter places one item at a time on a template. It holds all the storage for that.
type fitter struct {
	template *template
	view     *view
	home     group.Transform // the item's pose if it has not moved
	family   group.Family

	comparison
	equations equations
	grids     searchGrids
	own       view // storage for view
	spare     *raster.Plane
}

var fitters = sync.Pool{New: func() any { return new(fitter) }}

// aim points the fitter at an item and a template.
func (f *fitter) aim(t *template, v *view, family group.Family) {
	f.template, f.view, f.home, f.family = t, v, t.Canvas.homeOf(v), family
}

const (
	// A descent ends after a step shorter than this, in pixels of its level. What is left is far less.
	settled = 0.2
	// longestStep is about as far as slopes can see.
	longestStep = 2.0
	// usualStrain is the deviation of the prior on log strain. It matters only for small, vague pictures.
	usualStrain = 0.25
	// uprightness is how much firmer the prior on a glyph's turn is. A ring would spin to wherever its flaws fit best.
	uprightness = 15
)

// judge returns how well the item matches at a pose.
func (f *fitter) judge(m match) match {
	f.compare(f.template.at(f.template.Canvas.scout()), f.view, &m)
	return m
}

// descend takes at most the given Gauss-Newton steps at level l. The score is from before the last of them.
func (f *fitter) descend(m match, l, steps int) match {
	g, c := f.template.at(l), f.template.Canvas
	radius := c.radius() / float64(int(1)<<l)
	var strain [3]float64
	if f.family.Freedom() > group.Rigid.Freedom() {
		strain = strainOf(m.Pose, f.home)
	}
	var last group.Twist
	for range steps {
		f.compare(g, f.view, &m)
		f.equations.sum(&f.comparison, m)
		// Residuals that are alike across a tile hold fewer independent values than pixels.
		noise := float64(f.spread/(m.Gain*m.Gain)) / max(float64(f.meanWeight), 0.125)
		excess, firmness := group.Twist{3: strain[0], 4: strain[1], 5: strain[2]}, group.Twist{2: 1, 1, 1, 1}
		if c.Plain && !f.template.Tumbling {
			excess[2], firmness[2] = math.Sin(turnOf(m.Pose, f.home)), uprightness
		}
		step, ok := f.equations.step(f.family, excess.Times(radius), firmness.Times(noise/(usualStrain*usualStrain*radius*radius)))
		if !ok {
			break
		}
		length := math.Sqrt(dot(step, step))
		if dot(step, last) < -0.5*length*math.Sqrt(dot(last, last)) { // it overshot
			step, length = step.Times(0.5), length/2
		}
		step = step.Times(min(1, longestStep/length))
		pose := c.moved(m.Pose, step, l)
		if f.family.Freedom() > group.Rigid.Freedom() {
			if strain = strainOf(pose, f.home); !plausible(strain) {
				break
			}
		}
		if m.Pose, last = pose, step; length < settled {
			break
		}
	}
	return m
}

func dot(a, b group.Twist) float64 {
	return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3] + a[4]*b[4] + a[5]*b[5]
}

// approach descends from a rough pose to the scout level. The coarser level fits no strain, which it could not pin down.
func (f *fitter) approach(pose group.Transform) match {
	m, c := match{Pose: pose}, f.template.Canvas
	if c.coarsest() > c.scout() {
		family := f.family
		f.family = simpler(family, group.Rigid)
		m = f.descend(m, c.coarsest(), 6)
		f.family = family
	}
	return f.descend(m, c.scout(), 8)
}

// polish descends from a pose that is good at level from to the template's own level.
func (f *fitter) polish(m match, from int) match {
	for l := max(from-1, f.template.Level); l >= f.template.Level; l-- {
		m = f.descend(m, l, 3)
	}
	return m
}

// lay adds the item to a stack at the scout level with no template to weigh it by.
func (f *fitter) lay(s stack, c canvas, v *view, pose group.Transform) {
	w, h, _ := c.grid(c.scout())
	f.warped = raster.Reuse(f.warped, w, h)
	v.warp(f.warped, c.scout(), pose)
	simd.Accumulate(s.sum, s.cover, f.warped.Pix, f.ones(w), simd.Tone{Gain: 1})
}

// ones returns n equal weights.
func (f *fitter) ones(n int) []float32 {
	for f.line = f.line[:0]; len(f.line) < n; {
		f.line = append(f.line, 1)
	}
	return f.line
}

func simpler(a, b group.Family) group.Family {
	if b.Freedom() < a.Freedom() {
		return b
	}
	return a
}
