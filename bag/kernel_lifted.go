package bag

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/internal/simd"
)

// A FeatureSpace is where the kernelised form of [Gaussian.Affinity] fits its Gaussians.
// There they can tell apart bags that have the same mean and covariance.
type FeatureSpace struct {
	Kernel     func(x, y []float64) float64 // the inner product of two tuples' features
	Components int                          // of each covariance that are kept
	Ridge      float64                      // added to the variance in every direction; positive
}

// RadialKernel returns the kernel exp(-|x - y|² / 2 width²).
func RadialKernel(width float64) func(x, y []float64) float64 {
	return func(x, y []float64) float64 {
		squares := 0.0
		for d, v := range x {
			squares += (v - y[d]) * (v - y[d])
		}
		return math.Exp(-squares / (2 * width * width))
	}
}

// A LiftedGaussian is a bag's Gaussian in a feature space.
type LiftedGaussian struct {
	space  FeatureSpace
	pivots Bag
	// weights has a row for each pivot. Its columns combine the pivots' features into the
	// mean, and then into each component, scaled so that its squared length is its spread.
	weights  []float64
	spreads  []float64 // half of each component's variance, over the ridge
	meanDots []float64 // the mean's inner product with each column
	logDet   float64   // of the covariance over the ridge
}

const (
	// spanTolerance is the share of a feature's squared length that may lie outside the pivots' span.
	spanTolerance = 1e-6
	maxPivots     = 256
)

// Fit returns the Gaussian of a bag's features, in time linear in its size. The features are
// projected on the span of up to 256 of them, which leaves out a millionth of a smooth kernel.
func (s FeatureSpace) Fit(b Bag) LiftedGaussian {
	pivots, coordinates := s.span(b)
	p := len(pivots)
	g := LiftedGaussian{space: s, pivots: b.Select(pivots), meanDots: []float64{0}}
	if p == 0 {
		return g
	}
	mean, covariance := coordinates.meanAndCovariance()
	columns := append([]float64(nil), mean...)
	g.meanDots[0] = simd.Dot(mean, mean)
	var eigen mat.EigenSym
	if eigen.Factorize(mat.NewSymDense(p, covariance), true) {
		for k := p - 1; k >= max(p-s.Components, 0); k-- {
			spread := max(eigen.RawValues()[k], 0) / (2 * s.Ridge)
			component := mat.Col(nil, k, eigen.RawQ())
			simd.Scale(component, math.Sqrt(spread))
			columns, g.spreads, g.meanDots = append(columns, component...), append(g.spreads, spread), append(g.meanDots, simd.Dot(mean, component))
			g.logDet += math.Log1p(2 * spread)
		}
	}
	// The pivots' coordinates are triangular, so back-substitution turns coordinates into weights.
	width := len(g.meanDots)
	g.weights = make([]float64, p*width)
	for i := p - 1; i >= 0; i-- {
		row := g.weights[i*width:][:width]
		for c := range row {
			row[c] = columns[c*p+i]
		}
		for j := i + 1; j < p; j++ {
			simd.AddScaled(row, -coordinates.At(int(pivots[j]))[i], g.weights[j*width:])
		}
		simd.Scale(row, 1/coordinates.At(int(pivots[i]))[i])
	}
	return g
}

// span picks pivots by incomplete Cholesky, and returns every tuple's coordinates in an orthonormal basis of their features.
func (s FeatureSpace) span(b Bag) (pivots []int32, coordinates Bag) {
	outside := make([]float64, b.Len())
	for i := range outside {
		outside[i] = s.Kernel(b.At(i), b.At(i))
	}
	var axes [][]float64
	for floor := spanTolerance * floats.Max(outside); len(pivots) < maxPivots; {
		pivot := floats.MaxIdx(outside)
		if !(outside[pivot] > floor) {
			break
		}
		axis := make([]float64, b.Len())
		for i := range axis {
			axis[i] = s.Kernel(b.At(pivot), b.At(i))
		}
		for _, earlier := range axes {
			simd.AddScaled(axis, -earlier[pivot], earlier)
		}
		simd.Scale(axis, 1/math.Sqrt(outside[pivot]))
		for i, x := range axis {
			outside[i] -= x * x
		}
		pivots, axes = append(pivots, int32(pivot)), append(axes, axis)
	}
	coordinates = New(b.Len(), len(axes))
	for k, axis := range axes {
		for i, x := range axis {
			coordinates.At(i)[k] = x
		}
	}
	return pivots, coordinates
}

// Affinity is [Gaussian.Affinity] between two Gaussians of one feature space.
//
// With W the scaled components of both, M = ridge (I + W W'). So |M| and M⁻¹ follow
// from the small matrix I + W'W, and the ridge's powers cancel.
func (g LiftedGaussian) Affinity(other LiftedGaussian) float64 {
	dots, width := g.dots(other), len(other.meanDots)
	own, n := len(g.spreads), len(g.spreads)+len(other.spreads)
	small, along := make([]float64, n*n), make([]float64, n) // along is W'd
	for i, spread := range g.spreads {
		small[i*n+i], along[i] = 1+spread, g.meanDots[1+i]-dots[(1+i)*width]
	}
	for j, spread := range other.spreads {
		row := small[(own+j)*n:]
		row[own+j], along[own+j] = 1+spread, dots[1+j]-other.meanDots[1+j]
		for i := range own {
			row[i] = dots[(1+i)*width+1+j]
		}
	}
	logDet, within := cholesky(small, along)
	gap := g.meanDots[0] + other.meanDots[0] - 2*dots[0]
	return affinity(g.logDet+other.logDet, logDet, (gap-within)/g.space.Ridge)
}

// dots returns the inner product of each of g's columns with each of the other's.
func (g LiftedGaussian) dots(other LiftedGaussian) []float64 {
	p, q, rows, columns := g.pivots.Len(), other.pivots.Len(), len(g.meanDots), len(other.meanDots)
	gram := make([]float64, 0, p*q)
	for i := range p {
		for j := range q {
			gram = append(gram, g.space.Kernel(g.pivots.At(i), other.pivots.At(j)))
		}
	}
	half, dots := make([]float64, rows*q), make([]float64, rows*columns)
	simd.MulAddTransposed(half, g.weights, gram, rows, p, q)
	simd.MulAdd(dots, half, other.weights, rows, q, columns)
	return dots
}
