// Command points generates the all-pairs kernels over small sets of points.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/congeal/congeal/internal/simd/_asm/kernel"
)

const blockBytes = 8 * 32

func main() {
	pair()
	gather()
	farthest()
	kernel.Generate("points")
}

func load(name string) reg.Register { return Load(Param(name), GP64()) }

// spread fills a vector with a 32-bit parameter.
func spread(name string) reg.VecVirtual {
	address, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := YMM()
	VBROADCASTSS(address.Addr, v)
	return v
}

func zero() reg.VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

// channels spreads each of the first n floats at p over a vector.
func channels(p reg.Register, n int) []reg.VecVirtual {
	q := make([]reg.VecVirtual, n)
	for c := range q {
		q[c] = YMM()
		VBROADCASTSS(Mem{Base: p, Disp: 4 * c}, q[c])
	}
	return q
}

// squared returns the squared distances from q to a block's eight points.
func squared(q []reg.VecVirtual, block reg.Register) reg.VecVirtual {
	sum := YMM()
	for c := range q {
		gap := YMM()
		VSUBPS(Mem{Base: block, Disp: 32 * c}, q[c], gap)
		if c == 0 {
			VMULPS(gap, gap, sum)
		} else {
			VFMADD231PS(gap, gap, sum)
		}
	}
	return sum
}

// fold combines a vector's lanes by op, and returns a register with the result in its first.
func fold(v reg.VecVirtual, op func(...Op)) reg.VecVirtual {
	other, result := XMM(), XMM()
	VEXTRACTI128(U8(1), v, other)
	op(other, v.AsX(), result)
	for _, order := range []U8{0x4e, 0xb1} {
		VPSHUFD(order, result, other)
		op(other, result, result)
	}
	return result
}

// lanes returns the indices 0 to 7, and a vector of eights to step them.
func lanes() (index, step reg.VecVirtual) {
	index, step = YMM(), YMM()
	bytes := GP64()
	MOVQ(U64(0x0706050403020100), bytes)
	VMOVQ(bytes, index.AsX())
	VPMOVZXBD(index.AsX(), index)
	VPCMPEQD(step, step, step)
	VPSRLD(U8(31), step, step)
	VPSLLD(U8(3), step, step)
	return index, step
}

func next(label string, block, count reg.Register) {
	ADDQ(U32(blockBytes), block)
	DECQ(count)
	JNZ(LabelRef(label))
}

// pair returns the least key of one query over the blocks, and lowers each target's key in back.
func pair() {
	TEXT("pairAVX2", NOSPLIT, "func(query *[8]float32, blocks *[8][8]float32, count int, back *uint32, row, mask uint32) uint32")
	Pragma("noescape")
	block, count, back := load("blocks"), load("count"), load("back")
	q, row, mask := channels(load("query"), 8), spread("row"), spread("mask")
	column, step := lanes()
	best := YMM()
	VPCMPEQD(best, best, best)
	Label("loop")
	distance, key := squared(q, block), YMM()
	VPANDN(distance, mask, distance)
	VPOR(distance, column, key)
	VPMINUD(key, best, best)
	VPOR(distance, row, distance)
	VPMINUD(Mem{Base: back}, distance, distance)
	VMOVDQU(distance, Mem{Base: back})
	VPADDD(step, column, column)
	ADDQ(U8(32), back)
	next("loop", block, count)
	least := GP32()
	VMOVD(fold(best, VPMINUD), least)
	Store(least, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// gather sums the blocks' channels with weights max(0, reach - d²)², and returns the sum of the weights.
func gather() {
	TEXT("gatherAVX2", NOSPLIT, "func(sum, query *[8]float32, blocks *[8][8]float32, count int, reach float32) float32")
	Pragma("noescape")
	block, count, out := load("blocks"), load("count"), load("sum")
	q, reach, total := channels(load("query"), 3), spread("reach"), zero()
	var sums [8]reg.VecVirtual
	for c := range sums {
		sums[c] = zero()
	}
	Label("loop")
	weight := squared(q, block)
	VMINPS(weight, reach, weight)
	VSUBPS(weight, reach, weight)
	VMULPS(weight, weight, weight)
	VADDPS(weight, total, total)
	for c := range sums {
		VFMADD231PS(Mem{Base: block, Disp: 32 * c}, weight, sums[c])
	}
	next("loop", block, count)
	for c := range sums {
		VMOVSS(fold(sums[c], VADDPS), Mem{Base: out, Disp: 4 * c})
	}
	Store(fold(total, VADDPS), ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// farthest lowers each point's gap to its squared distance from the query, and returns the greatest key.
// Its blocks have four channels: position and gap.
func farthest() {
	TEXT("farthestAVX2", NOSPLIT, "func(query *[3]float32, blocks *[4][8]float32, count int, mask uint32) uint32")
	Pragma("noescape")
	block, count := load("blocks"), load("count")
	q, mask, best := channels(load("query"), 3), spread("mask"), zero()
	column, step := lanes()
	Label("loop")
	gap, kept := squared(q, block), Mem{Base: block, Disp: 96}
	VMINPS(kept, gap, gap)
	VMOVUPS(gap, kept)
	VPANDN(gap, mask, gap)
	VPOR(gap, column, gap)
	VPMAXUD(gap, best, best)
	VPADDD(step, column, column)
	ADDQ(U32(128), block)
	DECQ(count)
	JNZ(LabelRef("loop"))
	most := GP32()
	VMOVD(fold(best, VPMAXUD), most)
	Store(most, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
