package core

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
)

// sampleSize is how many items, spread through the collection, decide the defaults.
const sampleSize = 24

// SampleOf returns some readable items, all of one form.
func SampleOf(items item.Collection) ([]item.Item, error) {
	var sample []item.Item
	first, count := "", min(items.Len(), sampleSize)
	for s := range count {
		if len(sample) == 2 && sample[0].Mesh != nil {
			break // meshes are large, and decide nothing
		}
		// Each of count equal runs gives its first readable item.
		for i := s * items.Len() / count; i < (s+1)*items.Len()/count; i++ {
			it, err := items.Item(i)
			if errors.Is(err, item.ErrSkipped) {
				continue
			}
			if err == nil {
				err = CheckItem(it, items.Name(i))
			}
			if err != nil {
				return nil, err
			}
			if sample == nil {
				first = items.Name(i)
			} else if it.Form() != sample[0].Form() {
				return nil, fmt.Errorf("%s is %s, but %s is %s", items.Name(i), it.Form(), first, sample[0].Form())
			}
			sample = append(sample, it)
			break
		}
	}
	if len(sample) < 2 {
		return nil, TooFew(len(sample))
	}
	return sample, nil
}

// TooFew is the error for a collection with so few usable items.
func TooFew(usable int) error {
	return fmt.Errorf("a model needs at least 2 usable items, and the input has %d", usable)
}

// CheckItem refuses what no kind can use.
func CheckItem(it item.Item, name string) error {
	if it.Form() == "empty" {
		return fmt.Errorf("%s is empty", name)
	}
	if at := slices.IndexFunc(it.Points.Data, func(v float64) bool { return !(math.Abs(v) <= MaxCoordinate) }); at >= 0 {
		return fmt.Errorf("%s: point %d has the coordinate %v", name, at/it.Points.Dim, it.Points.Data[at])
	}
	return nil
}

// MaxCoordinate keeps fourth powers finite.
const MaxCoordinate = 1e60

// ErrChanged is the error for an item that is not what it was when first read.
var ErrChanged = errors.New("an item changed while it was in use")

// PointsOf returns a point set, or the vertices of a mesh.
func PointsOf(it item.Item) bag.Bag {
	if it.Mesh == nil {
		return it.Points
	}
	vertices := bag.New(len(it.Mesh.Vertices), 3)
	for i, v := range it.Mesh.Vertices {
		copy(vertices.At(i), v[:])
	}
	return vertices
}

// Positions returns the first spatial coordinates of each tuple, filled out with zeros.
func Positions(b bag.Bag, spatial int) [][3]float64 {
	points := make([][3]float64, b.Len())
	for i := range points {
		copy(points[i][:spatial], b.At(i))
	}
	return points
}

// BagOf is the reverse of positions, in three dimensions.
func BagOf(points [][3]float64) bag.Bag {
	b := bag.New(len(points), 3)
	for i := range points {
		copy(b.At(i), points[i][:])
	}
	return b
}

// Median returns the middle value, or the upper of the two.
func Median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
