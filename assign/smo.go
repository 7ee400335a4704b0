package assign

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// MaxSMO is the most points that [SMO] takes: its memory grows as their square, and its time faster.
const MaxSMO = 256

// DefaultPenalty is where λ ends in [SMO], in squared spacings of the points.
const DefaultPenalty = 0.02

// smoStages lists s, and λ as a share of the grain. While λ is negative the cost is strictly
// convex and mass stays spread, so that steps on four entries can still reach any matrix.
var smoStages = [...]struct{ softness, penalty float64 }{
	{1, -3}, {0.6, -2.3}, {0.3, -1.6}, {0.1, -0.8}, {0.02, -0.25}, {0, -0.05}, {0, DefaultPenalty},
}

// smoWarmStage is where a given start joins: the stages before it, the costliest, would only forget it.
const smoWarmStage = 2

// SMO gives each point of a its own point of b, of which there must be as many, by Jebara's
// sequential minimal optimisation ("Images as Bags of Pixels", 2003). It holds a doubly
// stochastic matrix A, and changes four entries at a time to lower
//
//	s |A b - a|² + (1 - s) Σ A_ij |a_i - b_j|² - λ Σ (A_ij - 1/n)²
//
// With s = 1 that is the paper's cost, which a blur of b can bring to zero. So s is lowered
// in stages to 0, where the cost is that of the real points, while λ rises until the concave
// penalty drives A to a permutation. The result is no worse than start, which may be nil, and no
// exchange of two partners improves it. Which such optimum it is can turn on the last bit, and
// so on the processor. Choose it to study the paper's method; [Auction] is far faster.
func SMO(ctx context.Context, a, b []float64, dim int, start []int32) ([]int32, error) {
	return PenalisedSMO(ctx, a, b, dim, start, DefaultPenalty)
}

// PenalisedSMO is [SMO] with λ ending at the given penalty. A larger one settles on a permutation sooner, and as a rule on a worse one.
func PenalisedSMO(ctx context.Context, a, b []float64, dim int, start []int32, penalty float64) ([]int32, error) {
	if err := checkSMO(a, b, dim, start); err != nil {
		return nil, err
	}
	p := newProblem(a, b, dim)
	stages := smoStages[smoWarmStage:]
	if start == nil {
		stages, start = smoStages[:], make([]int32, len(p.a.order))
		for k, i := range p.a.order {
			start[i] = p.b.order[k]
		}
	}
	grain := grainOf(p.b.points, dim)
	own := p.anyPartners()
	r := newRelaxation(reordered(a, own, p.a.centre, p.a.scale), reordered(b, own, p.b.centre, p.b.scale), dim, start)
	sweeps := 2 + r.n/32
	for _, stage := range stages {
		r.weigh(stage.softness, (stage.penalty+(1-stage.softness)*(penalty-DefaultPenalty))*grain)
		for range sweeps {
			if ctx.Err() != nil || r.sweep() <= 0 {
				break
			}
		}
	}
	partners, err := harden(ctx, r.n, r.n, func(i int, row []float64) {
		for j := range row {
			row[j] = -math.Log(r.matrix[i*r.n+j] + 1e-12)
		}
	})
	if err != nil {
		return nil, err
	}
	if r.cost(partners) >= r.cost(start) {
		copy(partners, start)
	}
	// Rounding to a permutation can leave exchanges that gain. With no penalty each moves a whole entry.
	r = newRelaxation(r.a, r.b, dim, partners)
	r.weigh(0, 0)
	for gain := 1.0; gain > 0 && ctx.Err() == nil; {
		gain = r.sweep()
	}
	for i := range partners {
		partners[i] = int32(slices.Index(r.matrix[i*r.n:][:r.n], 1))
	}
	return partners, ctx.Err()
}

func checkSMO(a, b []float64, dim int, start []int32) error {
	if err := checkPoints(a, b, dim); err != nil {
		return err
	}
	n := len(a) / dim
	switch {
	case len(a) != len(b):
		return fmt.Errorf("SMO needs sets of one size, not %d and %d points", n, len(b)/dim)
	case n > MaxSMO:
		return fmt.Errorf("SMO holds a whole matrix, and takes at most %d points, not %d; use fewer points or another solver", MaxSMO, n)
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(start)))
	if start != nil && (len(start) != n || len(sorted) != n || sorted[0] != 0 || int(sorted[n-1]) != n-1) {
		return fmt.Errorf("the start is not a permutation of %d points", n)
	}
	return nil
}
