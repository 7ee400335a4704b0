package photos

import (
	"image"
	"math"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

const (
	// searchSide is the least side to which the object is halved for a search.
	searchSide = 14
	// searchTurns around the circle leave at most 7.5° to the fit.
	searchTurns = 24
	// widestMargin is how far one search reaches beyond the object, in its sizes. A larger picture takes several.
	widestMargin = 1.5
)

// A finder fits a template to pictures of local contrast, through package register. It is safe for concurrent use.
type finder struct {
	family   group.Family
	mirror   bool
	box      flow.Stack      // the template's mean and weight, cut down to the object
	corner   group.Transform // from the box to the template
	fixed    *register.Template
	coarsest int // the level of the box at which it is searched for
	margin   float64
	sweeps   sync.Map // by effort
}

func newFinder(planes flow.Stack, family group.Family, mirror bool) *finder {
	box := boxOf(planes.Plane(1))
	f := &finder{family: family, mirror: mirror, corner: group.Shift(float64(box.Min.X), float64(box.Min.Y))}
	f.box = flow.Look(planes, f.corner, box.Dx(), box.Dy()).Colour
	f.fixed = register.NewTemplate(imageOf(f.box), f.box.Plane(1).Grid())
	f.fixed.Frame.Scout, f.coarsest = 0, flow.Levels(box.Dx(), box.Dy(), searchSide)-1
	f.margin = min((max(float64(planes.W)/float64(box.Dx()), float64(planes.H)/float64(box.Dy()))-1)/2, widestMargin)
	return f
}

// boxOf returns the box around the cells that have weight, or all of them if those are too few to fit.
func boxOf(weight *raster.Plane) (box image.Rectangle) {
	const some = 0.1
	for i, v := range weight.Pix {
		if x, y := i%weight.W, i/weight.W; v > some {
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	if min(box.Dx(), box.Dy()) < core.LeastSide {
		return image.Rect(0, 0, weight.W, weight.H)
	}
	return box
}

// imageOf returns a first plane of contrast, which needs no toning.
func imageOf(contrast flow.Stack) *register.Image {
	return &register.Image{Pyramid: *raster.NewPyramid(contrast.Plane(0).Grid(), false), Gain: 1, Ground: float32(math.NaN())}
}

// A placement is a pose of the template on a picture, and their weighted correlation there.
type placement struct {
	pose     group.Transform
	likeness float64
}

// descend returns the best pose near a start. It has no likeness if it runs off to another size.
func (f *finder) descend(s *sighting, start group.Transform) placement {
	const mostArea, steps = 2.5, 6 // by which a pose may enlarge or reduce the template; on each level
	solver := f.solver(s)
	defer solver.Release()
	fit := register.Fit{Pose: start.Mul(f.corner), Home: s.first.Mul(f.corner)}
	for level := f.coarsest; level >= 0; level-- {
		fit.Gain = 0
		fit = solver.Descend(fit, level, steps)
	}
	pose := fit.Pose.Mul(f.corner.Inverse())
	if area := math.Abs(pose.Det() / s.first.Det()); !(area < mostArea && area > 1/mostArea) {
		return placement{start, 0}
	}
	return placement{pose, flow.Likeness(flow.Look(s.contrast, fit.Pose, f.box.W, f.box.H), f.box.Slice(0, 1), f.box.Pix(1))}
}

func (f *finder) solver(s *sighting) *register.Solver {
	return register.NewSolver(f.fixed, s.image, register.Options{Family: f.family, Model: register.Uniform})
}

// An effort says how to search.
type effort struct {
	turns  int  // how many of those nearest to upright
	starts int  // poses to descend from, in each part of the picture
	fine   bool // on a level finer than the coarsest, at four times the cost
}

// scan returns good placements from each part of a picture, at near sizes.
func (f *finder) scan(s *sighting, e effort) (found []placement) {
	solver, sweep := f.solver(s), f.sweep(e)
	defer solver.Release()
	left, top, right, bottom := flow.Bounds(s.first.Inverse(), s.contrast.W, s.contrast.H)
	// Windows overlap by half the object, and need not be begun for a strip narrower than that.
	homes := func(lo, hi float64, size int) (all []float64) {
		stride := (2*f.margin + 0.5) * float64(size)
		count := max(int(math.Round((hi-lo-float64(size)/2)/stride+0.2)), 1)
		for k := range count {
			all = append(all, (lo+hi-float64(size-1))/2+stride*(float64(k)-float64(count-1)/2))
		}
		return all
	}
	for _, y := range homes(top, bottom, f.box.H) {
		for _, x := range homes(left, right, f.box.W) {
			for _, start := range solver.Search(sweep, s.first.Mul(group.Shift(x, y)), e.starts) {
				found = append(found, f.descend(s, start.Mul(f.corner.Inverse())))
			}
		}
	}
	return found
}

func (f *finder) sweep(e effort) *register.Sweep {
	if sweep, ok := f.sweeps.Load(e); ok {
		return sweep.(*register.Sweep)
	}
	zooms := []float64{1, 0.82, 1.22}
	if f.family.Freedom() < group.Similarity.Freedom() {
		zooms = zooms[:1]
	}
	var guesses []group.Transform
	for _, zoom := range zooms {
		for turn := -e.turns / 2; turn < e.turns-e.turns/2; turn++ {
			if turn != 0 && f.family == group.Translation {
				continue
			}
			guess := group.Rotation(float64(turn) * 2 * math.Pi / searchTurns).Mul(group.Scale(zoom, 2))
			if guesses = append(guesses, guess); f.mirror {
				guesses = append(guesses, guess.Mul(group.Planar(-1, 0, 0, 0, 1, 0)))
			}
		}
	}
	level := f.coarsest
	if e.fine {
		level = max(level-1, 0)
	}
	sweep, _ := f.sweeps.LoadOrStore(e, register.NewSweep(f.fixed, level, guesses, f.margin))
	return sweep.(*register.Sweep)
}

// apart reports whether two poses put the object's parts over half its radius apart.
func (f *finder) apart(a, b group.Transform) bool {
	return f.fixed.Frame.Distance(a.Mul(f.corner), b.Mul(f.corner)) > f.fixed.Frame.Radius()/2
}
