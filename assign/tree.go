package assign

import (
	"math"
	"math/bits"
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// A tree finds the objects that a bidder values least, without visiting most of them.
//
// Where mass travels far, prices slope so as to cancel distance, and a box with
// its least price says little. So each node bounds its prices by a plane, tilted
// by the displacement of the bidders who hold its objects. Prices only rise, so a
// bound stays true until the next refit.
type tree struct {
	dim, objects int
	leaves       []float64   // the objects' coordinates, as simd.ScanLeaves wants them
	levels       [][]float64 // groups of nodes; level 0 has a node per leaf, and the last is one group
	tagMask      uint64
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// newTree boxes objects that are in spatial order. Its slopes are 0, and it needs a refit.
func newTree(b []float64, dim int) tree {
	count := len(b) / dim
	leaves := ceilDiv(count, simd.LeafSize)
	t := tree{dim: dim, objects: count, leaves: make([]float64, leaves*simd.LeafSize*dim)}
	t.tagMask = 1<<bits.Len(uint(leaves*simd.LeafSize/simd.Lanes-1)) - 1
	for j := range leaves * simd.LeafSize {
		// Padding repeats the last object, at a prohibitive price.
		for d, x := range b[min(j, count-1)*dim:][:dim] {
			t.row(j/simd.LeafSize, d)[j%simd.LeafSize] = x
		}
	}
	for nodes := leaves; nodes > 1 || t.levels == nil; nodes = ceilDiv(nodes, simd.Fan) {
		t.addLevel(nodes)
	}
	return t
}

// row returns coordinate d of a leaf's objects.
func (t *tree) row(leaf, d int) *[simd.LeafSize]float64 {
	return (*[simd.LeafSize]float64)(t.leaves[(leaf*t.dim+d)*simd.LeafSize:])
}

// A node is a view of a level that starts at the node's offset.
type node []float64

func (n node) slope(d int) *float64 { return &n[simd.Fan*(1+3*d)] }
func (n node) low(d int) *float64   { return &n[simd.Fan*(2+3*d)] }
func (n node) high(d int) *float64  { return &n[simd.Fan*(3+3*d)] }

func (t *tree) node(level, k int) node {
	return t.levels[level][k/simd.Fan*simd.Fan*(1+3*t.dim)+k%simd.Fan:]
}

// span returns the leaves under a node.
func (t *tree) span(level, k int) (from, to int) {
	width := 1 << (level * bits.Len(simd.Fan-1))
	return k * width, min((k+1)*width, t.leafCount())
}

func (t *tree) leafCount() int { return ceilDiv(t.objects, simd.LeafSize) }

func (t *tree) nodeCount(level int) int {
	return ceilDiv(t.leafCount(), 1<<(level*bits.Len(simd.Fan-1)))
}

func (t *tree) addLevel(nodes int) {
	level, padded := len(t.levels), ceilDiv(nodes, simd.Fan)*simd.Fan
	t.levels = append(t.levels, make([]float64, padded*(1+3*t.dim)))
	for k := range padded {
		n := t.node(level, k)
		n[0] = math.Inf(1)
		for d := 0; d < t.dim && k < nodes; d++ {
			low, high := math.Inf(1), math.Inf(-1)
			if level == 0 {
				for _, x := range t.row(k, d) {
					low, high = lesser(low, x), greater(high, x)
				}
			}
			for c := k * simd.Fan; level > 0 && c < min((k+1)*simd.Fan, t.nodeCount(level-1)); c++ {
				low, high = lesser(low, *t.node(level-1, c).low(d)), greater(high, *t.node(level-1, c).high(d))
			}
			*n.low(d), *n.high(d) = low, high
		}
	}
}

// lesser and greater are min and max without the care for NaN and signed zeros, which is slow.
func lesser(a, b float64) float64 {
	if b < a {
		return b
	}
	return a
}

func greater(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}

// refit averages the leaves' slopes up the tree, and lifts every plane to touch the prices.
func (t *tree) refit(prices []float64, floor float64) {
	slope := make([]float64, t.dim)
	for level := range t.levels {
		for k := range t.nodeCount(level) {
			n := t.node(level, k)
			from, to := t.span(level, k)
			for d := range slope {
				sum := 0.0
				for leaf := from; leaf < to; leaf++ {
					sum += *t.node(0, leaf).slope(d)
				}
				slope[d] = sum / float64(to-from)
				*n.slope(d) = slope[d]
			}
			n[0] = simd.LowestOffset(t.leaves[from*simd.LeafSize*t.dim:], prices[from*simd.LeafSize:to*simd.LeafSize], slope, floor)
			// Far from the origin the plane is rounded coarsely, and must still lie below the prices.
			size := math.Abs(n[0])
			for d, s := range slope {
				size += 2 * math.Abs(s) * greater(-*n.low(d), *n.high(d))
			}
			n[0] -= 4 * ulp * size
		}
	}
}

// A walker is the scratch space of one goroutine's searches.
type walker struct{ open, next []int32 }

func (t *tree) newWalker() walker {
	size := t.leafCount() + 2*simd.Fan
	return walker{make([]int32, size), make([]int32, size)}
}

// leavesBelow returns the leaves in which a bidder at a may find a value below limit.
func (t *tree) leavesBelow(w walker, a []float64, limit float64) []int32 {
	open, next, count := w.open, w.next, 1
	open[0] = 0
	for _, v := range slices.Backward(t.levels) {
		count = simd.FilterNodes(next, open[:count], v, a, limit)
		open, next = next, open
	}
	return open[:count]
}

// near returns an object that is close to a, though not always the closest.
func (t *tree) near(a []float64) int32 {
	group := 0
	for level := range slices.Backward(t.levels) {
		nearest, least := 0, math.Inf(1)
		for k := group * simd.Fan; k < min((group+1)*simd.Fan, t.nodeCount(level)); k++ {
			n, distance := t.node(level, k), 0.0
			for d, x := range a {
				gap := x - lesser(greater(x, *n.low(d)), *n.high(d))
				distance += gap * gap
			}
			if distance < least {
				nearest, least = k, distance
			}
		}
		group = nearest
	}
	return int32(group * simd.LeafSize)
}
