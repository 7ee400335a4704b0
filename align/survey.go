package align

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/register"
)

// A survey congeals a few items at the scout level. It is quick enough to be run under several
// hypotheses, and the best gives the first round its template and its options.
type survey struct {
	canvas  canvas
	options register.Options
	richest group.Family     // whose generators the samples estimate
	samples []*sample        // none of them blank
	camera  *register.Camera // what is taken out of them, or nil
	// The variances at the scout level of the white noise that is new in each item, and of that which is the same in all.
	noise, pattern float32
}

func (s *survey) clone() *survey {
	c := *s
	c.samples = nil
	for _, m := range s.samples {
		c.samples = append(c.samples, new(*m))
	}
	return &c
}

func (s *survey) matched() []*sample {
	return slices.DeleteFunc(slices.Clone(s.samples), func(m *sample) bool { return !m.ok })
}

func (s *survey) mostMatch() bool { return 3*len(s.matched()) > 2*len(s.samples) }

// typical returns the median quality of the samples that matched.
func (s *survey) typical() register.Quality {
	ok := s.matched()
	return register.Quality{Score: medianOf(ok, func(m *sample) float64 { return m.Score }), Clarity: medianOf(ok, func(m *sample) float64 { return m.Clarity })}
}

// uncertainty returns the median of the samples that matched, in pixels.
func (s *survey) uncertainty() float64 {
	return medianOf(s.matched(), func(m *sample) float64 { return m.precision.Uncertainty })
}

// localMotion returns the median of the samples that matched, in pixels.
func (s *survey) localMotion() float64 {
	return medianOf(s.matched(), func(m *sample) float64 { return m.precision.LocalMotion })
}

// evidence returns the total of the samples'.
func (s *survey) evidence() (nats float64) {
	for _, m := range s.samples {
		nats += max(m.Evidence, 0)
	}
	return nats
}

// each calls work for the samples, on all cores.
func each(samples []*sample, work func(m *sample)) {
	parallel.Each(len(samples), func(k int) { work(samples[k]) })
}

// lay makes a sample's share its picture at its pose.
func (s *survey) lay(m *sample) {
	m.share = register.NewStack(s.canvas.Frame, s.canvas.Scout)
	m.share.Lay(m.image, m.Pose)
}

// templateWithout returns the mean of the samples that matched, but for one, which may be nil.
// An item would match its own ghost, wherever that lay.
func (s *survey) templateWithout() func(*sample) *register.Template {
	total, ok := register.NewStack(s.canvas.Frame, s.canvas.Scout), s.matched()
	for _, m := range ok {
		simd.AddScaled(total.Data, 1, m.share.Data)
	}
	return func(m *sample) *register.Template {
		others, count := total, len(ok)
		if m != nil && m.ok && count > 1 {
			others.Data, count = slices.Clone(total.Data), count-1
			simd.AddScaled(others.Data, -1, m.share.Data)
		}
		t := others.Template()
		t.Grain = s.grain(count)
		return t
	}
}

// place fits a sample to a template, afresh or from its pose, and records its share and estimates.
func (s *survey) place(m *sample, t *register.Template, o register.Options, afresh bool) {
	solver := register.NewSolver(t, m.image, o)
	defer solver.Release()
	if afresh {
		m.Fit = solver.Locate(s.canvas.homes(m.geometry, o.Family)...)
	} else {
		m.Gain = 0
	}
	m.Fit = solver.Descend(m.Fit, s.canvas.Scout, 2)
	m.share, m.estimates = register.NewStack(s.canvas.Frame, s.canvas.Scout), nil
	if m.ok = trusts(o, m.Fit); m.ok {
		m.precision, m.estimates = solver.Precision(m.Fit), solver.Estimates(s.richest)
		solver.AddTo(m.share, m.Fit)
	}
}

// trusts reports whether an item may shape the template. One that is merely a cell of a lattice off does no harm there.
func trusts(o register.Options, f register.Fit) bool {
	return o.Accepts(f) && !(f.Rivalled && o.Typical.Score > 0 && o.Doubts(f))
}

// congeal improves each sample against the mean of the others. It searches again for those that failed or are in doubt, or afresh for all.
func (s *survey) congeal(afresh bool) {
	without, alone := s.templateWithout(), len(s.matched()) == 1
	each(s.samples, func(m *sample) {
		if !m.ok || !alone {
			s.place(m, without(m), s.options, afresh || !m.ok || s.options.Doubts(m.Fit))
		}
	})
	s.options.Typical = s.typical()
}

// descend twice improves each sample that matched against the mean of the others, with no search.
func (s *survey) descend() {
	each(s.matched(), s.lay)
	for range 2 {
		without := s.templateWithout()
		each(s.matched(), func(m *sample) { s.place(m, without(m), s.options, false) })
	}
}

// motions returns the ways of the samples that matched from their homes.
func (s *survey) motions() (motions []group.Transform) {
	for _, m := range s.matched() {
		motions = append(motions, s.canvas.Motion(m.Pose, m.Home))
	}
	return motions
}

// settle confines the samples to the survey's family, moves the working frame to their mean pose, and congeals them there.
func (s *survey) settle(afresh bool) {
	for _, m := range s.matched() {
		m.Pose = s.canvas.Confine(s.options.Family, m.Fit)
	}
	gauge := s.canvas.gauge(s.motions())
	each(s.matched(), func(m *sample) {
		m.Pose = m.Pose.Mul(gauge)
		s.lay(m)
	})
	s.congeal(afresh)
}

// judge scores each sample that matched against the mean of the others, where it lies. It returns
// the tiles' mean clarities, which are NaN where few of the samples reach.
func (s *survey) judge() (clarities []float64) {
	ok := s.matched()
	each(ok, s.lay)
	without, all := s.templateWithout(), [][]float64(nil)
	for _, m := range ok {
		solver := register.NewSolver(without(m), m.image, s.options)
		m.Gain = 0
		m.Fit = solver.Judge(m.Fit)
		all = append(all, solver.Clarities())
		solver.Release()
	}
	for k := 0; len(all) > 0 && k < len(all[0]); k++ {
		var sum, count float64
		for _, own := range all {
			if !math.IsNaN(own[k]) {
				sum, count = sum+own[k], count+1
			}
		}
		if clarities = append(clarities, sum/count); count < 0.75*float64(len(all)) {
			clarities[k] = math.NaN()
		}
	}
	return clarities
}
