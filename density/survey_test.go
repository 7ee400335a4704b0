package density

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/congeal/congeal/group"
)

// A crowd is one way for many transforms to be spread.
type crowd struct {
	name    string
	options Options
	draw    func(r *rand.Rand, i, n int) group.Transform
}

func blob(r *rand.Rand, spread float64) group.Transform { return scatter(r, 1, spread)[0] }

var crowds = []crowd{
	{"one blob", Options{}, func(r *rand.Rand, _, _ int) group.Transform { return blob(r, 0.1) }},
	{"with shifts", Options{Shift: true}, func(r *rand.Rand, _, _ int) group.Transform { return blob(r, 0.1) }},
	{"Euclidean", Options{Kernel: Euclidean}, func(r *rand.Rand, _, _ int) group.Transform { return blob(r, 0.1) }},
	{"narrow kernels", Options{Bandwidth: 0.003}, func(r *rand.Rand, _, _ int) group.Transform { return blob(r, 0.1) }},
	{"wide kernels", Options{Bandwidth: 0.3}, func(r *rand.Rand, _, _ int) group.Transform { return blob(r, 0.1) }},
	{"heavy tails", Options{Shift: true}, func(r *rand.Rand, _, _ int) group.Transform { return blob(r, 0.02/math.Sqrt(0.002+r.Float64())) }},
	{"any turn", Options{}, func(r *rand.Rand, _, _ int) group.Transform {
		return group.Rotation(7 * r.Float64()).Mul(blob(r, 0.05))
	}},
	{"a drifting movie", Options{Family: group.Rigid, Shift: true}, func(r *rand.Rand, i, n int) group.Transform {
		t := float64(i) / float64(n)
		return group.Shift(40*t+0.3*r.NormFloat64(), 9*math.Sin(9*t)+0.3*r.NormFloat64()).Mul(group.Rotation(0.002 * r.NormFloat64()))
	}},
	{"whole pixels", Options{Family: group.Translation}, func(r *rand.Rand, _, _ int) group.Transform {
		return group.Shift(math.Round(2*r.NormFloat64()), math.Round(2*r.NormFloat64()))
	}},
}

func (c crowd) of(n int) []group.Transform {
	r, transforms := seeded(8), make([]group.Transform, n)
	for i := range transforms {
		transforms[i] = c.draw(r, i, n)
	}
	return transforms
}

// surveyErrors compares some leave-one-out log densities with those from all kernels, in nats.
func surveyErrors(e *Estimate, count int) (rms, worst float64) {
	exact := *e
	exact.tree = nil
	for _, row := range spread(len(e.transforms), count) {
		miss := math.Abs(e.logDensity(e.transforms[row], row) - exact.logDensity(e.transforms[row], row))
		rms, worst = rms+miss*miss/float64(count), max(worst, miss)
	}
	return math.Sqrt(rms), worst
}

func TestSurveysAreNearTheWholeSum(t *testing.T) {
	for _, c := range crowds {
		// Bandwidths from a few of them, narrowed as for more, save most of the time.
		transforms, o := c.of(6000), c.options
		o.MaxSamples = 300
		linear, shift := fit(t, transforms, o).Bandwidths()
		o.MaxSamples, o.Bandwidth, o.ShiftBandwidth = 0, 0.7*linear, 0.7*shift
		e := fit(t, transforms, o)
		e.tree = e.newTree() // whether or not it pays at this size
		rms, worst := surveyErrors(e, 100)
		t.Logf("%s: %.3f nats, at worst %.3f", c.name, rms, worst)
		if !(rms < SampledError && worst < 0.2) {
			t.Errorf("%s: off by %.3f nats, and at worst by %.3f", c.name, rms, worst)
		}
	}
}

func TestASurveyIgnoresAChangeOfModel(t *testing.T) {
	before, model := crowds[1].of(4500), group.Planar(2, 0.7, 5, -0.3, 0.6, 1)
	after := make([]group.Transform, len(before))
	for i, m := range before {
		after[i] = m.Mul(model)
	}
	o := Options{Bandwidth: 0.05, Shift: true, ShiftBandwidth: 0.5}
	a, b := fit(t, before, o), fit(t, after, o)
	a.tree, b.tree = a.newTree(), b.newTree()
	for i := range 50 {
		near(t, "the log density", b.LogDensity(after[i]), a.LogDensity(before[i]), 1e-6)
	}
}

func TestSamplingLeavesTheBandwidthAsItWas(t *testing.T) {
	if testing.Short() {
		t.Skip("sums millions of kernels")
	}
	movie := crowds[7]
	transforms, quick := movie.of(9000), movie.options
	e := fit(t, transforms, quick)
	quick.Exact = true
	exact := fit(t, transforms, quick)
	_, sampled := e.Bandwidths()
	if _, whole := exact.Bandwidths(); !e.Sampled() || exact.Sampled() || math.Abs(sampled/whole-1) > 0.02 {
		t.Errorf("the bandwidth is %v, and from all kernels %v", sampled, whole)
	}
}

// BenchmarkSurvey gives the time of a whole leave-one-out estimate, and its error.
func BenchmarkSurvey(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for _, c := range crowds {
			b.Run(fmt.Sprint(c.name, " ", n), func(b *testing.B) {
				transforms := c.of(n)
				for b.Loop() {
					leaveOneOut(b, transforms, c.options)
				}
				rms, worst := surveyErrors(fit(b, transforms, c.options), 200)
				b.ReportMetric(rms, "rms-nats")
				b.ReportMetric(worst, "worst-nats")
			})
		}
	}
}
