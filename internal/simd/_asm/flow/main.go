// Command flow generates the kernels that compare a warped item with a template, and that add it to the next.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

func main() {
	forces(2)
	forces(3)
	stack()
	kernel.Generate("flow")
}

func load(name string) reg.Register { return Load(Param(name), GP64()) }

func broadcast(base reg.Register, index int) reg.VecVirtual {
	v := YMM()
	VBROADCASTSS(Mem{Base: base, Disp: 4 * index}, v)
	return v
}

// loop runs body on each vector, and gives it the place of that vector in an array.
func loop(body func(at func(reg.Register) Mem)) {
	i, n := GP64(), load("n")
	XORQ(i, i)
	Label("loop")
	body(func(base reg.Register) Mem { return Mem{Base: base, Index: i, Scale: 4} })
	ADDQ(U8(8), i)
	CMPQ(i, n)
	JLT(LabelRef("loop"))
}

// toned returns gain v + offset, or 0 where v is NaN, and the mask of where it is not.
func toned(values Mem, tone reg.Register) (v, present reg.VecVirtual) {
	v, present = YMM(), YMM()
	VMOVUPS(values, v)
	VCMPPS(U8(7), v, v, present)
	VFMADD213PS(broadcast(tone, 1), broadcast(tone, 0), v)
	VANDPS(present, v, v)
	return v, present
}

func forces(dim int) {
	TEXT(fmt.Sprintf("forces%dAVX2", dim), NOSPLIT, "func(out, values, template, weights, dx, dy, dz *float32, n, stride int, tone *[4]float32, sums *[7][8]float32)")
	Pragma("noescape")
	values, template, weights, tone, stride := load("values"), load("template"), load("weights"), load("tone"), load("stride")
	slopes, outs := make([]reg.Register, dim), []reg.Register{load("out")}
	for axis := range dim {
		slopes[axis], outs = load([]string{"dx", "dy", "dz"}[axis]), append(outs, GP64())
		LEAQ(Mem{Base: outs[axis], Index: stride, Scale: 4}, outs[axis+1])
	}
	var sums [7]reg.VecVirtual
	for k := range sums {
		sums[k] = YMM()
		VXORPS(sums[k], sums[k], sums[k])
	}
	loop(func(at func(reg.Register) Mem) {
		v, w := toned(at(values), tone)
		t, r, square, trust, one := YMM(), YMM(), YMM(), YMM(), broadcast(tone, 3)
		VANDPS(at(weights), w, w)
		VMOVUPS(at(template), t)
		VSUBPS(v, t, r)
		VMULPS(r, r, square)
		VMULPS(w, square, square)
		VMAXPS(broadcast(tone, 2), square, trust)
		VDIVPS(trust, broadcast(tone, 2), trust)
		VFMADD231PS(trust, square, sums[5])
		VXORPS(square, square, square)
		VCMPPS(U8(0x1e), square, w, square)
		VANDPS(one, square, square)
		VADDPS(square, sums[6], sums[6])
		VMULPS(trust, w, w)
		VADDPS(w, sums[0], sums[0])
		VFMADD231PS(w, v, sums[1])
		VMULPS(w, t, trust)
		VADDPS(trust, sums[2], sums[2])
		VFMADD231PS(trust, v, sums[3])
		VFMADD231PS(trust, t, sums[4])
		VMULPS(w, r, r)
		steepness := YMM()
		for axis, slope := range slopes {
			g := YMM()
			if VMOVUPS(at(slope), g); axis == 0 {
				VMULPS(g, g, steepness)
			} else {
				VFMADD231PS(g, g, steepness)
			}
			VMULPS(r, g, g)
			VMOVUPS(g, at(outs[axis]))
		}
		VMULPS(w, steepness, steepness)
		VMOVUPS(steepness, at(outs[dim]))
	})
	to := load("sums")
	for k, sum := range sums {
		VMOVUPS(sum, Mem{Base: to, Disp: 32 * k})
	}
	VZEROUPPER()
	RET()
}

func stack() {
	TEXT("stackAVX2", NOSPLIT, "func(counts, sums, squares, values *float32, n int, tone *[4]float32)")
	Pragma("noescape")
	counts, sums, squares, values, tone := load("counts"), load("sums"), load("squares"), load("values"), load("tone")
	loop(func(at func(reg.Register) Mem) {
		v, count := toned(at(values), tone)
		VANDPS(broadcast(tone, 3), count, count)
		VADDPS(at(counts), count, count)
		VMOVUPS(count, at(counts))
		VADDPS(at(sums), v, count)
		VMOVUPS(count, at(sums))
		VFMADD213PS(at(squares), v, v)
		VMOVUPS(v, at(squares))
	})
	VZEROUPPER()
	RET()
}
