// Package kdtree finds exact nearest neighbours among points of a few dimensions.
// Of equally near points the one with the lowest index wins, so answers do not
// depend on how the tree was split.
package kdtree

import "math"

const leafSize = 12

// A Tree indexes finite points. It is safe for concurrent queries.
type Tree struct {
	dim    int
	points []float64 // in tree order
	index  []int32   // tree order to the caller's
	splits []split   // node k has children 2k+1 and 2k+2, which halve its points
}

type split struct {
	axis int
	at   float64
}

// A Neighbour is a point's index and its squared distance from a query.
type Neighbour struct {
	Index   int
	Squared float64
}

func (a Neighbour) before(b Neighbour) bool {
	return a.Squared < b.Squared || a.Squared == b.Squared && a.Index < b.Index
}

// New indexes the points data[i*dim : (i+1)*dim]. It keeps a copy of them.
func New(data []float64, dim int) *Tree {
	n, nodes := len(data)/dim, 1
	for size := n; size > leafSize; size = (size + 1) / 2 {
		nodes *= 2
	}
	t := &Tree{dim: dim, points: make([]float64, 0, len(data)), index: make([]int32, n), splits: make([]split, nodes)}
	for i := range t.index {
		t.index[i] = int32(i)
	}
	t.build(data, 0, t.index)
	for _, i := range t.index {
		t.points = append(t.points, data[int(i)*dim:][:dim]...)
	}
	return t
}

func (t *Tree) build(data []float64, node int, rows []int32) {
	if len(rows) <= leafSize {
		return
	}
	axis, widest := 0, 0.0
	for d := range t.dim {
		lo, hi := math.Inf(1), math.Inf(-1)
		for k := 0; k < len(rows); k += 1 + len(rows)/64 {
			v := data[int(rows[k])*t.dim+d]
			lo, hi = min(lo, v), max(hi, v)
		}
		if hi-lo > widest {
			axis, widest = d, hi-lo
		}
	}
	half := len(rows) / 2
	partition(rows, half, data[axis:], t.dim)
	t.splits[node] = split{axis, data[int(rows[half])*t.dim+axis]}
	t.build(data, 2*node+1, rows[:half])
	t.build(data, 2*node+2, rows[half:])
}

// partition reorders rows so that none before the k-th has a larger key, and none after it a smaller.
func partition(rows []int32, k int, keys []float64, stride int) {
	key := func(i int) float64 { return keys[int(rows[i])*stride] }
	for lo, hi := 0, len(rows)-1; lo < hi; {
		a, b, c := key(lo), key(k), key(hi)
		pivot, i, j := max(min(a, b), min(max(a, b), c)), lo, hi
		for i <= j {
			for key(i) < pivot {
				i++
			}
			for key(j) > pivot {
				j--
			}
			if i <= j {
				rows[i], rows[j] = rows[j], rows[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			lo = i
		}
		if k < i {
			hi = j
		}
	}
}

// Nearest returns the point nearest to q. Its index is -1 if there is none.
func (t *Tree) Nearest(q []float64) Neighbour {
	best := [1]Neighbour{{-1, math.Inf(1)}}
	t.search(q[:t.dim], best[:], 0, 0, len(t.index))
	return best[0]
}

// KNearest fills dst with the len(dst) points nearest to q, nearest first, and
// returns it, shortened if the tree holds fewer.
func (t *Tree) KNearest(dst []Neighbour, q []float64) []Neighbour {
	dst = dst[:min(len(dst), len(t.index))]
	for i := range dst {
		dst[i] = Neighbour{-1, math.Inf(1)}
	}
	if len(dst) > 0 {
		t.search(q[:t.dim], dst, 0, 0, len(t.index))
	}
	return dst
}

func (t *Tree) search(q []float64, best []Neighbour, node, lo, hi int) {
	if hi-lo <= leafSize {
		t.scan(q, best, lo, hi)
		return
	}
	s, middle := t.splits[node], lo+(hi-lo)/2
	gap := q[s.axis] - s.at
	if gap < 0 {
		t.search(q, best, 2*node+1, lo, middle)
		if gap*gap <= best[len(best)-1].Squared {
			t.search(q, best, 2*node+2, middle, hi)
		}
		return
	}
	t.search(q, best, 2*node+2, middle, hi)
	if gap*gap <= best[len(best)-1].Squared {
		t.search(q, best, 2*node+1, lo, middle)
	}
}

func (t *Tree) scan(q []float64, best []Neighbour, lo, hi int) {
	for i := lo; i < hi; i++ {
		p, found := t.points[i*len(q):][:len(q)], Neighbour{Index: int(t.index[i])}
		for d, v := range q {
			found.Squared += (v - p[d]) * (v - p[d])
		}
		k := len(best) - 1
		if !found.before(best[k]) {
			continue
		}
		for ; k > 0 && found.before(best[k-1]); k-- {
			best[k] = best[k-1]
		}
		best[k] = found
	}
}
