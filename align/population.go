package align

import (
	"cmp"
	"slices"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/register"
)

// sameInk is the score of two drawings of one mask.
const sameInk = 0.97

// differs reports whether the samples, once aligned, are still too unlike to be views of one unchanging scene.
func (s *survey) differs() bool {
	if s.options.Model == register.Uniform {
		return s.typical().Score < sameInk
	}
	return !s.mostMatch() || !s.withinNoise()
}

// asPopulation decides whether the items are views of one scene or members of a class, and returns the survey
// that suits. Items that differ are a class unless each is like the next, as the frames of a changing scene are.
func (p *planner) asPopulation(s *survey) (*survey, error) {
	if len(s.samples) < 3 || !s.differs() {
		s.options.Varied = false
		return s, nil
	}
	const muchCloser = 0.5 // of the mismatch
	ordered, err := p.neighboursWin(s, p.items.Len(), func(far, next *sample) bool { return next.Mismatch() < muchCloser*far.Mismatch() })
	if s.options.Varied = !ordered; ordered || err != nil {
		return s, err
	}
	if s.options.Model == register.Uniform {
		return s.orTumbling(), nil
	}
	// Large frames of one size whose poses are sharp all the same are a scene in which things flash or bend.
	const smallPicture, sharp = 64 * 64, 0.2 // cells; cells of the scout level
	if s.canvas.Len() > smallPicture && s.sameSize() && s.mostMatch() && !p.source.Volumes && s.uncertainty() < sharp*s.canvas.cell(s.canvas.Scout) {
		s.options.Varied = false
		return s, nil
	}
	if plain := medianOf(s.samples, func(m *sample) float64 { return m.plain }); !p.source.Volumes {
		// An object may touch the edges of its picture, and still have a ground.
		const mostlyPlain = 0.4
		var style *figure.Style
		if plain < mostlyPlain {
			style = new(p.styleOf(s.samples))
		}
		if style == nil || style.Kind != figure.Photograph {
			if s, err = p.inkSurvey(style, true); err != nil {
				return nil, err
			}
			return s.orTumbling(), nil
		}
	}
	// Members of a class share only what their mean shows, so that is their seed.
	class := s.clone()
	class.options.Tumbling = false
	class.see(nil)
	class.placeOn(-1)
	class.settle(false)
	// Pictures large enough to prove a match must do so, or be taken for views of a scene that could not be placed.
	proven := medianOf(class.samples, func(m *sample) float64 { return boolToFloat(m.BeatsChance()) }) == 1
	if s.canvas.Len() > smallPicture && (!proven || s.mostMatch() && s.evidence() > 1.5*class.evidence()) {
		s.options.Varied = false
		return s, nil
	}
	return class, nil
}

func boolToFloat(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// neighboursWin reports whether most of the few samples that match the template worst are clearly better matched by their own next items, below hi.
func (p *planner) neighboursWin(s *survey, hi int, clearly func(far, next *sample) bool) (bool, error) {
	const skipped = 3 // blank items may lie between
	worst := slices.SortedStableFunc(slices.Values(s.samples), func(a, b *sample) int { return cmp.Compare(a.Score, b.Score) })
	worst = slices.DeleteFunc(worst, func(m *sample) bool { return m.index == hi-1 })
	wins := make([]float64, min(probes, len(worst)))
	err := parallel.For(p.ctx, len(wins), func(k int) error {
		far := worst[k]
		next, err := p.read(far.index+1, min(far.index+1+skipped, hi), p.surveyLevel)
		if next == nil {
			return err
		}
		pair := s.clone()
		pair.options.Family, pair.samples = register.Simpler(s.options.Family, group.Rigid), []*sample{new(*far), next}
		pair.see(s.camera)
		pair.placeOn(0)
		wins[k] = boolToFloat(next.ok && clearly(far, next))
		return nil
	})
	return median(wins) == 1, err
}

// A movie is halved at most this often, into periods of no fewer items than this.
const mostHalvings, shortestPeriod = 5, 6

// periods returns the survey of [lo, hi), or those of its halves for as long as its scene changes too much for one template, with their ends.
func (p *planner) periods(lo, hi int, s *survey, halvings int) (surveys []*survey, limits []int, err error) {
	const poorScore, muchBetter = 0.65, 0.7
	const farMoved, muchStiller = 0.25, 0.4 // cells of the scout level; of that
	poor := func(m *sample) bool { return !m.ok || m.Score < poorScore }
	bent := func(m *sample) bool { return m.precision.LocalMotion > farMoved*s.canvas.cell(s.canvas.Scout) }
	changes := !s.options.Varied && halvings < mostHalvings && hi-lo >= 2*shortestPeriod && len(s.samples) >= 2*probes &&
		(slices.ContainsFunc(s.samples, poor) || slices.ContainsFunc(s.samples, bent))
	if changes {
		changes, err = p.neighboursWin(s, hi, func(far, next *sample) bool {
			return poor(far) && far.Score < muchBetter*next.Score || bent(far) && next.precision.LocalMotion < muchStiller*far.precision.LocalMotion
		})
	}
	if !changes || err != nil {
		return []*survey{s}, []int{hi}, err
	}
	for _, half := range [][2]int{{lo, (lo + hi) / 2}, {(lo + hi) / 2, hi}} {
		part := s.clone()
		if part.samples, err = p.sample(half[0], half[1]); err != nil {
			return nil, nil, err
		}
		if len(part.samples) == 0 { // all are blank
			return []*survey{s}, []int{hi}, nil
		}
		part.options.Tumbling = false
		part.see(s.camera)
		more, moreLimits, err := p.periods(half[0], half[1], part.seeded(), halvings+1)
		if err != nil {
			return nil, nil, err
		}
		surveys, limits = append(surveys, more...), append(limits, moreLimits...)
	}
	return surveys, limits, nil
}

// orTumbling returns the survey of a class, or one that lets its samples take any turn if that serves
// them clearly better. No one glyph is evidence enough for a turn, but a dozen together are.
func (s *survey) orTumbling() *survey {
	const (
		upright   = 0.85 // a score that no turn could clearly better
		clearGain = 0.72 // the share of the mismatch that may be left
		oneClass  = 0.5  // a mixture of classes stays above this mismatch, however it is turned
	)
	if s.options.Family == group.Translation || len(s.samples) < 2*probes || s.mostMatch() && s.typical().Score > upright {
		return s
	}
	free := s.clone()
	free.options.Tumbling = true
	if free = free.seeded(); free.agreement() > clearAgreement {
		return s
	}
	if mismatch := free.settledMismatch(); mismatch < oneClass && free.agreement() < clearAgreement && mismatch < clearGain*s.clone().settledMismatch() {
		return free
	}
	return s
}

// settledMismatch places the samples afresh on each other, twice, and returns their mean mismatch.
func (s *survey) settledMismatch() (mean float64) {
	s.settle(true)
	s.settle(true)
	for _, m := range s.samples {
		mean += m.Mismatch() / float64(len(s.samples))
	}
	return mean
}
