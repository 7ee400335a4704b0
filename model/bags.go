package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// The plain kinds, whose items are corresponded by permutation alone.
func init() {
	methods[Points] = permuted{pointBags{}}
	methods[Ink] = permuted{inkBags{}}
	methods[Pixels] = permuted{pixelBags{}}
}

// A bagger takes one kind of item to an unordered bag and back.
type bagger interface {
	suits(sample []item.Item) bool
	// describe sets the model's Spatial and Canvas, and returns the natural N and D.
	describe(m *Model, sample []item.Item, o Options) (n, dim int, err error)
	// tuples returns n tuples in the item's own coordinates, or none if it is blank.
	tuples(m *Model, it item.Item, n int) (bag.Bag, error)
	draw(m *Model, tuples bag.Bag) item.Item
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

type pointBags struct{}

func (pointBags) suits(sample []item.Item) bool { return pointsOf(sample[0]).Len() > 0 }

// pointsOf returns a point set, or the vertices of a mesh.
func pointsOf(it item.Item) bag.Bag {
	if it.Mesh == nil {
		return it.Points
	}
	vertices := bag.New(len(it.Mesh.Vertices), 3)
	for i, v := range it.Mesh.Vertices {
		copy(vertices.At(i), v[:])
	}
	return vertices
}

// mostDefaultPoints bounds N when sets must be resampled anyway.
const mostDefaultPoints = 4000

func (p pointBags) describe(m *Model, sample []item.Item, o Options) (n, dim int, err error) {
	if !p.suits(sample) {
		return 0, 0, fmt.Errorf("%s has no points", sample[0].Form())
	}
	dim = pointsOf(sample[0]).Dim
	if m.Spatial = o.Spatial; o.Spatial == 0 {
		m.Spatial = min(dim, 3)
	}
	if m.Spatial > dim {
		return 0, 0, fmt.Errorf("%d spatial coordinates in %d-D points", m.Spatial, dim)
	}
	var counts []int
	for _, it := range sample {
		counts = append(counts, pointsOf(it).Len())
	}
	if o.Exact || slices.Min(counts) == slices.Max(counts) {
		return counts[0], dim, nil
	}
	// Thinning a set loses less than repeating its points invents.
	slices.Sort(counts)
	return min(counts[len(counts)/4], mostDefaultPoints), dim, nil
}

func (pointBags) tuples(m *Model, it item.Item, n int) (bag.Bag, error) {
	points := pointsOf(it)
	switch {
	case points.Dim != m.Mean.Dim:
		return bag.Bag{}, fmt.Errorf("it is %s, and the model is of %d-D points", it.Form(), m.Mean.Dim)
	case m.Exact && points.Len() != n:
		return bag.Bag{}, fmt.Errorf("it has %d points, and an exact fit needs %d in every set", points.Len(), n)
	}
	return points.Resample(n), nil
}

func (pointBags) draw(_ *Model, tuples bag.Bag) item.Item { return item.Item{Points: tuples} }

type inkBags struct{}

// inkClarity is the clarity above which images are drawings rather than photographs.
const inkClarity = 0.8

func (inkBags) suits(sample []item.Item) bool {
	if sample[0].Image == nil {
		return false
	}
	var clarities []float64
	for _, it := range sample {
		clarities = append(clarities, bag.Ink(it.Image).Clarity)
	}
	return median(clarities) > inkClarity
}

var errNotImages = errors.New("this kind of bag is made from images")

// greyCanvas returns a one-channel canvas that is as large as the usual image.
func greyCanvas(sample []item.Item) Canvas {
	var widths, heights []float64
	for _, it := range sample {
		widths, heights = append(widths, float64(it.Image.W)), append(heights, float64(it.Image.H))
	}
	return Canvas{W: int(median(widths)), H: int(median(heights)), Channels: 1, Slices: 1, Type: sample[0].Image.Type}
}

func (inkBags) describe(m *Model, sample []item.Item, _ Options) (n, dim int, err error) {
	if sample[0].Image == nil {
		return 0, 0, errNotImages
	}
	m.Spatial, m.Canvas = 2, greyCanvas(sample)
	areas, papers, inks := []float64{}, []float64{}, []float64{}
	for _, it := range sample {
		if ink := bag.Ink(it.Image); !ink.Blank() {
			area := 0.0
			for _, v := range ink.Pix {
				area += float64(v)
			}
			areas, papers, inks = append(areas, area), append(papers, ink.Paper), append(inks, ink.Ink)
		}
	}
	if len(areas) == 0 {
		return 0, 0, errors.New("the images are blank")
	}
	// The middle item gives both levels, which a mix of polarities would otherwise merge.
	usual := slices.Index(papers, median(papers))
	m.Canvas.Background, m.Canvas.Foreground = papers[usual], inks[usual]
	return int(min(max(median(areas), 128), 1000)), 2, nil
}

func (inkBags) tuples(_ *Model, it item.Item, n int) (bag.Bag, error) {
	if it.Image == nil {
		return bag.Bag{}, fmt.Errorf("it is %s, and the model is of images", it.Form())
	}
	return bag.FromInk(bag.Ink(it.Image).Plane, n), nil
}

func (inkBags) draw(m *Model, tuples bag.Bag) item.Item {
	return item.Item{Image: m.Canvas.inked(tuples.DrawInk(m.Canvas.W, m.Canvas.H))}
}

// inked returns the image of ink that runs from 0 to 1, and spoils the plane.
func (c Canvas) inked(ink *raster.Plane) *raster.Image {
	for i, v := range ink.Pix {
		ink.Pix[i] = float32(c.Background + float64(v)*(c.Foreground-c.Background))
	}
	return raster.FromPlanes(c.Type, ink)
}

type pixelBags struct{}

const (
	// intensityWeight names the factor on a tuple's values in the common frame.
	intensityWeight = "intensity_weight"
	// intensitySpread is the deviation of weighted intensity, as a share of the image's radius.
	// More buys a lower error in the tuples with speckle in the drawings.
	intensitySpread = 0.15
)

func (pixelBags) suits(sample []item.Item) bool { return sample[0].Image != nil }

func (p pixelBags) describe(m *Model, sample []item.Item, _ Options) (n, dim int, err error) {
	if !p.suits(sample) {
		return 0, 0, errNotImages
	}
	m.Spatial, m.Canvas = 2, greyCanvas(sample)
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
	m.Arrays[intensityWeight] = []float64{median(weights)}
	return n, 3, nil
}

func (pixelBags) tuples(_ *Model, it item.Item, n int) (bag.Bag, error) {
	if it.Image == nil {
		return bag.Bag{}, fmt.Errorf("it is %s, and the model is of images", it.Form())
	}
	return bag.FromPixels(it.Image.Gray(), n), nil
}

func (pixelBags) draw(m *Model, tuples bag.Bag) item.Item {
	picture := m.weighted(tuples.Clone(), -1).DrawValues(m.Canvas.W, m.Canvas.H, float32(m.Canvas.Background))
	return item.Item{Image: raster.FromPlanes(m.Canvas.Type, picture)}
}

// weighted multiplies in place the values in the tuples by the model's weight, if any, to the given power.
func (m *Model) weighted(tuples bag.Bag, power float64) bag.Bag {
	for _, weight := range m.Arrays[intensityWeight] {
		factor := math.Pow(weight, power)
		for j := range tuples.Len() {
			tuples.At(j)[tuples.Dim-1] *= factor
		}
	}
	return tuples
}
