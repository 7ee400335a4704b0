// Package flow fits a smooth warp that lays an item on a template, in two or three dimensions.
//
// With u a [warp.Field] and M a matrix that is held fixed, it lowers
//
//	Σ_x ρ(w(x) (T(x) - a I(M (x + u(x))) - b)²) / σ² + Σ_k c_k² / s_k
//
// by Gauss-Newton steps over a pyramid. T is the template and w its weights; I is the item, with its
// gain a, offset b and noise σ; ρ gives outliers less weight; c are the cosine coefficients of u, and s
// their variances under a [Prior], which is learnt from the items. The slopes are the template's,
// as in Baker and Matthews' inverse compositional method, so an item's noise does not bias its warp.
//
// To compare unlike subjects by local correlation, pass them through [Solver.LocalContrast].
// [Register] fits one pair; package align builds templates from many items.
package flow

import (
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/spline"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// An Item is an image or a volume to warp.
type Item struct {
	Channels []*raster.Pyramid // as many as the template has; NaN is missing
	Matrix   group.Transform   // from the common frame to the item, at full size
}

// levelFor returns the item's coarsest level whose voxels are not much larger than so many of the frame's.
func (it Item) levelFor(voxels float64) int {
	p := it.Channels[0]
	l, most := p.First, 1.5*voxels*math.Abs(it.Matrix.Tangent(p.Full.Centre()).Det())
	for e := p.Full.Level(l + 1); min(e.W, e.H) > 3 && e.To(p.Full).Det() < most; e = e.Halved() {
		l++
	}
	return l
}

// A Fit is what is known of one item. The zero value is a start.
type Fit struct {
	Field *warp.Field
	Tones []Tone  // for each channel
	Noise float64 // the mean weighted square of the residuals
	Level int     // at which that was measured
	// Damping is the share by which the curvature is taken to exceed the template's. An item that is
	// sharper than its template makes steps overshoot, which shows when each one turns back on the last.
	Damping float64
	// Uncertainty is the expected root mean square error of the field, in voxels. It is found with the evidence.
	Uncertainty float64
}

// A Tone maps an item's value v to the template's units, as (v - Offset) Gain.
type Tone struct{ Gain, Offset float32 }

// A Solver holds the memory that fits need, for one at a time. The zero value is ready.
type Solver struct {
	tracer               spline.Tracer
	projector            spline.Projector
	system               system
	values, forces, sums []float32
	rowForces            []float32
	residuals            []simd.Residuals
	contrasts            []*raster.Pyramid
	local, spread        *raster.Grid
	stacking             place // of the last stack added to
}

// outlier is the residual, in deviations, past which a voxel pulls less and less.
const outlier = 3

// longestStep limits the root mean square of one step, in a level's voxels.
const longestStep = 2

// mostDamping keeps a fit that wanders from freezing.
const mostDamping = 3

// FewestVoxels is the least that a template or an item may have along x and y.
const FewestVoxels = 8

var nan = float32(math.NaN())

var catmullRom = simd.Taps{{0, -0.5, 1, -0.5}, {1, 0, -2.5, 1.5}, {0, 0.5, 2, -1.5}, {0, 0, -0.5, 0.5}}

// sample yields each band of a level of the frame, and each channel's values there.
func (s *Solver) sample(it Item, f *warp.Field, at place, visit func(b spline.Band, channel int, values []float32)) {
	m := &spline.Map{Grid: at.grid, Origin: at.origin, Step: at.step}
	pyramid, l := it.Channels[0], it.levelFor(m.Step[0]*m.Step[1]*m.Step[2])
	e := pyramid.Full.Level(l)
	m.Dim, m.Matrix = 2+min(m.Grid[2].Knots-1, 1), pyramid.Full.To(e).Mul(it.Matrix).Matrix()
	if f != nil {
		m.Knots, m.Lines = f.Knots, f.Lines
	}
	// Linear interpolation is off by a few hundredths of a voxel, which matters in a plane. In a volume, cubic costs too much.
	source, reach := simd.Source[float32]{Row: e.W, Slice: e.W * e.H, Fill: nan, Margin: 0.25}, 0
	if m.Dim == 2 && min(e.W, e.H) > 3 {
		reach = 1
	}
	for axis, n := range e.Size() {
		source.Lo[axis], source.Hi[axis] = float32(reach), float32(n-1-reach)
	}
	for b, at := range s.tracer.Trace(m) {
		s.values = spline.Resize(s.values, len(at[0]))
		for c, channel := range it.Channels {
			if source.Pix = channel.Level(l).Pix; reach > 0 {
				source.Cubic(s.values, at, &catmullRom)
			} else {
				source.Linear(s.values, at)
			}
			visit(b, c, s.values)
		}
	}
}

// compare sets s.sums to the forces on the knots and then their traces, and s.rowForces to those on the
// rows. It updates the tones and the noise, and reports whether the item and the template overlap.
func (s *Solver) compare(v *level, m *modes, it Item, fit *Fit, limit float32, stack *Stack) bool {
	s.projector.Reset(v.grid, m.dim+1)
	s.residuals = append(s.residuals[:0], make([]simd.Residuals, len(it.Channels))...)
	s.sums, s.rowForces = spline.Resize(s.sums, (m.dim+1)*m.knots), spline.Resize(s.rowForces, 2*m.rows)
	clear(s.rowForces)
	s.sample(it, fit.Field, v.place, func(b spline.Band, c int, values []float32) {
		first, n, slopes := (b.Z*v.H+b.Y)*v.W, len(values), v.slopes[c]
		for axis := range m.dim {
			slopes[axis] = slopes[axis][first:]
		}
		if stack != nil {
			stack.add(first, values, fit.Tones[c])
		}
		s.forces = spline.Resize(s.forces, (m.dim+1)*n)
		simd.Forces(simd.Strided{Data: s.forces, Stride: n}, values, v.channels[c].Pix[first:], v.weight.Pix[first:], slopes, simd.Tone(fit.Tones[c]), limit, &s.residuals[c])
		for k := range m.dim + 1 {
			s.projector.Add(k, b, s.forces[k*n:])
		}
		for r := 0; r < b.Rows && m.rows > 0; r++ {
			y, share := spline.Between(v.origin[1]+v.step[1]*float64(b.Y+r), m.rows)
			for axis := range 2 {
				force := simd.Sum(s.forces[axis*n+r*v.W:][:v.W])
				s.rowForces[axis*m.rows+y] += force * float32(1-share)
				s.rowForces[axis*m.rows+min(y+1, m.rows-1)] += force * float32(share)
			}
		}
	})
	s.projector.Finish(s.sums)
	var squares, count float64
	for c, r := range s.residuals {
		squares, count = squares+r.WRR, count+r.Count
		// The item is regressed on the template, which has the less noise.
		slope := (r.WVT*r.W - r.WV*r.WT) / (r.WTT*r.W - r.WT*r.WT)
		if tone := &fit.Tones[c]; slope > 0 && !math.IsInf(slope, 0) {
			slope = min(max(slope, 0.5), 2)
			tone.Gain, tone.Offset = tone.Gain/float32(slope), tone.Offset+float32((r.WV-slope*r.WT)/r.W)/tone.Gain
		}
	}
	if count == 0 {
		return false
	}
	const leastNoise = 1e-6 // of the template's variance; interpolation is no better than this
	fit.Noise = max(squares/count, leastNoise*s.residuals[0].W/count)
	return true
}

// start gives a fit whatever it lacks.
func (fit *Fit) start(lattice warp.Lattice, it Item) {
	if fit.Field == nil {
		fit.Field = warp.NewField(lattice)
	}
	for _, channel := range it.Channels[len(fit.Tones):] {
		fit.Tones = append(fit.Tones, standardTone(channel))
	}
}

// A Descent says how far to take a fit at one level.
type Descent struct {
	Level int
	// It ends after MostSteps, or after a step whose root mean square is under Settled, in the level's voxels.
	MostSteps int
	Settled   float64
	// Evidence, if not nil, gains what the fit says about the prior.
	Evidence Evidence
	// Stack, if not nil, gains the item as it was before the first step. It must be at the same level.
	Stack *Stack
}

// Descend takes Gauss-Newton steps, and leaves a field that does not fold. It
// returns the root mean square of the first step, in voxels of the full frame.
func (s *Solver) Descend(t *Template, prior *Prior, it Item, fit *Fit, d Descent) (first float64) {
	v, m := t.at(d.Level)
	if fit.start(t.Lattice, it); fit.Noise == 0 {
		if fit.Level = d.Level; !s.compare(v, m, it, fit, math.MaxFloat32, nil) {
			return 0
		}
	}
	visible := v.H
	if v.step[1] > 1 {
		visible /= 2 // halving blurs the rest away
	}
	s.system.begin(m, fit.Field, prior, visible)
	for step := range d.MostSteps {
		// Noise that was measured at a coarser level has been averaged down.
		expected := fit.Noise * max(1, math.Pow(2, float64(m.dim*(fit.Level-d.Level))))
		if fit.Level = d.Level; !s.compare(v, m, it, fit, float32(outlier*outlier*expected), d.Stack) {
			d.Evidence = nil
			break
		}
		scale := float32(1 / (fit.Noise * prior.Noise))
		simd.Scale(s.sums, scale)
		simd.Scale(s.rowForces, scale)
		simd.Scale(s.sums[m.dim*m.knots:], float32(1+fit.Damping))
		s.system.weigh(v.tensors, s.sums[m.dim*m.knots:])
		moved, reversal := s.system.solve(fit.Field, s.sums[:m.dim*m.knots], s.rowForces, longestStep*v.step[0])
		if d.Stack = nil; step == 0 {
			first = moved
		} else {
			fit.Damping = min(max((1+fit.Damping)*(1+min(max(reversal, -0.5), 1))-1, 0), mostDamping)
		}
		if moved < d.Settled*v.step[0] {
			break
		}
	}
	if d.Evidence != nil {
		fit.Uncertainty = s.system.witness(d.Evidence, prior, s.sums[:m.dim*m.knots], s.rowForces)
	}
	fit.Field.Unfold()
	return first
}
