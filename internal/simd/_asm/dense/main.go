// Command dense generates the register tiles of the matrix product.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

func main() {
	tile(32, VBROADCASTSS, VFMADD231PS)
	tile(64, VBROADCASTSD, VFMADD231PD)
	kernel.Generate("dense")
}

// tile adds to four rows by two vectors of c the product of a's rows and b's columns.
func tile(bits int, broadcast, multiplyAdd func(...Op)) {
	TEXT(fmt.Sprintf("tile%dAVX2", bits), NOSPLIT, fmt.Sprintf("func(c, a, b *float%d, depth, stride, rowStep, columnStep int)", bits))
	Pragma("noescape")
	load := func(name string) reg.Register { return Load(Param(name), GP64()) }
	inBytes := func(name string) reg.Register {
		r := load(name)
		IMUL3Q(U32(bits/8), r, r)
		return r
	}
	c, a, b, depth := load("c"), load("a"), load("b"), load("depth")
	stride, rowStep, columnStep := inBytes("stride"), inBytes("rowStep"), inBytes("columnStep")
	rows := func(base, step reg.Register) (reg.Register, [4]Mem) {
		third := GP64()
		LEAQ(Mem{Base: base, Index: step, Scale: 2}, third)
		return third, [4]Mem{{Base: base}, {Base: base, Index: step, Scale: 1}, {Base: third}, {Base: third, Index: step, Scale: 1}}
	}
	_, cRows := rows(c, stride)
	aThird, aRows := rows(a, rowStep)

	var sums [4][2]reg.VecVirtual
	for i := range sums {
		for j := range 2 {
			sums[i][j] = YMM()
			VMOVUPS(cRows[i].Offset(32*j), sums[i][j])
		}
	}
	Label("loop")
	left, right := YMM(), YMM()
	VMOVUPS(Mem{Base: b}, left)
	VMOVUPS(Mem{Base: b, Disp: 32}, right)
	for i := range sums {
		factor := YMM()
		broadcast(aRows[i], factor)
		multiplyAdd(factor, left, sums[i][0])
		multiplyAdd(factor, right, sums[i][1])
	}
	ADDQ(stride, b)
	ADDQ(columnStep, a)
	ADDQ(columnStep, aThird)
	DECQ(depth)
	JNZ(LabelRef("loop"))
	for i := range sums {
		for j := range 2 {
			VMOVUPS(sums[i][j], cRows[i].Offset(32*j))
		}
	}
	VZEROUPPER()
	RET()
}
