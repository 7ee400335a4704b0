// Command product generates the product of small matrices of any shape.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

// The kernel sets four rows of c, and needs n >= 8. A tile is two vectors wide, and
// those at the end overlap the ones before.
func main() {
	TEXT("productAVX2", NOSPLIT, "func(c, a, b *float32, k, n, cStride, aStride, bStride int)")
	Pragma("noescape")
	load := func(name string) reg.Register { return Load(Param(name), GP64()) }
	inBytes := func(name string) reg.Register {
		r := load(name)
		SHLQ(U8(2), r)
		return r
	}
	aStride, bStride, left, last := inBytes("aStride"), inBytes("bStride"), GP64(), load("n")
	XORQ(left, left)
	SUBQ(U8(8), last)

	Label("tile")
	right := GP64()
	CMPQ(left, last)
	CMOVQGT(last, left)
	LEAQ(Mem{Base: left, Disp: 8}, right)
	CMPQ(right, last)
	CMOVQGT(last, right)
	var sums [4][2]reg.VecVirtual
	for i := range sums {
		for j := range 2 {
			sums[i][j] = YMM()
			VXORPS(sums[i][j], sums[i][j], sums[i][j])
		}
	}
	a, b, k, third := load("a"), load("b"), load("k"), GP64()
	LEAQ(Mem{Base: a, Index: aStride, Scale: 2}, third)
	Label("term")
	first, second := YMM(), YMM()
	VMOVUPS(Mem{Base: b, Index: left, Scale: 4}, first)
	VMOVUPS(Mem{Base: b, Index: right, Scale: 4}, second)
	for i, at := range []Mem{{Base: a}, {Base: a, Index: aStride, Scale: 1}, {Base: third}, {Base: third, Index: aStride, Scale: 1}} {
		factor := YMM()
		VBROADCASTSS(at, factor)
		VFMADD231PS(factor, first, sums[i][0])
		VFMADD231PS(factor, second, sums[i][1])
	}
	ADDQ(bStride, b)
	ADDQ(U8(4), a)
	ADDQ(U8(4), third)
	DECQ(k)
	JNZ(LabelRef("term"))
	c, cStride := load("c"), inBytes("cStride")
	for i := range sums {
		VMOVUPS(sums[i][0], Mem{Base: c, Index: left, Scale: 4})
		VMOVUPS(sums[i][1], Mem{Base: c, Index: right, Scale: 4})
		ADDQ(cStride, c)
	}
	LEAQ(Mem{Base: right, Disp: 8}, left)
	CMPQ(right, last)
	JLT(LabelRef("tile"))
	VZEROUPPER()
	RET()
	kernel.Generate("product")
}
