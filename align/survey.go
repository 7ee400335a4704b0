package align

import (
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
)

// A survey congeals a few items at the scout level, to give the first round a sharp template.
type survey struct {
	canvas   canvas
	family   group.Family
	samples  []*sample // none of them blank
	tumbling bool
}

// A sample is one item of a survey.
type sample struct {
	index int
	view  *view
	home  group.Transform
	match
	ok     bool
	share  stack // what it adds to the template
	ballot ballot
}

func (s *survey) clone() *survey {
	c := *s
	c.samples = nil
	for _, m := range s.samples {
		copied := *m
		c.samples = append(c.samples, &copied)
	}
	return &c
}

func (s *survey) matched() int { return len(s.scores()) }

func (s *survey) scores() (scores []float64) {
	for _, m := range s.samples {
		if m.ok {
			scores = append(scores, m.Score)
		}
	}
	return scores
}

// each calls work for the samples, on all cores.
func each(samples []*sample, work func(f *fitter, m *sample)) {
	parallel.Each(len(samples), func(k int) {
		f := fitters.Get().(*fitter)
		defer fitters.Put(f)
		work(f, samples[k])
	})
}

// layAtHome makes a sample's share its picture as it stands.
func (s *survey) layAtHome(f *fitter, m *sample) {
	m.home, m.share, m.ok, m.ballot = s.canvas.homeOf(m.view), newStack(s.canvas, s.canvas.scout()), true, nil
	m.match = match{Pose: m.home, Score: 1}
	f.lay(m.share, s.canvas, m.view, m.home)
}

// angle returns the sample's turn from home.
func (m *sample) angle() float64 { return turnOf(m.Pose, m.home) }

// place locates a sample afresh.
func (s *survey) place(f *fitter, m *sample, t *template) {
	f.aim(t, m.view, s.family)
	found := f.locate()
	m.home = f.home
	s.keep(f, m, found)
}

// keep takes a last step from the match, and records the sample's share and vote.
func (s *survey) keep(f *fitter, m *sample, found match) {
	m.match = f.descend(found, s.canvas.scout(), 1)
	m.share, m.ballot = newStack(s.canvas, s.canvas.scout()), make(ballot, ballotSize)
	if m.ok = f.template.accepts(m.match); m.ok {
		f.vote(m.ballot)
		f.addTo(m.share, s.canvas.scout(), m.view, m.match)
	}
}

// total returns the stack of the samples that matched.
func (s *survey) total() stack {
	total := newStack(s.canvas, s.canvas.scout())
	for _, m := range s.samples {
		if m.ok {
			total.add(1, m.share)
		}
	}
	return total
}

// congeal improves each sample against the mean of the others. It searches again for those
// that failed or are in doubt, or afresh for all.
func (s *survey) congeal(typical float64, afresh bool) {
	total, alone := s.total(), s.matched() == 1
	each(s.samples, func(f *fitter, m *sample) {
		if m.ok && alone {
			return
		}
		others := stack{slices.Clone(total.sum), slices.Clone(total.cover)}
		if m.ok {
			others.add(-1, m.share)
		}
		t := newTemplate(s.canvas, s.canvas.scout(), others)
		t.Typical, t.Tumbling = typical, s.tumbling
		if afresh || !m.ok || t.doubts(m.match) {
			s.place(f, m, t)
			return
		}
		f.aim(t, m.view, s.family)
		f.home = m.home
		s.keep(f, m, f.descend(match{Pose: m.Pose}, s.canvas.scout(), 2))
	})
}

// recentre moves the working frame to the samples' mean pose, and confines them to the survey's family.
func (s *survey) recentre() {
	var fromHome []group.Transform
	for _, m := range s.samples {
		if m.ok {
			m.Pose = s.canvas.nearest(s.family, m.Pose, m.home)
			fromHome = append(fromHome, m.home.Inverse().Mul(m.Pose))
		}
	}
	gauge := s.canvas.gauge(fromHome)
	each(s.samples, func(f *fitter, m *sample) {
		if m.ok {
			m.Pose, m.share = m.Pose.Mul(gauge), newStack(s.canvas, s.canvas.scout())
			f.lay(m.share, s.canvas, m.view, m.Pose)
		}
	})
}

// finish congeals the seeded samples, adds their votes to the ballot, and returns their template.
func (s *survey) finish(votes ballot) *template {
	s.tumbling = s.tumbling || s.agreement() < looseAgreement
	s.recentre()
	s.congeal(median(s.scores()), false)
	t := newTemplate(s.canvas, s.canvas.scout(), s.total())
	t.Typical, t.Tumbling = median(s.scores()), s.tumbling
	for _, m := range s.samples {
		for k, v := range m.ballot {
			votes[k] += v
		}
	}
	return t
}

// median returns the lower median, or 1 of nothing. It sorts the values.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 1
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}
