package align

import (
	"math/cmplx"

	"github.com/congeal/congeal/group"
)

// Twelve random axes agree better than these about once in 40 and once in 500 times.
const looseAgreement, clearAgreement = 0.55, 0.7

// agreement runs from 0, for samples with no upright, to 1. Their axes are
// compared, not their directions, since some may just be upside down.
func (s *survey) agreement() float64 {
	var sum complex128
	for _, m := range s.samples {
		if m.ok {
			sum += cmplx.Rect(1, 2*m.angle())
		}
	}
	return cmplx.Abs(sum) / float64(s.matched())
}

// orTumbling returns the seeded survey, or one that lets its samples take any turn if that serves
// them clearly better. No one glyph is evidence enough for a turn, but a dozen together are.
func (s *survey) orTumbling() *survey {
	const (
		closeMatch = 0.85
		clearGain  = 0.72 // the share of the mismatch that may be left
		oneClass   = 0.5  // a mixture of classes stays above this mismatch, however it is turned
	)
	if s.family == group.Translation || len(s.samples) < 6 || 2*s.matched() > len(s.samples) && median(s.scores()) > closeMatch {
		return s
	}
	free := s.clone()
	free.tumbling = true
	free.seed()
	if mismatch := free.settledMismatch(); mismatch < oneClass && free.agreement() < clearAgreement && mismatch < clearGain*s.clone().settledMismatch() {
		return free
	}
	return s
}

// settledMismatch places the samples afresh on each other, twice, and returns their mean of 1 - score².
func (s *survey) settledMismatch() (mean float64) {
	for range 2 {
		s.recentre()
		s.congeal(median(s.scores()), true)
	}
	for _, m := range s.samples {
		mean += m.mismatch() / float64(len(s.samples))
	}
	return mean
}
