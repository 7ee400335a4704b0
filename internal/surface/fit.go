package surface

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/prior"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/mesh"
)

// A level is one run of non-rigid closest-point steps.
type level struct {
	points, targets    float64 // shares of the template's samples and of the target's
	steps              int
	stiffness          [2]float64 // falls geometrically from the first to the second
	normals, curvature float32    // weights of the channels against position
	reach              float32    // of a match
	outlying           float32    // a match at this distance, over all channels, counts for half
	slide              float32    // how hard a match pulls along the surface, where that shows, against 1 across it
}

const (
	coarse = iota
	middle
	fine
)

var levels = [...]level{
	coarse: {1.0 / 8, 3.0 / 16, 7, [2]float64{0.03, 0.003}, 0.35, 0.3, 1e9, 0.35, 0.2},
	middle: {1.0 / 4, 1.0 / 2, 4, [2]float64{0.003, 0.001}, 0.35, 0.3, 0.3, 0.35, 0.2},
	fine:   {1, 1, 10, [2]float64{0.001, 0.0001}, 0.15, 0.6, 0.1, 0.12, 0.07},
}

// A Fit is a template on its way onto one scan.
type Fit struct {
	*Warper
	// Cost is the mean squared distance, over all channels, that the middle level left, with the warp's own energy.
	Cost float64

	scan         *Scan
	prior        prior.Gaussian  // of the coefficients
	motion       group.Transform // from the scan to the template's frame, in which all else is
	coefficients []float32
	pins         []pin
	absent       []bool // the samples that look for no match, as the scan may lack them; nil for a whole scan

	moved Cloud // weighed
	grid  simd.Grid
	pairs simd.Pairs
	pulls []pull
	field []float32
}

func (w *Warper) start(s *Scan, motion group.Transform, belief prior.Gaussian) *Fit {
	f := &Fit{Warper: w, scan: s, prior: belief, motion: motion,
		coefficients: make([]float32, rows*w.fields.count()), field: make([]float32, rows*w.basis(fine).width)}
	copy(f.coefficients, belief.Mean)
	for l := range min(len(s.Marks), len(w.Marks)) {
		if !math.IsNaN(s.Marks[l][0] + w.Marks[l][0]) {
			f.pins = append(f.pins, w.pin(w.Marks[l], s.Marks[l]))
		}
	}
	return f
}

// share returns so much of a cloud.
func (c Cloud) share(part float64) Cloud { return c.first(int(part * float64(max(len(c), fineSize)))) }

// aim makes a level's share of a cloud of the scan the target.
func (f *Fit) aim(l int, target Cloud) {
	level := &levels[l]
	f.grid.Sort(weighed(target.share(level.targets).moved(nil, f.motion), level.normals, level.curvature), level.reach)
}

// run takes the steps of a level towards a cloud of the scan.
func (f *Fit) run(l int, target Cloud) {
	level, b := &levels[l], f.basis(l)
	f.aim(l, target)
	steps := level.steps
	if l == fine && len(f.Samples) <= fineSize {
		steps /= 2 // a plain surface settles sooner
	}
	var smooth []float32
	for step := range steps {
		stiffness := level.stiffness[0] * math.Pow(level.stiffness[1]/level.stiffness[0], float64(step)/float64(steps-1))
		f.deform(l)
		if cost := f.match(l); l < fine && step == steps-1 {
			f.Cost = cost + stiffness*f.prior.Energy(f.coefficients)
		}
		f.pullPins()
		if step%4 == 0 { // the Hessian changes slowly
			smooth = b.smoothInverse(f.pulls, float32(stiffness)/2)
		}
		b.solve(f.coefficients, f.pulls, f.prior, float32(stiffness), smooth, f.field)
	}
}

// deform sets a level's moved points from the coefficients.
func (f *Fit) deform(l int) {
	b := f.basis(l)
	b.expand(f.field, f.coefficients)
	f.moved = append(f.moved[:0], f.cloud(l)...)
	for i := range f.moved {
		p := &f.moved[i]
		p[0], p[1], p[2] = p[0]+f.field[i], p[1]+f.field[b.width+i], p[2]+f.field[2*b.width+i]
		set(p[3:], b.stencils[i].normal(i, f.field, b.width))
	}
	weighed(f.moved, levels[l].normals, levels[l].curvature)
}

// match pairs the clouds in both directions, sets each moved point's pull, and returns the mean cost of a pair.
// Distant pairs count for less, so that a hole or a broken edge drags little along.
func (f *Fit) match(l int) float64 {
	level, texture := &levels[l], f.textures[l]
	moved, target := f.moved, f.grid.Points
	f.pairs.FindNear(moved, &f.grid)
	f.pulls = append(f.pulls[:0], make([]pull, len(moved))...)
	half, bound := 0.5/level.normals, level.outlying*level.outlying
	var cost float32
	add := func(i, j int, squared, share float32) {
		if !(squared < 1e20) { // there is none near
			cost += share * bound
			return
		}
		from, to, pull := &moved[i], &target[j], &f.pulls[i]
		weight := share * bound / (bound + squared)
		cost += weight * squared
		// Along the mean of the two normals, points of one sphere do not miss (Rusinkiewicz, 2019).
		x, y, z := to[0]-from[0], to[1]-from[1], to[2]-from[2]
		nx, ny, nz := half*(to[3]+from[3]), half*(to[4]+from[4]), half*(to[5]+from[5])
		across, slide := weight*(x*nx+y*ny+z*nz), weight*level.slide*texture[i]
		pull.force = [3]float32{pull.force[0] + across*nx + slide*x, pull.force[1] + across*ny + slide*y, pull.force[2] + across*nz + slide*z}
		pull.normal = [3]float32{pull.normal[0] + weight*nx, pull.normal[1] + weight*ny, pull.normal[2] + weight*nz}
		pull.weight += weight
	}
	var seeking float32
	for i := range moved {
		if f.absent == nil || !f.absent[i] {
			j, squared := f.pairs.Forward(i)
			add(i, j, squared, 0.5)
			seeking++
		}
	}
	forward, back := cost/max(seeking, 1), 0.5*float32(len(moved))/float32(len(target))
	cost = 0
	for j := range target {
		i, squared := f.pairs.Back(j)
		add(i, j, squared, back)
	}
	for i := range f.pulls {
		pull := &f.pulls[i]
		mean := 1 / (pull.weight + 1e-20)
		pull.normal = [3]float32{mean * pull.normal[0], mean * pull.normal[1], mean * pull.normal[2]}
		pull.slide = level.slide * texture[i] * pull.weight
	}
	return float64(forward + cost/float32(len(moved)))
}

// warpTo returns the warp so far, onto the scan as moved by t.
func (f *Fit) warpTo(t group.Transform) Warp {
	t = t.Mul(f.motion.Inverse())
	warp := Warp{Mirrored: t.Det() < 0}
	for j, control := range f.fields.controls {
		warp.Controls = append(warp.Controls, t.Apply(array(r3.Add(control, shift(f.values[j*f.fields.count():], f.coefficients)))))
	}
	return warp
}

// repose moves into the motion whatever similarity the warp has taken up, so that the prior does not resist it.
func (f *Fit) repose() {
	var pose group.Transform
	pose, f.coefficients = f.split(f.warpTo(group.Identity()))
	f.motion = pose.Inverse()
}

// straighten turns the scan by a few rigid steps along the normals. A sketch leaves its pose some
// degrees off, and on a nearly round surface the warp would make that up by rolling it within itself.
func (f *Fit) straighten() {
	for range 3 {
		f.aim(middle, f.scan.Fine)
		f.deform(middle)
		f.match(middle)
		var inertia group.Transform
		var torque r3.Vec
		for i, p := range f.pulls {
			at := position(&f.moved[i])
			addOuter(&inertia, float64(p.weight), r3.Cross(at, vec(widened(p.normal))))
			for d := range 3 {
				inertia.Linear[d][d] += float64(p.slide) * r3.Norm2(at)
			}
			torque = r3.Add(torque, r3.Cross(at, vec(widened(p.force))))
		}
		f.motion = turnBy(r3.Scale(-0.5, vec(dampedInverse(inertia, 0.003).Apply(array(torque))))).Mul(f.motion)
	}
}

func widened(v [3]float32) [3]float64 { return [3]float64{float64(v[0]), float64(v[1]), float64(v[2])} }

// finishRough takes a fit that has run the coarse level through the middle one.
func (f *Fit) finishRough() {
	f.repose()
	f.run(middle, f.scan.Fine)
	f.repose()
}

// Refine fits the warp to the mesh that was scanned, in full detail.
func (f *Fit) Refine(m *mesh.Mesh) {
	if dense := f.scan.dense(m); len(dense) > 0 {
		f.run(fine, dense)
	}
	f.meetPins()
}

// Warp returns the warp so far.
func (f *Fit) Warp() Warp { return f.warpTo(f.scan.Frame) }
