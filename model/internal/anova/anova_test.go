package anova

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFIsThatOfAOneWayAnalysis(t *testing.T) {
	// Between the groups the squares sum to 54, and within them to 6. Of the 1,680 ways to group nine items, 6 part them so well.
	d := Design{Groups: []int{0, 0, 0, 1, 1, 1, 2, 2, 2}, Permutations: 20000}
	got, err := d.Run(t.Context(), []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, 1)
	if err != nil || math.Abs(got.F-27) > 1e-9 || math.Abs(got.RSquared-0.9) > 1e-9 || math.Abs(got.P-6.0/1680) > 0.0015 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestChanceAloneIsSeldomSignificant(t *testing.T) {
	const trials, n, width = 300, 12, 6
	random := rand.New(rand.NewPCG(1, 2))
	var plain, adjusted, anywhere int
	for trial := range trials {
		// The groups differ in size, and in shape only through it.
		d, data := Design{Permutations: 99, Seed: uint64(trial)}, make([]float64, n*width)
		var sizes []float64
		for i := range n {
			d.Groups, sizes = append(d.Groups, i%2), append(sizes, 3*float64(i%2)+random.NormFloat64())
			for k := range width {
				data[i*width+k] = sizes[i] + random.NormFloat64()
			}
		}
		if got, _ := d.Run(t.Context(), slices.Clone(data), 2); got.P <= 0.05 {
			plain++
		}
		d.Covariate = sizes
		got, _ := d.Run(t.Context(), data, 2)
		if got.P <= 0.05 {
			adjusted++
		}
		if slices.Min(got.PointP) <= 0.05 {
			anywhere++
		}
	}
	if plain < 0.9*trials || adjusted < 0.02*trials || adjusted > 0.09*trials || anywhere > 0.09*trials {
		t.Errorf("of %d, %d differ; beyond size %d do, and %d at some point", trials, plain, adjusted, anywhere)
	}
}
