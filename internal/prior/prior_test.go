package prior

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func TestEnergyIsTheMahalanobisDistanceFromTheOthers(t *testing.T) {
	const count, size, ridge = 7, 12, 0.5
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]float64, count*(1+size))
	for k := range rows {
		rows[k] = random.NormFloat64()
	}
	single := func(values []float64) (narrow []float32) {
		for _, v := range values {
			narrow = append(narrow, float32(v))
		}
		return narrow
	}
	// The first item comes twice, and must still be left out.
	got := NewSet(Choose(slices.Concat(rows, rows[:1+size]), 1+size), 1+size, ridge, single).Without(rows[0]).Energy(single(rows[1 : 1+size]))

	others, mean := mat.NewDense(count, 1+size, rows).Slice(1, count, 1, 1+size), mat.NewVecDense(size, nil)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, others, nil)
	covariance.ScaleSym(size/(ridge*covariance.Trace()), &covariance)
	for k := range size {
		covariance.SetSym(k, k, covariance.At(k, k)+1)
		mean.SetVec(k, stat.Mean(mat.Col(nil, k, others), nil))
	}
	var factors mat.Cholesky
	factors.Factorize(&covariance)
	if want := math.Pow(stat.Mahalanobis(mat.NewVecDense(size, rows[1:1+size]), mean, &factors), 2); math.Abs(got/want-1) > 1e-4 {
		t.Errorf("energy %g, want %g", got, want)
	}
}
