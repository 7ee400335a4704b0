// Package outline holds plane curves: telling them from other point sets, tracing
// them from masks, and putting them in correspondence. A point (x, y) is x + iy.
package outline

import (
	"math"
	"math/cmplx"
	"slices"
	"sort"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/kdtree"
)

// A Curve is a polyline. A place on it is a share of its length, from its first point.
type Curve struct {
	Points []complex128 // a closed curve repeats its first at the end
	Places []float64    // of the points, from 0 to 1
	Closed bool
	Length float64
}

// Points returns the first two coordinates of a bag's tuples.
func Points(b bag.Bag) []complex128 {
	points := make([]complex128, b.Len())
	for i := range points {
		points[i] = complex(b.At(i)[0], b.At(i)[1])
	}
	return points
}

// Bag is the reverse of [Points].
func Bag(points []complex128) bag.Bag {
	b := bag.New(len(points), 2)
	for i, p := range points {
		b.Data[2*i], b.Data[2*i+1] = real(p), imag(p)
	}
	return b
}

func squared(z complex128) float64               { return real(z)*real(z) + imag(z)*imag(z) }
func scaled(z complex128, by float64) complex128 { return complex(real(z)*by, imag(z)*by) }

// Through returns the curve through the points, or nil if it has no length.
func Through(points []complex128, closed bool) *Curve {
	if len(points) < 2 {
		return nil
	}
	c := &Curve{Points: slices.Clone(points), Closed: closed}
	if closed {
		c.Points = append(c.Points, points[0])
	}
	c.Points = slices.Compact(c.Points)
	c.Places = make([]float64, len(c.Points))
	for i := 1; i < len(c.Points); i++ {
		c.Length += math.Sqrt(squared(c.Points[i] - c.Points[i-1]))
		c.Places[i] = c.Length
	}
	if !(c.Length > 0) {
		return nil
	}
	for i := range c.Places {
		c.Places[i] /= c.Length
	}
	return c
}

// At returns the point at a place. Places wrap around a closed curve, and stop at the ends of an open one.
func (c *Curve) At(place float64) complex128 {
	if c.Closed {
		place -= math.Floor(place)
	}
	i := min(max(sort.SearchFloat64s(c.Places, place), 1), len(c.Places)-1)
	share := min(max((place-c.Places[i-1])/(c.Places[i]-c.Places[i-1]+1e-300), 0), 1)
	return c.Points[i-1] + scaled(c.Points[i]-c.Points[i-1], share)
}

// Even returns n points at equal steps of length. Those of an open curve include both ends.
func (c *Curve) Even(n int) []complex128 {
	points := make([]complex128, n)
	for i := range points {
		points[i] = c.At(float64(i) / steps(n, c.Closed))
	}
	return points
}

// steps returns how many steps join n points.
func steps(n int, closed bool) float64 {
	if closed {
		return float64(n)
	}
	return float64(n - 1)
}

// Closest returns the place nearest to p, and its distance.
func (c *Curve) Closest(p complex128) (place, distance float64) {
	i, share, distance := ClosestSide(c.Points, p)
	return c.Places[i] + share*(c.Places[i+1]-c.Places[i]), distance
}

// ClosestSide returns the point of a polyline nearest to p, as a share of the way from point i to the next.
func ClosestSide(points []complex128, p complex128) (i int, share, distance float64) {
	least := math.Inf(1)
	for k := range len(points) - 1 {
		side, to, along := points[k+1]-points[k], p-points[k], 0.0
		if dot := real(to)*real(side) + imag(to)*imag(side); dot >= squared(side) {
			along = 1
		} else if dot > 0 {
			along = dot / squared(side)
		}
		if d := squared(to - scaled(side, along)); d < least {
			i, share, least = k, along, d
		}
	}
	return i, share, math.Sqrt(least)
}

// area is positive for a polygon that turns from x towards y.
func area(points []complex128) (sum float64) {
	for i := 2; i < len(points); i++ {
		sum += imag(cmplx.Conj(points[i-1]-points[0])*(points[i]-points[0])) / 2
	}
	return sum
}

// InOrder reports whether 2-D points are listed along a curve, and if so whether it closes.
// The path through such points is hardly longer than their spacing requires,
// and seldom doubles back, as it would through an image's rows.
func InOrder(b bag.Bag) (ordered, closed bool) {
	const fewest = 16 // fewer are landmarks
	if b.Dim != 2 {
		return false, false
	}
	points := slices.Compact(Points(b))
	if len(points) < fewest {
		return false, false
	}
	flat := Bag(points)
	tree, near := kdtree.New(flat.Data, 2), make([]kdtree.Neighbour, 3)
	var length, longest, spacing, doubled float64
	for i := 1; i < len(points); i++ {
		step := cmplx.Abs(points[i] - points[i-1])
		length, longest = length+step, max(longest, step)
		if i > 1 && math.Abs(cmplx.Phase((points[i]-points[i-1])/(points[i-1]-points[i-2]))) > 0.7*math.Pi {
			doubled += step
		}
		tree.KNearest(near, flat.At(i))
		spacing += (math.Sqrt(near[1].Squared) + math.Sqrt(near[2].Squared)) / 2
	}
	gap := cmplx.Abs(points[0] - points[len(points)-1])
	return length < 1.7*spacing && doubled < 0.25*length, gap <= max(0.1*length, 1.5*longest)
}
