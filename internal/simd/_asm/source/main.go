// Command source generates the interpolation of a plane or a volume at any positions.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
	"github.com/congeal/congeal/internal/simd/_asm/shifted"
)

func main() {
	for dim := 2; dim <= 3; dim++ {
		sampler("linear", dim, (*frame).linear)
		sampler("cubic", dim, (*frame).cubic)
	}
	kernel.Generate("source")
}

// A frame holds what the interpolation of eight points needs. Neighbours along a row
// are one load, which is several times faster than a gather.
type frame struct {
	dim        int
	src, taps  reg.Register
	row, slice reg.Register // strides in bytes
	offsets    Mem          // of each point's first neighbour
	fraction   [3]reg.VecVirtual
}

func broadcast(m Mem) reg.VecVirtual {
	v := YMM()
	VBROADCASTSS(m, v)
	return v
}

// sampler needs n >= 8; its last vector overlaps the one before. box is the bounds of
// what is inside, those that positions are clamped to, and the fill.
func sampler(name string, dim int, interpolate func(*frame) reg.VecVirtual) {
	TEXT(fmt.Sprintf("%s%dAVX2", name, dim), NOSPLIT, "func(dst, src, xs, ys, zs *float32, first, n, row, slice int, box *[13]float32, taps *[4][4]float32)")
	Pragma("noescape")
	load := func(name string) reg.Register { return Load(Param(name), GP64()) }
	f := &frame{dim: dim, src: load("src"), row: load("row"), offsets: AllocLocal(32)}
	LEAQ(Mem{Base: f.src, Index: load("first"), Scale: 4}, f.src)
	if name == "cubic" {
		f.taps = load("taps")
	}
	strides := AllocLocal(8)
	MOVL(f.row.(reg.GPVirtual).As32(), strides)
	SHLQ(U8(2), f.row)
	if dim == 3 {
		f.slice = load("slice")
		MOVL(f.slice.(reg.GPVirtual).As32(), strides.Offset(4))
		SHLQ(U8(2), f.slice)
	}
	i, last := GP64(), load("n")
	XORQ(i, i)
	SUBQ(U8(8), last)

	Label("loop")
	CMPQ(i, last)
	CMOVQGT(last, i)
	box, inside := load("box"), YMM()
	var wholes [3]reg.VecVirtual
	for axis := range dim {
		p, lo, above, below, whole := YMM(), broadcast(Mem{Base: box, Disp: 4 * axis}), YMM(), YMM(), YMM()
		VMOVUPS(Mem{Base: load([]string{"xs", "ys", "zs"}[axis]), Index: i, Scale: 4}, p)
		VCMPPS(U8(0x1d), lo, p, above)
		VCMPPS(U8(0x11), broadcast(Mem{Base: box, Disp: 12 + 4*axis}), p, below)
		VANDPS(above, below, above)
		VMAXPS(broadcast(Mem{Base: box, Disp: 24 + 4*axis}), p, p)
		VMINPS(broadcast(Mem{Base: box, Disp: 36 + 4*axis}), p, p)
		VROUNDPS(U8(9), p, whole)
		VSUBPS(whole, p, p)
		f.fraction[axis] = p
		VCVTPS2DQ(whole, whole)
		if wholes[axis] = whole; axis == 0 {
			VMOVAPS(above, inside)
		} else {
			VANDPS(above, inside, inside)
		}
	}
	value := YMM()
	if name == "cubic" && dim == 2 {
		shifted.Interpolate(value, [2]reg.VecVirtual(wholes[:2]), [2]reg.VecVirtual(f.fraction[:2]), f.src, f.row, f.taps, "store")
	}
	offset := wholes[0]
	for axis := 1; axis < dim; axis++ {
		VPMULLD(broadcast(strides.Offset(4*axis-4)), wholes[axis], wholes[axis])
		VPADDD(wholes[axis], offset, offset)
	}
	VMOVDQU(offset, f.offsets)
	VMOVAPS(interpolate(f), value)
	if name == "cubic" && dim == 2 {
		Label("store")
	}
	VBLENDVPS(inside, value, broadcast(Mem{Base: load("box"), Disp: 48}), value)
	VMOVUPS(value, Mem{Base: load("dst"), Index: i, Scale: 4})
	ADDQ(U8(8), i)
	end := GP64()
	LEAQ(Mem{Base: last, Disp: 8}, end)
	CMPQ(i, end)
	JLT(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

// address returns a pointer to the first neighbour of point k.
func (f *frame) address(k int) reg.Register {
	p := GP64()
	MOVLQSX(f.offsets.Offset(4*k), p)
	LEAQ(Mem{Base: f.src, Index: p, Scale: 4}, p)
	return p
}

// lerp returns a + t (b - a), in b.
func lerp(a, b, t reg.VecVirtual) reg.VecVirtual {
	VSUBPS(a, b, b)
	VFMADD213PS(a, t, b)
	return b
}

// linear blends the pairs of four points at a time along y and z, and last across each pair.
func (f *frame) linear() reg.VecVirtual {
	var halves [2]reg.VecVirtual
	for half := range halves {
		rows := make([]reg.VecVirtual, 2*(f.dim-1))
		for slot, k := range []int{0, 1, 4, 5} {
			p := f.address(k + 2*half)
			for r := range rows {
				if r == 2 {
					ADDQ(f.slice, p)
				}
				at, pair := Mem{Base: p}, YMM()
				if r%2 == 1 {
					at = Mem{Base: p, Index: f.row, Scale: 1}
				}
				if VBROADCASTSD(at, pair); slot == 0 {
					rows[r] = pair
				} else {
					VBLENDPS(U8(3<<(2*slot)), pair, rows[r], rows[r])
				}
			}
		}
		for axis := 1; axis < f.dim; axis++ {
			t := YMM()
			VPSHUFD([]U8{0x50, 0xfa}[half], f.fraction[axis], t)
			for r := range len(rows) / 2 {
				rows[r] = lerp(rows[2*r], rows[2*r+1], t)
			}
			rows = rows[:len(rows)/2]
		}
		halves[half] = rows[0]
	}
	left, right := YMM(), YMM()
	VSHUFPS(U8(0x88), halves[1], halves[0], left)
	VSHUFPS(U8(0xdd), halves[1], halves[0], right)
	return lerp(left, right, f.fraction[0])
}

func (f *frame) weight(axis, tap int) reg.VecVirtual {
	w := broadcast(Mem{Base: f.taps, Disp: 16*tap + 12})
	for power := 2; power >= 0; power-- {
		VFMADD213PS(broadcast(Mem{Base: f.taps, Disp: 16*tap + 4*power}), f.fraction[axis], w)
	}
	return w
}

// cubic sums down the four columns of two points at a time, transposes, and sums across.
func (f *frame) cubic() reg.VecVirtual {
	weights := AllocLocal(8 * 32)
	for axis := 1; axis < f.dim; axis++ {
		for tap := range 4 {
			VMOVUPS(f.weight(axis, tap), weights.Offset(32*(4*axis-4+tap)))
		}
	}
	triple := GP64()
	LEAQ(Mem{Base: f.row, Index: f.row, Scale: 2}, triple)
	var columns [4]reg.VecVirtual
	for k := range columns { // points k and k+4
		spread := func(index int) reg.VecVirtual {
			w := YMM()
			VPSHUFD(U8(0x55*k), weights.Offset(32*index), w)
			return w
		}
		low, high := f.address(k), f.address(k+4)
		down := [4]reg.VecVirtual{spread(0), spread(1), spread(2), spread(3)}
		plane := func() reg.VecVirtual {
			sum := YMM()
			for r, w := range down {
				at := func(p reg.Register) Mem {
					return []Mem{{Base: p}, {Base: p, Index: f.row, Scale: 1}, {Base: p, Index: f.row, Scale: 2}, {Base: p, Index: triple, Scale: 1}}[r]
				}
				v := YMM()
				VBROADCASTF128(at(low), v)
				VINSERTF128(U8(1), at(high), v, v)
				multiplyAdd(r == 0, v, w, sum)
			}
			return sum
		}
		if f.dim == 2 {
			columns[k] = plane()
			continue
		}
		columns[k] = YMM()
		for z := range 4 {
			multiplyAdd(z == 0, plane(), spread(4+z), columns[k])
			ADDQ(f.slice, low)
			ADDQ(f.slice, high)
		}
	}
	sum := YMM()
	for half, unpack := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
		first, second := YMM(), YMM()
		unpack(columns[1], columns[0], first)
		unpack(columns[3], columns[2], second)
		for k, pick := range []U8{0x44, 0xee} {
			v := YMM()
			VSHUFPS(pick, second, first, v)
			multiplyAdd(half+k == 0, v, f.weight(0, 2*half+k), sum)
		}
	}
	return sum
}

func multiplyAdd(first bool, a, b, sum Op) {
	if first {
		VMULPS(a, b, sum)
	} else {
		VFMADD231PS(a, b, sum)
	}
}
