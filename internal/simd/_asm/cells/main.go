// Command cells generates the kernels of elastic matching between cell maps.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

// The layouts of cells.go; all but side and stride are in bytes.
const (
	side   = 16
	stride = side + 3
	cell   = 32
	row    = stride * cell
	plane  = side * side * 4
	terms  = 5
)

type vector = reg.VecVirtual

func main() {
	locate()
	blockTerms()
	solve()
	compare()
	contrast()
	kernel.Generate("cells")
}

func begin(name, signature string) {
	TEXT(name, 0, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func pointer(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }

func scalar(name string) vector { return unary(VBROADCASTSS, Load(Param(name), XMM())) }

func repeat(label string, times int, body func()) {
	count := GP64()
	MOVQ(U32(times), count)
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}

func advance(m Mem, bytes int) { ADDQ(I32(bytes), m.Base) }

func unary[F func(a, b Op) | func(...Op)](instruction F, a Op) vector {
	result := YMM()
	switch call := any(instruction).(type) {
	case func(a, b Op):
		call(a, result)
	case func(...Op):
		call(a, result)
	}
	return result
}

// binary returns a op b; b may be in memory.
func binary(instruction func(...Op), a, b Op) vector {
	result := YMM()
	instruction(b, a, result)
	return result
}

func load(m Mem) vector { return unary(VMOVUPS, m) }

func zero() vector {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

func constant(value float32) vector {
	bits, x := GP32(), XMM()
	MOVL(U32(math.Float32bits(value)), bits)
	VMOVD(bits, x)
	return unary(VBROADCASTSS, x)
}

func locate() {
	begin("cellsLocateAVX2", "func(places, flow *float32)")
	places, flow := pointer("places"), pointer("flow")
	lo, hi, rowBytes, cellBytes := zero(), constant(side+1), constant(row), constant(cell)
	repeat("loop", side*side/8, func() {
		var whole [2]vector
		for axis := range whole {
			at := binary(VMINPS, binary(VMAXPS, load(flow.Offset(axis*plane)), lo), hi)
			whole[axis] = YMM()
			VROUNDPS(U8(9), at, whole[axis])
			VMOVUPS(binary(VSUBPS, at, whole[axis]), places.Offset(axis*plane))
		}
		offset := binary(VMULPS, whole[0], cellBytes)
		VFMADD231PS(whole[1], rowBytes, offset)
		VMOVUPS(unary(VCVTTPS2DQ, offset), places.Offset(2*plane))
		advance(places, 32)
		advance(flow, 32)
	})
	end()
}

// sample reads the moving map at one place, with its slopes if asked.
func sample(moving, place Mem, slopes bool) (value, dx, dy vector) {
	offset := GP64()
	MOVL(place.Offset(2*plane), offset.As32())
	corner := moving.Idx(offset, 1)
	fx, fy := unary(VBROADCASTSS, place), unary(VBROADCASTSS, place.Offset(plane))
	top, bottom := load(corner), load(corner.Offset(row))
	dx, lower := binary(VSUBPS, load(corner.Offset(cell)), top), binary(VSUBPS, load(corner.Offset(row+cell)), bottom)
	VFMADD231PS(dx, fx, top)
	VFMADD231PS(lower, fx, bottom)
	dy = binary(VSUBPS, bottom, top)
	VFMADD231PS(dy, fy, top)
	if slopes {
		VFMADD231PS(binary(VSUBPS, lower, dx), fy, dx)
	}
	return top, dx, dy
}

// totals returns the sum of each of eight consecutive vectors.
func totals(from Mem) vector {
	pair := func(a, b Op) vector {
		sum := YMM()
		VHADDPS(b, a, sum)
		return sum
	}
	var halves [2]vector
	for i := range halves {
		at := from.Offset(4 * cell * i)
		halves[i] = pair(pair(load(at), at.Offset(cell)), pair(load(at.Offset(2*cell)), at.Offset(3*cell)))
	}
	low, high := YMM(), YMM()
	VPERM2F128(U8(0x20), halves[1], halves[0], low)
	VPERM2F128(U8(0x31), halves[1], halves[0], high)
	return binary(VADDPS, low, high)
}

func blockTerms() {
	begin("cellsTermsAVX2", "func(terms, fixed, moving, places *float32)")
	out, fixed, moving, places := pointer("terms"), pointer("fixed"), pointer("moving"), pointer("places")
	buffer, slot, half := AllocLocal(terms*8*cell), Mem{Base: GP64()}, constant(0.5)
	repeat("rows", side/2, func() {
		LEAQ(buffer, slot.Base)
		repeat("blocks", side/2, func() {
			sums := [terms]vector{zero(), zero(), zero(), zero(), zero()}
			for k := range 4 {
				x, y := k%2, k/2
				value, dx, dy := sample(moving, places.Offset(4*(y*side+x)), true)
				here := fixed.Offset(y*row + x*cell)
				VFMADD231PS(binary(VSUBPS, load(here.Offset(cell)), here.Offset(-cell)), half, dx)
				VFMADD231PS(binary(VSUBPS, load(here.Offset(row)), here.Offset(-row)), half, dy)
				excess := binary(VSUBPS, value, here)
				for t, factors := range [terms][2]vector{{dx, dx}, {dx, dy}, {dy, dy}, {dx, excess}, {dy, excess}} {
					VFMADD231PS(factors[0], factors[1], sums[t])
				}
			}
			for t, sum := range sums {
				VMOVUPS(sum, slot.Offset(t*8*cell))
			}
			advance(slot, cell)
			advance(fixed, 2*cell)
			advance(places, 2*4)
		})
		for t := range terms {
			VMOVUPS(totals(buffer.Offset(t*8*cell)), out.Offset(t*32))
		}
		advance(out, terms*32)
		advance(fixed, 2*row-side*cell)
		advance(places, side*4)
	})
	end()
}

func solve() {
	begin("cellsSolveAVX2", "func(flow, rows, weights *float32, ridge, gain float32)")
	flow, rows, weights, ridge, gain := pointer("flow"), pointer("rows"), pointer("weights"), scalar("ridge"), scalar("gain")
	repeat("loop", side, func() {
		for half := range 2 {
			sums := [terms]vector{unary(VMOVAPS, ridge), zero(), unary(VMOVAPS, ridge), zero(), zero()}
			for k := range side / 2 {
				weight := unary(VBROADCASTSS, weights.Offset(4*k))
				for t, sum := range sums {
					VFMADD231PS(rows.Offset((k*terms+t)*side*4+32*half), weight, sum)
				}
			}
			minor := func(a, b, c, d vector) vector {
				product := binary(VMULPS, a, b)
				VFNMADD231PS(c, d, product)
				return product
			}
			xx, xy, yy, x, y := sums[0], sums[1], sums[2], sums[3], sums[4]
			factor := binary(VDIVPS, gain, minor(xx, yy, xy, xy))
			for axis, step := range []vector{minor(yy, x, xy, y), minor(xx, y, xy, x)} {
				at := flow.Offset(axis*plane + 32*half)
				VFNMADD213PS(at, factor, step)
				VMOVUPS(step, at)
			}
		}
		advance(flow, side*4)
		advance(weights, side/2*4)
	})
	end()
}

func compare() {
	begin("cellsCompareAVX2", "func(sums, fixed, moving, places, turns *float32, cycle *int32)")
	fixed, moving, places, turns, cycle := pointer("fixed"), pointer("moving"), pointer("places"), pointer("turns"), pointer("cycle")
	before, after, half, cross, energy := load(cycle), load(cycle.Offset(8)), constant(0.5), zero(), zero()
	repeat("rows", side, func() {
		repeat("cells", side, func() {
			value, _, _ := sample(moving, places, false)
			turn := unary(VBROADCASTSS, turns)
			up, down := binary(VSUBPS, binary(VPERMPS, after, value), value), binary(VSUBPS, binary(VPERMPS, before, value), value)
			change := binary(VSUBPS, up, down)
			VFMADD231PS(binary(VADDPS, up, down), turn, change)
			VFMADD231PS(binary(VMULPS, turn, half), change, value)
			VFMADD231PS(fixed, value, cross)
			VFMADD231PS(value, value, energy)
			advance(fixed, cell)
			advance(places, 4)
			advance(turns, 4)
		})
		advance(fixed, row-side*cell)
	})
	sums := pointer("sums")
	VMOVUPS(cross, sums)
	VMOVUPS(energy, sums.Offset(32))
	end()
}

func contrast() {
	begin("cellsRootAVX2", "func(dst, src *float32, scale, floor float32)")
	dst, src, scale, floor := pointer("dst"), pointer("src"), scalar("scale"), scalar("floor")
	squared := binary(VMULPS, floor, floor)
	repeat("loop", side, func() {
		value := load(src)
		VFMADD213PS(squared, scale, value)
		VMOVUPS(binary(VSUBPS, unary(VSQRTPS, value), floor), dst)
		advance(dst, cell)
		advance(src, 2*cell)
	})
	end()
}
