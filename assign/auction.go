package assign

import (
	"context"
	"errors"
	"slices"
)

// An Auction matches a moving set a to a fixed set b again and again, each time
// from the prices and partners of the time before. The zero value starts cold.
// Its fields are exported so that it can be stored between calls.
type Auction struct {
	// Share, if positive, lets a point's cost be worse than its best by that share of the mean
	// cost. Dense sets that lie far apart then need not be resolved down to their spacing.
	Share float64

	Partners []int32   // point i of a has point Partners[i] of b
	Order    []int32   // b's points in spatial order
	Prices   []float64 // in that order
}

// Solve gives each point of a its own point of b, which must have at least as many,
// and returns Partners. Only sets of equal size start warm.
//
// No point's cost is worse than its best by more than slack times the squared
// spacing of the points, or the mean cost if that is less. The total is far closer
// to the optimum than that: within about 0.1% at a slack of 0.1.
func (s *Auction) Solve(ctx context.Context, a, b []float64, dim int, slack float64) ([]int32, error) {
	if err := checkPoints(a, b, dim); err != nil {
		return nil, err
	}
	if len(a) > len(b) {
		return nil, errors.New("the first set is larger than the second")
	}
	var (
		p       problem
		m       *market
		epsilon float64
		err     error
	)
	warm := len(a) == len(b) && len(s.Prices)*dim == len(b) && len(s.Partners) == len(s.Prices)
	if warm {
		p, m = s.reopen(a, b, dim)
	} else {
		p = newProblem(a, b, dim)
	}
	if p.trivial() {
		*s = Auction{Share: s.Share, Partners: p.anyPartners()}
		return s.Partners, nil
	}
	grain := grainOf(p.b.points, dim)
	if warm {
		m.scanAll(firstMargin*grain, func(i int) float64 { return m.bidders[i].cost + m.price(m.bidders[i].holds) })
		epsilon = m.mean(m.regret)
	} else if m, epsilon, err = p.open(ctx); err != nil {
		return nil, err
	}
	defer m.close()
	cost := func(b *bidder) float64 { return b.cost }
	if s.Share > 0 && !warm { // only a first matching tells the cost
		if err := m.descend(ctx, epsilon, epsilon); err != nil {
			return nil, err
		}
		epsilon /= shrink
	}
	// Sets that all but coincide need finer steps than their spacing suggests.
	for scale := grain; ; {
		last := max(max(slack, 1e-9)*scale, s.Share*m.mean(cost))
		if err := m.descend(ctx, epsilon, last); err != nil {
			return nil, err
		}
		cost := m.mean(cost)
		if cost > scale/4 || cost < 1e-14 {
			break
		}
		epsilon, scale = last/shrink, cost
	}
	*s = Auction{Share: s.Share, Partners: p.partners(m), Order: p.b.order, Prices: m.prices[:len(m.owners)]}
	return s.Partners, nil
}

// reopen returns the market as the last call left it, but for where the bidders now are.
func (s *Auction) reopen(a, b []float64, dim int) (problem, *market) {
	// Each bidder takes the place of its object in the order, which keeps neighbours together.
	holders, order := make([]int32, len(s.Partners)), make([]int32, len(s.Partners))
	for i, j := range s.Partners {
		holders[j] = int32(i)
	}
	for k, j := range s.Order {
		order[k] = holders[j]
	}
	p := problem{a: newView(a, dim, order), b: newView(b, dim, s.Order), dim: dim}
	m := newMarket(p.a.points, p.b.points, dim)
	lowest := slices.Min(s.Prices)
	for k, price := range s.Prices {
		m.prices[k] = price - lowest
		m.give(k, int32(k))
	}
	return p, m
}

func (m *market) mean(of func(*bidder) float64) (sum float64) {
	for i := range m.bidders {
		sum += of(&m.bidders[i])
	}
	return sum / float64(len(m.bidders))
}
