package cholesky

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestSolutionsMatchGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n <= 12; n++ {
		values := make([]float64, n*(n+3))
		for i := range values {
			values[i] = random.NormFloat64()
		}
		var a mat.Dense
		root := mat.NewDense(n, n+3, values)
		a.Mul(root, root.T())
		var want mat.VecDense
		if err := want.SolveVec(&a, mat.NewVecDense(n, values[:n])); err != nil {
			t.Fatal(err)
		}
		factors, got := a.RawMatrix().Data, slices.Clone(values[:n])
		if !Factor(factors, n) {
			t.Fatalf("a Gram matrix of size %d was refused", n)
		}
		if Solve(factors, got); !floats.EqualApprox(got, want.RawVector().Data, 1e-9) {
			t.Errorf("got %v, want %v", got, want.RawVector().Data)
		}
	}
	if Factor([]float64{1, 2, 2, 1}, 2) {
		t.Error("an indefinite matrix was factored")
	}
}
