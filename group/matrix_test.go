package group_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/group"
)

// eachFamily gives a test a source of random velocities for every family of the plane and of space.
func eachFamily(t *testing.T, test func(t *testing.T, family group.Family, centre []float64, draw func() group.Matrix)) {
	for _, centre := range [][]float64{{0.3, -0.2}, {0.3, -0.2, 0.1}} {
		for _, family := range []group.Family{group.Translation, group.Rigid, group.Similarity, group.Affine, group.Homography} {
			generators, random := family.Generators(len(centre)), rand.New(rand.NewPCG(1, 2))
			if generators == nil {
				continue
			}
			t.Run(string(family), func(t *testing.T) {
				for range 20 {
					test(t, family, centre, func() (v group.Matrix) {
						for _, g := range generators {
							v.AddScaled(0.6*random.Float64()-0.3, &g)
						}
						return v
					})
				}
			})
		}
	}
}

func apart(p, q [3]float64) float64 {
	return math.Abs(p[0]-q[0]) + math.Abs(p[1]-q[1]) + math.Abs(p[2]-q[2])
}

func TestEveryFamilyKeepsTheGroupLaws(t *testing.T) {
	eachFamily(t, func(t *testing.T, family group.Family, centre []float64, draw func() group.Matrix) {
		var p [3]float64
		copy(p[:], centre)
		v := draw()
		a, b := v.Exp(), draw().Exp()
		var exp mat.Dense
		exp.Exp(mat.NewDense(4, 4, append(append(append(v[0][:], v[1][:]...), v[2][:]...), v[3][:]...)))
		var q mat.VecDense
		q.MulVec(&exp, mat.NewVecDense(4, append(p[:], 1)))
		q.ScaleVec(1/q.AtVec(3), &q)
		log, ok := a.Velocity()
		log.AddScaled(-1, &v)
		near := [3]float64{p[0] + 1e-6, p[1] - 1e-6, p[2]}
		for law, miss := range map[string]float64{
			"exp":     apart(a.Apply(p), [3]float64(q.RawVector().Data)),
			"log":     math.Sqrt(log.Dot(&log)),
			"product": apart(a.Mul(b).Apply(p), a.Apply(b.Apply(p))),
			"inverse": apart(a.Inverse().Apply(a.Apply(p)), p),
			"tangent": apart(a.Tangent(p).Apply(near), a.Apply(near)),
			"closure": apart(family.Nearest(a.Mul(b), centre...).Apply([3]float64{}), a.Mul(b).Apply([3]float64{})),
		} {
			if !ok || !(miss < 1e-9) || a.Mul(b).Inverse().IsPlanar() != (len(centre) == 2) {
				t.Fatalf("%s is off by %g in %d dimensions", law, miss, len(centre))
			}
		}
	})
}

func TestTheGaugeCentresEveryFamily(t *testing.T) {
	eachFamily(t, func(t *testing.T, _ group.Family, centre []float64, draw func() group.Matrix) {
		transforms := []group.Transform{draw().Exp(), draw().Exp(), draw().Exp()}
		gauge, sum := group.Gauge(transforms, centre...), group.Matrix{}
		for _, m := range transforms {
			log, _ := m.Mul(gauge).Velocity()
			sum.AddScaled(1, &log)
		}
		if sum.Dot(&sum) > 1e-12 {
			t.Fatalf("the logarithms sum to %v", sum)
		}
	})
}
