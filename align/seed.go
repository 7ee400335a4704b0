package align

import (
	"cmp"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/register"
)

// probes is how many samples are searched for with nothing to go by, to learn what is typical.
const probes = 3

// blurredScore is what an item scores against a mean of items that are not aligned, and closeMatch what leaves no room for a better seed.
const blurredScore, closeMatch = 0.3, 0.9

// seeded returns the survey begun anew: with its samples placed on one of them or, failing that, on their plain
// mean, and then congealed. A seed that is matched only loosely may be spoilt, so others are then tried too.
func (s *survey) seeded() *survey {
	var best *survey
	n := len(s.samples)
	for _, k := range append(s.byPromise(n/2, n/5, n-1-n/5), -1) {
		if k < 0 && best.mostMatch() {
			break
		}
		tried := s.clone()
		if tried.placeOn(k); best == nil || tried.surpasses(best) {
			best = tried
		}
		if best.mostMatch() && (best.typical().Score > closeMatch || s.options.Model == register.Uniform || best.withinNoise()) {
			break
		}
	}
	return best.sprouted()
}

// seededOnce is [survey.seeded] with one seed and the plain mean only, for a hypothesis that is likely to fail.
func (s *survey) seededOnce() *survey {
	tried, plain := s.clone(), s.clone()
	each(plain.samples, plain.layAtHome)
	plain.options.Typical = register.Quality{Score: blurredScore}
	plain.descend()
	if tried.placeOn(len(s.samples) / 2); len(tried.matched()) >= len(s.samples)/2 {
		if tried.sprouted(); !plain.mostMatch() || tried.surpasses(plain) {
			return tried
		}
	}
	if !plain.mostMatch() {
		return plain
	}
	return plain.sprouted()
}

// sprouted congeals the samples that have been placed on a seed.
func (s *survey) sprouted() *survey {
	s.options.Typical = s.typical()
	s.options.Tumbling = s.options.Tumbling || s.agreement() < looseAgreement || !s.options.Varied && s.agreement() < clearAgreement
	s.settle(false)
	return s
}

// findRepeats asks whether the scene resembles itself at another pose and, if so, searches for every sample. It
// reports whether that likeness is as good as theirs, or most of them tie: the scene is a lattice, in which no search can tell one cell from another.
func (s *survey) findRepeats() (lattice bool) {
	const clearOfEcho, exact, nearly = 0.15, 2.3, 0.03 // in clarity, twice; in score
	// A drawing has ends, however like itself it is along its length.
	if s.options.Varied || s.options.Model == register.Uniform || s.listenForEchoes() == 0 || !slices.ContainsFunc(s.samples, func(m *sample) bool { return m.Clarity < s.options.Echo+clearOfEcho }) {
		return false
	}
	searched := s.clone()
	searched.options.Echo = math.Inf(1)
	searched.placeOn(len(s.samples) / 2) // a mean of items in the wrong cells would have lost the flaws
	searched.sprouted().congeal(true)
	score, typical := searched.listenForEchoes(), searched.options.Typical
	tied := medianOf(searched.samples, func(m *sample) float64 { return boolToFloat(m.Rivalled) }) == 1
	if echo := searched.options.Echo; !s.options.Tumbling && score > typical.Score-nearly && echo > typical.Clarity && (tied || echo > exact) {
		s.options.Repeats = false
		return true
	}
	if !s.surpasses(searched) {
		*s = *searched
	}
	return false
}

// listenForEchoes sets whether the scene resembles itself at another pose, and returns the best score of that, or 0.
func (s *survey) listenForEchoes() (score float64) {
	s.options.Repeats, s.options.Echo = false, 0
	for _, f := range s.templateWithout()(nil).Symmetries(s.options) {
		s.options.Repeats, s.options.Echo, score = true, max(s.options.Echo, f.Clarity), max(score, f.Score)
	}
	return score
}

// byPromise sorts some samples by how well their neighbours match them with no search. That is
// far quicker than finding out from a full placement that a seed is spoilt.
func (s *survey) byPromise(places ...int) []int {
	if places = slices.Compact(places); len(s.samples) < 2*probes {
		return places
	}
	promise := make([]float64, len(s.samples))
	for _, k := range places {
		t, next := s.templateOf(k), slices.Concat(s.samples[k+1:], s.samples)[:probes]
		each(next, func(m *sample) {
			solver := register.NewSolver(t, m.image, s.options)
			defer solver.Release()
			m.Fit = solver.Approach(register.At(s.canvas.homes(m.geometry, s.options.Family)[0]))
		})
		for _, m := range next {
			promise[k] += m.Evidence
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(promise[b], promise[a]) })
	return places
}

// layAtHome makes a sample's share its picture as it stands.
func (s *survey) layAtHome(m *sample) {
	m.Fit, m.ok, m.estimates = register.At(s.canvas.homes(m.geometry, s.options.Family)[0]), true, nil
	m.Gain, m.Score = 1, 1
	s.lay(m)
}

// templateOf lays sample k at home, and returns a template of it alone.
func (s *survey) templateOf(k int) *register.Template {
	s.layAtHome(s.samples[k])
	t := s.samples[k].share.Template()
	t.Grain = s.grain(1)
	return t
}

// surpasses reports whether more samples match, or if most do in both, whether they match more clearly.
func (s *survey) surpasses(other *survey) bool {
	if !s.mostMatch() || !other.mostMatch() {
		return len(s.matched()) > len(other.matched())
	}
	return s.evidence() > other.evidence()
}

// placeOn locates the others on sample k, or with k < 0 each sample on the plain mean of the rest.
func (s *survey) placeOn(k int) {
	if s.options.Typical = (register.Quality{}); k < 0 {
		each(s.samples, s.layAtHome)
		s.options.Typical.Score = blurredScore
		s.congeal(true)
		return
	}
	t, o := s.templateOf(k), s.options
	others := slices.Delete(slices.Clone(s.samples), k, k+1)
	probed := others[:min(probes, len(others))]
	place := func(m *sample) { s.place(m, t, o, true) }
	each(probed, place)
	if !slices.ContainsFunc(probed, func(m *sample) bool { return !m.ok || s.canvas.Motion(m.Pose, m.Home).Angle() > math.Pi/6 }) {
		for _, m := range probed { // the best probe's, since the others may be misplaced
			o.Typical = register.Quality{Score: max(o.Typical.Score, m.Score), Clarity: max(o.Typical.Clarity, m.Clarity)}
		}
	}
	each(others[len(probed):], place)
	if len(others) > 0 { // the seed is as good as its matches
		best := slices.MaxFunc(others, func(a, b *sample) int { return cmp.Compare(a.Evidence, b.Evidence) })
		seed := s.samples[k]
		seed.Quality, seed.Samples, seed.Evidence = best.Quality, best.Samples, best.Evidence
	}
}

// Twelve random axes agree better than these about once in 40 and once in 500 times.
const looseAgreement, clearAgreement = 0.55, 0.7

// agreement runs from 0, for samples with no upright, to 1. Their turns are doubled, since some may just be upside down.
func (s *survey) agreement() float64 {
	turns := s.motions()
	for k, motion := range turns {
		turns[k] = motion.Turn().Mul(motion.Turn())
	}
	_, agreement := group.MedoidTurn(turns, 2)
	return agreement
}
