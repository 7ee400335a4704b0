package assign

import "github.com/congeal/congeal/internal/simd"

// A relaxation is a doubly stochastic matrix A with the cost that [SMO] lowers.
type relaxation struct {
	a, b              []float64
	n, dim            int
	softness, penalty float64 // s and λ
	matrix            []float64
	// gradient is half the cost's, less terms that no exchange sees: (s (A b)_i - a_i)·b_j - λ A_ij.
	gradient []float64
	axes     []float64 // b transposed
}

func newRelaxation(a, b []float64, dim int, start []int32) *relaxation {
	n := len(start)
	r := &relaxation{a: a, b: b, n: n, dim: dim, matrix: make([]float64, n*n), gradient: make([]float64, n*n), axes: make([]float64, len(b))}
	for i, j := range start {
		r.matrix[i*n+int(j)] = 1
	}
	for k, x := range b {
		r.axes[k%dim*n+k/dim] = x
	}
	return r
}

// weigh sets s and λ.
func (r *relaxation) weigh(softness, penalty float64) {
	r.softness, r.penalty = softness, penalty
	pull := make([]float64, len(r.a))
	simd.MulAdd(pull, r.matrix, r.b, r.n, r.n, r.dim)
	simd.Scale(pull, softness)
	simd.AddScaled(pull, -1, r.a)
	copy(r.gradient, r.matrix)
	simd.Scale(r.gradient, -penalty)
	simd.MulAdd(r.gradient, pull, r.axes, r.n, r.dim, r.n)
}

// cost returns the real cost of a permutation.
func (r *relaxation) cost(partners []int32) (sum float64) {
	for i, j := range partners {
		sum += squaredDistance(r.a[i*r.dim:][:r.dim], r.b[int(j)*r.dim:])
	}
	return sum
}

// An entry is A[first+column], where first is n times its row.
type entry struct{ first, column int }

// An exchange moves mass from two entries to the other corners of their rectangle, which keeps all sums.
type exchange struct {
	e, f       entry
	mass, gain float64
}

// sweep makes, for each entry that has mass to give, the best exchange with another. It returns the fall in cost.
func (r *relaxation) sweep() (gain float64) {
	var support []entry
	for k, mass := range r.matrix {
		if mass > 0 {
			support = append(support, entry{k - k%r.n, k % r.n})
		}
	}
	for _, e := range support {
		if r.matrix[e.first+e.column] == 0 {
			continue
		}
		if best := r.bestPartner(e, support); best.mass > 0 {
			r.apply(best)
			gain += best.gain
		}
	}
	return gain
}

func (r *relaxation) bestPartner(e entry, support []entry) exchange {
	g, best := r.gradient, exchange{gain: 1e-12}
	row, mass := g[e.first:][:r.n], r.matrix[e.first+e.column]
	// No flatter slope can beat the best so far, so most pairs end at the comparison.
	limit := func() float64 { return row[e.column] + 2*greater(r.penalty, 0)*mass - best.gain/(2*mass) }
	below := limit()
	for _, f := range support {
		lean := row[f.column] + g[f.first+e.column] - g[f.first+f.column]
		if lean < below && e.first != f.first && e.column != f.column {
			if x := r.solve(e, f, 2*(lean-row[e.column])); x.gain > best.gain {
				best = x
				below = limit()
			}
		}
	}
	return best
}

// solve returns the best exchange between two entries. With δ the step from one's point of b to
// the other's, moving the mass t changes the cost by
//
//	slope t + (2 s |δ|² - 4 λ) t²
//
// for t up to the lesser entry. If that is concave, the best t is an end.
func (r *relaxation) solve(e, f entry, slope float64) exchange {
	curvature := 2*r.softness*squaredDistance(r.b[e.column*r.dim:][:r.dim], r.b[f.column*r.dim:]) - 4*r.penalty
	t := lesser(r.matrix[e.first+e.column], r.matrix[f.first+f.column])
	if curvature > 0 {
		t = lesser(t, greater(0, -slope/(2*curvature)))
	}
	return exchange{e, f, t, -t * (slope + t*curvature)}
}

func (r *relaxation) apply(x exchange) {
	for _, pair := range [2][2]entry{{x.e, x.f}, {x.f, x.e}} {
		first, from, to := pair[0].first, pair[0].column, pair[1].column
		r.matrix[first+from] -= x.mass
		r.matrix[first+to] += x.mass
		row := r.gradient[first:][:r.n]
		row[from] += r.penalty * x.mass
		row[to] -= r.penalty * x.mass
		for d := range r.dim {
			axis := r.axes[d*r.n:]
			simd.AddScaled(row, r.softness*x.mass*(axis[to]-axis[from]), axis)
		}
	}
}
