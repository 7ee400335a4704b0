package simd

import "math"

//go:generate go run -C _asm ./cells

// The size of a [CellMap]: CellSide cells each way, in rows CellStride long.
const (
	CellSide   = 16
	CellStride = CellSide + 3
)

const (
	cellCount  = CellSide * CellSide
	cellBlocks = CellSide / 2
	cellTerms  = 5 // dx dx, dx dy, dy dy, dx excess, dy excess
)

// A CellMap is a grid of cells with eight directions each, and a margin of zeros
// one cell wide before it and two after. Cell (x, y) starts at 8*((y+1)*CellStride + x+1).
type CellMap [8 * CellStride * CellStride]float32

// Row returns the cells of row y, without the margin.
func (m *CellMap) Row(y int) []float32 { return m[8*((y+1)*CellStride+1):][:8*CellSide] }

// SetRoots sets row y to sqrt(scale v + floor²) - floor, for every other cell v of src.
func (m *CellMap) SetRoots(y int, src []float32, scale, floor float32) {
	dst, src := m.Row(y), src[:8*(2*CellSide-1)]
	if useAVX2 {
		cellsRootAVX2(&dst[0], &src[0], scale, floor)
		return
	}
	rootsGo(dst, src, scale, floor)
}

func rootsGo(dst, src []float32, scale, floor float32) {
	for i := range dst {
		dst[i] = float32(math.Sqrt(float64(scale*src[i/8*16+i%8]+floor*floor))) - floor
	}
}

// A CellWindow is the weight that each 2x2 block of cells has in each cell's step, along one axis.
type CellWindow struct {
	byCell  [CellSide][cellBlocks]float32
	byBlock [cellBlocks * CellSide]float32
}

// NewCellWindow returns a Gaussian window, with sigma in cells.
func NewCellWindow(sigma float64) *CellWindow {
	w := new(CellWindow)
	for x := range w.byCell {
		var total float32
		for b := range cellBlocks {
			z := (float64(2*b-x) + 0.5) / sigma
			w.byCell[x][b] = float32(math.Exp(-z * z / 2))
			total += w.byCell[x][b]
		}
		for b := range cellBlocks {
			w.byCell[x][b] /= total
			w.byBlock[b*CellSide+x] = w.byCell[x][b]
		}
	}
	return w
}

// A CellFlow gives, for each cell of a fixed map, a place in a moving one.
type CellFlow struct {
	at     [2][cellCount]float32 // x and y, counting the margin
	places struct {
		fx, fy [cellCount]float32
		offset [cellCount]int32 // of the cell at the top left, in bytes
	}
	terms [cellBlocks * cellTerms * cellBlocks]float32 // by block row, term and block column
	rows  [cellBlocks * cellTerms * CellSide]float32   // the same, smoothed along x
	turns [cellCount]float32
}

// Reset sends each cell to itself.
func (f *CellFlow) Reset() {
	for y := range CellSide {
		for x := range CellSide {
			f.at[0][y*CellSide+x], f.at[1][y*CellSide+x] = float32(x+1), float32(y+1)
		}
	}
}

// Step takes one Lucas-Kanade step at every cell: -gain (H + ridge I)⁻¹ g, where H
// and g are window means over blocks, and the slope is the sum of both maps'.
func (f *CellFlow) Step(fixed, moving *CellMap, w *CellWindow, ridge, gain float32) {
	if !useAVX2 {
		f.stepGo(fixed, moving, w, ridge, gain)
		return
	}
	cellsLocateAVX2(&f.places.fx[0], &f.at[0][0])
	cellsTermsAVX2(&f.terms[0], &fixed.Row(0)[0], &moving[0], &f.places.fx[0])
	f.smoothRows(w)
	cellsSolveAVX2(&f.at[0][0], &f.rows[0], &w.byCell[0][0], ridge, gain)
}

func (f *CellFlow) smoothRows(w *CellWindow) {
	clear(f.rows[:])
	MulAdd(f.rows[:], f.terms[:], w.byBlock[:], cellBlocks*cellTerms, cellBlocks, CellSide)
}

func (f *CellFlow) stepGo(fixed, moving *CellMap, w *CellWindow, ridge, gain float32) {
	clear(f.terms[:])
	for i := range cellCount {
		x, y := i%CellSide, i/CellSide
		value, dx, dy := moving.sample(f.at[0][i], f.at[1][i])
		here, terms := 8*((y+1)*CellStride+x+1), f.terms[y/2*cellTerms*cellBlocks+x/2:]
		var xx, xy, yy, xe, ye float32
		for k := range 8 {
			at := here + k
			gx, gy := dx[k]+(fixed[at+8]-fixed[at-8])/2, dy[k]+(fixed[at+8*CellStride]-fixed[at-8*CellStride])/2
			excess := value[k] - fixed[at]
			xx, xy, yy, xe, ye = xx+gx*gx, xy+gx*gy, yy+gy*gy, xe+gx*excess, ye+gy*excess
		}
		for t, sum := range [cellTerms]float32{xx, xy, yy, xe, ye} {
			terms[t*cellBlocks] += sum
		}
	}
	f.smoothRows(w)
	for y := range CellSide {
		var sums [cellTerms * CellSide]float32
		MulAdd(sums[:], w.byCell[y][:], f.rows[:], 1, cellBlocks, len(sums))
		for x := range CellSide {
			xx, xy, yy, xe, ye := sums[x]+ridge, sums[CellSide+x], sums[2*CellSide+x]+ridge, sums[3*CellSide+x], sums[4*CellSide+x]
			factor := gain / (xx*yy - xy*xy)
			f.at[0][y*CellSide+x] -= factor * (yy*xe - xy*ye)
			f.at[1][y*CellSide+x] -= factor * (xx*ye - xy*xe)
		}
	}
}

// sample returns the bilinear value at a place, and its slopes.
func (m *CellMap) sample(x, y float32) (value, dx, dy [8]float32) {
	i, fx := Cell(x, CellSide+2)
	j, fy := Cell(y, CellSide+2)
	top, bottom := (*[16]float32)(m[8*(j*CellStride+i):]), (*[16]float32)(m[8*((j+1)*CellStride+i):])
	for k := range 8 {
		upper, lower := top[8+k]-top[k], bottom[8+k]-bottom[k]
		start := top[k] + fx*upper
		dx[k], dy[k] = upper+fy*(lower-upper), bottom[k]+fx*lower-start
		value[k] = start + fy*dy[k]
	}
	return value, dx, dy
}

var directionCycle = [10]int32{7, 0, 1, 2, 3, 4, 5, 6, 7, 0}

// Compare returns the inner product of fixed with moving as the flow sees it, and
// the squared norm of the latter. Its directions turn with the flow.
func (f *CellFlow) Compare(fixed, moving *CellMap) (cross, energy float32) {
	f.findTurns()
	if !useAVX2 {
		return f.compareGo(fixed, moving)
	}
	var sums [2][8]float32
	cellsLocateAVX2(&f.places.fx[0], &f.at[0][0])
	cellsCompareAVX2(&sums[0][0], &fixed.Row(0)[0], &moving[0], &f.places.fx[0], &f.turns[0], &directionCycle[0])
	for k := range 8 {
		cross, energy = cross+sums[0][k], energy+sums[1][k]
	}
	return cross, energy
}

// findTurns sets turns to half the flow's curl, in steps of one direction. The outer
// cells, which hold little, keep 0.
func (f *CellFlow) findTurns() {
	u, v := &f.at[0], &f.at[1]
	for y := 1; y < CellSide-1; y++ {
		for i := y*CellSide + 1; i < (y+1)*CellSide-1; i++ {
			f.turns[i] = (v[i+1] - v[i-1] - u[i+CellSide] + u[i-CellSide]) * (1 / math.Pi)
		}
	}
}

func (f *CellFlow) compareGo(fixed, moving *CellMap) (cross, energy float32) {
	for i, turn := range f.turns {
		value, _, _ := moving.sample(f.at[0][i], f.at[1][i])
		for k, here := range fixed.Row(i / CellSide)[8*(i%CellSide):][:8] {
			// A parabola through the neighbouring directions.
			up, down := value[(k+1)&7]-value[k], value[(k+7)&7]-value[k]
			turned := value[k] + turn/2*(up-down+turn*(up+down))
			cross, energy = cross+here*turned, energy+turned*turned
		}
	}
	return cross, energy
}
