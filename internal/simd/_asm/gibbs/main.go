// Command gibbs generates the kernel of Sinkhorn's iteration; gibbs.go describes it.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

const (
	vectors  = 4 // in a tile
	rowBytes = 32 * vectors
)

func main() {
	TEXT("gibbsSumAVX2", NOSPLIT, "func(tiles *float32, visit []int32, point []float32, shift float32, constants *[8]float32) float32")
	Pragma("noescape")
	tiles := Load(Param("tiles"), GP64())
	visit, left := Load(Param("visit").Base(), GP64()), Load(Param("visit").Len(), GP64())
	point, dim := Load(Param("point").Base(), GP64()), Load(Param("point").Len(), GP64())
	shift, _ := Param("shift").Resolve()
	table := Load(Param("constants"), GP64())
	var constants [8]reg.VecVirtual
	for i := range constants {
		constants[i] = YMM()
		VBROADCASTSS(Mem{Base: table, Disp: 4 * i}, constants[i])
	}
	tileBytes := GP64()
	LEAQ(Mem{Base: dim, Disp: 1}, tileBytes)
	IMUL3Q(U32(rowBytes), tileBytes, tileBytes)
	sum := YMM()
	VXORPS(sum, sum, sum)

	Label("tile")
	row, d, spread := GP64(), GP64(), YMM()
	MOVLQSX(Mem{Base: visit}, row)
	IMULQ(tileBytes, row)
	ADDQ(tiles, row)
	VBROADCASTSS(shift.Addr, spread)
	var powers [vectors]reg.VecVirtual
	for k := range powers {
		powers[k] = YMM()
		VADDPS(Mem{Base: row, Disp: 32 * k}, spread, powers[k])
	}
	XORQ(d, d)

	Label("coordinate")
	ADDQ(U32(rowBytes), row)
	VBROADCASTSS(Mem{Base: point, Index: d, Scale: 4}, spread)
	for k, power := range powers {
		gap := YMM()
		VSUBPS(Mem{Base: row, Disp: 32 * k}, spread, gap)
		VFNMADD231PS(gap, gap, power)
	}
	INCQ(d)
	CMPQ(d, dim)
	JLT(LabelRef("coordinate"))

	for _, power := range powers {
		exp2(power, constants)
	}
	VADDPS(powers[1], powers[0], powers[0])
	VADDPS(powers[3], powers[2], powers[2])
	VADDPS(powers[2], powers[0], powers[0])
	VADDPS(powers[0], sum, sum)
	ADDQ(U8(4), visit)
	DECQ(left)
	JNZ(LabelRef("tile"))

	half := XMM()
	VEXTRACTF128(U8(1), sum, half)
	VADDPS(sum.AsX(), half, half)
	VHADDPS(half, half, half)
	VHADDPS(half, half, half)
	VZEROUPPER()
	Store(half, ReturnIndex(0))
	RET()
	kernel.Generate("gibbs")
}

// exp2 raises two to x in place: a polynomial in its fraction, with its whole part added to the exponent.
func exp2(x reg.VecVirtual, constants [8]reg.VecVirtual) {
	low, high, polynomial := constants[0], constants[1], constants[2:]
	whole, value := YMM(), YMM()
	VMAXPS(low, x, x)
	VMINPS(high, x, x)
	VROUNDPS(U8(8), x, whole)
	VSUBPS(whole, x, x)
	VMOVAPS(polynomial[0], value)
	for _, coefficient := range polynomial[1:] {
		VFMADD213PS(coefficient, x, value)
	}
	VCVTPS2DQ(whole, whole)
	VPSLLD(U8(23), whole, whole)
	VPADDD(whole, value, x)
}
