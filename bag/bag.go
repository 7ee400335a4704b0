// Package bag holds bags of tuples: sampling them from images and point sets,
// drawing them, and distances between them.
package bag

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
)

// A Bag is a list of tuples of one dimension. Position comes first in a tuple,
// as in (x, y, intensity).
type Bag struct {
	Dim  int
	Data []float64 // tuple i is Data[i*Dim : (i+1)*Dim]
}

// New returns n tuples of zeros.
func New(n, dim int) Bag { return Bag{Dim: dim, Data: make([]float64, n*dim)} }

// Len returns the number of tuples.
func (b Bag) Len() int {
	if b.Dim == 0 {
		return 0
	}
	return len(b.Data) / b.Dim
}

// At returns tuple i, sharing its storage.
func (b Bag) At(i int) []float64 { return b.Data[i*b.Dim : (i+1)*b.Dim] }

// Clone returns a copy that shares nothing with b.
func (b Bag) Clone() Bag { return Bag{Dim: b.Dim, Data: slices.Clone(b.Data)} }

// Select returns the bag whose tuple j is tuple rows[j] of b.
func (b Bag) Select(rows []int32) Bag {
	picked := New(len(rows), b.Dim)
	for j, i := range rows {
		for d, v := range b.At(int(i)) {
			picked.Data[j*b.Dim+d] = v
		}
	}
	return picked
}

// Columns returns the first dim coordinates of every tuple.
func (b Bag) Columns(dim int) Bag {
	cut := New(b.Len(), dim)
	for i := range b.Len() {
		copy(cut.At(i), b.At(i))
	}
	return cut
}

// Centroid returns the mean tuple.
func (b Bag) Centroid() []float64 {
	centre, n := make([]float64, b.Dim), b.Len()
	for i := range n {
		for d, v := range b.At(i) {
			centre[d] += v
		}
	}
	for d := range centre {
		centre[d] /= float64(n)
	}
	return centre
}

// Moved returns a copy with t applied to the first spatial coordinates (at most 3) of each tuple.
func (b Bag) Moved(t group.Transform, spatial int) Bag {
	moved := b.Clone()
	for i := range b.Len() {
		var p [3]float64
		position := moved.At(i)[:spatial]
		copy(p[:], position)
		p = t.Apply(p)
		copy(position, p[:])
	}
	return moved
}

// Radius returns the root mean square distance from the centroid, over the first spatial coordinates.
func (b Bag) Radius(spatial int) float64 {
	centre, sum := b.Centroid(), 0.0
	for i := range b.Len() {
		for d, v := range b.At(i)[:spatial] {
			sum += (v - centre[d]) * (v - centre[d])
		}
	}
	return math.Sqrt(sum / float64(b.Len()))
}
