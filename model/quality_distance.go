package model

import (
	"errors"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
)

// gaugePoints on each of two shapes measure the distance between them.
const gaugePoints = 128

var errChanged = errors.New("an item changed while it was in use")

// gauge returns a function that gives the mean distance, in the common frame and
// both ways, between a shape in the model's order and an item's real surface or curve.
func (m *Model) gauge(it item.Item, f Fitted) (func(shape bag.Bag) float64, error) {
	if m.Kind == Outline {
		return m.curveGauge(it, f)
	}
	surface, err := surfaceOf(it)
	if err != nil {
		return nil, err
	}
	surface = surface.Cleaned().Moved(f.Pose.Inverse())
	spots := surface.Sample(gaugePoints, m.Seed)
	if len(spots) == 0 {
		return nil, errChanged
	}
	toItem := surface.Locator()
	return func(shape bag.Bag) float64 {
		drawn := m.meshOver(shape)
		return (meanDistance(surface, spots, drawn.Locator()) + meanDistance(drawn, drawn.Sample(gaugePoints, m.Seed), toItem)) / 2
	}, nil
}

func meanDistance(from *mesh.Mesh, spots []mesh.Spot, to *mesh.Locator) (mean float64) {
	for _, spot := range spots {
		_, distance := to.Closest(from.At(spot))
		mean += distance / float64(len(spots))
	}
	return mean
}

func (m *Model) curveGauge(it item.Item, f Fitted) (func(shape bag.Bag) float64, error) {
	curve, err := m.curveOf(it)
	if curve == nil {
		return nil, errors.Join(err, errChanged)
	}
	curve = outline.Through(outline.Points(outline.Bag(curve.Points).Moved(f.Pose.Inverse(), 2)), m.Closed())
	return func(shape bag.Bag) (mean float64) {
		drawn := outline.Through(outline.Points(shape), m.Closed())
		for _, way := range [][2]*outline.Curve{{curve, drawn}, {drawn, curve}} {
			for _, p := range way[0].Even(gaugePoints) {
				_, distance := way[1].Closest(p)
				mean += distance / (2 * gaugePoints)
			}
		}
		return mean
	}, nil
}
