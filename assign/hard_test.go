package assign

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// hardPairs are sets of n points on which an auction's prices have far to go, or little to go by.
var hardPairs = map[string]func(r *rand.Rand, n int) (a, b []float64, dim int){
	"sheets": func(_ *rand.Rand, n int) (a, b []float64, dim int) { return saddle(n), ripple(n), 3 },
	"ties": func(r *rand.Rand, n int) (a, b []float64, dim int) {
		const rows = 40
		for _, i := range r.Perm(n) {
			j := r.IntN(n)
			a, b = append(a, float64(i/rows), float64(i%rows)), append(b, float64(j/rows), float64(j%rows))
		}
		return a, b, 2
	},
	"clusters": func(r *rand.Rand, n int) (a, b []float64, dim int) {
		blobs := func() []float64 {
			centres, points := draw(r, "gaussian", 5, 3), draw(r, "gaussian", n, 3)
			for i := range n {
				for d, c := range centres[3*r.IntN(5):][:3] {
					points[3*i+d] += 30 * c
				}
			}
			return points
		}
		return blobs(), blobs(), 3
	},
}

func TestMatchProvesHardProblems(t *testing.T) {
	for name, pair := range hardPairs {
		for _, n := range []int{257, 803} {
			a, b, dim := pair(rand.New(rand.NewPCG(uint64(n), 0)), n)
			found, err := Match(t.Context(), a, b, dim)
			if err != nil || found.Gap > provenGap*found.Cost {
				t.Fatalf("%s: gap %g in %g, error %v", name, found.Gap, found.Cost, err)
			}
			verify(t, found, a, b, dim)
		}
	}
}

// A far point, such as a scanner writes for "no return", must not change how the others pair.
func TestFarPointsLeaveTheOthersOptimal(t *testing.T) {
	const n, dim = 60, 2
	for k, far := range []float64{1e4, 1e8, 1e12, 1e16, 1e20, -3.4e38, 1e100} {
		for _, unit := range []float64{1, 1e-12} {
			r := rand.New(rand.NewPCG(uint64(k), 1))
			scaled := func(count int) []float64 {
				return reordered(draw(r, "gaussian", count, dim), problem{a: view{order: make([]int32, count)}}.anyPartners(), make([]float64, dim), unit)
			}
			a, b, more := scaled(n), scaled(n), scaled(n+9)
			stray, other, edge := []float64{far, 0}, []float64{far, far / 3}, []float64{math.Copysign(9*unit, far), 0}
			for name, c := range map[string]struct{ a, b, restB []float64 }{
				"in both":             {stray, stray, b},
				"several in both":     {slices.Concat(stray, other, stray), slices.Concat(other, stray, stray), b},
				"two that differ":     {stray, other, b},
				"left over":           {nil, stray, b},
				"in both, some spare": {stray, stray, more},
				"in the first alone":  {stray, edge, b},
				"in the second alone": {edge, stray, b},
			} {
				t.Run(fmt.Sprint(name, " ", far, " ", unit), func(t *testing.T) {
					second := slices.Concat(c.restB, c.b)
					found, err := Match(t.Context(), slices.Concat(a, c.a), second, dim)
					if err != nil {
						t.Fatal(err)
					}
					cost := 0.0
					for _, pair := range found.Pairs[:n] {
						cost += squaredDistance(a[pair.A*dim:][:dim], second[pair.B*dim:])
					}
					if best := hungarian(a, c.restB, dim); math.Abs(cost/best-1) > 1e-9 || found.Gap > provenGap*found.Cost {
						t.Errorf("the near points cost %g, at best %g; the gap is %g in %g", cost, best, found.Gap, found.Cost)
					}
				})
			}
		}
	}
}

// BenchmarkMatchHard takes turns among several draws, which differ much in their effort.
func BenchmarkMatchHard(b *testing.B) {
	for name, pair := range hardPairs {
		b.Run(name, func(b *testing.B) {
			for seed := uint64(0); b.Loop(); seed++ {
				first, second, dim := pair(rand.New(rand.NewPCG(seed%8, 0)), 2000)
				if _, err := Match(b.Context(), first, second, dim); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
