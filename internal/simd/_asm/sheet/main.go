// Command sheet generates the kernels that fit a model of photographs.
package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

func main() {
	each("combineAVX2", "dst, a, b", "alpha, beta, gamma", func(p []Mem, k []reg.VecVirtual) {
		sum := load(p[1])
		VFMADD213PS(k[2], k[0], sum)
		VFMADD231PS(p[2], k[1], sum)
		VMOVUPS(sum, p[0])
	})
	each("productsAVX2", "dst, a, b, c, d, e, f", "", func(p []Mem, _ []reg.VecVirtual) {
		sum := load(p[1])
		VMULPS(p[2], sum, sum)
		VFMADD231PS(p[3], load(p[4]), sum)
		VFMADD231PS(p[5], load(p[6]), sum)
		VMOVUPS(sum, p[0])
	})
	each("withinAVX2", "dst, xs, ys", "w, h, zero, one", func(p []Mem, k []reg.VecVirtual) {
		least := YMM()
		VMOVUPS(k[3], least)
		for axis := range 2 {
			before, after := YMM(), YMM()
			VADDPS(p[1+axis], k[3], before)
			VSUBPS(p[1+axis], k[axis], after)
			VMINPS(after, before, before)
			VMAXPS(k[2], before, before) // which also turns NaN to 0
			VMINPS(before, least, least)
		}
		VMOVUPS(least, p[0])
	})
	each("invertJacobiansAVX2", "ux, uy, vx, vy", "one, least", func(p []Mem, k []reg.VecVirtual) {
		a, b, c, d, scale := load(p[0]), load(p[1]), load(p[2]), load(p[3]), YMM()
		VADDPS(k[0], a, a)
		VADDPS(k[0], d, d)
		VMULPS(a, d, scale)
		VFNMADD231PS(b, c, scale)
		VMAXPS(k[1], scale, scale)
		VDIVPS(scale, k[0], scale)
		for i, v := range []reg.VecVirtual{d, b, c, a} {
			out := YMM()
			if VXORPS(out, out, out); i%3 == 0 {
				VFNMADD231PS(scale, v, out)
			} else {
				VFMADD231PS(scale, v, out)
			}
			VMOVUPS(out, p[i])
		}
	})
	relax()
	kernel.Generate("sheet")
}

func relax() {
	TEXT("relaxAVX2", NOSPLIT, "func(own, other, terms *float32, n, pitch, row int, keep float32)")
	Pragma("noescape")
	get := func(name string) reg.Register { return Load(Param(name), GP64()) }
	own, other, terms, n, pitch, row, keep := get("own"), get("other"), get("terms"), get("n"), get("pitch"), get("row"), YMM()
	VBROADCASTSS(Load(Param("keep"), XMM()), keep)
	plane := func(base reg.Register, k int) Mem {
		for range k {
			next := GP64()
			LEAQ(Mem{Base: base, Index: pitch, Scale: 4}, next)
			base = next
		}
		return Mem{Base: base}
	}
	Label("loop")
	var sums [2]reg.VecVirtual
	for axis := range sums {
		above := plane(other, axis)
		beside, below := Mem{Base: above.Base, Index: row, Scale: 4}, Mem{Base: above.Base, Index: row, Scale: 8}
		sums[axis] = load(above)
		for _, neighbour := range []Mem{beside, beside.Offset(4), below.Offset(4)} {
			VADDPS(neighbour, sums[axis], sums[axis])
		}
	}
	for axis := range 2 {
		d := load(plane(terms, 3+axis))
		VFMADD231PS(plane(own, axis), keep, d)
		VFMADD231PS(plane(terms, axis), sums[0], d)
		VFMADD231PS(plane(terms, axis+1), sums[1], d)
		VMOVUPS(d, plane(own, axis))
	}
	for _, p := range []reg.Register{own, other, terms} {
		ADDQ(U8(32), p)
	}
	SUBQ(U8(8), n)
	JG(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func load(from Mem) reg.VecVirtual {
	v := YMM()
	VMOVUPS(from, v)
	return v
}

// each makes a loop over n floats of some arrays, eight at a time. Its body gets their
// addresses, and the scalars in every lane.
func each(name, arrays, scalars string, body func(p []Mem, k []reg.VecVirtual)) {
	signature := arrays + " *float32, n int"
	if scalars != "" {
		signature += ", " + scalars + " float32"
	}
	TEXT(name, NOSPLIT, fmt.Sprintf("func(%s)", signature))
	Pragma("noescape")
	var p []Mem
	var k []reg.VecVirtual
	i, n := GP64(), Load(Param("n"), GP64())
	for array := range strings.SplitSeq(arrays, ", ") {
		p = append(p, Mem{Base: Load(Param(array), GP64()), Index: i, Scale: 4})
	}
	for scalar := range strings.FieldsSeq(strings.ReplaceAll(scalars, ",", "")) {
		k = append(k, YMM())
		VBROADCASTSS(Load(Param(scalar), XMM()), k[len(k)-1])
	}
	XORQ(i, i)
	Label("loop")
	body(p, k)
	ADDQ(U8(8), i)
	CMPQ(i, n)
	JL(LabelRef("loop"))
	VZEROUPPER()
	RET()
}
