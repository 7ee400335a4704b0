// Command gather generates the kernels that read a plane at scattered places.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

func main() {
	// Row k is the weight of tap k, as a polynomial in the fraction from the highest power down.
	gather("gatherLinearAVX2", [][]float32{{-1, 1}, {1, 0}})
	gather("gatherCubicAVX2", [][]float32{{-0.5, 1, -0.5, 0}, {1.5, -2.5, 0, 1}, {-1.5, 2, 0.5, 0}, {0.5, -0.5, 0, 0}})
	addProduct()
	kernel.Generate("gather")
}

// spill keeps a vector on the stack, as the loop has no registers to spare.
func spill(v reg.VecVirtual) Mem {
	slot := AllocLocal(32)
	VMOVUPS(v, slot)
	return slot
}

func spread(r reg.Register) reg.VecVirtual {
	v := YMM()
	VMOVD(r, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func gather(name string, taps [][]float32) {
	TEXT(name, 0, "func(dst, src, xs, ys *float32, n int, w, h int32)")
	Pragma("noescape")
	load := func(name string) reg.Register { return Load(Param(name), GP64()) }
	dst, src, xs, ys, n := load("dst"), load("src"), load("xs"), load("ys"), load("n")
	whole := map[float32]Mem{}
	for _, v := range []float32{-2.5, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2} {
		r := GP32()
		MOVL(U32(math.Float32bits(v)), r)
		whole[v] = spill(spread(r))
	}
	last := func(name string) Mem {
		v := spread(Load(Param(name), GP32()))
		VCVTDQ2PS(v, v)
		VSUBPS(whole[1], v, v)
		return spill(v)
	}
	right, bottom, stride := last("w"), last("h"), spill(spread(Load(Param("w"), GP32())))
	clamp := func(v reg.VecVirtual, limit Mem) {
		VMAXPS(whole[0], v, v) // which also turns NaN to 0
		VMINPS(limit, v, v)
	}
	split := func(at reg.Register, limit Mem) (floor, fraction reg.VecVirtual) {
		floor, fraction = YMM(), YMM()
		VMOVUPS(Mem{Base: at}, fraction)
		clamp(fraction, limit)
		VROUNDPS(U8(9), fraction, floor)
		VSUBPS(floor, fraction, fraction)
		return floor, fraction
	}
	tap := func(k int, floor, fraction reg.VecVirtual, limit Mem) (index, weight reg.VecVirtual) {
		index, weight = YMM(), YMM()
		VADDPS(whole[float32(k+1-len(taps)/2)], floor, index)
		clamp(index, limit)
		VCVTTPS2DQ(index, index)
		VMOVUPS(whole[taps[k][0]], weight)
		for _, coefficient := range taps[k][1:] {
			VFMADD213PS(whole[coefficient], fraction, weight)
		}
		return index, weight
	}
	zero := func() reg.VecVirtual {
		v := YMM()
		VXORPS(v, v, v)
		return v
	}

	Label("loop")
	columns, weights := make([]reg.VecVirtual, len(taps)), make([]Mem, len(taps))
	floor, fraction := split(xs, right)
	for k := range taps {
		column, weight := tap(k, floor, fraction, right)
		columns[k], weights[k] = column, spill(weight)
	}
	floor, fraction = split(ys, bottom)
	total := zero()
	for j := range taps {
		row, weight := tap(j, floor, fraction, bottom)
		VPMULLD(stride, row, row)
		along := zero()
		for k := range taps {
			index, mask, value := YMM(), YMM(), zero()
			VPADDD(row, columns[k], index)
			VPCMPEQD(mask, mask, mask)
			VGATHERDPS(mask, Mem{Base: src, Index: index, Scale: 4}, value)
			VFMADD231PS(weights[k], value, along)
		}
		VFMADD231PS(weight, along, total)
	}
	VMOVUPS(total, Mem{Base: dst})
	advance(n, dst, xs, ys)
}

func addProduct() {
	TEXT("addProductAVX2", NOSPLIT, "func(dst, a, b *float32, n int)")
	Pragma("noescape")
	load := func(name string) reg.Register { return Load(Param(name), GP64()) }
	dst, a, b, n := load("dst"), load("a"), load("b"), load("n")
	Label("loop")
	sum, factor := YMM(), YMM()
	VMOVUPS(Mem{Base: dst}, sum)
	VMOVUPS(Mem{Base: a}, factor)
	VFMADD231PS(Mem{Base: b}, factor, sum)
	VMOVUPS(sum, Mem{Base: dst})
	advance(n, dst, a, b)
}

// advance ends a loop over n floats, eight at a time.
func advance(n reg.Register, pointers ...reg.Register) {
	for _, p := range pointers {
		ADDQ(U8(32), p)
	}
	SUBQ(U8(8), n)
	JG(LabelRef("loop"))
	VZEROUPPER()
	RET()
}
