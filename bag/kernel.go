package bag

import (
	"math"
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// A Gaussian is the normal distribution fitted to a bag.
type Gaussian struct {
	mean, covariance []float64
	logDet           float64
}

// Gaussian fits the bag's mean and covariance, and adds ridge to the variance in every
// direction. The ridge must be positive unless the tuples span all their dimensions.
func (b Bag) Gaussian(ridge float64) Gaussian {
	var g Gaussian
	g.mean, g.covariance = b.meanAndCovariance()
	for d := range b.Dim {
		g.covariance[d*b.Dim+d] += ridge
	}
	g.logDet, _ = cholesky(slices.Clone(g.covariance), make([]float64, b.Dim))
	return g
}

func (b Bag) meanAndCovariance() (mean, covariance []float64) {
	mean, covariance = b.Centroid(), make([]float64, b.Dim*b.Dim)
	centred := b.Clone()
	for i := range b.Len() {
		simd.AddScaled(centred.At(i), -1, mean)
	}
	simd.MulAddTransposed(covariance, centred.Data, centred.Data, b.Dim, b.Len(), b.Dim)
	simd.Scale(covariance, 1/float64(b.Len()))
	return mean, covariance
}

// Affinity returns the integral of the root of the product of two densities, from 0 to 1: the
// kernel of Kondor and Jebara ("A Kernel between Sets of Vectors", 2003). For covariances
// A and B with mean M, and means d apart, it is |A|^¼ |B|^¼ |M|^-½ exp(-d' M⁻¹ d / 8).
func (g Gaussian) Affinity(other Gaussian) float64 {
	middle, gap := make([]float64, len(g.covariance)), slices.Clone(g.mean)
	for k, v := range g.covariance {
		middle[k] = (v + other.covariance[k]) / 2
	}
	simd.AddScaled(gap, -1, other.mean)
	logDet, form := cholesky(middle, gap)
	return affinity(g.logDet+other.logDet, logDet, form)
}

func affinity(ownLogDets, middleLogDet, form float64) float64 {
	return min(math.Exp(ownLogDets/4-middleLogDet/2-form/8), 1)
}

// cholesky returns log |m| and v' m⁻¹ v for a positive definite m, of which it reads
// the lower triangle. It overwrites both.
func cholesky(m, v []float64) (logDet, form float64) {
	n := len(v)
	for i := range n {
		row := m[i*n : i*n+i+1]
		for j := range row {
			for k, x := range m[j*n : j*n+j] {
				row[j] -= row[k] * x
			}
			if j < i {
				row[j] /= m[j*n+j]
				v[i] -= row[j] * v[j]
			}
		}
		logDet += math.Log(row[i])
		row[i] = math.Sqrt(row[i])
		v[i] /= row[i]
		form += v[i] * v[i]
	}
	return logDet, form
}
