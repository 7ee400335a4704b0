package assign

import (
	"math"
	"math/bits"
)

// spatialOrder returns the indices of the points in k-d tree order, cut so that every aligned run
// of 4, 8, 16, ... indices is one cell of the tree. Groups of points with a wide gap between them
// come one after the other, so that few cells span a gap; islands lists where each but the first starts.
func spatialOrder(points []float64, dim int) (order []int32, islands []int) {
	entries := make([]keyed, len(points)/dim)
	for i := range entries {
		entries[i].index = int32(i)
	}
	var separate func(from, to int)
	separate = func(from, to int) {
		cut := 0
		if len(islands) < maxIslands {
			cut = cutAtGap(entries[from:to], points, dim)
		}
		if cut == 0 {
			split(entries[from:to], from, points, dim)
			return
		}
		separate(from, from+cut)
		islands = append(islands, from+cut)
		separate(from+cut, to)
	}
	separate(0, len(entries))
	order = make([]int32, len(entries))
	for i, e := range entries {
		order[i] = e.index
	}
	return order, islands
}

type keyed struct {
	key   float64
	index int32
}

const (
	// leastIsland points fill a leaf; fewer are strays.
	leastIsland = 16
	// leastParted points are the fewest among which an empty band is no chance, and worth finding.
	leastParted = 256
	// maxIslands bounds the passes that are spent on looking for them.
	maxIslands = 64
	// A gap is leastGap or more empty bands, of gapBands across the longest side of the points' box.
	gapBands, leastGap = 32, 4
)

// cutAtGap moves the entries on one side of the widest gap to the front and counts them. It returns 0 if there is no gap.
func cutAtGap(entries []keyed, points []float64, dim int) (cut int) {
	if len(entries) < leastParted {
		return 0
	}
	lows, side := make([]float64, dim), 0.0
	for d := range lows {
		low, high := math.Inf(1), math.Inf(-1)
		for _, e := range entries {
			x := points[int(e.index)*dim+d]
			low, high = lesser(low, x), greater(high, x)
		}
		lows[d], side = low, greater(side, high-low)
	}
	axis, widest, perLength := 0, leastGap-1, gapBands/side
	for d := 0; d < dim && !math.IsInf(perLength, 0); d++ {
		var counts [gapBands + 1]int
		for _, e := range entries {
			counts[int((points[int(e.index)*dim+d]-lows[d])*perLength)]++
		}
		below, empty := 0, 0
		for _, count := range counts {
			if count > 0 && empty > widest && min(below, len(entries)-below) >= leastIsland {
				axis, widest, cut = d, empty, below
			}
			if below, empty = below+count, empty+1; count > 0 {
				empty = 0
			}
		}
	}
	if cut > 0 {
		cutAlong(axis, cut, entries, points, dim)
	}
	return cut
}

// split orders entries that start at the given place in the whole order.
func split(entries []keyed, first int, points []float64, dim int) {
	// The cut is at the place that the highest power of two divides.
	last := first + len(entries) - 1
	if first/coarsening == last/coarsening {
		return
	}
	cut := last&^(1<<(bits.Len(uint(first^last))-1)-1) - first
	cutAlong(widestAxis(entries, points, dim), cut, entries, points, dim)
	split(entries[:cut], first, points, dim)
	split(entries[cut:], first+cut, points, dim)
}

// cutAlong moves the cut entries that are lowest along an axis to the front.
func cutAlong(axis, cut int, entries []keyed, points []float64, dim int) {
	for i, e := range entries {
		entries[i].key = points[int(e.index)*dim+axis]
	}
	partition(entries, cut)
}

// widestAxis returns the axis along which a sample of the entries varies most.
func widestAxis(entries []keyed, points []float64, dim int) (axis int) {
	step, widest := len(entries)/32+1, 0.0
	for d := range dim {
		origin := points[int(entries[0].index)*dim+d]
		var count, sum, squares float64
		for i := 0; i < len(entries); i += step {
			x := points[int(entries[i].index)*dim+d] - origin
			count, sum, squares = count+1, sum+x, squares+x*x
		}
		if spread := squares - sum*sum/count; spread > widest {
			axis, widest = d, spread
		}
	}
	return axis
}

// partition moves the cut least keys to the front, by quickselect.
func partition(entries []keyed, cut int) {
	for state := uint64(len(entries)); cut > 0 && cut < len(entries); {
		state = state*6364136223846793005 + 1442695040888963407
		pivot := entries[(state>>33)%uint64(len(entries))].key
		below := gather(entries, pivot, false)
		if below == 0 {
			// The pivot is the least key: step over it and its equals.
			below = min(gather(entries, pivot, true), cut)
		}
		if cut < below {
			entries = entries[:below]
		} else {
			entries, cut = entries[below:], cut-below
		}
	}
}

// gather moves the keys below the pivot, or those equal to it, to the front and
// counts them. It swaps every entry, which costs less than a mispredicted branch.
func gather(entries []keyed, pivot float64, equal bool) (count int) {
	for i, e := range entries {
		entries[i], entries[count] = entries[count], e
		step := 0
		if equal {
			if e.key == pivot {
				step = 1
			}
		} else if e.key < pivot {
			step = 1
		}
		count += step
	}
	return count
}

// reordered returns the points in the given order, less centre and times scale.
func reordered(points []float64, order []int32, centre []float64, scale float64) []float64 {
	dim := len(centre)
	moved := make([]float64, len(points))
	for i, from := range order {
		for d, c := range centre {
			moved[i*dim+d] = (points[int(from)*dim+d] - c) * scale
		}
	}
	return moved
}

// moments returns the centroid of the points and their mean squared distance from it.
func moments(points []float64, dim int) (centre []float64, spread float64) {
	centre = make([]float64, dim)
	count := float64(len(points) / dim)
	for d := range centre {
		for i := d; i < len(points); i += dim {
			centre[d] += points[i]
		}
		centre[d] /= count
		for i := d; i < len(points); i += dim {
			spread += (points[i] - centre[d]) * (points[i] - centre[d])
		}
	}
	return centre, spread / count
}

func squaredDistance(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for d, x := range a {
		sum += (x - b[d]) * (x - b[d])
	}
	return sum
}
