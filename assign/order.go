package assign

import "math/bits"

// spatialOrder returns the indices of the points in k-d tree order, cut so that
// every aligned run of 4, 8, 16, ... indices is one cell of the tree.
func spatialOrder(points []float64, dim int) []int32 {
	entries := make([]keyed, len(points)/dim)
	for i := range entries {
		entries[i].index = int32(i)
	}
	split(entries, points, dim)
	order := make([]int32, len(entries))
	for i, e := range entries {
		order[i] = e.index
	}
	return order
}

type keyed struct {
	key   float64
	index int32
}

func split(entries []keyed, points []float64, dim int) {
	if len(entries) <= coarsening {
		return
	}
	axis := widestAxis(entries, points, dim)
	for i, e := range entries {
		entries[i].key = points[int(e.index)*dim+axis]
	}
	cut := 1 << (bits.Len(uint(len(entries)-1)) - 1)
	partition(entries, cut)
	split(entries[:cut], points, dim)
	split(entries[cut:], points, dim)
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
