package assign

import (
	"context"
	"math"
)

const (
	// shrink is the factor by which epsilon falls from one phase to the next.
	shrink = 6
	// firstPatience is the effort, in bids per bidder, past which a phase is a price war.
	firstPatience = 80
)

// descend runs phases of falling epsilon, from first down to last. Afterwards each
// bidder holds an object whose value is within last of its best (Bertsekas, 1988).
func (m *market) descend(ctx context.Context, first, last float64) error {
	patience := m.patience * len(m.bidders)
	for epsilon := max(first, last); ; epsilon = max(epsilon/shrink, last) {
		if epsilon < 1.5*last {
			epsilon = last
		}
		if err := m.phase(ctx, &epsilon, &patience); err != nil || epsilon <= last {
			return err
		}
	}
}

// phase has bidders outbid each other until all are within epsilon of content.
// A price war, which outlasts patience bids, raises both for a quicker end.
func (m *market) phase(ctx context.Context, epsilon *float64, patience *int) error {
	waiting := m.discontented(*epsilon)
	var outbid []int32
	began := m.effort
	for bids := 0; len(waiting) > 0; waiting, outbid = outbid, waiting[:0] {
		for _, i := range waiting {
			if loser := m.bid(int(i), *epsilon); loser != nobody {
				outbid = append(outbid, loser)
			}
			if bids++; bids%4096 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
		}
		for m.surplus != nil && m.surplus.wanting > 0 {
			j := m.surplus.take(m.prices)
			m.floor = m.price(j)
			if loser := m.release(j); loser != nobody {
				outbid = append(outbid, loser)
			}
		}
		if m.effort-began > *patience {
			*epsilon *= shrink
			*patience += *patience / 4
			began = m.effort
		}
	}
	return nil
}

// discontented releases and lists the bidders who are not within epsilon of their best.
func (m *market) discontented(epsilon float64) []int32 {
	waiting := make([]int32, 0, len(m.bidders))
	for i := range m.bidders {
		if b := &m.bidders[i]; b.holds != nobody {
			if m.regret(b) <= epsilon {
				continue
			}
			m.release(b.holds)
		}
		waiting = append(waiting, int32(i))
	}
	return waiting
}

// regret bounds how much better than its own object a bidder could do.
func (m *market) regret(b *bidder) float64 {
	_, best, _ := m.best(b)
	return b.cost + m.price(b.holds) - lesser(best, b.bound)
}

// release takes object j from its owner, if any, and returns that owner.
func (m *market) release(j int32) int32 {
	owner := m.owners[j]
	if owner != nobody {
		m.owners[j], m.bidders[owner].holds = nobody, nobody
	}
	return owner
}

// bid buys bidder i its best object, at the price that leaves it epsilon worse
// than the next best, and returns who lost that object.
func (m *market) bid(i int, epsilon float64) int32 {
	m.effort++
	b := &m.bidders[i]
	place, best, second := m.best(b)
	if best > b.bound+epsilon/2 {
		m.rescan(i, best)
		place, best, second = m.best(b)
	}
	j := b.Object[place]
	price := m.price(j)
	// However small epsilon is, the price must rise.
	price += greater(lesser(lesser(second, b.bound)-best, m.maxRaise)+epsilon, epsilon/2+(math.Abs(price)+math.Abs(best))*0x1p-50)
	loser := m.release(j)
	m.prices[j], m.owners[j], b.holds, b.cost = price, int32(i), j, b.Cost[place]
	if m.surplus != nil {
		m.surplus.sold(j, price)
	}
	return loser
}
