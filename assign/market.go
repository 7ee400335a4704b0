package assign

import (
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/internal/simd"
)

const nobody = -1

// A market is an auction in progress: bidders a, at least as many objects b in
// spatial order, the objects' prices, and who holds what. A bidder's value of an
// object is squared distance plus price.
type market struct {
	dim     int
	a, b    []float64
	bidders []bidder
	prices  []float64 // padded to whole leaves
	owners  []int32
	surplus *surplus // nil unless there are more objects than bidders
	floor   float64  // no object costs less, whatever its price says
	// maxRaise bounds a bid. A lone bidder far from all others would else lift its object's price so high that rounding hid every cost.
	maxRaise float64

	tree     tree
	walker   walker
	effort   int // spent so far, in bids
	patience int // the effort per bidder past which a phase is a price war
	rescans  int // since the tree's last refit
}

// A bidder remembers its best few objects, and a bound on all the others. Prices
// only rise, so the list serves until its best value passes that bound.
type bidder struct {
	simd.Shortlist
	bound  float64
	margin float64 // how far past its best value the next scan looks
	cost   float64 // of the object held
	holds  int32
}

// spareBidders holds the storage of closed markets. Bidders are most of a market, and a fit opens thousands.
var spareBidders = sync.Pool{New: func() any { return new([]bidder) }}

// close gives up the market's bidders.
func (m *market) close() {
	spare := m.bidders[:0]
	m.bidders = nil
	spareBidders.Put(&spare)
}

func newMarket(a, b []float64, dim int) *market {
	m := &market{dim: dim, a: a, b: b, tree: newTree(b, dim), floor: -simd.Far, maxRaise: simd.Far, patience: firstPatience}
	m.bidders = slices.Grow(*spareBidders.Get().(*[]bidder), len(a)/dim)[:len(a)/dim]
	m.walker = m.tree.newWalker()
	m.prices, m.owners = make([]float64, m.tree.leafCount()*simd.LeafSize), make([]int32, len(b)/dim)
	for j := len(m.owners); j < len(m.prices); j++ {
		m.prices[j] = simd.Far
	}
	for j := range m.owners {
		m.owners[j] = nobody
	}
	for i := range m.bidders {
		m.bidders[i] = bidder{holds: nobody}
	}
	if len(b) > len(a) {
		m.surplus, m.floor = newSurplus(len(m.owners), len(m.bidders)), 0
	}
	return m
}

func (m *market) bidderAt(i int) []float64 { return m.a[i*m.dim : (i+1)*m.dim] }
func (m *market) objectAt(j int) []float64 { return m.b[j*m.dim : (j+1)*m.dim] }
func (m *market) price(j int32) float64    { return greater(m.prices[j], m.floor) }

// value returns what bidder i thinks of object j.
func (m *market) value(i int, j int32) float64 {
	return squaredDistance(m.bidderAt(i), m.objectAt(int(j))) + m.price(j)
}

// give hands object j to bidder i, whatever either had before.
func (m *market) give(i int, j int32) {
	m.owners[j], m.bidders[i].holds = int32(i), j
	m.bidders[i].cost = squaredDistance(m.bidderAt(i), m.objectAt(int(j)))
}

// best returns the place and value of the best object on a list, and the value of the next.
func (m *market) best(b *bidder) (place int, best, second float64) {
	place, second = simd.BestTwo(&b.Shortlist, m.prices, m.floor)
	return place, b.Cost[place] + m.price(b.Object[place]), second
}

// refit tilts each leaf by where the holders of its objects are, and refits the tree.
func (m *market) refit() {
	shift := make([]float64, m.dim)
	for leaf := range m.tree.leafCount() {
		clear(shift)
		held := 0
		for j := leaf * simd.LeafSize; j < min((leaf+1)*simd.LeafSize, len(m.owners)); j++ {
			if i := int(m.owners[j]); i != nobody {
				held++
				for d := range shift {
					shift[d] += m.a[i*m.dim+d] - m.b[j*m.dim+d]
				}
			}
		}
		for d := 0; d < m.dim && held > 0; d++ {
			*m.tree.node(0, leaf).slope(d) = shift[d] / float64(held)
		}
	}
	m.tree.refit(m.prices, m.floor)
	m.rescans = 0
}

// rescan renews the list of bidder i, who knows of an object with the given value.
func (m *market) rescan(i int, known float64) {
	if m.rescans++; m.rescans > len(m.owners)/2+simd.LeafSize {
		m.refit()
	}
	m.effort += 8 + m.scan(m.walker, i, known)/2
}

// scan is rescan for any goroutine with a walker of its own.
func (m *market) scan(w walker, i int, known float64) int {
	b, a := &m.bidders[i], m.bidderAt(i)
	b.margin = greater(b.margin, math.Abs(known)*0x1p-40+0x1p-200)
	leaves := m.tree.leavesBelow(w, a, known+b.margin)
	for len(leaves) == 0 { // rounding hid the known object
		b.margin *= 16
		leaves = m.tree.leavesBelow(w, a, known+b.margin)
	}
	var ranked [3 * simd.Lanes]float64
	simd.ScanLeaves(&ranked, leaves, m.tree.leaves, m.prices, a, m.floor, m.tree.tagMask)
	best, third := simd.ListRanked(&b.Shortlist, &ranked, m.tree.leaves, a, m.tree.tagMask)
	// A tag may have raised a value by as many units in the last place as it has.
	b.bound = lesser(known+b.margin, third-math.Abs(third)*float64(m.tree.tagMask+1)*0x1p-52)
	// Aim to see just past the point where the list is full.
	b.margin = lesser(2*b.margin, (b.margin+third-best)/2)
	return len(leaves)
}
