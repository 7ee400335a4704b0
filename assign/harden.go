package assign

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// harden rounds a soft matching of n rows to m >= n columns, given a way to fill a row
// with its surprises: minus the logarithm of each entry, which must be finite.
//
// Rows take their heaviest entries, the surest first. A row that finds its own taken starts
// the least surprising chain of displacements that ends at a free column. By Birkhoff's
// theorem a balanced plan has such a chain among the entries that carry mass.
func harden(ctx context.Context, n, m int, surprises func(i int, row []float64)) ([]int32, error) {
	h := hardening{
		surprises: surprises, columns: make([]int32, n), holders: slices.Repeat([]int32{nobody}, m),
		row: make([]float64, m), reach: make([]float64, m), via: make([]int32, m), settled: make([]bool, m),
	}
	claims := make([]keyed, n)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		surprises(i, h.row)
		best := 0
		for j, surprise := range h.row {
			if surprise < h.row[best] {
				best = j
			}
		}
		claims[i], h.columns[i] = keyed{key: h.row[best], index: int32(i)}, int32(best)
	}
	slices.SortStableFunc(claims, func(p, q keyed) int { return cmp.Compare(p.key, q.key) })
	var left []int32
	for _, claim := range claims {
		if holder := &h.holders[h.columns[claim.index]]; *holder == nobody {
			*holder = claim.index
		} else {
			left = append(left, claim.index)
		}
	}
	for k := 0; k < len(left) && ctx.Err() == nil; k++ {
		h.displace(left[k])
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return h.columns, nil
}

type hardening struct {
	surprises        func(i int, row []float64)
	columns, holders []int32 // of each row, and of each column

	// For each column: a row's surprises, and the state of the search.
	row, reach []float64
	via        []int32
	settled    []bool
}

// displace finds a column for a row by Dijkstra's search. Moving a row costs its rise in surprise.
func (h *hardening) displace(start int32) {
	for j := range h.reach {
		h.reach[j], h.settled[j] = math.Inf(1), false
	}
	var end int32 = nobody
	for i := start; i != nobody; i = h.holders[end] {
		h.surprises(int(i), h.row)
		soFar, present := 0.0, h.row[h.columns[i]]
		if end != nobody {
			soFar = h.reach[end]
		}
		end = nobody
		for j, surprise := range h.row {
			if h.settled[j] {
				continue
			}
			if cost := soFar + greater(surprise-present, 0); cost < h.reach[j] {
				h.reach[j], h.via[j] = cost, i
			}
			// Among equals a free column ends the search.
			if end == nobody || h.reach[j] < h.reach[end] || h.reach[j] == h.reach[end] && h.holders[j] == nobody {
				end = int32(j)
			}
		}
		h.settled[end] = true
	}
	for i := int32(nobody); i != start; {
		i = h.via[end]
		h.holders[end] = i
		h.columns[i], end = end, h.columns[i]
	}
}
