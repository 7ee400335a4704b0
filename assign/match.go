// Package assign solves the linear assignment problem between two sets of points
// under squared Euclidean cost, in memory proportional to the number of points.
//
// A set is a flat slice: point i of dimension dim is set[i*dim : (i+1)*dim].
// [Match] is exact, and proves it. [Auction] re-solves quickly as one set moves.
package assign

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A Pair joins point A of the first set to point B of the second.
type Pair struct{ A, B int }

// A Matching is an optimal assignment with its proof.
type Matching struct {
	Pairs []Pair  // one for each point of the smaller set, by rising A
	Cost  float64 // the sum of the pairs' squared distances
	// DualA and DualB have a number for each point. DualA[i] + DualB[j] is at most the
	// squared distance of i and j, and equals it for a pair. The larger set's are at
	// most 0, and 0 for points left over. So their total bounds every assignment's cost.
	DualA, DualB []float64
	// Gap is the duality gap that rounding leaves: no assignment costs less than Cost - Gap.
	Gap float64
}

// Match pairs each point of the smaller set with its own point of the larger, at
// the least total squared distance.
//
// It runs an auction with falling epsilon from coarse to fine (Bertsekas, 1988),
// then trades away what envy is left, until the prices prove the optimum.
func Match(ctx context.Context, a, b []float64, dim int) (Matching, error) {
	if err := checkPoints(a, b, dim); err != nil {
		return Matching{}, err
	}
	if len(a) <= len(b) {
		return matchInto(ctx, a, b, dim)
	}
	found, err := matchInto(ctx, b, a, dim)
	for k, pair := range found.Pairs {
		found.Pairs[k] = Pair{pair.B, pair.A}
	}
	found.DualA, found.DualB = found.DualB, found.DualA
	slices.SortFunc(found.Pairs, func(p, q Pair) int { return cmp.Compare(p.A, q.A) })
	return found, err
}

const (
	// provenGap is the share of the cost that the duality gap should be below.
	provenGap = 1e-10
	// drownedShare of the cost is so little that a gap of provenGap says little about the pairs that make it up.
	drownedShare = 1e-6
	// ulp is the relative spacing of float64.
	ulp = 0x1p-52
)

func matchInto(ctx context.Context, a, b []float64, dim int) (Matching, error) {
	p := newProblem(a, b, dim)
	if p.trivial() {
		return p.trivialMatching(a, b), nil
	}
	m, epsilon, err := p.open(ctx)
	for previousGap := math.Inf(1); err == nil; {
		if err = m.descend(ctx, epsilon, epsilon*exactSlack); err == nil {
			err = m.finish(ctx, epsilon*exactSlack)
		}
		if err != nil {
			break
		}
		found := p.matching(m, a, b)
		m.close()
		if found.Gap <= provenGap*found.Cost || found.Gap > previousGap/16 {
			return found, found.rematchDrowned(ctx, a, b, dim)
		}
		// Coordinates or prices on the scale of the whole have drowned far smaller costs.
		// Start again from the points as they are and no prices, with steps on the scale of those costs.
		if p.a.blur+p.b.blur == 0 {
			previousGap = found.Gap
		}
		meanCost := found.Cost / float64(len(found.Pairs))
		p = p.unshifted(a, b, math.Sqrt(meanCost))
		m, epsilon = newMarket(p.a.points, p.b.points, dim), max(meanCost*p.a.scale*p.b.scale, 0x1p-200)
		m.maxRaise = epsilon * float64(len(found.Pairs)) // no two prices need differ by more than the whole cost
		m.openFlat(epsilon)
	}
	return Matching{}, err
}

// rematchDrowned solves most of the pairs again, among themselves, if the others are so long that
// the cost hardly shows them: one stray point must not leave the rest paired anyhow.
// That lowers the cost by no more than Gap, so the duals still hold.
func (found *Matching) rematchDrowned(ctx context.Context, a, b []float64, dim int) error {
	cost := func(p Pair) float64 { return squaredDistance(a[p.A*dim:][:dim], b[p.B*dim:]) }
	var (
		drowned     []int
		drownedCost float64
		taken       = make([]bool, len(b)/dim)
	)
	for i, pair := range found.Pairs {
		if c := cost(pair); c <= drownedShare*found.Cost/float64(len(found.Pairs)) {
			drowned, drownedCost = append(drowned, i), drownedCost+c
		} else {
			taken[pair.B] = true
		}
	}
	if drownedCost == 0 || 2*len(drowned) < len(found.Pairs) {
		return nil
	}
	var (
		restA, restB []float64
		free         []int
	)
	for _, i := range drowned {
		restA = append(restA, a[i*dim:][:dim]...)
	}
	for j := range taken {
		if !taken[j] {
			free, restB = append(free, j), append(restB, b[j*dim:][:dim]...)
		}
	}
	rest, err := matchInto(ctx, restA, restB, dim)
	for _, pair := range rest.Pairs {
		i, j := drowned[pair.A], free[pair.B]
		found.Pairs[i].B = j
		found.DualA[i] = cost(found.Pairs[i]) - found.DualB[j]
	}
	found.Cost += rest.Cost - drownedCost
	return err
}

// matching reads a solved market in the units and order of the sets.
func (p problem) matching(m *market, a, b []float64) Matching {
	unit, prices := 1/(p.a.scale*p.b.scale), make([]float64, len(m.owners))
	for k, j := range p.b.order {
		// The market's cost differs from the true one by a term in a alone, and this one in b.
		prices[j] = m.price(int32(k)) * unit
		for d, x := range m.objectAt(k) {
			x /= p.b.scale
			prices[j] += (p.b.scale/p.a.scale-1)*x*x + 2*(p.a.centre[d]-p.b.centre[d])*x
		}
	}
	found := newMatching(p.partners(m), prices, a, b)
	if found.Cost == 0 {
		clear(found.DualA)
		clear(found.DualB)
	} else {
		// The market's points are off by blur, which moves the root of any assignment's cost by no more.
		blur := p.a.blur + p.b.blur
		found.Gap = m.gap()*unit + 4*blur*(math.Sqrt(found.Cost)+blur)
	}
	return found
}

// trivialMatching matches two sets of which one is a single point, repeated.
func (p problem) trivialMatching(a, b []float64) Matching {
	prices := make([]float64, len(p.b.order))
	for j := range prices {
		prices[j] = -squaredDistance(a[:p.dim], b[j*p.dim:])
	}
	return newMatching(p.anyPartners(), prices, a, b)
}

// newMatching turns the prices of b's points, in place, into a dual solution.
func newMatching(partners []int32, prices, a, b []float64) Matching {
	dim, lowest := len(b)/len(prices), slices.Min(prices)
	found := Matching{Pairs: make([]Pair, len(partners)), DualA: make([]float64, len(partners)), DualB: prices}
	for j, price := range prices {
		found.DualB[j] = lowest - price
	}
	for i, j := range partners {
		cost := squaredDistance(a[i*dim:(i+1)*dim], b[int(j)*dim:])
		found.Pairs[i], found.DualA[i] = Pair{i, int(j)}, cost-found.DualB[j]
		found.Cost += cost
	}
	return found
}
