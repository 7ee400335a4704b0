package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func normals(r *rand.Rand, count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return values
}

func TestBidKernelsEqualTheirTwinsToTheBit(t *testing.T) {
	const leaves, mask = 9, 31
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		dim, floor := 1+r.IntN(7), r.NormFloat64()-1
		a, points, prices := normals(r, dim), normals(r, leaves*LeafSize*dim), normals(r, leaves*LeafSize)
		chosen := []int32{8, 0, 3, 4}[:1+r.IntN(4)]

		var ranked, wantRanked [3 * Lanes]float64
		ScanLeaves(&ranked, chosen, points, prices, a, floor, mask)
		scanLeavesGo(&wantRanked, chosen, points, prices, a, floor, mask)
		var list, wantList Shortlist
		first, third := ListRanked(&list, &ranked, points, a, mask)
		wantFirst, wantThird := listRankedGo(&wantList, &ranked, points, a, mask)
		if ranked != wantRanked || list != wantList || first != wantFirst || third != wantThird {
			t.Fatalf("seed %d: scans differ:\n%v\n%v", seed, list, wantList)
		}

		place, second := BestTwo(&list, prices, floor)
		if wantPlace, wantSecond := bestTwoGo(&list, prices, floor); place != wantPlace || second != wantSecond {
			t.Fatalf("seed %d: best two are %d, %v, not %d, %v", seed, place, second, wantPlace, wantSecond)
		}
		if got, want := LowestOffset(points, prices, a, floor), lowestOffsetGo(points, prices, a, floor); got != want {
			t.Fatalf("seed %d: lowest offset is %v, not %v", seed, got, want)
		}

		nodes, got, want := normals(r, leaves*Fan*(1+3*dim)), make([]int32, 4*Fan), make([]int32, 4*Fan)
		got = got[:FilterNodes(got, chosen, nodes, a, float64(dim))]
		if want = want[:filterNodesGo(want, chosen, nodes, a, float64(dim))]; !slices.Equal(got, want) {
			t.Fatalf("seed %d: nodes %v pass, not %v", seed, got, want)
		}
	}
}
