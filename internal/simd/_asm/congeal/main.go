// Command congeal generates the three passes of alignment: warp an item, sum its
// products with a template over tiles, and add it to the next template.
package main

import (
	"strconv"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

const equal, ordered = U8(0), U8(7) // comparison predicates

type vector = reg.VecVirtual

func main() {
	warp()
	tiles("tilesAVX2", valueSums, slopeSums)
	tiles("depthTilesAVX2", depthSums)
	ratio()
	retone()
	accumulate()
	kernel.Generate("congeal")
}

func load(name string) reg.Register { return Load(Param(name), GP64()) }

func spread(name string) vector {
	v := YMM()
	Load(Param(name), v.AsX())
	VBROADCASTSS(v.AsX(), v)
	return v
}

// op returns the result of a three-operand instruction in a new register.
func op(instruction func(...Op), a, b Op) vector {
	v := YMM()
	instruction(a, b, v)
	return v
}

func read(from Mem) vector {
	v := YMM()
	VMOVUPS(from, v)
	return v
}

// warp reads each pair of neighbours as one double. Broadcasts and blends beat the gather instructions.
func warp() {
	TEXT("warpAVX2", 0, "func(dst, src *float32, w, h, stride int, constants *[14][8]float32)")
	Pragma("noescape")
	dst, src, w, h, stride, table := load("dst"), load("src"), load("w"), load("h"), load("stride"), load("constants")
	// The rows of constants. The first six are for x and then y.
	const start, across, down, last, lastCell, gain, offset, fill, width = 0, 2, 4, 6, 8, 10, 11, 12, 13
	constant := func(k int) Mem { return Mem{Base: table, Disp: 32 * k} }
	// A run of pixels is located first and read afterwards. In one loop, the long chain from place to value would stall.
	const run = 128
	below, i, end, slot, places := GP64(), GP64(), GP64(), GP64(), GP64()
	LEAQ(AllocLocal(16*run+32).Offset(31), places)
	ANDQ(I8(-32), places)
	indices, insides, fractions := Mem{Base: slot}, Mem{Base: slot, Disp: 32}, [2]Mem{{Base: slot, Disp: 64}, {Base: slot, Disp: 96}}
	LEAQ(Mem{Base: src, Index: stride, Scale: 4}, below)
	zero := YMM()
	VXORPS(zero, zero, zero)
	row := [2]vector{read(constant(start)), read(constant(start + 1))}

	Label("row")
	along := [2]vector{op(VXORPS, zero, zero), op(VXORPS, zero, zero)}
	XORQ(i, i)
	Label("run")
	LEAQ(Mem{Base: i, Disp: run}, end)
	CMPQ(end, w)
	CMOVQGT(w, end)
	located := GP64()
	MOVQ(i, located)
	MOVQ(places, slot)
	Label("locate")
	var inside, cell, fraction [2]vector
	for k := range 2 {
		at := op(VADDPS, along[k], row[k])
		VADDPS(constant(across+k), along[k], along[k])
		clamped := op(VMINPS, constant(last+k), op(VMAXPS, zero, at))
		inside[k], cell[k], fraction[k] = YMM(), op(VMINPS, constant(lastCell+k), clamped), YMM()
		VCMPPS(equal, at, clamped, inside[k])
		VCVTTPS2DQ(cell[k], cell[k])
		VCVTDQ2PS(cell[k], fraction[k])
		VMOVUPS(op(VSUBPS, fraction[k], clamped), fractions[k])
	}
	VMOVUPS(op(VANDPS, inside[1], inside[0]), insides)
	index := op(VPMULLD, constant(width), cell[1])
	VMOVDQU(op(VPADDD, cell[0], index), indices)
	ADDQ(U32(128), slot)
	ADDQ(U8(8), located)
	CMPQ(located, end)
	JLT(LabelRef("locate"))

	MOVQ(places, slot)
	Label("read")
	var pairs [2][2]vector // for each row, those of lanes 0, 1, 4, 5 and of lanes 2, 3, 6, 7
	for lane := range 8 {
		at, half, place := GP64(), lane/2%2, lane%2+lane/4*2
		MOVL(indices.Offset(4*lane), at.As32())
		for k, base := range []reg.Register{src, below} {
			pair := YMM()
			VBROADCASTSD(Mem{Base: base, Index: at, Scale: 4}, pair)
			if place == 0 {
				pairs[k][half] = pair
			} else {
				VBLENDPD(U8(1<<place), pair, pairs[k][half], pairs[k][half])
			}
		}
	}
	var lines [2]vector
	for k, pairs := range pairs {
		left, right := YMM(), YMM()
		VSHUFPS(U8(0x88), pairs[1], pairs[0], left)
		VSHUFPS(U8(0xdd), pairs[1], pairs[0], right)
		VFMADD231PS(fractions[0], op(VSUBPS, left, right), left)
		lines[k] = left
	}
	value := lines[0]
	VFMADD231PS(fractions[1], op(VSUBPS, value, lines[1]), value)
	VSUBPS(constant(offset), value, value)
	VMULPS(constant(gain), value, value)
	VBLENDVPS(read(insides), value, read(constant(fill)), value)
	VMOVUPS(value, Mem{Base: dst, Index: i, Scale: 4})
	ADDQ(U8(8), i)
	ADDQ(U32(128), slot)
	CMPQ(i, end)
	JLT(LabelRef("read"))
	CMPQ(i, w)
	JLT(LabelRef("run"))
	for k := range 2 {
		VADDPS(constant(down+k), row[k], row[k])
	}
	LEAQ(Mem{Base: dst, Index: w, Scale: 4}, dst)
	DECQ(h)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}

// A sums adds to eight running sums, given the weight u, the item j, and a way to the other planes.
type sums func(s [8]vector, u, j vector, at func(plane string) Mem)

func valueSums(s [8]vector, u, j vector, at func(string) Mem) {
	t := read(at("template"))
	ut, uj := op(VMULPS, t, u), op(VMULPS, j, u)
	VADDPS(u, s[0], s[0])
	VADDPS(ut, s[1], s[1])
	VADDPS(uj, s[2], s[2])
	addProducts(s[3:], [][2]Op{{t, ut}, {j, ut}, {j, uj}, {at("dx"), u}, {at("dy"), u}})
}

func slopeSums(s [8]vector, u, j vector, at func(string) Mem) {
	t, x, y := read(at("template")), read(at("dx")), read(at("dy"))
	ux, uy := op(VMULPS, x, u), op(VMULPS, y, u)
	addProducts(s[:], [][2]Op{{t, ux}, {t, uy}, {j, ux}, {j, uy}, {x, ux}, {y, ux}, {y, uy}})
}

func depthSums(s [8]vector, u, j vector, at func(string) Mem) {
	uz := op(VMULPS, at("dz"), u)
	VADDPS(uz, s[0], s[0])
	addProducts(s[1:], [][2]Op{{at("template"), uz}, {j, uz}, {at("dx"), uz}, {at("dy"), uz}, {at("dz"), uz}})
}

func addProducts(s []vector, pairs [][2]Op) {
	for k, pair := range pairs {
		VFMADD231PS(pair[0], pair[1], s[k])
	}
}

// tiles sums one row of tiles, with a pass for every eight sums. With a side of 4, a vector spans two tiles.
func tiles(name string, passes ...sums) {
	TEXT(name, NOSPLIT, "func(sums, item, template, dx, dy, dz, weight *float32, w, side, span int)")
	Pragma("noescape")
	out, item, weight, size := load("sums"), load("item"), load("weight"), 32*len(passes)
	planes := map[string]reg.Register{"template": load("template"), "dx": load("dx"), "dy": load("dy"), "dz": load("dz")}
	w, side, span := load("w"), load("side"), load("span")
	left, i, end, rows := GP64(), GP64(), GP64(), GP64()
	at := func(base reg.Register) Mem { return Mem{Base: base, Index: i, Scale: 4} }
	pass := func(name string, offset int, add sums) {
		var s [8]vector
		for k := range s {
			s[k] = YMM()
			VXORPS(s[k], s[k], s[k])
		}
		MOVQ(left, i)
		MOVQ(side, rows)
		Label(name + "Row")
		LEAQ(Mem{Base: i, Index: span, Scale: 1}, end)
		Label(name)
		j, present := read(at(item)), YMM()
		VCMPPS(ordered, j, j, present)
		add(s, op(VANDPS, at(weight), present), op(VANDPS, j, present), func(plane string) Mem { return at(planes[plane]) })
		ADDQ(U8(8), i)
		CMPQ(i, end)
		JLT(LabelRef(name))
		SUBQ(span, i)
		ADDQ(w, i)
		DECQ(rows)
		JNZ(LabelRef(name + "Row"))
		for _, step := range []int{1, 2} {
			for k := 0; k < 8; k += 2 * step {
				VHADDPS(s[k+step], s[k], s[k])
			}
		}
		first, second := YMM(), YMM()
		VPERM2F128(U8(0x20), s[4], s[0], first)
		VPERM2F128(U8(0x31), s[4], s[0], second)
		CMPQ(side, span)
		JEQ(LabelRef(name + "Whole"))
		VMOVUPS(second, Mem{Base: out, Disp: offset + size})
		VXORPS(second, second, second)
		Label(name + "Whole")
		VMOVUPS(op(VADDPS, first, second), Mem{Base: out, Disp: offset})
	}
	XORQ(left, left)
	Label("tile")
	for k, add := range passes {
		pass("pass"+strconv.Itoa(k), 32*k, add)
	}
	ADDQ(U8(size), out)
	CMPQ(side, span)
	JEQ(LabelRef("next"))
	ADDQ(U8(size), out)
	Label("next")
	ADDQ(span, left)
	CMPQ(left, w)
	JLT(LabelRef("tile"))
	VZEROUPPER()
	RET()
}

func accumulate() {
	TEXT("accumulateAVX2", NOSPLIT, "func(sum, cover, item, weight *float32, w, h int, gain, offset float32)")
	Pragma("noescape")
	sum, cover, item, weight, w, h := load("sum"), load("cover"), load("item"), load("weight"), load("w"), load("h")
	gain, offset, i := spread("gain"), spread("offset"), GP64()
	at := func(base reg.Register) Mem { return Mem{Base: base, Index: i, Scale: 4} }
	Label("row")
	XORQ(i, i)
	Label("pixels")
	j, present := op(VMULPS, gain, op(VSUBPS, offset, read(at(item)))), YMM()
	VCMPPS(ordered, j, j, present)
	u := op(VANDPS, at(weight), present)
	VANDPS(present, j, j)
	VFMADD213PS(at(sum), u, j)
	VMOVUPS(j, at(sum))
	VMOVUPS(op(VADDPS, at(cover), u), at(cover))
	ADDQ(U8(8), i)
	CMPQ(i, w)
	JLT(LabelRef("pixels"))
	for _, plane := range []reg.Register{sum, cover, item} {
		LEAQ(Mem{Base: plane, Index: w, Scale: 4}, plane)
	}
	DECQ(h)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}

// ratio fills rows with (a x + b y + c) / (p x + q y + r). Each row of constants is for the numerator and then the denominator.
func ratio() {
	TEXT("ratioAVX2", NOSPLIT, "func(dst *float32, w, h int, constants *[6][8]float32)")
	Pragma("noescape")
	dst, w, h, table, i := load("dst"), load("w"), load("h"), load("constants"), GP64()
	const start, across, down = 0, 2, 4
	constant := func(k int) Mem { return Mem{Base: table, Disp: 32 * k} }
	row, along := [2]vector{read(constant(start)), read(constant(start + 1))}, [2]vector{YMM(), YMM()}
	Label("row")
	XORQ(i, i)
	for _, v := range along {
		VXORPS(v, v, v)
	}
	Label("pixels")
	VMOVUPS(op(VDIVPS, op(VADDPS, along[1], row[1]), op(VADDPS, along[0], row[0])), Mem{Base: dst, Index: i, Scale: 4})
	for k, v := range along {
		VADDPS(constant(across+k), v, v)
	}
	ADDQ(U8(8), i)
	CMPQ(i, w)
	JLT(LabelRef("pixels"))
	for k, v := range row {
		VADDPS(constant(down+k), v, v)
	}
	LEAQ(Mem{Base: dst, Index: w, Scale: 4}, dst)
	DECQ(h)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}

func retone() {
	TEXT("retoneAVX2", NOSPLIT, "func(values *float32, n int, gain, offset float32)")
	Pragma("noescape")
	values, n, gain, offset := load("values"), load("n"), spread("gain"), spread("offset")
	Label("pixels")
	at := Mem{Base: values, Index: n, Scale: 4, Disp: -32}
	VMOVUPS(op(VMULPS, gain, op(VSUBPS, offset, read(at))), at)
	SUBQ(U8(8), n)
	JNZ(LabelRef("pixels"))
	VZEROUPPER()
	RET()
}
