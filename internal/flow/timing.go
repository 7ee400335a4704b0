package flow

import (
	"math"
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// Synchronise returns, for each of at least two key pictures, the frame that shows the
// same moment. The frames never run backwards, the ends are the first and the last
// frame, and a change of pace costs a little.
func Synchronise(keys, frames []Stack) []int {
	a := borrow()
	defer a.release()
	costs, typical := make([][]float64, len(keys)), 1e-12
	for k, key := range keys {
		for _, frame := range frames {
			miss := a.clone(frame).Data
			simd.AddScaled(miss, -1, key.Data)
			costs[k] = append(costs[k], float64(simd.Dot(miss, miss)))
			a.used -= len(miss)
		}
		// What no frame explains says nothing about time.
		least := slices.Min(costs[k])
		for _, cost := range costs[k] {
			typical += (cost - least) / float64(len(keys)*len(frames))
		}
	}
	const pace = 0.1 // of the typical cost, for a step that is twice as long as it should be
	even := float64(len(frames)-1) / float64(len(keys)-1)
	best, came := slices.Repeat([]float64{math.Inf(1)}, len(frames)), make([][]int, len(keys))
	best[0] = 0
	for k := 1; k < len(keys); k++ {
		came[k] = make([]int, len(frames))
		for to := len(frames) - 1; to >= 0; to-- {
			least := math.Inf(1)
			for from := range to + 1 {
				strain := (float64(to-from) - even) / max(even, 1)
				if cost := best[from] + pace*typical*strain*strain; cost < least {
					least, came[k][to] = cost, from
				}
			}
			best[to] = least + costs[k][to]
		}
	}
	path := make([]int, len(keys))
	for k, at := len(keys)-1, len(frames)-1; k > 0; k, at = k-1, came[k][at] {
		path[k] = at
	}
	return path
}
