package group_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/group"
)

func TestProcrustesRecoversEachFamily(t *testing.T) {
	far, turn := group.Shift(1e6, -2e6), group.Rotation(2.5)
	tilt := group.Transform{Linear: [3][3]float64{{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}}
	for _, c := range []struct {
		family group.Family
		dim    int
		want   group.Transform
	}{
		{group.Translation, 3, far},
		{group.Rigid, 2, far.Mul(turn)},
		{group.Rigid, 3, turn.Mul(tilt).Mul(group.Planar(1, 0, 0, 0, -1, 0))},
		{group.Similarity, 3, far.Mul(turn).Mul(tilt).Mul(group.Scale(7, 3))},
		{group.Affine, 2, group.Planar(2, 1, 5, -1, 0.5, 3)},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var pairs group.Procrustes
		var p, q [3]float64
		for range 20 {
			for d := range c.dim {
				p[d] = 1e5 + random.NormFloat64()
			}
			q = c.want.Apply(p)
			pairs.Add(p[:c.dim], q[:c.dim])
		}
		pairs.Add([]float64{0, math.NaN()}, []float64{0, 0})
		got := pairs.Fit(c.family, c.dim, c.want.Det() < 0).Apply(p)
		if pairs.Len() != 20 || floats.Distance(got[:], q[:], 2) > 1e-4 {
			t.Errorf("%s in %d-D: %d pairs take a point to %v, not %v", c.family, c.dim, pairs.Len(), got, q)
		}
	}
}
