package bag_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/congeal/congeal/bag"
)

func skewedCloud(seed uint64, n, dim int) bag.Bag {
	r, b := rand.New(rand.NewPCG(seed, 0)), bag.New(n, dim)
	for i := range b.Data {
		b.Data[i] = 0.5*r.NormFloat64() + 0.2*float64(seed)*b.Data[max(i-1, 0)] + 0.1*float64(seed)
	}
	return b
}

// explicitAffinity cuts each covariance to its top components, adds the ridge, and asks gonum.
func explicitAffinity(a, b bag.Bag, components int, ridge float64) float64 {
	normal := func(b bag.Bag) *distmv.Normal {
		var full mat.SymDense
		var eigen mat.EigenSym
		stat.CovarianceMatrix(&full, mat.NewDense(b.Len(), b.Dim, b.Data), nil)
		eigen.Factorize(&full, true)
		cut := mat.NewSymDense(b.Dim, nil)
		for k, value := range eigen.Values(nil) {
			cut.SetSym(k, k, cut.At(k, k)+ridge)
			if k >= b.Dim-components {
				cut.SymRankOne(cut, value*float64(b.Len()-1)/float64(b.Len()), mat.NewVecDense(b.Dim, mat.Col(nil, k, eigen.RawQ())))
			}
		}
		n, _ := distmv.NewNormal(b.Centroid(), cut, nil)
		return n
	}
	return math.Exp(-distmv.Bhattacharyya{}.DistNormal(normal(a), normal(b)))
}

func TestAffinityIsBhattacharyyas(t *testing.T) {
	for dim := 1; dim <= 6; dim++ {
		a, b := skewedCloud(1, 40, dim), skewedCloud(2, 55, dim)
		if got, want := a.Gaussian(0.01).Affinity(b.Gaussian(0.01)), explicitAffinity(a, b, dim, 0.01); math.Abs(got-want) > 1e-12 {
			t.Errorf("%d-D: got %v, want %v", dim, got, want)
		}
	}
}

func TestLiftedAffinityMatchesAnExplicitFeatureMap(t *testing.T) {
	quadratic := func(x, y []float64) float64 { return math.Pow(1+floats.Dot(x, y), 2) }
	features := func(b bag.Bag) bag.Bag {
		lifted := bag.Bag{Dim: 6}
		for i := range b.Len() {
			x, y := b.At(i)[0], b.At(i)[1]
			lifted.Data = append(lifted.Data, 1, math.Sqrt2*x, math.Sqrt2*y, x*x, math.Sqrt2*x*y, y*y)
		}
		return lifted
	}
	for _, size := range []int{3, 50} {
		a, b := skewedCloud(1, size, 2), skewedCloud(2, 70, 2)
		for _, components := range []int{0, 1, 3, 5, 10} {
			space := bag.FeatureSpace{Kernel: quadratic, Components: components, Ridge: 0.05}
			want := explicitAffinity(features(a), features(b), components, space.Ridge)
			for _, got := range []float64{space.Fit(a).Affinity(space.Fit(b)), space.Fit(b).Affinity(space.Fit(a))} {
				if math.Abs(got/want-1) > 1e-8 {
					t.Errorf("%d points, %d components: got %v, want %v", size, components, got, want)
				}
			}
		}
	}
}

func TestLiftedAffinityIsAKernel(t *testing.T) {
	space := bag.FeatureSpace{Kernel: bag.RadialKernel(0.7), Components: 10, Ridge: 0.01}
	var fitted []bag.LiftedGaussian
	for seed := range uint64(8) {
		fitted = append(fitted, space.Fit(skewedCloud(seed/2, 60+int(seed), 2)))
	}
	gram := mat.NewSymDense(len(fitted), nil)
	for i, g := range fitted {
		for j, other := range fitted {
			gram.SetSym(i, j, g.Affinity(other))
		}
		if math.Abs(gram.At(i, i)-1) > 1e-6 {
			t.Errorf("bag %d has affinity %v with itself", i, gram.At(i, i))
		}
	}
	if !new(mat.Cholesky).Factorize(gram) {
		t.Error("the affinities are not positive definite")
	}
}

func ExampleFeatureSpace() {
	square := bag.Bag{Dim: 2, Data: []float64{1, 1, -1, 1, -1, -1, 1, -1}}
	diamond := bag.Bag{Dim: 2, Data: []float64{math.Sqrt2, 0, 0, math.Sqrt2, -math.Sqrt2, 0, 0, -math.Sqrt2}}
	space := bag.FeatureSpace{Kernel: bag.RadialKernel(0.5), Components: 3, Ridge: 0.01}
	fmt.Printf("plain %.2f, ", square.Gaussian(0).Affinity(diamond.Gaussian(0)))
	fmt.Printf("kernelised %.2f\n", space.Fit(square).Affinity(space.Fit(diamond)))
	// Output: plain 1.00, kernelised 0.00
}
