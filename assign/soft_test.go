package assign

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// densePlan is Sinkhorn's iteration as in the textbook, on the whole matrix.
func densePlan(a, b []float64, dim int, epsilon float64) [][]float64 {
	n, m := len(a)/dim, len(b)/dim
	plan := make([][]float64, n)
	for i := range plan {
		for j := range m {
			plan[i] = append(plan[i], math.Exp(-squaredDistance(a[i*dim:][:dim], b[j*dim:])/epsilon))
		}
	}
	for range 2000 {
		columns := make([]float64, m)
		for _, row := range plan {
			floats.Scale(1/floats.Sum(row)/float64(n), row)
			floats.AddScaled(columns, float64(m), row)
		}
		for _, row := range plan {
			floats.Div(row, columns)
		}
	}
	return plan
}

func TestSinkhornGivesTheTextbookPlan(t *testing.T) {
	for _, sizes := range [][2]int{{70, 70}, {33, 150}, {90, 5}, {1, 40}} {
		a, b := saddle(sizes[0]), ripple(sizes[1])
		floats.AddConst(0.3, b)
		plan, err := new(Sinkhorn).Solve(t.Context(), a, b, 3, SinkhornOptions{Epsilon: 0.03, Tolerance: 1e-5})
		if err != nil {
			t.Fatal(err)
		}
		apart := 0.0
		for i, row := range densePlan(a, b, 3, 0.03) {
			apart += floats.Distance(row, plan.Row(i), 1)
		}
		if !(apart < 3e-4 && plan.Error <= 1e-5) {
			t.Errorf("%v: the plans differ by %g, with an error of %g", sizes, apart, plan.Error)
		}
	}
}

// costOf checks that no partner is repeated.
func costOf(t *testing.T, partners []int32, err error, a, b []float64, dim int) (cost float64) {
	t.Helper()
	if err != nil || len(slices.Compact(slices.Sorted(slices.Values(partners)))) != len(a)/dim {
		t.Fatalf("got %v, %v", partners, err)
	}
	for i, j := range partners {
		cost += squaredDistance(a[i*dim:][:dim], b[int(j)*dim:])
	}
	return cost
}

func hardenedSinkhorn(ctx context.Context, a, b []float64, dim int) ([]int32, error) {
	plan, err := new(Sinkhorn).Solve(ctx, a, b, dim, SinkhornOptions{})
	if err != nil {
		return nil, err
	}
	return plan.Harden(ctx)
}

var softSolvers = map[string]func(context.Context, []float64, []float64, int) ([]int32, error){
	"sinkhorn": hardenedSinkhorn,
	"smo":      func(ctx context.Context, a, b []float64, dim int) ([]int32, error) { return SMO(ctx, a, b, dim, nil) },
}

// Which local optimum a solver ends in turns on rounding, which fused multiply-adds change. So the
// mean over the draws is held tightly, and each draw only loosely.
func TestSoftSolversHardenNearTheOptimum(t *testing.T) {
	sizes := [][2]int{{1, 2}, {2, 1}, {40, 2}, {45, 4}}
	if testing.Short() {
		sizes = [][2]int{{1, 2}, {2, 1}, {16, 2}, {20, 4}}
	}
	for name, solve := range softSolvers {
		var excesses []float64
		for spread := range spreads {
			for _, size := range sizes {
				r, dim := rand.New(rand.NewPCG(3, 4)), size[1]
				a, b := draw(r, spread, size[0], dim), draw(r, spread, size[0], dim)
				partners, err := solve(t.Context(), a, b, dim)
				// Costs that are lost beside the whole spread are past single precision.
				_, whole := moments(b, dim)
				got, best := costOf(t, partners, err, a, b, dim), hungarian(a, b, dim)
				if got > 1.2*best+1e-4*whole {
					t.Errorf("%s, %s, %v: cost %g, where the least is %g", name, spread, size, got, best)
				}
				if size[0] > 2 && best > 1e-2*whole {
					excesses = append(excesses, got/best-1)
				}
			}
		}
		if mean := stat.Mean(excesses, nil); !(mean < 0.02) {
			t.Errorf("%s: the mean cost is %.1f%% above the least", name, 100*mean)
		}
	}
}

func TestNoExchangeImprovesOnSMO(t *testing.T) {
	const n, dim = 20, 4
	for seed := range uint64(8) {
		r, spread := rand.New(rand.NewPCG(seed, 5)), []string{"ties", "gaussian"}[seed%2]
		a, b := draw(r, spread, n, dim), draw(r, spread, n, dim)
		partners, err := SMO(t.Context(), a, b, dim, nil)
		cost := costOf(t, partners, err, a, b, dim)
		for k := range n * n {
			other := slices.Clone(partners)
			other[k/n], other[k%n] = other[k%n], other[k/n]
			if exchanged := costOf(t, other, nil, a, b, dim); exchanged < cost-1e-9 {
				t.Fatalf("%s, seed %d: an exchange lowers %g to %g", spread, seed, cost, exchanged)
			}
		}
	}
}

func TestSoftSolversRefuseAndStop(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for name, solve := range softSolvers {
		if _, err := solve(stopped, saddle(50), ripple(50), 3); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: %v", name, err)
		}
		for _, a := range [][]float64{nil, {1, math.NaN()}, {1, 2, 3}} {
			if _, err := solve(t.Context(), a, []float64{1, 2}, 1); err == nil {
				t.Errorf("%s took %v", name, a)
			}
		}
	}
	if _, err := SMO(t.Context(), saddle(MaxSMO+1), ripple(MaxSMO+1), 3, nil); err == nil || !strings.Contains(err.Error(), "at most") {
		t.Errorf("a large bag: %v", err)
	}
	if _, err := SMO(t.Context(), saddle(3), ripple(3), 3, []int32{0, 2, 2}); err == nil {
		t.Error("SMO took a start that is no permutation")
	}
}

func TestSinkhornHardensIntoALargerSet(t *testing.T) {
	a, b := saddle(60), ripple(200)
	partners, err := hardenedSinkhorn(t.Context(), a, b, 3)
	if cost := costOf(t, partners, err, a, b, 3) / 60; cost > 0.3 {
		t.Errorf("mean cost %g", cost)
	}
}

func TestSinkhornStartsWarm(t *testing.T) {
	a, b := saddle(500), ripple(500)
	var s Sinkhorn
	cold, _ := s.Solve(t.Context(), a, b, 3, SinkhornOptions{})
	for i := range a {
		a[i] += 0.003 * math.Sin(3*a[i])
	}
	warm, _ := s.Solve(t.Context(), a, b, 3, SinkhornOptions{})
	if warm.Error > 0.01 || 3*warm.Iterations > cold.Iterations {
		t.Errorf("%d iterations warm, to an error of %g, and %d cold", warm.Iterations, warm.Error, cold.Iterations)
	}
	// Potentials that no longer fit at all must do no harm.
	a = ripple(500)
	slices.Reverse(a)
	stale, _ := s.Solve(t.Context(), a, b, 3, SinkhornOptions{})
	partners, err := stale.Harden(t.Context())
	best, _ := Match(t.Context(), a, b, 3)
	if cost := costOf(t, partners, err, a, b, 3); stale.Error > 0.01 || cost > 1.01*best.Cost {
		t.Errorf("from stale potentials: error %g, cost %g against %g", stale.Error, cost, best.Cost)
	}
}

// Every sweep must lower the cost, evaluated from its definition, by just what it reports.
func TestSMOStepsFollowTheirCost(t *testing.T) {
	const n = 12
	start := make([]int32, n)
	for i := range start {
		start[i] = int32(i)
	}
	r := newRelaxation(saddle(n), ripple(n), 3, start)
	cost := func() (sum float64) {
		for i := range n {
			blurred := make([]float64, 3)
			for j, mass := range r.matrix[i*n:][:n] {
				floats.AddScaled(blurred, mass, r.b[3*j:][:3])
				sum += (1-r.softness)*mass*squaredDistance(r.a[3*i:][:3], r.b[3*j:]) - r.penalty*math.Pow(mass-1.0/n, 2)
			}
			sum += r.softness * squaredDistance(blurred, r.a[3*i:])
		}
		return sum
	}
	for _, softness := range []float64{1, 0.4, 0} {
		r.weigh(softness, 0.01-0.1*softness)
		before := cost()
		if gain := r.sweep(); gain <= 0 || math.Abs(before-cost()-gain) > 1e-9 {
			t.Errorf("softness %v: reported %g, fell by %g", softness, gain, before-cost())
		}
	}
	for i := range n {
		column := 0.0
		for k := range n {
			column += r.matrix[k*n+i]
		}
		if row := r.matrix[i*n:][:n]; math.Abs(floats.Sum(row)-1) > 1e-12 || math.Abs(column-1) > 1e-12 || slices.Min(row) < 0 {
			t.Errorf("row %d is %v, and its column sums to %v", i, row, column)
		}
	}
}

// BenchmarkSinkhorn solves from cold, until no more than 0.001 of the mass is misplaced.
func BenchmarkSinkhorn(b *testing.B) {
	first, second := saddle(2000), ripple(2000)
	for _, epsilon := range []float64{0.1, 0.01, 0.001} {
		b.Run(fmt.Sprint("epsilon=", epsilon), func(b *testing.B) {
			for b.Loop() {
				plan, err := new(Sinkhorn).Solve(b.Context(), first, second, 3, SinkhornOptions{Epsilon: epsilon, Tolerance: 1e-3})
				if err != nil || plan.Error > 1e-3 {
					b.Fatal(plan, err)
				}
				b.ReportMetric(float64(plan.Iterations), "iterations")
			}
		})
	}
}

func BenchmarkSMO(b *testing.B) {
	first, second := saddle(100), ripple(100)
	for b.Loop() {
		if _, err := SMO(b.Context(), first, second, 3, nil); err != nil {
			b.Fatal(err)
		}
	}
}
