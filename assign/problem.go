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
	flat   bool    // all points are one
	blur   float64 // bounds the root of the summed squares of the points' rounding errors, in the set's units
	// islands lists where in the order each group of points starts that lies far from those before it.
	islands []int
}

// newView brings a set to the origin and to unit spread. Between sets of equal size
// that changes every assignment's cost alike, and it shortens the way that mass travels.
func newView(points []float64, dim int, order []int32) view {
	centre, spread := moments(points, dim)
	v := view{order: order, centre: centre, scale: 1 / math.Sqrt(spread), blur: ulp * math.Sqrt(spread*float64(len(order)))}
	if v.flat = spread < 0x1p-900; v.flat {
		v.scale = 1
	}
	v.points = reordered(points, order, centre, v.scale)
	return v
}

// orderedView is [newView] in the set's spatial order.
func orderedView(points []float64, dim int) view {
	order, islands := spatialOrder(points, dim)
	v := newView(points, dim, order)
	v.islands = islands
	return v
}

// A problem is an assignment of each point of a to its own point of b.
type problem struct {
	a, b view
	dim  int
}

func newProblem(a, b []float64, dim int) problem {
	p := problem{dim: dim}
	p.a, p.b = orderedView(a, dim), orderedView(b, dim)
	if len(a) < len(b) {
		// Which objects are left over depends on where the bidders are, so both sets move as one.
		p.a.blur += ulp * math.Sqrt(squaredDistance(p.a.centre, p.b.centre)*float64(len(p.a.order)))
		p.a.centre, p.a.scale, p.a.flat = p.b.centre, p.b.scale, false
		p.a.points = reordered(a, p.a.order, p.a.centre, p.a.scale)
	}
	return p
}

// unshifted returns the problem with no rounding in its points: they are only scaled, by the
// power of two that brings length nearest to 1 and leaves their squares finite.
func (p problem) unshifted(a, b []float64, length float64) problem {
	const reach = 1e140
	largest := max(slices.Max(a), -slices.Min(a), slices.Max(b), -slices.Min(b))
	scale, origin := math.Ldexp(1, -math.Ilogb(max(length, largest/reach))), make([]float64, p.dim)
	p.a = view{order: p.a.order, centre: origin, scale: scale, points: reordered(a, p.a.order, origin, scale)}
	p.b = view{order: p.b.order, centre: origin, scale: scale, points: reordered(b, p.b.order, origin, scale)}
	return p
}

// open returns the problem's market and the epsilon to start it with.
func (p problem) open(ctx context.Context) (*market, float64, error) {
	if len(p.a.points) == len(p.b.points) {
		return openMarket(ctx, level{p.a.points, p.a.islands}, level{p.b.points, p.b.islands}, p.dim)
	}
	m := newMarket(p.a.points, p.b.points, p.dim)
	grain := grainOf(p.b.points, p.dim)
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
