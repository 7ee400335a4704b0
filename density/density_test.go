package density

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/congeal/congeal/group"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func scatter(random *rand.Rand, n int, spread float64) []group.Transform {
	transforms := make([]group.Transform, n)
	for i := range transforms {
		draw := func() float64 { return spread * random.NormFloat64() }
		transforms[i] = group.Shift(10*draw(), 10*draw()).Mul(group.Mat2{{draw(), draw()}, {draw(), draw()}}.Exp().Transform())
	}
	return transforms
}

func fit(t testing.TB, transforms []group.Transform, o Options) *Estimate {
	t.Helper()
	e, err := Fit(context.Background(), transforms, o, nil)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func leaveOneOut(t testing.TB, transforms []group.Transform, o Options) []float64 {
	t.Helper()
	values, err := fit(t, transforms, o).LeaveOneOut(context.Background(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

func TestNormaliserMatchesReferenceValues(t *testing.T) {
	for s, want := range map[float64]float64{0.05: 2.46843e-4, 0.1: 3.95445e-3, 0.2: 6.35945e-2, 0.5: 2.58264, 1: 49.6778} {
		near(t, fmt.Sprint("relative normaliser at ", s), normaliser(s)/want, 1, 3e-6)
	}
	near(t, "the flat limit", normaliser(MinBandwidth)/math.Pow(2*math.Pi*MinBandwidth*MinBandwidth, 2), 1, 1e-8)
}

func TestDistanceBreaksTheTriangleInequality(t *testing.T) {
	i, b, c := group.Identity().Mat2(), group.Mat2{{1, 2}, {0, 1}}, group.Mat2{{-1, 2}, {-1, 1}}
	near(t, "d(I, C)", Distance(i, c), 4.156, 1e-3)
	if detour := Distance(i, b) + Distance(b.Inverse(), c.Inverse()); detour > 3.001 {
		t.Errorf("the detour is %v long", detour)
	}
}

func TestLogDensityMatchesTheDefinition(t *testing.T) {
	const s, shift = 0.3, 2.0
	random, centre := seeded(1), [2]float64{5, -3}
	samples := scatter(random, 30, 0.4)
	e := fit(t, samples, Options{Bandwidth: s, Shift: true, ShiftBandwidth: shift, Centre: centre})
	for _, at := range scatter(random, 50, 0.4) {
		var sum float64
		for _, sample := range samples {
			d := Distance(sample.Mat2(), at.Mat2())
			x, y := sample.Mul(at.Inverse()).ApplyXY(centre[0], centre[1])
			moved := math.Hypot(x-centre[0], y-centre[1])
			sum += math.Exp(-d*d/(2*s*s) - moved*moved/(2*shift*shift))
		}
		near(t, "log density", e.LogDensity(at), math.Log(sum/30/(normaliser(s)*2*math.Pi*shift*shift*math.Exp(s*s))), 1e-7)
	}
}

func TestOnlyTheEquivariantKernelIgnoresAChangeOfModel(t *testing.T) {
	for seed := range uint64(20) {
		random := seeded(seed)
		before, model := scatter(random, 25, 0.3), scatter(random, 1, 1)[0]
		after := slices.Clone(before)
		for i := range after {
			after[i] = after[i].Mul(model)
		}
		for _, o := range []Options{{}, {Shift: true, Centre: [2]float64{9, 4}}, {Kernel: Euclidean}} {
			a, b := leaveOneOut(t, before, o), leaveOneOut(t, after, o)
			same := slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) < 1e-6 })
			if same == (o.Kernel == Euclidean) {
				t.Errorf("seed %d, %+v: unchanged is %v", seed, o, same)
			}
		}
	}
}

// integrate returns the integral of f(M) times the density against the Haar
// measure, by Monte Carlo over the entries of T = M⁻¹ near the identity.
func integrate(e *Estimate, f func(group.Transform) float64) float64 {
	const draws, width = 300_000, 0.5
	random, dimensions, power := seeded(2), 4, 2.0
	if e.options.Shift {
		dimensions, power = 6, 3
	}
	var sum float64
	for range draws {
		v, logProposal := [6]float64{1, 0, 0, 1}, 0.0
		for i := range dimensions {
			z := random.NormFloat64()
			v[i] += width * z
			logProposal -= z*z/2 + math.Log(2*math.Pi*width*width)/2
		}
		if inverse := group.Planar(v[0], v[1], v[4], v[2], v[3], v[5]); inverse.Det() > 0 {
			m := inverse.Inverse()
			sum += f(m) * math.Exp(e.LogDensity(m)-logProposal) / math.Pow(inverse.Det(), power)
		}
	}
	return sum / draws
}

func TestDensityIntegratesToOneAndSamplesFollowIt(t *testing.T) {
	samples := []group.Transform{group.Planar(1.1, 0.1, 0.1, -0.1, 0.95, 0)}
	statistic := func(m group.Transform) float64 { return math.Log(m.Det()) + m.Linear[0][1] }
	for _, kernel := range []Kernel{Equivariant, Euclidean} {
		for _, shift := range []bool{false, true} {
			e := fit(t, samples, Options{Kernel: kernel, Bandwidth: 0.22, Shift: shift, ShiftBandwidth: 0.3})
			what := fmt.Sprintf("%s, shift %v: ", kernel, shift)
			near(t, what+"integral", integrate(e, func(group.Transform) float64 { return 1 }), 1, 0.025)
			random, mean := seeded(3), 0.0
			for range 50_000 {
				mean += statistic(e.Sample(random)) / 50_000
			}
			near(t, what+"sample mean", mean, integrate(e, statistic), 0.025)
		}
	}
}

// The mean squared distance under a kernel is s² d ln C / d ln s, which ties
// the sampler to the normaliser even where the group's curvature matters.
func TestWideKernelsAgreeWithTheirNormalisers(t *testing.T) {
	identity := group.Identity()
	for _, family := range []group.Family{group.Rigid, group.Similarity, group.Affine} {
		for _, o := range []Options{{Bandwidth: 0.5}, {Bandwidth: 2}, {Bandwidth: 1, Shift: true, ShiftBandwidth: 1}} {
			o.Family = family
			e, random, mean := fit(t, []group.Transform{identity}, o), seeded(4), 0.0
			for range 20_000 {
				mean += math.Pow(Distance(e.Sample(random).Mat2(), identity.Mat2())/o.Bandwidth, 2) / 20_000
			}
			near(t, fmt.Sprintf("%+v: ratio", o), mean/e.options.effectiveDimension(), 1, 0.03)
		}
	}
}

func TestCrossValidationFindsTheBestBandwidth(t *testing.T) {
	samples := scatter(seeded(5), 80, 0.4)
	score := func(o Options) (mean float64) {
		for _, v := range leaveOneOut(t, samples, o) {
			mean += v / 80
		}
		return mean
	}
	for _, o := range []Options{{}, {Kernel: Euclidean}, {Shift: true}} {
		chosen := score(o)
		for o.Bandwidth = 0.05; o.Bandwidth < 2; o.Bandwidth *= 1.1 {
			if other := score(o); other > chosen+1e-3 {
				t.Errorf("%+v scores %v, above the chosen %v", o, other, chosen)
			}
		}
	}
}

func TestAnOddPoseStandsOutInEveryFamily(t *testing.T) {
	for name, c := range map[string]struct {
		family group.Family
		make   func(v float64) group.Transform
	}{
		"shifts":           {group.Translation, func(v float64) group.Transform { return group.Shift(v, 0) }},
		"shifts as affine": {group.Affine, func(v float64) group.Transform { return group.Shift(v, 0) }},
		"whole pixels":     {group.Translation, func(v float64) group.Transform { return group.Shift(math.Round(v), 0) }},
		"turns":            {group.Rigid, func(v float64) group.Transform { return group.Rotation(v / 50) }},
		"zooms":            {group.Similarity, func(v float64) group.Transform { return group.Scale(math.Exp(v/50), 2) }},
	} {
		random, transforms := seeded(6), make([]group.Transform, 1000)
		for i := range transforms {
			transforms[i] = c.make(random.NormFloat64())
		}
		transforms[123] = c.make(12)
		values := leaveOneOut(t, transforms, Options{Family: c.family, Shift: true, MaxSamples: 128})
		if lowest := slices.Min(values); lowest != values[123] || math.IsInf(lowest, 0) {
			t.Errorf("%s: the odd pose has %v, the lowest %v", name, values[123], lowest)
		}
	}
}

func TestIdenticalTransformsHaveAFiniteDensity(t *testing.T) {
	values := leaveOneOut(t, slices.Repeat([]group.Transform{group.Rotation(1)}, 5), Options{Shift: true})
	if math.IsInf(values[0], 0) || slices.Min(values) != slices.Max(values) {
		t.Errorf("got %v", values)
	}
}

func TestAMatrixOutsideTheGroupIsNamed(t *testing.T) {
	for reason, bad := range map[string]group.Transform{
		"is a reflection": group.Planar(1, 0, 0, 0, -1, 0),
		"is singular":     group.Planar(0.1, 0.3, 0, 0.7, 2.1, 0),
		"has an entry that is huge or not a number": group.Shift(math.NaN()),
	} {
		_, err := Fit(context.Background(), []group.Transform{group.Identity(), bad}, Options{}, nil)
		if row := new(RowError); !errors.As(err, &row) || *row != (RowError{1, reason}) {
			t.Errorf("got %v, want row 1 %s", err, reason)
		}
	}
}

func BenchmarkLeaveOneOut(b *testing.B) {
	for _, n := range []int{1000, 100_000} {
		transforms := scatter(seeded(7), n, 0.05)
		b.Run(fmt.Sprintf("%d transforms, 128 samples", n), func(b *testing.B) {
			for b.Loop() {
				leaveOneOut(b, transforms, Options{Shift: true, MaxSamples: 128})
			}
		})
	}
}
