package assign

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/congeal/congeal/internal/synth"
)

// hungarian returns the least cost by shortest augmenting paths on the full matrix.
func hungarian(a, b []float64, dim int) (total float64) {
	n, m := len(a)/dim, len(b)/dim
	cost := func(i, j int) float64 { return squaredDistance(a[(i-1)*dim:i*dim], b[(j-1)*dim:]) }
	u, v, owner, way := make([]float64, n+1), make([]float64, m+1), make([]int, m+1), make([]int, m+1)
	for i := 1; i <= n; i++ {
		reach, seen, at := slices.Repeat([]float64{math.Inf(1)}, m+1), make([]bool, m+1), 0
		for owner[0] = i; owner[at] != 0; {
			seen[at] = true
			step, next := math.Inf(1), 0
			for j := 1; j <= m; j++ {
				if reduced := cost(owner[at], j) - u[owner[at]] - v[j]; !seen[j] && reduced < reach[j] {
					reach[j], way[j] = reduced, at
				}
				if !seen[j] && reach[j] < step {
					step, next = reach[j], j
				}
			}
			for j := range reach {
				if reach[j] -= step; seen[j] {
					u[owner[j]] += step
					v[j] -= step
				}
			}
			at = next
		}
		for ; at != 0; at = way[at] {
			owner[at] = owner[way[at]]
		}
	}
	for j := 1; j <= m; j++ {
		if owner[j] != 0 {
			total += cost(owner[j], j)
		}
	}
	return total
}

// spreads are ways to draw one coordinate, each hard for an auction in its own way.
var spreads = map[string]func(r *rand.Rand, i int) float64{
	"gaussian":    func(r *rand.Rand, _ int) float64 { return r.NormFloat64() },
	"ties":        func(r *rand.Rand, _ int) float64 { return float64(r.IntN(5)) },
	"two values":  func(r *rand.Rand, _ int) float64 { return float64(r.IntN(2)) },
	"one value":   func(*rand.Rand, int) float64 { return 0.1 },
	"clusters":    func(r *rand.Rand, _ int) float64 { return r.NormFloat64() + 100*float64(r.IntN(2)) },
	"heavy tails": func(r *rand.Rand, _ int) float64 { return r.NormFloat64() / r.NormFloat64() },
	"tiny, far":   func(r *rand.Rand, _ int) float64 { return 0.5 + 1e-7*r.Float64() },
	"islands":     func(r *rand.Rand, i int) float64 { return r.Float64() + 1e6*float64(i%2) },
}

func draw(r *rand.Rand, spread string, count, dim int) []float64 {
	points := make([]float64, count*dim)
	for k := range points {
		points[k] = spreads[spread](r, k/dim)
	}
	return points
}

// verify checks, by brute force, that the pairs are one to one and that the duals prove them.
func verify(t *testing.T, found Matching, a, b []float64, dim int) {
	t.Helper()
	taken, bound := map[int]bool{}, 0.0
	for i, pair := range found.Pairs {
		if pair.A != i || taken[pair.B] {
			t.Fatalf("pair %d is %v", i, pair)
		}
		taken[pair.B] = true
		feasible := found.DualA[i]
		for j, dual := range found.DualB {
			feasible = min(feasible, squaredDistance(a[i*dim:(i+1)*dim], b[j*dim:])-dual)
		}
		bound += feasible
	}
	for _, dual := range found.DualB {
		bound += dual
	}
	rounding := 1e-8 * (found.Cost - slices.Min(found.DualB))
	if len(taken) != len(a)/dim || slices.Max(found.DualB) > 0 || !(math.Abs(found.Cost-bound) <= rounding) {
		t.Errorf("%d pairs cost %v, and the duals prove only %v", len(taken), found.Cost, bound)
	}
}

func TestMatchFindsAndProvesTheOptimum(t *testing.T) {
	for spread := range spreads {
		for seed := range uint64(24) {
			if testing.Short() && seed > 9 {
				break
			}
			t.Run(fmt.Sprint(spread, seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(seed, 0))
				dim, n := 1+r.IntN(6), 1+r.IntN(1+int(seed)*9)
				other, m := spread, n
				if seed%3 == 0 {
					m += 1 + r.IntN(1+int(seed)*5)
				}
				if seed%4 == 1 {
					other = "gaussian"
				}
				a, b := draw(r, spread, n, dim), draw(r, other, m, dim)
				found, err := Match(t.Context(), a, b, dim)
				if err != nil {
					t.Fatal(err)
				}
				if best := hungarian(a, b, dim); found.Cost > best*(1+1e-10) {
					t.Errorf("%d into %d in %d-D costs %v, and the optimum is %v", n, m, dim, found.Cost, best)
				}
				verify(t, found, a, b, dim)
			})
		}
	}
}

func TestMatchProvesLargeProblems(t *testing.T) {
	if testing.Short() {
		t.Skip("TestMatchProvesHardProblems has smaller ones")
	}
	for _, spread := range []string{"gaussian", "ties", "clusters", "heavy tails"} {
		for _, n := range []int{1100, 1500} {
			r := rand.New(rand.NewPCG(1, 0))
			a, b := draw(r, spread, n, 3), draw(r, spread, 1500, 3)
			found, err := Match(t.Context(), a, b, 3)
			if err != nil || found.Gap > 1e-10*found.Cost {
				t.Fatalf("%s: gap %g in %g, error %v", spread, found.Gap, found.Cost, err)
			}
			verify(t, found, a, b, 3)
		}
	}
}

func TestMatchLargerIntoSmallerKeepsSides(t *testing.T) {
	found, err := Match(t.Context(), []float64{9, 0, 5}, []float64{4, 10}, 1)
	if want := []Pair{{0, 1}, {2, 0}}; err != nil || !slices.Equal(found.Pairs, want) || found.Cost != 2 {
		t.Errorf("got %v at cost %v, error %v; want %v", found.Pairs, found.Cost, err, want)
	}
}

func TestMatchRefusesBadSets(t *testing.T) {
	for want, b := range map[string][]float64{
		"second set is empty":    nil,
		"not tuples of 2":        {1, 2, 3},
		"point 1 of the second":  {0, 0, math.NaN(), 0},
		"has the coordinate +In": {math.Inf(1), 0},
	} {
		if _, err := Match(t.Context(), []float64{0, 0}, b, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMatchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Match(ctx, saddle(20000), ripple(20000), 3); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAuctionFollowsAMovingSet(t *testing.T) {
	for k, spread := range []string{"gaussian", "one value", "ties", "two values", "clusters", "heavy tails", "tiny, far"} {
		if testing.Short() && k > 1 {
			break
		}
		r := rand.New(rand.NewPCG(2, 0))
		a, b := draw(r, spread, 300, 2), draw(r, spread, 300, 2)
		var auction Auction
		for round := range 4 {
			partners, err := auction.Solve(t.Context(), a, b, 2, 0.02)
			exact, _ := Match(t.Context(), a, b, 2)
			if err != nil || len(slices.Compact(slices.Sorted(slices.Values(partners)))) != 300 {
				t.Fatalf("%s: not a permutation, error %v", spread, err)
			}
			if cost := newMatching(partners, make([]float64, 300), a, b).Cost; cost > 1.01*exact.Cost {
				t.Errorf("%s, round %d: cost %g, optimum %g", spread, round, cost, exact.Cost)
			}
			for k, x := range draw(r, spread, 30, 2) {
				a[k+60*round] = x
			}
		}
	}
}

func saddle(count int) []float64 { return synth.Saddle(count).Data }

func ripple(count int) []float64 { return synth.Ripple(count).Data }

// BenchmarkMatchSurfaces matches independent samples of two different curved surfaces.
func BenchmarkMatchSurfaces(b *testing.B) {
	for _, count := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			first, second := saddle(count), ripple(count)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Match(b.Context(), first, second, 3); err != nil {
					b.Fatal(err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}
