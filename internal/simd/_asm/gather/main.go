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
	gatherLinear()
	gatherCubic()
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

// zeros returns a cleared vector. Were only half of one written, avo would keep it alive around the loop.
func zeros() reg.VecVirtual {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

// An axis is the coordinates along x or y, and the constants n-1 and n-2 of its length n.
type axis struct {
	at         reg.Register
	last, cell Mem
}

// A reader is the state of either gather. The taps of a row are neighbours in memory, so
// plain loads fetch them several times faster than VGATHERDPS does.
type reader struct {
	dst, src, n, pitch reg.Register // pitch is in bytes
	x, y               axis
	width              Mem
	constant           map[float32]Mem
}

func newReader(name string, constants ...float32) *reader {
	TEXT(name, 0, "func(dst, src, xs, ys *float32, n int, w, h int32)")
	Pragma("noescape")
	load := func(name string) reg.Register { return Load(Param(name), GP64()) }
	r := &reader{dst: load("dst"), src: load("src"), n: load("n"), pitch: GP64(), constant: map[float32]Mem{}}
	for _, v := range append(constants, 0, 1) {
		bits := GP32()
		MOVL(U32(math.Float32bits(v)), bits)
		r.constant[v] = spill(spread(bits))
	}
	along := func(at, length string) axis {
		v := spread(Load(Param(length), GP32()))
		VCVTDQ2PS(v, v)
		VSUBPS(r.constant[1], v, v)
		last := spill(v)
		VSUBPS(r.constant[1], v, v)
		return axis{load(at), last, spill(v)}
	}
	w := Load(Param("w"), GP32())
	r.x, r.y, r.width = along("xs", "w"), along("ys", "h"), spill(spread(w))
	MOVLQSX(w, r.pitch)
	SHLQ(U8(2), r.pitch)
	Label("loop")
	return r
}

// split clamps eight coordinates, and returns the first pixel of each one's cell and its fraction.
func (r *reader) split(a axis) (floor, fraction reg.VecVirtual) {
	floor, fraction = YMM(), YMM()
	VMOVUPS(Mem{Base: a.at}, fraction)
	VMAXPS(r.constant[0], fraction, fraction) // which also turns NaN to 0
	VMINPS(a.last, fraction, fraction)
	VROUNDPS(U8(9), fraction, floor)
	VMINPS(a.cell, floor, floor)
	VSUBPS(floor, fraction, fraction)
	return floor, fraction
}

// corners returns a function that gives the address of pixel (x, y) of one of the eight lanes.
func (r *reader) corners(x, y reg.VecVirtual) func(lane int) reg.Register {
	VCVTTPS2DQ(x, x)
	VCVTTPS2DQ(y, y)
	VPMULLD(r.width, y, y)
	VPADDD(x, y, y)
	indices := spill(y)
	return func(lane int) reg.Register {
		address := GP64()
		MOVL(indices.Offset(4*lane), address.As32())
		LEAQ(Mem{Base: r.src, Index: address, Scale: 4}, address)
		return address
	}
}

func (r *reader) finish(values reg.VecVirtual) {
	VMOVUPS(values, Mem{Base: r.dst})
	advance(r.n, r.dst, r.x.at, r.y.at)
}

func gatherLinear() {
	r := newReader("gatherLinearAVX2")
	x, fx := r.split(r.x)
	y, fy := r.split(r.y)
	corner := r.corners(x, y)
	var pairs [2][2]reg.VecVirtual // by row: the two taps of lanes 0, 1, 4, 5, and of lanes 2, 3, 6, 7
	for k := range 2 {
		var halves [2][2]reg.VecVirtual
		for half := range 2 {
			first, second := corner(4*half+2*k), corner(4*half+2*k+1)
			upper, lower := zeros(), zeros()
			VMOVSD(Mem{Base: first}, upper.AsX())
			VMOVHPS(Mem{Base: second}, upper.AsX(), upper.AsX())
			VMOVSD(Mem{Base: first, Index: r.pitch, Scale: 1}, lower.AsX())
			VMOVHPS(Mem{Base: second, Index: r.pitch, Scale: 1}, lower.AsX(), lower.AsX())
			halves[half] = [2]reg.VecVirtual{upper, lower}
		}
		for row, low := range halves[0] {
			VINSERTF128(U8(1), halves[1][row].AsX(), low, low)
			pairs[row][k] = low
		}
	}
	mix := func(a, b, f reg.VecVirtual) reg.VecVirtual {
		VFNMADD231PS(f, a, a)
		VFMADD231PS(f, b, a)
		return a
	}
	var rows [2]reg.VecVirtual
	for row, pair := range pairs {
		left, right := YMM(), YMM()
		VSHUFPS(U8(0x88), pair[1], pair[0], left)
		VSHUFPS(U8(0xdd), pair[1], pair[0], right)
		rows[row] = mix(left, right, fx)
	}
	r.finish(mix(rows[0], rows[1], fy))
}

// splines returns the first of four pixels within the axis, and their Catmull-Rom weights.
// In the first and the last cell the window moves inwards, and the tap outside joins the border's.
func (r *reader) splines(a axis) (first reg.VecVirtual, weights [4]Mem) {
	floor, fraction := r.split(a)
	var taps [4]reg.VecVirtual
	for k, polynomial := range [4][4]float32{{-0.5, 1, -0.5, 0}, {1.5, -2.5, 0, 1}, {-1.5, 2, 0.5, 0}, {0.5, -0.5, 0, 0}} {
		taps[k] = YMM()
		VMOVUPS(r.constant[polynomial[0]], taps[k])
		for _, coefficient := range polynomial[1:] {
			VFMADD213PS(r.constant[coefficient], fraction, taps[k])
		}
	}
	low, high, zero, head, tail := YMM(), YMM(), zeros(), YMM(), YMM()
	VCMPPS(U8(0), r.constant[0], floor, low)
	VCMPPS(U8(0), a.cell, floor, high)
	VADDPS(taps[0], taps[1], head)
	VADDPS(taps[2], taps[3], tail)
	atLow, atHigh := [4]reg.VecVirtual{head, taps[2], taps[3], zero}, [4]reg.VecVirtual{zero, taps[0], taps[1], tail}
	for k := range weights {
		weight := YMM()
		VBLENDVPS(low, atLow[k], taps[k], weight)
		VBLENDVPS(high, atHigh[k], weight, weight)
		weights[k] = spill(weight)
	}
	VANDNPS(r.constant[1], low, low)
	VANDPS(r.constant[1], high, high)
	VSUBPS(low, floor, floor)
	VSUBPS(high, floor, floor)
	return floor, weights
}

func gatherCubic() {
	r := newReader("gatherCubicAVX2", -2.5, -1.5, -0.5, 0.5, 1.5, 2)
	x, alongX := r.splines(r.x)
	y, alongY := r.splines(r.y)
	corner, thrice := r.corners(x, y), GP64()
	LEAQ(Mem{Base: r.pitch, Index: r.pitch, Scale: 2}, thrice)
	var mixed [4]reg.VecVirtual // the four columns of lanes k and k+4, with their rows mixed
	for k := range mixed {
		low, high := corner(k), corner(k+4)
		mixed[k] = YMM()
		for j, row := range []Mem{{}, {Index: r.pitch, Scale: 1}, {Index: r.pitch, Scale: 2}, {Index: thrice, Scale: 1}} {
			values, weight := YMM(), YMM()
			row.Base = low
			VBROADCASTF128(row, values)
			row.Base = high
			VINSERTF128(U8(1), row, values, values)
			if VPERMILPS(U8(0x55*k), alongY[j], weight); j == 0 {
				VMULPS(weight, values, mixed[k])
			} else {
				VFMADD231PS(weight, values, mixed[k])
			}
		}
	}
	total := zeros()
	for half, unpack := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
		near, far := YMM(), YMM()
		unpack(mixed[1], mixed[0], near)
		unpack(mixed[3], mixed[2], far)
		for k, order := range []U8{0x44, 0xee} {
			column := YMM()
			VSHUFPS(order, far, near, column)
			VFMADD231PS(alongX[2*half+k], column, total)
		}
	}
	r.finish(total)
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
