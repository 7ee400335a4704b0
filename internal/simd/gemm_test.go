package simd

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestMulAddAgreesWithGonum(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		m, k, n := 1+r.IntN(11), 1+r.IntN(300), 1+r.IntN(40)
		a, b, c := normals(r, m*k), normals(r, k*n), normals(r, m*n)
		var want mat.Dense
		want.Mul(mat.NewDense(m, k, a), mat.NewDense(k, n, b))
		want.Add(&want, mat.NewDense(m, n, c))
		transposed := mat.DenseCopyOf(mat.NewDense(m, k, a).T()).RawMatrix().Data
		for name, got := range map[string][]float64{
			"float64":            productIn(MulAdd[float64], c, a, b, m, k, n),
			"float32":            productIn(MulAdd[float32], c, a, b, m, k, n),
			"float64 transposed": productIn(MulAddTransposed[float64], c, transposed, b, m, k, n),
			"float32 transposed": productIn(MulAddTransposed[float32], c, transposed, b, m, k, n),
		} {
			if !floats.EqualApprox(got, want.RawMatrix().Data, 1e-4) {
				t.Errorf("%s, %d x %d x %d: wrong product", name, m, k, n)
			}
		}
	}
}

func productIn[T Float](product func(c, a, b []T, m, k, n int), c, a, b []float64, m, k, n int) []float64 {
	result := converted[T](c)
	product(result, converted[T](a), converted[T](b), m, k, n)
	return converted[float64](result)
}

func converted[To, From Float](values []From) []To {
	to := make([]To, len(values))
	for i, v := range values {
		to[i] = To(v)
	}
	return to
}
