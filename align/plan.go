package align

import (
	"cmp"
	"context"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
)

const (
	surveyed = 12 // items in a survey
	// A movie is halved at most this often, into periods of no fewer items than this.
	mostHalvings, shortestPeriod = 5, 6
)

// A planner reads a few of the items to set up the rounds.
type planner struct {
	ctx       context.Context
	items     item.Collection
	source    *source
	reference int // or -1
	family    group.Family
	canvas    canvas
	twoValued bool
}

// read returns the first item in [lo, hi) that has a picture, or nil.
func (p *planner) read(lo, hi int) (*sample, error) {
	f := fitters.Get().(*fitter)
	defer fitters.Put(f)
	for i := lo; i < hi; i++ {
		m, err := p.source.image(p.items, i)
		if err = cmp.Or(err, p.ctx.Err()); err != nil {
			return nil, err
		}
		if m == nil {
			continue
		}
		f.own.show(p.source, m)
		if f.own.assess(); !f.own.blank() {
			return &sample{index: i, view: f.own.from(max(scoutLevel(m.W, m.H)-1, 0))}, nil
		}
	}
	return nil, nil
}

// sample returns items spread over [lo, hi), with the reference among them if it lies there.
func (p *planner) sample(lo, hi int) ([]*sample, error) {
	samples := make([]*sample, min(surveyed, hi-lo))
	err := parallel.For(p.ctx, len(samples), func(k int) (err error) {
		from, to := lo+k*(hi-lo)/len(samples), lo+(k+1)*(hi-lo)/len(samples)
		if from <= p.reference && p.reference < to {
			from = p.reference
		}
		samples[k], err = p.read(from, to)
		return err
	})
	return slices.DeleteFunc(samples, func(m *sample) bool { return m == nil }), err
}

// chooseCanvas fits the canvas to the sample of median size.
func (p *planner) chooseCanvas(samples []*sample) {
	bySize := slices.SortedStableFunc(slices.Values(samples), func(a, b *sample) int { return a.view.w*a.view.h - b.view.w*b.view.h })
	typical, plain := bySize[len(bySize)/2].view, 0
	for _, m := range samples {
		if m.view.plain() {
			plain++
		}
	}
	p.canvas = newCanvas(typical.w, typical.h, 2*plain > len(samples))
	p.twoValued = 2*plain > len(samples) && typical.twoValued()
}

// periods surveys [lo, hi), halving it for as long as its scene changes too much for one template.
func (p *planner) periods(lo, hi int, samples []*sample, halvings int) ([]*survey, []int, error) {
	s := &survey{canvas: p.canvas, family: p.family, samples: samples}
	if k := slices.IndexFunc(samples, func(m *sample) bool { return m.index == p.reference }); k >= 0 {
		s.seed(k)
	} else if len(samples) > 0 {
		s.seed()
	}
	changes, err := p.changes(s, hi)
	if err != nil {
		return nil, nil, err
	}
	if !changes || halvings == mostHalvings || hi-lo < 2*shortestPeriod {
		return []*survey{s.orTumbling()}, []int{hi}, nil
	}
	var surveys []*survey
	var limits []int
	for _, half := range [][2]int{{lo, (lo + hi) / 2}, {(lo + hi) / 2, hi}} {
		if samples, err = p.sample(half[0], half[1]); err != nil {
			return nil, nil, err
		}
		more, moreLimits, err := p.periods(half[0], half[1], samples, halvings+1)
		if err != nil {
			return nil, nil, err
		}
		surveys, limits = append(surveys, more...), append(limits, moreLimits...)
	}
	return surveys, limits, nil
}

// changes reports whether the samples that match the seed worst match their own next items clearly better.
func (p *planner) changes(s *survey, hi int) (bool, error) {
	const tried = 3
	if len(s.samples) < 2*tried {
		return false, nil
	}
	worst := slices.SortedStableFunc(slices.Values(s.samples), func(a, b *sample) int { return cmp.Compare(a.Score, b.Score) })[:tried]
	var better [tried]bool
	err := parallel.For(p.ctx, tried, func(k int) error {
		far := worst[k]
		if far.ok && far.Score > 0.65 {
			return nil
		}
		next, err := p.read(far.index+1, min(far.index+4, hi))
		if next == nil {
			return err
		}
		pair := &survey{canvas: s.canvas, family: simpler(s.family, group.Rigid), samples: []*sample{{view: far.view}, next}}
		pair.placeOn(0)
		better[k] = next.ok && far.Score < 0.7*next.Score && next.evidence() > far.evidence()+turnEvidence
		return nil
	})
	return better[0] && better[1] || better[2] && (better[0] || better[1]), err
}
