package permuted

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// A bagger takes one kind of item to an unordered bag and back.
type bagger interface {
	suits(sample []item.Item, o core.Options) bool
	// describe sets the model's Spatial and Canvas, and returns the natural N and D.
	describe(m *core.Model, sample []item.Item, o core.Options) (n, dim int, err error)
	// tuples returns n tuples in the item's own coordinates, or none if it is blank.
	tuples(m *core.Model, it item.Item, n int) (bag.Bag, error)
	draw(m *core.Model, tuples bag.Bag) item.Item
}

type pointBags struct{}

func (pointBags) suits(sample []item.Item, _ core.Options) bool {
	return core.PointsOf(sample[0]).Len() > 0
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

type pixelBags struct{}

const (
	// intensityWeight names the factor on a tuple's values in the common frame.
	intensityWeight = "intensity_weight"
	// intensitySpread is the deviation of weighted intensity, as a share of the image's radius.
	// More buys a lower error in the tuples with speckle in the drawings.
	intensitySpread = 0.15
)

func (pixelBags) suits(sample []item.Item, _ core.Options) bool { return sample[0].Image != nil }

func (p pixelBags) describe(m *core.Model, sample []item.Item, _ core.Options) (n, dim int, err error) {
	if !p.suits(sample, core.Options{}) {
		return 0, 0, errNotImages
	}
	m.Spatial, m.Canvas = 2, pictures.GreyCanvas(sample)
	n = min(m.Canvas.W*m.Canvas.H, mostDefaultPoints)
	var weights, darkest, brightest []float64
	for _, it := range sample {
		tuples, _ := p.tuples(m, it, n)
		if tuples.Len() > 0 {
			lo, hi := it.Image.Gray().Range()
			radius, all := tuples.Radius(2), tuples.Radius(3)
			weights = append(weights, intensitySpread*radius/math.Sqrt(max(all*all-radius*radius, 1e-12*float64(hi-lo)*float64(hi-lo))))
			darkest, brightest = append(darkest, float64(lo)), append(brightest, float64(hi))
		}
	}
	if len(weights) == 0 {
		return 0, 0, errors.New("the images are blank")
	}
	m.Canvas.Background, m.Canvas.Foreground = slices.Min(darkest), slices.Max(brightest)
	m.Arrays[intensityWeight] = []float64{core.Median(weights)}
	return n, 3, nil
}

func (pixelBags) tuples(_ *core.Model, it item.Item, n int) (bag.Bag, error) {
	if it.Image == nil {
		return bag.Bag{}, fmt.Errorf("it is %s, and the model is of images", it.Form())
	}
	return bag.FromPixels(it.Image.Gray(), n), nil
}

func (pixelBags) draw(m *core.Model, tuples bag.Bag) item.Item {
	picture := weighted(m, tuples.Clone(), -1).DrawValues(m.Canvas.W, m.Canvas.H, float32(m.Canvas.Background))
	return item.Item{Image: raster.FromPlanes(m.Canvas.Type, picture)}
}

// weighted multiplies in place the values in the tuples by the model's weight, if any, to the given power.
func weighted(m *core.Model, tuples bag.Bag, power float64) bag.Bag {
	for _, weight := range m.Arrays[intensityWeight] {
		factor := math.Pow(weight, power)
		for j := range tuples.Len() {
			tuples.At(j)[tuples.Dim-1] *= factor
		}
	}
	return tuples
}
