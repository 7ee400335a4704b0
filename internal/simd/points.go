package simd

import (
	"math"
	"math/bits"
	"slices"
)

//go:generate go run -C _asm ./points

// For a few thousand points, comparing every pair eight at a time beats a tree,
// and extra channels cost almost nothing. The kernels find a least distance and
// its index together, as a key: the distance's bits with the index in the lowest.

// A Point is a position followed by five more channels.
type Point = [8]float32

// A Block is eight points, channel by channel.
type Block = [8][8]float32

// Pack lays points out in blocks, reusing dst. The last is filled with distant points.
func Pack(dst []Block, points []Point) []Block {
	count := (len(points) + 7) / 8
	dst = slices.Grow(dst[:0], count)[:count]
	for i := range 8 * count {
		p, b, k := &Point{1e15}, &dst[i/8], i%8
		if i < len(points) {
			p = &points[i]
		}
		b[0][k], b[1][k], b[2][k], b[3][k] = p[0], p[1], p[2], p[3]
		b[4][k], b[5][k], b[6][k], b[7][k] = p[4], p[5], p[6], p[7]
	}
	return dst
}

func indexMask(n int) uint32 { return 1<<bits.Len(uint(n-1)) - 1 }

// Pairs holds each query's nearest target and each target's nearest query. Among
// 2^k points, distances are told apart to 23 - k bits.
type Pairs struct {
	forward, back []uint32
	mask          uint32
}

// Find compares all queries with all targets, over all channels. Neither may be empty.
func (p *Pairs) Find(queries []Point, targets []Block) {
	p.mask = indexMask(max(len(queries), 8*len(targets)))
	p.forward = slices.Grow(p.forward[:0], len(queries))[:len(queries)]
	p.back = slices.Grow(p.back[:0], 8*len(targets))[:8*len(targets)]
	for j := range p.back {
		p.back[j] = math.MaxUint32
	}
	for i := range queries {
		if useAVX2 {
			p.forward[i] = pairAVX2(&queries[i], &targets[0], len(targets), &p.back[0], uint32(i), p.mask)
		} else {
			p.forward[i] = pairGo(&queries[i], targets, p.back, uint32(i), p.mask)
		}
	}
}

// Forward returns the target nearest to query i, and their squared distance.
func (p *Pairs) Forward(i int) (int, float32) { return p.open(p.forward[i]) }

// Back returns the query nearest to target j, and their squared distance.
func (p *Pairs) Back(j int) (int, float32) { return p.open(p.back[j]) }

func (p *Pairs) open(key uint32) (int, float32) {
	return int(key & p.mask), math.Float32frombits(key &^ p.mask)
}

func pairGo(q *Point, blocks []Block, back []uint32, row, mask uint32) uint32 {
	best := uint32(math.MaxUint32)
	for j := range back {
		b, k := &blocks[j/8], j%8
		d0, d1, d2, d3 := q[0]-b[0][k], q[1]-b[1][k], q[2]-b[2][k], q[3]-b[3][k]
		d4, d5, d6, d7 := q[4]-b[4][k], q[5]-b[5][k], q[6]-b[6][k], q[7]-b[7][k]
		key := math.Float32bits(d0*d0+d1*d1+d2*d2+d3*d3+(d4*d4+d5*d5+d6*d6+d7*d7)) &^ mask
		best, back[j] = min(best, key|uint32(j)), min(back[j], key|row)
	}
	return best
}

// LocalMean returns the mean of the points whose position is within radius of
// q's, with weights (radius² - d²)². With none so near it returns q.
func LocalMean(q *Point, blocks []Block, radius float32) (mean Point) {
	var total float32
	if useAVX2 {
		total = gatherAVX2(&mean, q, &blocks[0], len(blocks), radius*radius)
	} else {
		total = gatherGo(&mean, q, blocks, radius*radius)
	}
	if total == 0 {
		return *q
	}
	for c := range mean {
		mean[c] /= total
	}
	return mean
}

func gatherGo(sum, q *Point, blocks []Block, reach float32) (total float32) {
	for j := range 8 * len(blocks) {
		b, k := &blocks[j/8], j%8
		x, y, z := q[0]-b[0][k], q[1]-b[1][k], q[2]-b[2][k]
		if w := reach - (x*x + y*y + z*z); w > 0 {
			total += w * w
			for c := range sum {
				sum[c] += w * w * b[c][k]
			}
		}
	}
	return total
}

// FarthestFirst returns the indices of n points, beginning with first, each as
// far as can be from those before it. There are fewer if the distinct points run out.
func FarthestFirst(points [][3]float32, first, n int) []int32 {
	blocks := make([][4][8]float32, (len(points)+7)/8)
	for i, p := range points {
		b := &blocks[i/8]
		b[0][i%8], b[1][i%8], b[2][i%8], b[3][i%8] = p[0], p[1], p[2], math.MaxFloat32
	}
	order, mask := make([]int32, n), indexMask(8*len(blocks))
	for k := range order {
		order[k] = int32(first)
		var key uint32
		if useAVX2 {
			key = farthestAVX2(&points[first], &blocks[0], len(blocks), mask)
		} else {
			key = farthestGo(&points[first], blocks, mask)
		}
		if key <= mask {
			return order[:k+1]
		}
		first = int(key & mask)
	}
	return order
}

func farthestGo(q *[3]float32, blocks [][4][8]float32, mask uint32) (best uint32) {
	for j := range 8 * len(blocks) {
		b, k := &blocks[j/8], j%8
		x, y, z := q[0]-b[0][k], q[1]-b[1][k], q[2]-b[2][k]
		gap := min(math.Float32bits(b[3][k]), math.Float32bits(x*x+y*y+z*z))
		b[3][k], best = math.Float32frombits(gap), max(best, gap&^mask|uint32(j))
	}
	return best
}
