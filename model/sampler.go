package model

import (
	"cmp"
	"fmt"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
)

// A Sampler turns items into bags that can be compared, in their own coordinates and with no model.
type Sampler struct {
	Kind   Kind // Points, Ink, Pixels or Surface
	Points int  // the size of each bag or, for point sets, the most

	form  string
	model Model // what the kind's bagger decided from the collection
}

// The default sizes of a sampler's bags.
const (
	sampledPoints = 1000
	keptPoints    = 5000
)

// NewSampler chooses how to sample items like those of the collection. Zero points takes the default.
func NewSampler(items item.Collection, points int, seed uint64) (*Sampler, error) {
	if points < 0 || points > MaxPoints {
		return nil, fmt.Errorf("%d points: choose 1 to %d", points, MaxPoints)
	}
	sample, err := sampleOf(items)
	if err != nil {
		return nil, err
	}
	s := &Sampler{form: formOf(sample[0]), model: Model{Seed: seed, Arrays: map[string][]float64{}}}
	switch first := sample[0]; {
	case first.Mesh != nil:
		s.Kind, s.Points = Surface, cmp.Or(points, sampledPoints)
	case first.Points.Len() > 0:
		s.Kind, s.Points = Points, cmp.Or(points, keptPoints)
	case first.Image != nil:
		if s.Kind = Pixels; methods[Ink].suits(sample) {
			s.Kind = Ink
		}
		s.Points, _, err = methods[s.Kind].(permuted).describe(&s.model, sample, Options{})
		s.Points = cmp.Or(points, min(s.Points, sampledPoints))
	default:
		err = fmt.Errorf("%s is compared only through a model", first.Form())
	}
	return s, err
}

// Bag returns an item's tuples, or none if it is blank. It is safe for concurrent use.
func (s *Sampler) Bag(it item.Item) (bag.Bag, error) {
	if err := checkItem(it, "it"); err != nil {
		return bag.Bag{}, err
	}
	if formOf(it) != s.form {
		return bag.Bag{}, fmt.Errorf("it is %s, unlike the other items", it.Form())
	}
	switch s.Kind {
	case Points:
		return it.Points.Resample(min(it.Points.Len(), s.Points)), nil
	case Surface:
		points := bag.Bag{Dim: 3}
		for _, spot := range it.Mesh.Sample(s.Points, s.model.Seed) {
			p := it.Mesh.At(spot)
			points.Data = append(points.Data, p[:]...)
		}
		return points, nil
	}
	tuples, err := methods[s.Kind].(permuted).tuples(&s.model, it, s.Points)
	return s.model.weighted(tuples, 1), err
}
