package assign

import (
	"context"
	"math"
)

const (
	// exactSlack is the share of the first epsilon at which few enough pairs are wrong to tighten.
	exactSlack = 0.005
	// tightenVisits per bidder cost about as much as another phase would.
	tightenVisits = 20
)

// finish takes a market that is within epsilon to the optimum, as far as rounding lets it tell.
func (m *market) finish(ctx context.Context, epsilon float64) error {
	for {
		rounding := m.rounding()
		if epsilon <= rounding || m.surplus == nil && m.tighten(rounding) {
			return nil
		}
		epsilon = max(epsilon/shrink, rounding)
		if err := m.descend(ctx, epsilon, epsilon); err != nil || epsilon == rounding {
			return err
		}
	}
}

// rounding returns the difference in value that is too small to trust.
func (m *market) rounding() float64 {
	largest := 0x1p-100
	for i := range m.bidders {
		b := &m.bidders[i]
		largest = greater(largest, b.cost+math.Abs(m.price(b.holds)))
	}
	return largest * 0x1p-46
}

// tighten raises prices until no bidder envies another's object: the Bellman-Ford
// search for a dual solution. A ring of envy, which no prices can cure, trades
// round and lowers the cost. It reports false if that is taking too long.
func (m *market) tighten(rounding float64) bool {
	count := len(m.bidders)
	envied := make([]int32, count) // envied[j] is the object whose holder last raised j
	queued := make([]bool, count)
	waiting, next := make([]int32, count), make([]int32, 0, count)
	for i := range waiting {
		waiting[i], queued[i], envied[i] = int32(i), true, nobody
	}
	wake := func(i int32) {
		if !queued[i] {
			queued[i], next = true, append(next, i)
		}
	}
	sinceTrade := 0
	for visits := 0; len(waiting) > 0; waiting, next = next, waiting[:0] {
		for _, i := range waiting {
			queued[i] = false
			b := &m.bidders[i]
			own := b.cost + m.prices[b.holds]
			if own-rounding > b.bound {
				m.rescan(int(i), own)
			}
			for k, j := range b.Object {
				if price := own - b.Cost[k]; price-rounding > m.prices[j] {
					m.prices[j], envied[j] = price, b.holds
					wake(m.owners[j])
					if own-rounding > b.bound {
						wake(i) // more objects were envied than the list could hold
					}
				}
			}
		}
		if sinceTrade += len(waiting); sinceTrade >= count/2 {
			m.tradeRings(envied, wake)
			visits, sinceTrade = visits+sinceTrade, 0
		}
		if visits > tightenVisits*count {
			return false
		}
	}
	return true
}

// tradeRings passes the objects round each cycle of envy.
func (m *market) tradeRings(envied []int32, wake func(int32)) {
	const traded = -1
	walk := make([]int32, len(envied)) // 1 + the start of the walk that reached each object
	for start := range envied {
		j := int32(start)
		for j != nobody && walk[j] == 0 {
			walk[j], j = int32(start)+1, envied[j]
		}
		if j == nobody || walk[j] != int32(start)+1 {
			continue
		}
		for first, firstOwner := j, m.owners[j]; envied[j] != nobody; {
			from := envied[j]
			taker := m.owners[from]
			if from == first {
				taker = firstOwner
			}
			m.give(int(taker), j)
			wake(taker)
			walk[j], envied[j], j = traded, nobody, from
		}
	}
	// Pointers into a ring that has traded name holders who have moved on.
	for j, from := range envied {
		if from != nobody && walk[from] == traded {
			envied[j] = nobody
		}
	}
}

// gap returns how far above the optimum the prices prove the cost to be at most.
func (m *market) gap() (gap float64) {
	for i := range m.bidders {
		b := &m.bidders[i]
		if own := b.cost + m.price(b.holds); own > b.bound {
			m.rescan(i, own)
		}
		gap += greater(m.regret(b), 0) + 2*ulp*(b.cost+math.Abs(m.price(b.holds)))
	}
	return gap
}
