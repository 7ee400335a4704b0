// Command samples generates the conversions between stored samples and floats.
// Each kernel takes a count that is a positive multiple of eight.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

func main() {
	decode("Uint8", 1, VPMOVZXBD)
	decode("Uint16", 2, VPMOVZXWD)
	decode("Int16", 2, VPMOVSXWD)
	decode("Float32", 4, nil)
	encode("Uint8", 1, VPACKSSDW)
	encode("Uint16", 2, VPACKUSDW)
	encode("Int16", 2, VPACKSSDW)
	encode("Float32", 4, nil)
	kernel.Generate("samples")
}

// loop runs body on each eight samples, whose sizes in bytes are given.
func loop(dstSize, srcSize int, body func(dst, src Mem)) {
	Pragma("noescape")
	dst, src, n := Load(Param("dst"), GP64()), Load(Param("src"), GP64()), Load(Param("n"), GP64())
	Label("loop")
	body(Mem{Base: dst}, Mem{Base: src})
	ADDQ(U8(8*dstSize), dst)
	ADDQ(U8(8*srcSize), src)
	SUBQ(U8(8), n)
	JNZ(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func decode(name string, size int, widen func(...Op)) {
	TEXT("decode"+name+"AVX2", NOSPLIT, "func(dst *float32, src *byte, n int)")
	loop(4, size, func(dst, src Mem) {
		v := YMM()
		if widen == nil {
			VMOVUPS(src, v)
		} else {
			widen(src, v)
			VCVTDQ2PS(v, v)
		}
		VMOVUPS(v, dst)
	})
}

func encode(name string, size int, narrow func(...Op)) {
	TEXT("encode"+name+"AVX2", NOSPLIT, "func(dst *byte, src *float32, n int)")
	// The packs saturate. Only NaN and what overflows an int32 upwards need care.
	var ceiling reg.VecVirtual
	if narrow != nil {
		ceiling = YMM()
		VBROADCASTSS(ConstData("ceiling"+name, F32(65536)), ceiling)
	}
	loop(size, 4, func(dst, src Mem) {
		v, number, upper := YMM(), YMM(), XMM()
		VMOVUPS(src, v)
		if narrow == nil {
			VMOVUPS(v, dst)
			return
		}
		VCMPPS(U8(7), v, v, number)
		VANDPS(number, v, v)
		VMINPS(ceiling, v, v)
		VCVTPS2DQ(v, v)
		VEXTRACTI128(U8(1), v, upper)
		narrow(upper, v.AsX(), upper)
		if size == 1 {
			VPACKUSWB(upper, upper, upper)
			VMOVQ(upper, dst)
		} else {
			VMOVDQU(upper, dst)
		}
	})
}
