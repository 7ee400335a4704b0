package group_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
)

var families = []group.Family{group.Translation, group.Rigid, group.Similarity, group.Affine}

func randomTwist(random *rand.Rand, family group.Family, spread float64) (v group.Twist) {
	for k := range family.Freedom() {
		v[k] = spread * random.NormFloat64()
	}
	v[0], v[1] = 20*v[0], 20*v[1]
	return v
}

// homogeneous returns t as a 4 x 4 matrix.
func homogeneous(t group.Transform) *mat.Dense {
	m := mat.NewDense(4, 4, nil)
	for i, row := range t.Linear {
		m.SetRow(i, []float64{row[0], row[1], row[2], t.Shift[i]})
	}
	m.Set(3, 3, 1)
	return m
}

func same(t *testing.T, what string, got group.Transform, want mat.Matrix) {
	t.Helper()
	if !mat.EqualApprox(homogeneous(got), want, 1e-7) {
		t.Fatalf("%s: got %v, want\n%v", what, got, mat.Formatted(want))
	}
}

func TestTransformsActAsTheirMatrices(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 100 {
		a, b := synth.AnyPose(random, trial%2 == 0), randomTwist(random, group.Affine, 0.4).Exp()
		var want mat.Dense
		want.Mul(homogeneous(a), homogeneous(b))
		same(t, "product", a.Mul(b), &want)
		if got := a.Mul(b).Det(); math.Abs(got/mat.Det(&want)-1) > 1e-9 {
			t.Fatalf("determinant %v, want %v", got, mat.Det(&want))
		}
		if err := want.Inverse(&want); err != nil {
			t.Fatal(err)
		}
		same(t, "inverse", a.Mul(b).Inverse(), &want)
	}
}

func TestEveryFamilyObeysTheLaws(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, family := range families {
		for range 200 {
			v := randomTwist(random, family, 0.5)
			var want mat.Dense
			want.Exp(mat.NewDense(4, 4, []float64{v[3] + v[4], v[5] - v[2], 0, v[0], v[5] + v[2], v[3] - v[4], 0, v[1], 15: 0}))
			same(t, "exponential", v.Exp(), &want)
			if log, ok := v.Exp().Log(); !ok || !floats.EqualApprox(log[:], v[:], 1e-7) {
				t.Fatalf("the log of the exponential of %v is %v", v, log)
			}
			product := v.Exp().Mul(randomTwist(random, family, 0.5).Exp().Inverse())
			same(t, "closure", family.Nearest(product, 7, -3), homogeneous(product))

			const h = 1e-6
			x, y := v.Times(h).Exp().ApplyXY(3, 5)
			if dx, dy := v.Velocity(3, 5); math.Hypot((x-3)/h-dx, (y-5)/h-dy) > 1e-3 {
				t.Fatalf("the velocity of %v is not its derivative", v)
			}
		}
	}
}

func TestOnlySomeMatricesHaveALogarithm(t *testing.T) {
	for m, want := range map[group.Mat2]bool{
		{{1, 2}, {0, 1}}: true, {{-2, 0}, {0, -2}}: true, {{-1, 0}, {0, -2}}: false, {{1, 0}, {0, -1}}: false, {}: false,
	} {
		log, ok := m.Log()
		if ok != want {
			t.Errorf("%v has a logarithm: %v", m, ok)
		} else if ok {
			same(t, "round trip", log.Exp().Transform(), homogeneous(m.Transform()))
		}
	}
}

func TestGaugeCentresTheLogarithms(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, family := range families {
		common, transforms := randomTwist(random, family, 0.6).Exp(), make([]group.Transform, 30)
		for i := range transforms {
			transforms[i] = randomTwist(random, family, 0.15).Exp().Mul(common)
		}
		gauge, sum := group.Gauge(transforms, 10, 10), make([]float64, 6)
		for _, m := range transforms {
			log, _ := m.Mul(gauge).Log()
			floats.Add(sum, log[:])
		}
		if floats.Norm(sum, 2) > 1e-6 {
			t.Errorf("%s: the logarithms sum to %v", family, sum)
		}
	}
}

func TestAnUpsideDownItemTiltsNoOther(t *testing.T) {
	transforms := []group.Transform{group.Identity(), group.Identity(), group.Rotation(3).About(10, 10), group.Identity()}
	same(t, "gauge", group.Gauge(transforms, 10, 10), homogeneous(group.Identity()))
}

func TestBestRotationRecoversATurnOrAMirror(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for trial := range 100 {
		dim, mirror := 2+trial%2, trial%4 > 1
		want := group.Rotation(7 * random.Float64())
		if dim == 3 {
			pose := synth.AnyPose(random, false)
			want = group.Transform{Linear: pose.Linear}.Mul(group.Scale(1/math.Cbrt(pose.Det()), 3))
		}
		if mirror {
			want = want.Mul(group.Planar(-1, 0, 0, 0, 1, 0))
		}
		var cross [3][3]float64
		for range 10 {
			p := [3]float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64() * float64(dim-2)}
			for k := range 9 {
				cross[k/3][k%3] += want.Apply(p)[k/3] * p[k%3]
			}
		}
		same(t, "best rotation", group.BestRotation(cross, dim, mirror), homogeneous(want))
		if group.BestRotation(cross, dim, false).Det() < 0 {
			t.Fatal("a reflection was returned unasked")
		}
	}
}

func ExampleGauge() {
	shifts := []group.Transform{group.Shift(1, 0), group.Shift(5, 2)}
	gauge := group.Gauge(shifts, 0, 0)
	for _, m := range shifts {
		fmt.Println(m.Mul(gauge).ApplyXY(0, 0))
	}
	// Output:
	// -2 -1
	// 2 1
}
