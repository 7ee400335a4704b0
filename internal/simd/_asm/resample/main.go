// Command resample generates the interpolation of a line of points from 4x4 neighbours.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
	"github.com/congeal/congeal/internal/simd/_asm/shifted"
)

// Four neighbours in a row are one load, so the kernel needs no gathers: it sums
// down each point's columns, transposes, and sums across.
func main() {
	lanes := GLOBL("resampleLanes", RODATA|NOPTR)
	for i := range 9 {
		DATA(4*i, F32(i))
	}
	TEXT("resampleAVX2", NOSPLIT, "func(dst, src *float32, n, stride int, line *[4]float32, taps *[4][4]float32)")
	Pragma("noescape")
	load := func(name string) reg.Register { return Load(Param(name), GP64()) }
	dst, src, n, stride, line, taps := load("dst"), load("src"), load("n"), load("stride"), load("line"), load("taps")
	weights := func(fraction reg.VecVirtual, tap int) reg.VecVirtual {
		w := broadcast(Mem{Base: taps, Disp: 16*tap + 12})
		for power := 2; power >= 0; power-- {
			VFMADD213PS(broadcast(Mem{Base: taps, Disp: 16*tap + 4*power}), fraction, w)
		}
		return w
	}
	step, strides, offsets := YMM(), YMM(), AllocLocal(32)
	VMOVUPS(lanes, step)
	narrow := XMM()
	VMOVQ(stride, narrow)
	VPBROADCASTD(narrow, strides)
	rows := [4]reg.Register{src, GP64(), GP64(), GP64()}
	for r := 1; r < 4; r++ {
		LEAQ(Mem{Base: rows[r-1], Index: stride, Scale: 4}, rows[r])
	}

	bytes := GP64()
	IMUL3Q(U32(4), stride, bytes)

	Label("loop")
	var whole, fraction [2]reg.VecVirtual
	for axis := range 2 {
		whole[axis], fraction[axis] = YMM(), broadcast(Mem{Base: line, Disp: 4 * axis})
		VFMADD231PS(broadcast(Mem{Base: line, Disp: 8 + 4*axis}), step, fraction[axis])
		VROUNDPS(U8(9), fraction[axis], whole[axis])
		VSUBPS(whole[axis], fraction[axis], fraction[axis])
		VCVTPS2DQ(whole[axis], whole[axis])
	}
	sum := YMM()
	shifted.Interpolate(sum, whole, fraction, src, bytes, taps, "store")
	VPMULLD(strides, whole[1], whole[1])
	VPADDD(whole[0], whole[1], whole[1])
	VMOVDQU(whole[1], offsets)
	var down, columns [4]reg.VecVirtual
	for r := range down {
		down[r] = weights(fraction[1], r)
	}
	for k := range columns { // points k and k+4
		low, high := GP64(), GP64()
		MOVLQSX(offsets.Offset(4*k), low)
		MOVLQSX(offsets.Offset(4*k+16), high)
		columns[k] = YMM()
		for r, row := range rows {
			v, w := YMM(), YMM()
			VBROADCASTF128(Mem{Base: row, Index: low, Scale: 4}, v)
			VINSERTF128(U8(1), Mem{Base: row, Index: high, Scale: 4}, v, v)
			VPSHUFD(U8(0x55*k), down[r], w)
			multiplyAdd(r == 0, v, w, columns[k])
		}
	}
	for half, unpack := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
		first, second := YMM(), YMM()
		unpack(columns[1], columns[0], first)
		unpack(columns[3], columns[2], second)
		for k, pick := range []U8{0x44, 0xee} {
			v := YMM()
			VSHUFPS(pick, second, first, v)
			multiplyAdd(half+k == 0, v, weights(fraction[0], 2*half+k), sum)
		}
	}
	Label("store")
	VMOVUPS(sum, Mem{Base: dst})
	VADDPS(broadcast(lanes.Offset(32)), step, step)
	ADDQ(U8(32), dst)
	SUBQ(U8(8), n)
	JNZ(LabelRef("loop"))
	VZEROUPPER()
	RET()
	kernel.Generate("resample")
}

func broadcast(m Mem) reg.VecVirtual {
	v := YMM()
	VBROADCASTSS(m, v)
	return v
}

func multiplyAdd(first bool, a, b, sum Op) {
	if first {
		VMULPS(a, b, sum)
	} else {
		VFMADD231PS(a, b, sum)
	}
}
