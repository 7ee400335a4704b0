// Command bid generates the kernels of the auction; bid.go describes them.
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

func main() {
	bestTwo()
	filterNodes()
	infinity := table("bidInfinity", math.Float64bits(math.Inf(1)))
	scanLeaves(infinity)
	lowestOffset(infinity)
	listRanked()
	kernel.Generate("bid")
}

func pointer(name string) reg.Register { return Load(Param(name), GP64()) }

func slice(name string) (base, length reg.Register) {
	return Load(Param(name).Base(), GP64()), Load(Param(name).Len(), GP64())
}

// spread returns a 64-bit parameter in every lane.
func spread(name string) reg.VecVirtual {
	place, _ := Param(name).Resolve()
	v := YMM()
	VBROADCASTSD(place.Addr, v)
	return v
}

func table(name string, values ...uint64) Mem {
	m := GLOBL(name, RODATA|NOPTR)
	for i, v := range values {
		DATA(8*i, U64(v))
	}
	return m
}

// order leaves the lesser of each lane in low and the greater in the result.
func order(low, other reg.VecVirtual) reg.VecVirtual {
	high := YMM()
	VMAXPD(low, other, high)
	VMINPD(low, other, low)
	return high
}

// leastLane puts the least of v's lanes in all of them.
func leastLane(v reg.VecVirtual) {
	other := YMM()
	VPERM2F128(U8(1), v, v, other)
	VMINPD(other, v, v)
	VPERMILPD(U8(5), v, other)
	VMINPD(other, v, v)
}

// gather loads four scattered numbers. Broadcasts and blends outrun the gather instruction.
func gather(at func(lane int) Mem) reg.VecVirtual {
	v := YMM()
	VBROADCASTSD(at(0), v)
	for lane := 1; lane < 4; lane++ {
		one := YMM()
		VBROADCASTSD(at(lane), one)
		VBLENDPD(U8(1<<lane), one, v, v)
	}
	return v
}

func bestTwo() {
	places := table("bidPlaces", 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
	TEXT("bestTwoAVX2", NOSPLIT, "func(costs *[16]float64, objects *[16]int32, prices *float64, floor float64) (place int, second float64)")
	Pragma("noescape")
	costs, objects, prices, floor := pointer("costs"), pointer("objects"), pointer("prices"), spread("floor")
	mask := YMM()
	VBROADCASTSD(places.Offset(8*15), mask)
	price := func(k int) Mem {
		j := GP64()
		MOVLQZX(Mem{Base: objects, Disp: 4 * k}, j)
		return Mem{Base: prices, Index: j, Scale: 8}
	}
	var values [4]reg.VecVirtual
	for q := range values {
		v := gather(func(lane int) Mem { return price(4*q + lane) })
		VMAXPD(floor, v, v)
		VADDPD(Mem{Base: costs, Disp: 32 * q}, v, v)
		VANDNPD(v, mask, v)
		VORPD(places.Offset(32*q), v, v)
		values[q] = v
	}
	best, second := values[0], order(values[0], values[1])
	merge := func(otherBest, otherSecond reg.VecVirtual) {
		VMINPD(otherSecond, second, second)
		VMINPD(order(best, otherBest), second, second)
	}
	merge(values[2], order(values[2], values[3]))
	for _, swap := range []func(from, to Op){
		func(from, to Op) { VPERM2F128(U8(1), from, from, to) },
		func(from, to Op) { VPERMILPD(U8(5), from, to) },
	} {
		otherBest, otherSecond := YMM(), YMM()
		swap(best, otherBest)
		swap(second, otherSecond)
		merge(otherBest, otherSecond)
	}
	place := GP64()
	VMOVQ(best.AsX(), place)
	ANDQ(U8(15), place)
	VZEROUPPER()
	Store(place, Return("place"))
	Store(second.AsX(), Return("second"))
	RET()
}

// eachCoordinate emits a loop that spreads each coordinate of a in turn, and moves rows on by step bytes.
func eachCoordinate(label string, a, dim, rows reg.Register, step int, body func(x reg.VecVirtual)) {
	d, x := GP64(), YMM()
	XORQ(d, d)
	Label(label)
	VBROADCASTSD(Mem{Base: a, Index: d, Scale: 8}, x)
	body(x)
	ADDQ(U32(step), rows)
	INCQ(d)
	CMPQ(d, dim)
	JLT(LabelRef(label))
}

// eachIndex emits a loop over a slice of int32, which it uses up.
func eachIndex(name string, body func(index reg.GPVirtual)) {
	next, left := slice(name)
	TESTQ(left, left)
	JZ(LabelRef("done"))
	Label("index")
	index := GP64()
	MOVLQZX(Mem{Base: next}, index)
	body(index)
	ADDQ(U8(4), next)
	DECQ(left)
	JNZ(LabelRef("index"))
	Label("done")
}

func filterNodes() {
	// Entry m holds the positions of the set bits of m, a byte each.
	positions := make([]uint64, 16)
	for m := range positions {
		for bit := 3; bit >= 0; bit-- {
			if m>>bit&1 == 1 {
				positions[m] = positions[m]<<8 | uint64(bit)
			}
		}
	}
	setBits := table("bidSetBits", positions...)
	TEXT("filterNodesAVX2", NOSPLIT, "func(dst *int32, groups []int32, nodes *float64, a []float64, limit float64) (count int)")
	Pragma("noescape")
	dst, nodes, limit := pointer("dst"), pointer("nodes"), spread("limit")
	a, dim := slice("a")
	count, groupBytes, lookup := GP64(), GP64(), GP64()
	XORQ(count, count)
	IMUL3Q(U32(3*64), dim, groupBytes)
	ADDQ(U8(64), groupBytes)
	LEAQ(setBits, lookup)
	eachIndex("groups", func(group reg.GPVirtual) {
		rows := GP64()
		MOVQ(group, rows)
		IMULQ(groupBytes, rows)
		ADDQ(nodes, rows)
		bounds, tilts := [2]reg.VecVirtual{YMM(), YMM()}, [2]reg.VecVirtual{YMM(), YMM()}
		for half := range 2 {
			VMOVUPD(Mem{Base: rows, Disp: 32 * half}, bounds[half])
			VXORPD(tilts[half], tilts[half], tilts[half])
		}
		eachCoordinate("coordinate", a, dim, rows, 3*64, func(x reg.VecVirtual) {
			for half := range 2 {
				slope, nearest := YMM(), YMM()
				VMOVUPD(Mem{Base: rows, Disp: 64 + 32*half}, slope)
				VSUBPD(slope, x, nearest)
				VMAXPD(Mem{Base: rows, Disp: 128 + 32*half}, nearest, nearest)
				VMINPD(Mem{Base: rows, Disp: 192 + 32*half}, nearest, nearest)
				VFMADD231PD(slope, nearest, tilts[half])
				VSUBPD(nearest, x, nearest)
				VFMADD231PD(nearest, nearest, bounds[half])
			}
		})
		SHLQ(U8(3), group)
		for half := range 2 {
			below, first, found := GP64(), XMM(), XMM()
			VADDPD(tilts[half], tilts[half], tilts[half])
			VADDPD(tilts[half], bounds[half], bounds[half])
			VCMPPD(U8(1), limit, bounds[half], bounds[half])
			VMOVMSKPD(bounds[half], below.As32())
			VMOVD(group.As32(), first)
			VPBROADCASTD(first, first)
			VPMOVZXBD(Mem{Base: lookup, Index: below, Scale: 8}, found)
			VPADDD(first, found, found)
			VMOVDQU(found, Mem{Base: dst, Index: count, Scale: 4})
			POPCNTQ(below, below)
			ADDQ(below, count)
			ADDQ(U8(4), group)
		}
	})
	VZEROUPPER()
	Store(count, Return("count"))
	RET()
}

func scanLeaves(infinity Mem) {
	ones := table("bidOnes", 1, 1, 1, 1)
	TEXT("scanLeavesAVX2", NOSPLIT, "func(ranked *[24]float64, leaves []int32, points, prices *float64, a []float64, floor float64, mask uint64)")
	Pragma("noescape")
	points, prices, floor, mask := pointer("points"), pointer("prices"), spread("floor"), spread("mask")
	a, dim := slice("a")
	var ranks [3][2]reg.VecVirtual
	for r := range ranks {
		for half := range 2 {
			ranks[r][half] = YMM()
			VBROADCASTSD(infinity, ranks[r][half])
		}
	}
	eachIndex("leaves", func(leaf reg.GPVirtual) {
		rows := GP64()
		MOVQ(leaf, rows)
		SHLQ(U8(7), rows)
		var values [4]reg.VecVirtual
		for q := range values {
			values[q] = YMM()
			VMAXPD(Mem{Base: prices, Index: rows, Scale: 1, Disp: 32 * q}, floor, values[q])
		}
		IMULQ(dim, rows)
		ADDQ(points, rows)
		eachCoordinate("coordinate", a, dim, rows, 128, func(x reg.VecVirtual) {
			for q, value := range values {
				gap := YMM()
				VSUBPD(Mem{Base: rows, Disp: 32 * q}, x, gap)
				VFMADD231PD(gap, gap, value)
			}
		})
		tag := YMM()
		ADDQ(leaf, leaf)
		VMOVQ(leaf, tag.AsX())
		VPBROADCASTQ(tag.AsX(), tag)
		for q, value := range values {
			if q == 2 {
				VPADDQ(ones, tag, tag)
			}
			VANDNPD(value, mask, value)
			VORPD(tag, value, value)
			VMINPD(order(ranks[1][q%2], order(ranks[0][q%2], value)), ranks[2][q%2], ranks[2][q%2])
		}
	})
	ranked := pointer("ranked")
	for r := range ranks {
		for half := range 2 {
			VMOVUPD(ranks[r][half], Mem{Base: ranked, Disp: 64*r + 32*half})
		}
	}
	VZEROUPPER()
	RET()
}

func lowestOffset(infinity Mem) {
	TEXT("lowestOffsetAVX2", NOSPLIT, "func(points *float64, prices, slope []float64, floor float64) (lowest float64)")
	Pragma("noescape")
	rows, floor, lowest := pointer("points"), spread("floor"), YMM()
	prices, left := slice("prices")
	slope, dim := slice("slope")
	VBROADCASTSD(infinity, lowest)
	Label("leaf")
	var offsets [4]reg.VecVirtual
	for q := range offsets {
		offsets[q] = YMM()
		VMAXPD(Mem{Base: prices, Disp: 32 * q}, floor, offsets[q])
	}
	eachCoordinate("coordinate", slope, dim, rows, 128, func(s reg.VecVirtual) {
		VADDPD(s, s, s)
		for q, offset := range offsets {
			VFNMADD231PD(Mem{Base: rows, Disp: 32 * q}, s, offset)
		}
	})
	for _, offset := range offsets {
		VMINPD(offset, lowest, lowest)
	}
	ADDQ(U32(128), prices)
	SUBQ(U8(16), left)
	JG(LabelRef("leaf"))
	leastLane(lowest)
	VZEROUPPER()
	Store(lowest.AsX(), Return("lowest"))
	RET()
}

func listRanked() {
	TEXT("listRankedAVX2", NOSPLIT, "func(costs *[16]float64, objects *[16]int32, ranked *[24]float64, points *float64, a []float64, mask uint64) (first, third float64)")
	Pragma("noescape")
	costs, objects, ranked, mask := pointer("costs"), pointer("objects"), pointer("ranked"), pointer("mask")
	a, dim := slice("a")
	for q := range 4 {
		// Each object's first coordinate lies at (j/16*16*dim + j%16) numbers into points.
		var starts [4]reg.GPVirtual
		for lane := range starts {
			k, j, within := 4*q+lane, GP64(), GP64()
			MOVQ(Mem{Base: ranked, Disp: 8 * k}, j)
			ANDQ(mask, j)
			SHLQ(U8(3), j)
			ADDQ(U8(k%8), j)
			MOVL(j.As32(), Mem{Base: objects, Disp: 4 * k})
			MOVQ(j, within)
			ANDQ(U8(15), within)
			SUBQ(within, j)
			IMULQ(dim, j)
			ADDQ(within, j)
			starts[lane] = j
		}
		rows, cost := pointer("points"), YMM()
		VXORPD(cost, cost, cost)
		eachCoordinate(fmt.Sprint("coordinate", q), a, dim, rows, 128, func(x reg.VecVirtual) {
			gap := gather(func(lane int) Mem { return Mem{Base: rows, Index: starts[lane], Scale: 8} })
			VSUBPD(gap, x, gap)
			VFMADD231PD(gap, gap, cost)
		})
		VMOVUPD(cost, Mem{Base: costs, Disp: 32 * q})
	}
	least := func(rank int) reg.Register {
		v := YMM()
		VMOVUPD(Mem{Base: ranked, Disp: 64 * rank}, v)
		VMINPD(Mem{Base: ranked, Disp: 64*rank + 32}, v, v)
		leastLane(v)
		return v.AsX()
	}
	first, third := least(0), least(2)
	VZEROUPPER()
	Store(first, Return("first"))
	Store(third, Return("third"))
	RET()
}
