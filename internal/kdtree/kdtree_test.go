package kdtree

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		dim, n := 1+trial%5, 1+random.IntN(300)
		data := make([]float64, (n+1)*dim)
		for i := range data {
			data[i] = float64(random.IntN(3 + trial)) // full of ties
		}
		q, all := data[n*dim:], make([]Neighbour, n)
		for i := range all {
			all[i].Index = i
			for d, v := range q {
				all[i].Squared += (v - data[i*dim+d]) * (v - data[i*dim+d])
			}
		}
		slices.SortStableFunc(all, func(a, b Neighbour) int { return cmp.Compare(a.Squared, b.Squared) })
		tree := New(data[:n*dim], dim)
		if got := tree.KNearest(make([]Neighbour, 7), q); !slices.Equal(got, all[:min(7, n)]) || tree.Nearest(q) != all[0] {
			t.Fatalf("trial %d: got %v, want %v", trial, got, all[:min(7, n)])
		}
	}
	if got := New(nil, 2).Nearest([]float64{0, 0}); got.Index != -1 {
		t.Errorf("an empty tree gave %v", got)
	}
}
