package align

import (
	"cmp"
	"math"
	"slices"
)

// probes is how many samples are tried at every turn, to learn whether the items are turned at all.
const probes = 3

// seed places the samples on one of them, or failing that on their plain mean. The samples at the given
// places are tried first. A seed that is matched only loosely may be spoilt, so others are then tried too.
func (s *survey) seed(first ...int) {
	const closeMatch = 0.9
	n, best := len(s.samples), (*survey)(nil)
	for _, k := range slices.Concat(first, s.byPromise(n/2, n/5, n-1-n/5), []int{-1}) {
		if k < 0 && best.mostMatch() {
			break
		}
		if s.placeOn(k); best == nil || s.surpasses(best) {
			best = s.clone()
		}
		if s.mostMatch() && (median(s.scores()) > closeMatch || s.canvas.Plain) {
			break
		}
	}
	for k, m := range s.samples {
		*m = *best.samples[k]
	}
}

// byPromise sorts some samples by how well their neighbours match them with no search. That is
// far quicker than finding out from a full placement that a seed is spoilt.
func (s *survey) byPromise(places ...int) []int {
	promise := make([]float64, len(s.samples))
	if len(s.samples) < 2*probes {
		return places
	}
	for _, k := range places {
		t, next := s.templateOf(k), slices.Concat(s.samples[k+1:], s.samples)[:probes]
		each(next, func(f *fitter, m *sample) {
			f.aim(t, m.view, s.family)
			m.match = f.approach(f.home)
		})
		for _, m := range next {
			promise[k] += m.evidence()
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(promise[b], promise[a]) })
	return places
}

// templateOf lays sample k at home, and returns a template of it alone.
func (s *survey) templateOf(k int) *template {
	each(s.samples[k:k+1], s.layAtHome)
	return newTemplate(s.canvas, s.canvas.scout(), s.samples[k].share)
}

func (s *survey) mostMatch() bool { return 3*s.matched() > 2*len(s.samples) }

// surpasses reports whether more samples match, or if most do in both, whether they match more clearly.
func (s *survey) surpasses(other *survey) bool {
	if !s.mostMatch() || !other.mostMatch() {
		return s.matched() > other.matched()
	}
	var lead float64
	for k, m := range s.samples {
		lead += m.evidence() - other.samples[k].evidence()
	}
	return lead > 0
}

// placeOn locates the others on sample k, or with k < 0 each sample on the plain mean of the rest.
func (s *survey) placeOn(k int) {
	if k < 0 {
		each(s.samples, s.layAtHome)
		s.congeal(0.3, false)
		return
	}
	t := s.templateOf(k)
	t.Tumbling = s.tumbling
	others := slices.Delete(slices.Clone(s.samples), k, k+1)
	probed := others[:min(probes, len(others))]
	place := func(f *fitter, m *sample) { s.place(f, m, t) }
	each(probed, place)
	if !slices.ContainsFunc(probed, func(m *sample) bool { return !m.ok || math.Abs(m.angle()) > math.Pi/6 }) {
		t.Typical = 0 // the best probe's, since the others may be misplaced
		for _, m := range probed {
			t.Typical = max(t.Typical, m.Score)
		}
	}
	each(others[len(probed):], place)
}
