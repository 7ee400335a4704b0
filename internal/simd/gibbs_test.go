package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestGibbsSumMatchesTheFormula(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	normal := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(2 * r.NormFloat64())
		}
		return values
	}
	for dim := 1; dim <= 7; dim++ {
		tiles, point, visit := normal(5*GibbsTile*(dim+1)), normal(dim), []int32{0, 3, 4}
		tiles[7] = float32(math.Inf(-1)) // as padding is
		want := 0.0
		for _, tile := range visit {
			for k := range GibbsTile {
				rows := tiles[int(tile)*GibbsTile*(dim+1)+k:]
				power := 3 + float64(rows[0])
				for d, x := range point {
					power -= math.Pow(float64(x-rows[(d+1)*GibbsTile]), 2)
				}
				want += math.Exp2(power)
			}
		}
		for _, got := range []float32{GibbsSum(tiles, visit, point, 3), gibbsSumGo(tiles, visit, point, 3)} {
			if math.Abs(float64(got)/want-1) > 1e-5 {
				t.Errorf("%d-D: got %v, want %v", dim, got, want)
			}
		}
	}
}
