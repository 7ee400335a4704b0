package assign

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// MaxCoordinate is the largest magnitude that a coordinate may have.
const MaxCoordinate = 1e100

// checkPoints refuses sets that cannot be matched.
func checkPoints(a, b []float64, dim int) error {
	for s, points := range [][]float64{a, b} {
		name := [...]string{"first", "second"}[s]
		switch at := slices.IndexFunc(points, func(x float64) bool { return !(math.Abs(x) <= MaxCoordinate) }); {
		case dim < 1 || len(points)%dim != 0:
			return fmt.Errorf("the %s set's %d numbers are not tuples of %d", name, len(points), dim)
		case len(points) == 0:
			return fmt.Errorf("the %s set is empty", name)
		case len(points)/dim > math.MaxInt32/2:
			return fmt.Errorf("the %s set has too many points", name)
		case at >= 0:
			return fmt.Errorf("point %d of the %s set has the coordinate %v", at/dim, name, points[at])
		}
	}
	return nil
}

// A view is how one set of points appears in a market: reordered, shifted and scaled.
type view struct {
	order  []int32 // the market's point k is point order[k] of the set
	centre []float64
	scale  float64
	points []float64
	flat   bool // all points are one
}

// newView brings a set to the origin and to unit spread. Between sets of equal size
// that changes every assignment's cost alike, and it shortens the way that mass travels.
func newView(points []float64, dim int, order []int32) view {
	centre, spread := moments(points, dim)
	v := view{order: order, centre: centre, scale: 1 / math.Sqrt(spread)}
	if v.flat = spread < 0x1p-900; v.flat {
		v.scale = 1
	}
	v.points = reordered(points, order, centre, v.scale)
	return v
}

// A problem is an assignment of each point of a to its own point of b.
type problem struct {
	a, b view
	dim  int
}

func newProblem(a, b []float64, dim int) problem {
	p := problem{dim: dim}
	p.a = newView(a, dim, spatialOrder(a, dim))
	p.b = newView(b, dim, spatialOrder(b, dim))
	if len(a) < len(b) {
		// Which objects are left over depends on where the bidders are, so both sets move as one.
		p.a.centre, p.a.scale, p.a.flat = p.b.centre, p.b.scale, false
		p.a.points = reordered(a, p.a.order, p.a.centre, p.a.scale)
	}
	return p
}

// open returns the problem's market and the epsilon to start it with.
func (p problem) open(ctx context.Context) (*market, float64, error) {
	if len(p.a.points) == len(p.b.points) {
		return openMarket(ctx, p.a.points, p.b.points, p.dim)
	}
	m := newMarket(p.a.points, p.b.points, p.dim)
	_, grain := coarsen(p.b.points, p.dim)
	m.openFlat(firstMargin * grain)
	return m, firstEpsilon * grain, nil
}

// partners returns, for each point of a, the point of b that it holds.
func (p problem) partners(m *market) []int32 {
	partners := make([]int32, len(m.bidders))
	for k, i := range p.a.order {
		partners[i] = p.b.order[m.bidders[k].holds]
	}
	return partners
}

// trivial reports whether all assignments cost the same.
func (p problem) trivial() bool { return p.a.flat || p.b.flat }

// anyPartners returns the partners of a trivial problem.
func (p problem) anyPartners() []int32 {
	partners := make([]int32, len(p.a.order))
	for i := range partners {
		partners[i] = int32(i)
	}
	return partners
}
