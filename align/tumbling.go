package align

import (
	"math"

	"github.com/congeal/congeal/group"
	"gonum.org/v1/gonum/stat"
)

// tumbles reports whether the samples seem to have no upright.
func (s *survey) tumbles() bool { return s.sideways() >= max(2, s.matched()/4) }

// sideways counts the samples that do more than lean, but are not upside down. Half of all turns are such.
func (s *survey) sideways() (count int) {
	var angles []float64
	for _, m := range s.samples {
		if m.ok {
			angles = append(angles, m.angle())
		}
	}
	usual := stat.CircularMean(angles, nil)
	for _, angle := range angles {
		if degrees := math.Abs(math.Remainder(angle-usual, 2*math.Pi)) * 180 / math.Pi; degrees > 60 && degrees < 150 {
			count++
		}
	}
	return count
}

// orTumbling returns the seeded survey, or one that lets its samples take any turn if that serves
// them clearly better. No one glyph is evidence enough for a turn, but a dozen together are.
func (s *survey) orTumbling() *survey {
	const (
		closeMatch = 0.85
		clearGain  = 0.75 // the share of the mismatch that may be left
		oneClass   = 0.5  // a mixture of classes stays above this mismatch, however it is turned
	)
	if s.family == group.Translation || len(s.samples) < 6 || 2*s.matched() > len(s.samples) && median(s.scores()) > closeMatch {
		return s
	}
	upright, free := s.clone(), s.clone()
	free.tumbling = true
	free.seed()
	if mismatch := free.settledMismatch(); mismatch < min(clearGain*upright.settledMismatch(), oneClass) && free.sideways() >= 2 {
		return free
	}
	return s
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

// settledMismatch places the samples afresh on each other, twice, and returns their mean of 1 - score².
func (s *survey) settledMismatch() (mean float64) {
	for range 2 {
		s.recentre()
		s.congeal(median(s.scores()), true)
	}
	for _, m := range s.samples {
		mean += (1 - math.Pow(max(m.Score, 0), 2)) / float64(len(s.samples))
	}
	return mean
}
