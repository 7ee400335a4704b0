package permuted

import (
	"cmp"
	"fmt"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// A Sampler turns items into bags that can be compared, in their own coordinates and with no model.
type Sampler struct {
	Kind   core.Kind // Points, Ink, Pixels or Surface
	Points int       // the size of each bag or, for point sets, the most

	form  string
	model core.Model // what the kind's bagger decided from the collection
}

// The default sizes of a sampler's bags.
const (
	sampledPoints = 1000
	keptPoints    = 5000
)

// NewSampler chooses how to sample items like those of the collection. Zero points takes the default.
func NewSampler(items item.Collection, points int, seed uint64) (*Sampler, error) {
	if points < 0 || points > core.MaxPoints {
		return nil, fmt.Errorf("%d points: choose 1 to %d", points, core.MaxPoints)
	}
	sample, err := core.SampleOf(items)
	if err != nil {
		return nil, err
	}
	s := &Sampler{form: sample[0].Form(), model: core.Model{Seed: seed, Arrays: map[string][]float64{}}}
	switch first := sample[0]; {
	case first.Mesh != nil:
		s.Kind, s.Points = core.Surface, cmp.Or(points, sampledPoints)
	case first.Points.Len() > 0:
		s.Kind, s.Points = core.Points, cmp.Or(points, keptPoints)
	case first.Image != nil:
		if s.Kind = core.Pixels; pictures.AreInk(sample) {
			s.Kind = core.Ink
		}
		for i := range sample {
			sample[i] = s.grey(sample[i])
		}
		s.Points, _, err = baggers[s.Kind].describe(&s.model, sample, core.Options{})
		s.Points = cmp.Or(points, min(s.Points, sampledPoints))
	default:
		err = fmt.Errorf("%s is compared only through a model", first.Form())
	}
	return s, err
}

// Bag returns an item's tuples, or none if it is blank. It is safe for concurrent use.
func (s *Sampler) Bag(it item.Item) (bag.Bag, error) {
	if err := core.CheckItem(it, "it"); err != nil {
		return bag.Bag{}, err
	}
	if it.Form() != s.form {
		return bag.Bag{}, fmt.Errorf("it is %s, unlike the other items", it.Form())
	}
	switch s.Kind {
	case core.Points:
		return it.Points.Resample(min(it.Points.Len(), s.Points)), nil
	case core.Surface:
		points := bag.Bag{Dim: 3}
		for _, spot := range it.Mesh.Sample(s.Points, s.model.Seed) {
			p := it.Mesh.At(spot)
			points.Data = append(points.Data, p[:]...)
		}
		return points, nil
	}
	tuples, err := baggers[s.Kind].tuples(&s.model, s.grey(it), s.Points)
	return weighted(&s.model, tuples), err
}

// grey drops the colour of a photograph, so that any two can be compared.
func (s *Sampler) grey(it item.Item) item.Item {
	if s.Kind == core.Pixels {
		it.Image = raster.FromPlanes(raster.Float32, it.Image.Gray())
	}
	return it
}
