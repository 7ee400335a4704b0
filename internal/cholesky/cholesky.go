// Package cholesky solves small symmetric positive definite systems with no allocation,
// for loops in which gonum's set-up would cost more than the solution.
package cholesky

import "math"

// Factor replaces the lower triangle of the n x n row-major matrix a by the factors of
// L D L', with 1/D on the diagonal. It reports whether a is positive definite.
func Factor(a []float64, n int) bool {
	for k := range n {
		pivot := a[k*n+k]
		if !(pivot > 0) || math.IsInf(pivot, 0) {
			return false
		}
		a[k*n+k] = 1 / pivot
		for i := n - 1; i > k; i-- {
			factor := a[i*n+k] * a[k*n+k]
			for j := k + 1; j <= i; j++ {
				a[i*n+j] -= factor * a[j*n+k]
			}
			a[i*n+k] = factor
		}
	}
	return true
}

// Solve replaces b by the x with a x = b, given the factors of a.
func Solve(factors, b []float64) {
	n := len(b)
	for i := range n {
		for k := range i {
			b[i] -= factors[i*n+k] * b[k]
		}
	}
	for i := n - 1; i >= 0; i-- {
		b[i] *= factors[i*n+i]
		for k := i + 1; k < n; k++ {
			b[i] -= factors[k*n+i] * b[k]
		}
	}
}
