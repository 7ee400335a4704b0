package simd

import (
	"math"
	"slices"
)

// gridSide bounds the cells along an axis. Points beyond share the last cell.
const gridSide = 128

// A Grid sorts points into cubic cells by position, so that those within one cell's side of a place lie in a few runs.
type Grid struct {
	Points []Point // in the order of the cells
	blocks []Block
	starts []int32 // of each cell's points, and the end of the last
	origin [3]float32
	sides  [3]int
	scale  float32 // cells per unit of length
}

// Sort fills the grid with at least one point, in cells of the given side, which may be infinite.
func (g *Grid) Sort(points []Point, side float32) {
	g.scale = 1 / side
	for d := range 3 {
		lo, hi := points[0][d], points[0][d]
		for i := range points {
			if v := points[i][d]; v < lo {
				lo = v
			} else if v > hi {
				hi = v
			}
		}
		g.origin[d], g.sides[d] = lo, min(max(int((hi-lo)*g.scale), 0)+1, gridSide)
	}
	g.starts = append(g.starts[:0], make([]int32, g.sides[0]*g.sides[1]*g.sides[2]+2)...)
	cells := make([]int32, len(points))
	for i := range points {
		x, y, z := g.cell(&points[i])
		cells[i] = int32((z*g.sides[1]+y)*g.sides[0] + x)
		g.starts[cells[i]+2]++
	}
	for c := 2; c < len(g.starts); c++ {
		g.starts[c] += g.starts[c-1]
	}
	g.Points = slices.Grow(g.Points[:0], len(points))[:len(points)]
	for i, c := range cells {
		g.Points[g.starts[c+1]] = points[i]
		g.starts[c+1]++
	}
	g.blocks = Pack(g.blocks, g.Points)
}

func (g *Grid) cell(p *Point) (x, y, z int) {
	along := func(d int) int { return min(max(int((p[d]-g.origin[d])*g.scale), 0), g.sides[d]-1) }
	return along(0), along(1), along(2)
}

// Runs returns, in dst's storage, ranges of Points that hold all those within one side of q.
func (g *Grid) Runs(dst [][2]int32, q *Point) [][2]int32 {
	x, y, z := g.cell(q)
	first, end := max(x-1, 0), min(x+2, g.sides[0])
	dst = dst[:0]
	for k := max(z-1, 0); k < min(z+2, g.sides[2]); k++ {
		for j := max(y-1, 0); j < min(y+2, g.sides[1]); j++ {
			row := g.starts[(k*g.sides[1]+j)*g.sides[0]:]
			if row[first] < row[end] {
				dst = append(dst, [2]int32{row[first], row[end]})
			}
		}
	}
	return dst
}

// FindNear is [Pairs.Find] with a grid's Points as the targets. It is exact for pairs within one
// side of each other. A point with none so near gets some other, or a distance that is NaN.
func (p *Pairs) FindNear(queries []Point, g *Grid) {
	p.mask = indexMask(max(len(queries), 8*len(g.blocks)))
	p.forward = slices.Grow(p.forward[:0], len(queries))[:len(queries)]
	p.back = slices.Grow(p.back[:0], 8*len(g.blocks))[:8*len(g.blocks)]
	for j := range p.back {
		p.back[j] = math.MaxUint32
	}
	runs := make([][2]int32, 0, 9)
	for i := range queries {
		best := uint32(math.MaxUint32)
		for _, run := range g.Runs(runs, &queries[i]) {
			lo, hi := int(run[0]/8), int(run[1]+7)/8
			if useAVX2 {
				best = min(best, pairAVX2(&queries[i], &g.blocks[lo], hi-lo, &p.back[8*lo], uint32(i), p.mask)+uint32(8*lo))
			} else {
				best = min(best, pairGo(&queries[i], g.blocks[lo:hi], p.back[8*lo:8*hi], uint32(i), p.mask)+uint32(8*lo))
			}
		}
		p.forward[i] = best
	}
}
