package assign

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// MaxSMO is the most points that [SMO] takes: its memory grows as their square, and its time faster.
const MaxSMO = 512

const (
	// smoPenalty is λ, as a share of the grain.
	smoPenalty = 0.02
	// smoTolerance is the gain per point, as a share of the grain, below which a stage ends.
	smoTolerance = 0.01
	// smoSweeps is the most sweeps in a stage.
	smoSweeps = 10
)

// SMO gives each point of a its own point of b, of which there must be as many, by Jebara's
// sequential minimal optimisation ("Images as Bags of Pixels", 2003). It holds a doubly
// stochastic matrix A, and changes four entries at a time to lower
//
//	s |A b - a|² + (1 - s) Σ A_ij |a_i - b_j|² - λ Σ (A_ij - 1/n)²
//
// With s = 1 that is the paper's cost, which a blur of b can bring to zero. So s is lowered
// in stages to 0, where the cost is that of the real points and the penalty drives A to a
// permutation. The result is a local optimum, no worse than start, which may be nil.
// Choose it to study the paper's method; [Auction] is faster and nearer the optimum.
func SMO(ctx context.Context, a, b []float64, dim int, start []int32) ([]int32, error) {
	if err := checkSMO(a, b, dim, start); err != nil {
		return nil, err
	}
	p := newProblem(a, b, dim)
	if start == nil {
		start = make([]int32, len(p.a.order))
		for k, i := range p.a.order {
			start[i] = p.b.order[k]
		}
	}
	_, grain := coarsen(p.b.points, dim)
	own := p.anyPartners()
	r := newRelaxation(reordered(a, own, p.a.centre, p.a.scale), reordered(b, own, p.b.centre, p.b.scale), dim, start)
	r.penalty = smoPenalty * grain
	for _, softness := range []float64{1, 0.6, 0.35, 0.2, 0.1, 0.04, 0} {
		r.soften(softness)
		enough := smoTolerance * grain * softness * float64(r.n)
		for sweep := 0; sweep < smoSweeps && ctx.Err() == nil && r.sweep() > enough; sweep++ {
		}
	}
	partners, err := harden(ctx, r.n, r.n, func(i int, row []float64) {
		for j := range row {
			row[j] = -math.Log(r.matrix[i*r.n+j] + 1e-12)
		}
	})
	if err == nil && r.cost(partners) >= r.cost(start) {
		copy(partners, start)
	}
	return partners, err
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

// A relaxation is a doubly stochastic matrix with the cost that [SMO] lowers.
type relaxation struct {
	a, b              []float64
	n, dim            int
	matrix            []float64
	softness, penalty float64   // s and λ
	pull              []float64 // s A b - a: half the gradient with respect to A b
}

func newRelaxation(a, b []float64, dim int, start []int32) *relaxation {
	n := len(start)
	r := &relaxation{a: a, b: b, n: n, dim: dim, matrix: make([]float64, n*n), pull: make([]float64, len(a))}
	for i, j := range start {
		r.matrix[i*n+int(j)] = 1
	}
	return r
}

func (r *relaxation) soften(softness float64) {
	r.softness = softness
	clear(r.pull)
	simd.MulAdd(r.pull, r.matrix, r.b, r.n, r.n, r.dim)
	simd.Scale(r.pull, softness)
	simd.AddScaled(r.pull, -1, r.a)
}

func (r *relaxation) cost(partners []int32) (sum float64) {
	for i, j := range partners {
		sum += squaredDistance(r.a[i*r.dim:][:r.dim], r.b[int(j)*r.dim:])
	}
	return sum
}

type entry struct{ row, column int }

// sweep tries every pair of entries that have mass to give, and returns the fall in cost.
func (r *relaxation) sweep() (gain float64) {
	var support []entry
	for k, mass := range r.matrix {
		if mass > 0 {
			support = append(support, entry{k / r.n, k % r.n})
		}
	}
	dim, b, pull := r.dim, r.b, r.pull
	for k, e := range support {
		own, ownPull := b[e.column*dim:][:dim], pull[e.row*dim:][:dim]
		for _, f := range support[k+1:] {
			lean := 0.0
			for d, x := range own {
				lean += (b[f.column*dim+d] - x) * (ownPull[d] - pull[f.row*dim+d])
			}
			// The penalty cannot outweigh more than this, so most pairs end here.
			if lean < 2*r.penalty && e.row != f.row && e.column != f.column {
				gain += r.exchange(e, f, lean)
			}
		}
	}
	return gain
}

// exchange moves the best mass t from two entries to the other corners of their rectangle, which keeps
// all sums. With δ the step from e's point of b to f's, and lean = δ·(pull_e - pull_f), the cost changes by
//
//	2 t (lean - λ (gainers - losers)) + t² (2 s |δ|² - 4 λ)
//
// for t up to the lesser loser. If that is concave, the best t is an end. It returns the fall in cost.
func (r *relaxation) exchange(e, f entry, lean float64) float64 {
	loserE, loserF := &r.matrix[e.row*r.n+e.column], &r.matrix[f.row*r.n+f.column]
	gainerE, gainerF := &r.matrix[e.row*r.n+f.column], &r.matrix[f.row*r.n+e.column]
	from, to := r.b[e.column*r.dim:][:r.dim], r.b[f.column*r.dim:][:r.dim]
	slope := 2 * (lean - r.penalty*(*gainerE+*gainerF-*loserE-*loserF))
	curvature := 2*r.softness*squaredDistance(from, to) - 4*r.penalty
	t := lesser(*loserE, *loserF)
	if curvature > 0 {
		t = lesser(t, greater(0, -slope/(2*curvature)))
	}
	gain := -t * (slope + t*curvature)
	if gain <= 1e-9*r.penalty {
		return 0
	}
	*loserE, *loserF, *gainerE, *gainerF = *loserE-t, *loserF-t, *gainerE+t, *gainerF+t
	for d, x := range from {
		shift := r.softness * t * (to[d] - x)
		r.pull[e.row*r.dim+d] += shift
		r.pull[f.row*r.dim+d] -= shift
	}
	return gain
}
