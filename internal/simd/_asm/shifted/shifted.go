// Package shifted holds a path that the generators of cubic interpolation share.
package shifted

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Interpolate interpolates eight points of a plane from 4 x 4 neighbours, if they lie in consecutive columns and in at most
// two rows, as they do under a small turn or warp. Each tap is then one load. If so it sets sum and jumps to done.
// src is the first neighbour of position (0, 0), and stride is in bytes.
func Interpolate(sum reg.VecVirtual, whole, fraction [2]reg.VecVirtual, src, stride, taps reg.Register, done string) {
	order := GLOBL("shiftedOrder", RODATA|NOPTR)
	for i := range 8 {
		DATA(4*i, U32(i))
	}
	broadcast := func(m Mem) reg.VecVirtual {
		v := YMM()
		VBROADCASTSS(m, v)
		return v
	}
	astray, first, top, lower := YMM(), YMM(), YMM(), YMM()
	VPSUBD(order, whole[0], astray)
	VPBROADCASTD(astray.AsX(), first)
	VPXOR(first, astray, astray)
	VPERMD(whole[1], broadcast(order.Offset(28)), top)
	VPBROADCASTD(whole[1].AsX(), first)
	VPMINSD(first, top, top)
	VPSUBD(top, whole[1], lower)
	VPSRLD(U8(1), lower, first)
	VPOR(first, astray, astray)
	VPTEST(astray, astray)
	JNE(LabelRef("scattered"))

	// The fifth row is the fourth again unless it is needed, so that it is never past the end.
	at, fifth := GP64(), GP64()
	VMOVD(top.AsX(), at.As32())
	VMOVD(whole[0].AsX(), fifth.As32())
	MOVLQSX(at.As32(), at)
	MOVLQSX(fifth.As32(), fifth)
	IMULQ(stride, at)
	LEAQ(Mem{Base: at, Index: fifth, Scale: 4}, at)
	ADDQ(src, at)
	XORQ(fifth, fifth)
	VPTEST(lower, lower)
	CMOVQNE(stride, fifth)
	VPSLLD(U8(31), lower, lower)

	weight := func(axis, tap int) reg.VecVirtual {
		w := broadcast(Mem{Base: taps, Disp: 16*tap + 12})
		for power := 2; power >= 0; power-- {
			VFMADD213PS(broadcast(Mem{Base: taps, Disp: 16*tap + 4*power}), fraction[axis], w)
		}
		return w
	}
	add := func(first bool, a, b, sum Op) {
		if first {
			VMULPS(a, b, sum)
		} else {
			VFMADD231PS(a, b, sum)
		}
	}
	across := [4]reg.VecVirtual{weight(0, 0), weight(0, 1), weight(0, 2), weight(0, 3)}
	row := func() reg.VecVirtual {
		v := YMM()
		for tap, w := range across {
			add(tap == 0, Mem{Base: at, Disp: 4 * tap}, w, v)
		}
		return v
	}
	upper := row()
	for tap, advance := range []reg.Register{stride, stride, stride, fifth} {
		ADDQ(advance, at)
		next := row()
		VBLENDVPS(lower, next, upper, upper)
		add(tap == 0, upper, weight(1, tap), sum)
		upper = next
	}
	JMP(LabelRef(done))
	Label("scattered")
}
