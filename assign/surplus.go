package assign

import "container/heap"

// A surplus stands for the imaginary bidders, indifferent to distance, who take the
// objects that are left over. They always hold the cheapest, and the price of all
// they hold is the market's floor.
type surplus struct {
	resting []bool // held by an imaginary bidder
	wanting int    // imaginary bidders with no object; negative while real ones have yet to buy
	others  cheapest
}

func newSurplus(objects, bidders int) *surplus {
	s := &surplus{resting: make([]bool, objects), wanting: -bidders}
	for j := range s.resting {
		s.resting[j] = true
	}
	return s
}

// sold notes that a real bidder has bought object j.
func (s *surplus) sold(j int32, price float64) {
	if s.resting[j] {
		s.resting[j] = false
		s.wanting++
		heap.Push(&s.others, keyed{price, j})
	}
}

// take gives the cheapest of the other objects to an imaginary bidder.
func (s *surplus) take(prices []float64) int32 {
	// Prices have only risen since they were noted.
	for top := &s.others[0]; top.key != prices[top.index]; {
		top.key = prices[top.index]
		heap.Fix(&s.others, 0)
	}
	j := heap.Pop(&s.others).(keyed).index
	s.resting[j] = true
	s.wanting--
	return j
}

// cheapest is a heap of objects keyed by price.
type cheapest []keyed

func (h cheapest) Len() int           { return len(h) }
func (h cheapest) Less(i, j int) bool { return h[i].key < h[j].key }
func (h cheapest) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *cheapest) Push(x any)        { *h = append(*h, x.(keyed)) }

func (h *cheapest) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
