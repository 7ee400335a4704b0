// Command poses generates the kernels of the density of transforms; poses.go describes them.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

const (
	rowBytes          = 32
	poseRows, gapRows = 9, 3
	// Predicates of VCMPPD.
	equalOrUnordered, greater = 0x08, 0x1e
)

func main() {
	gaps()
	sums()
	kernel.Generate("poses")
}

func row(base reg.Register, k int) Mem { return Mem{Base: base, Disp: rowBytes * k} }

// spread returns number k of an array in every lane.
func spread(base reg.Register, k int) reg.VecVirtual {
	v := YMM()
	VBROADCASTSD(Mem{Base: base, Disp: 8 * k}, v)
	return v
}

// dot returns p x + q y.
func dot(p, q Op, x, y reg.VecVirtual) reg.VecVirtual {
	v := YMM()
	VMULPD(p, x, v)
	VFMADD231PD(q, y, v)
	return v
}

// horner returns a polynomial whose count coefficients, highest first, start at number first of a table.
func horner(x reg.VecVirtual, table reg.Register, first, count int) reg.VecVirtual {
	v := spread(table, first)
	for k := first + 1; k < first+count; k++ {
		VFMADD213PD(spread(table, k), x, v)
	}
	return v
}

// result folds the lanes of v into one, and stores that as result k.
func result(v reg.VecVirtual, fold func(...Op), k int) {
	half, other := XMM(), XMM()
	VEXTRACTF128(U8(1), v, half)
	fold(v.AsX(), half, half)
	VUNPCKHPD(half, half, other)
	fold(other, half, half)
	place, _ := ReturnIndex(k).Resolve()
	VMOVSD(half, place.Addr)
}

func gaps() {
	TEXT("poseGapsAVX2", NOSPLIT, "func(gaps, poses *float64, blocks int, at *[10]float64, constants *[12]float64) (least, widest float64)")
	Pragma("noescape")
	dst, poses, left := Load(Param("gaps"), GP64()), Load(Param("poses"), GP64()), Load(Param("blocks"), GP64())
	at, table := Load(Param("at"), GP64()), Load(Param("constants"), GP64())
	const (
		zoom, x, y, name, scale = 4, 5, 6, 7, 8 // rows of a pose; at has the same but for the last
		linearRate, shiftRate   = 8, 9
		one, half, reach, floor = 7, 8, 9, 10 // of the table, which starts with the series
		far                     = 11
	)
	least, widest := spread(table, far), YMM()
	VXORPD(widest, widest, widest)

	Label("block")
	t0, t1 := spread(at, 0), spread(at, 2)
	a, c := dot(row(poses, 0), row(poses, 1), t0, t1), dot(row(poses, 2), row(poses, 3), t0, t1)
	t0, t1 = spread(at, 1), spread(at, 3)
	b, d := dot(row(poses, 0), row(poses, 1), t0, t1), dot(row(poses, 2), row(poses, 3), t0, t1)
	linear, u, halves := dot(b, c, b, c), YMM(), spread(table, half)
	VADDPD(a, d, u)
	VFNMADD213PD(spread(table, one), halves, u)
	VSUBPD(d, a, a)
	VMULPD(a, a, a)
	VFMADD231PD(a, halves, linear)
	f := horner(u, table, 0, 8)
	VMULPD(f, f, f)
	VMULPD(f, linear, linear)
	grown := spread(at, zoom)
	VSUBPD(row(poses, zoom), grown, grown)
	VMULPD(grown, grown, grown)
	VADDPD(grown, grown, grown)
	VADDPD(grown, linear, linear)

	minus, beyond := YMM(), YMM()
	VXORPD(minus, minus, minus)
	VSUBPD(u, minus, minus)
	VMAXPD(minus, u, u)
	VMAXPD(u, widest, widest)
	VCMPPD(U8(greater), spread(table, reach), u, beyond)
	VBLENDVPD(beyond, spread(table, floor), linear, linear)

	dx, dy := spread(at, x), spread(at, y)
	VSUBPD(row(poses, x), dx, dx)
	VSUBPD(row(poses, y), dy, dy)
	dx, dy = dot(row(poses, 0), row(poses, 1), dx, dy), dot(row(poses, 2), row(poses, 3), dx, dy)
	shift := dot(dx, dy, dx, dy)
	VMULPD(row(poses, scale), shift, shift)

	fall, absent := dot(spread(at, linearRate), spread(at, shiftRate), linear, shift), spread(at, name)
	VCMPPD(U8(equalOrUnordered), row(poses, name), absent, absent)
	VBLENDVPD(absent, spread(table, far), fall, fall)
	VMINPD(fall, least, least)
	for k, v := range []reg.VecVirtual{fall, linear, shift} {
		VMOVUPD(v, row(dst, k))
	}
	ADDQ(U32(rowBytes*poseRows), poses)
	ADDQ(U32(rowBytes*gapRows), dst)
	DECQ(left)
	JNZ(LabelRef("block"))

	result(least, VMINPD, 0)
	result(widest, VMAXPD, 1)
	VZEROUPPER()
	RET()
}

func sums() {
	TEXT("decaySumsAVX2", NOSPLIT, "func(gaps *float64, blocks int, least float64, constants *[12]float64) (weight, linear, shift float64)")
	Pragma("noescape")
	gaps, left, table := Load(Param("gaps"), GP64()), Load(Param("blocks"), GP64()), Load(Param("constants"), GP64())
	const log2E, lowest, rounder = 9, 10, 11 // of the table, which starts with the series
	place, _ := Param("least").Resolve()
	least, totals := YMM(), []reg.VecVirtual{YMM(), YMM(), YMM()}
	VBROADCASTSD(place.Addr, least)
	for _, total := range totals {
		VXORPD(total, total, total)
	}

	Label("block")
	power, whole, rounded, magic := YMM(), YMM(), YMM(), spread(table, rounder)
	VSUBPD(row(gaps, 0), least, power)
	VMULPD(spread(table, log2E), power, power)
	VMAXPD(spread(table, lowest), power, power)
	// Adding the rounder leaves the whole part in the lowest bits, from where it goes to the exponent.
	VADDPD(magic, power, whole)
	VSUBPD(magic, whole, rounded)
	VSUBPD(rounded, power, power)
	w := horner(power, table, 0, 9)
	VPSLLQ(U8(52), whole, whole)
	VPADDQ(whole, w, w)
	VADDPD(w, totals[0], totals[0])
	VFMADD231PD(row(gaps, 1), w, totals[1])
	VFMADD231PD(row(gaps, 2), w, totals[2])
	ADDQ(U32(rowBytes*gapRows), gaps)
	DECQ(left)
	JNZ(LabelRef("block"))

	for k, total := range totals {
		result(total, VADDPD, k)
	}
	VZEROUPPER()
	RET()
}
