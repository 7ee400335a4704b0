// Command filter generates the kernels that smooth and halve images.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

func main() {
	filter()
	halve()
	kernel.Generate("filter")
}

func load(name string) reg.Register { return Load(Param(name), GP64()) }

// filter needs n >= 8. It takes four vectors at a time while it can, and its last vector overlaps the one before.
func filter() {
	TEXT("filterAVX2", NOSPLIT, "func(dst, src, taps *float32, n, step, count int)")
	Pragma("noescape")
	dst, src, taps, n, step, count := load("dst"), load("src"), load("taps"), load("n"), load("step"), load("count")
	i := GP64()
	XORQ(i, i)
	block := func(label string, vectors int) {
		sums := make([]reg.VecVirtual, vectors)
		for v := range sums {
			sums[v] = YMM()
			VXORPS(sums[v], sums[v], sums[v])
		}
		from, k, tap := GP64(), GP64(), YMM()
		LEAQ(Mem{Base: src, Index: i, Scale: 4}, from)
		XORQ(k, k)
		Label(label)
		VBROADCASTSS(Mem{Base: taps, Index: k, Scale: 4}, tap)
		for v, sum := range sums {
			VFMADD231PS(Mem{Base: from, Disp: 32 * v}, tap, sum)
		}
		LEAQ(Mem{Base: from, Index: step, Scale: 4}, from)
		INCQ(k)
		CMPQ(k, count)
		JLT(LabelRef(label))
		for v, sum := range sums {
			VMOVUPS(sum, Mem{Base: dst, Index: i, Scale: 4, Disp: 32 * v})
		}
		ADDQ(U8(8*vectors), i)
	}
	end := GP64()
	Label("wide")
	LEAQ(Mem{Base: i, Disp: 32}, end)
	CMPQ(end, n)
	JGT(LabelRef("narrow"))
	block("wideTaps", 4)
	JMP(LabelRef("wide"))
	Label("narrow")
	CMPQ(i, n)
	JGE(LabelRef("done"))
	LEAQ(Mem{Base: n, Disp: -8}, end)
	CMPQ(i, end)
	CMOVQGT(end, i)
	block("narrowTaps", 1)
	JMP(LabelRef("narrow"))
	Label("done")
	VZEROUPPER()
	RET()
}

// halve needs n >= 8.
func halve() {
	TEXT("halveAVX2", NOSPLIT, "func(dst, src *float32, n int, outer, inner float32)")
	Pragma("noescape")
	dst, src, n := load("dst"), load("src"), load("n")
	spread := func(name string) reg.VecVirtual {
		v := YMM()
		Load(Param(name), v.AsX())
		VBROADCASTSS(v.AsX(), v)
		return v
	}
	outer, inner := spread("outer"), spread("inner")
	i, last := GP64(), GP64()
	XORQ(i, i)
	LEAQ(Mem{Base: n, Disp: -8}, last)
	Label("loop")
	CMPQ(i, last)
	CMOVQGT(last, i)
	var halves [2]reg.VecVirtual
	for h := range halves {
		at := func(k int) Mem { return Mem{Base: src, Index: i, Scale: 8, Disp: 32*h + 4*k} }
		ends, middle := YMM(), YMM()
		VMOVUPS(at(0), ends)
		VMOVUPS(at(2), middle)
		// Even lanes now hold taps 0 and 2 of an output, odd lanes taps 1 and 3.
		swapped := YMM()
		VBLENDPS(U8(0xaa), ends, middle, swapped)
		VBLENDPS(U8(0xaa), middle, ends, ends)
		VMULPS(outer, ends, ends)
		VFMADD231PS(inner, swapped, ends)
		halves[h] = ends
	}
	VHADDPS(halves[1], halves[0], halves[0])
	VPERMPD(U8(0xd8), halves[0], halves[0])
	VMOVUPS(halves[0], Mem{Base: dst, Index: i, Scale: 4})
	ADDQ(U8(8), i)
	CMPQ(i, n)
	JLT(LabelRef("loop"))
	VZEROUPPER()
	RET()
}
