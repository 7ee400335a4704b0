package permuted

import (
	"errors"
	"fmt"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
)

// A bagger takes one kind of item to an unordered bag and back.
type bagger interface {
	suits(sample []item.Item, o core.Options) bool
	// uses lists the options that this kind honours beside those that all permuted bags do.
	uses() []core.Option
	// describe sets the model's Spatial and Canvas, and returns the natural N and D.
	describe(m *core.Model, sample []item.Item, o core.Options) (n, dim int, err error)
	// tuples returns n tuples in the item's own coordinates, or none if it is blank.
	tuples(m *core.Model, it item.Item, n int) (bag.Bag, error)
	draw(m *core.Model, tuples bag.Bag) item.Item
	check(m *core.Model) error
}

type pointBags struct{}

func (pointBags) suits(sample []item.Item, _ core.Options) bool {
	return core.PointsOf(sample[0]).Len() > 0
}

func (pointBags) uses() []core.Option { return []core.Option{core.SpatialOption} }

func (pointBags) check(*core.Model) error { return nil }

// withoutStrays returns an item less the lone points far from its others, which would otherwise
// set its pose and make a mode, and their count. An exact fit keeps every point.
func withoutStrays(m *core.Model, it item.Item) (item.Item, int) {
	all := it.Points
	if !m.Exact && all.Dim == m.Spatial {
		it.Points.Data = figure.WithoutStrays(all.Data, all.Dim)
	}
	return it, all.Len() - it.Points.Len()
}

// mostDefaultPoints bounds N when sets must be resampled anyway.
const mostDefaultPoints = 4000

func (p pointBags) describe(m *core.Model, sample []item.Item, o core.Options) (n, dim int, err error) {
	if !p.suits(sample, core.Options{}) {
		return 0, 0, fmt.Errorf("%s has no points", sample[0].Form())
	}
	dim = core.PointsOf(sample[0]).Dim
	if m.Spatial = o.Spatial; o.Spatial == 0 {
		m.Spatial = min(dim, 3)
	}
	if m.Spatial > dim {
		return 0, 0, fmt.Errorf("%d spatial coordinates in %d-D points", m.Spatial, dim)
	}
	var counts []int
	for _, it := range sample {
		it, _ = withoutStrays(m, it)
		counts = append(counts, core.PointsOf(it).Len())
	}
	if o.Exact || slices.Min(counts) == slices.Max(counts) {
		return counts[0], dim, nil
	}
	// Thinning a set loses less than repeating its points invents.
	slices.Sort(counts)
	return min(counts[len(counts)/4], mostDefaultPoints), dim, nil
}

func (pointBags) tuples(m *core.Model, it item.Item, n int) (bag.Bag, error) {
	points := core.PointsOf(it)
	switch {
	case points.Dim != m.Mean.Dim:
		return bag.Bag{}, fmt.Errorf("it is %s, and the model is of %d-D points", it.Form(), m.Mean.Dim)
	case m.Exact && points.Len() != n:
		return bag.Bag{}, fmt.Errorf("it has %d points, and an exact fit needs %d in every set", points.Len(), n)
	}
	return points.Resample(n), nil
}

func (pointBags) draw(_ *core.Model, tuples bag.Bag) item.Item { return item.Item{Points: tuples} }

type inkBags struct{}

var errNotImages = errors.New("this kind of bag is made from images")

func (inkBags) suits(sample []item.Item, o core.Options) bool {
	return !pictures.AsksForPhotos(sample, o) && pictures.AreInk(sample)
}

func (inkBags) uses() []core.Option { return nil }

func (inkBags) check(m *core.Model) error {
	if m.Canvas.W == 0 || m.Spatial != 2 || m.Mean.Dim != 2 {
		return errors.New("the canvas is missing")
	}
	return nil
}

func (inkBags) describe(m *core.Model, sample []item.Item, _ core.Options) (n, dim int, err error) {
	if sample[0].Image == nil {
		return 0, 0, errNotImages
	}
	canvas, area, err := pictures.InkCanvas(sample)
	m.Spatial, m.Canvas = 2, canvas
	pictures.KeepStyle(m, pictures.Survey(sample))
	return int(min(max(area, 128), 1000)), 2, err
}

func (inkBags) tuples(m *core.Model, it item.Item, n int) (bag.Bag, error) {
	if it.Image == nil {
		return bag.Bag{}, fmt.Errorf("it is %s, and the model is of images", it.Form())
	}
	return bag.FromInk(pictures.StyleOf(m).Separate(it.Image).Plane, n), nil
}

func (inkBags) draw(m *core.Model, tuples bag.Bag) item.Item {
	return item.Item{Image: pictures.Inked(m.Canvas, tuples.DrawInk(m.Canvas.W, m.Canvas.H))}
}
