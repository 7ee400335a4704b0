package subspace

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/rounds"
)

// Moments are sums over items of a bag y, flattened and less a fixed origin, and
// of a few probes z of it. They give the principal components within the span of
// the probes, with neither a covariance nor a Gram matrix.
//
// The last probe is always 1, so that the same products give the count and the means.
type Moments struct {
	Width int       // probes, the 1 included
	ZZ    []float64 // Width x Width
	ZY    []float64 // Width x N*D
	YY    float64
}

// AddMoments adds count items, given as rows of z and y.
func AddMoments(sum *rounds.Sum, z, y []float64, count int) {
	if count == 0 {
		return
	}
	width, size := len(z)/count, len(y)/count
	simd.MulAddTransposed(sum.Vector("zz", width*width), z, z, width, count, width)
	simd.MulAddTransposed(sum.Vector("zy", width*size), z, y, width, count, size)
	sum.Count("yy", simd.Dot(y, y))
}

// MomentsOf returns what [AddMoments] summed, for width probes and bags of size numbers.
func MomentsOf(total *rounds.Sum, width, size int) Moments {
	return Moments{width, total.Vector("zz", width*width), total.Vector("zy", width*size), total.Number("yy")}
}

func (m Moments) count() float64 { return m.ZZ[len(m.ZZ)-1] }

// A Spectrum is a set of principal components.
type Spectrum struct {
	Count     float64
	Mean      []float64 // less the origin
	Modes     []float64 // K orthonormal rows of N*D
	Variances []float64 // falling; divided by Count
	Total     float64   // trace of the covariance
	// Whiten, K x Width, takes an item's probes to its scores, in deviations.
	Whiten []float64
}

// Negligible is the share of a sum of squares below which a direction is rounding error.
const Negligible = 1e-12

// Spectrum returns the Rayleigh-Ritz estimate of the components. Its variances
// never exceed the true ones, and equal them once the probes span the scores.
func (m Moments) Spectrum() Spectrum {
	k, size, count := m.Width-1, len(m.ZY)/m.Width, m.count()
	s := Spectrum{Count: count, Mean: floats.ScaleTo(make([]float64, size), 1/count, m.ZY[k*size:])}
	s.Total = max(m.YY/count-simd.Dot(s.Mean, s.Mean), 0)

	whiten := m.whitening()
	rank := len(whiten) / m.Width
	loadings := make([]float64, rank*size) // covariance of y with each whitened probe
	simd.MulAdd(loadings, whiten, m.ZY, rank, m.Width, size)
	simd.Scale(loadings, 1/count)
	variances, turn := Eigen(rank, Negligible*m.YY/count, func(i, j int) float64 {
		return simd.Dot(loadings[i*size:(i+1)*size], loadings[j*size:])
	})

	s.Variances = variances
	s.Modes, s.Whiten = make([]float64, len(variances)*size), make([]float64, len(variances)*m.Width)
	simd.MulAdd(s.Modes, turn, loadings, len(variances), rank, size)
	simd.MulAdd(s.Whiten, turn, whiten, len(variances), rank, m.Width)
	for i, variance := range variances {
		simd.Scale(s.Modes[i*size:(i+1)*size], 1/math.Sqrt(variance))
	}
	return s
}

// whitening returns rows of Width that take the probes to uncorrelated ones of mean 0 and variance 1.
func (m Moments) whitening() []float64 {
	k, count := m.Width-1, m.count()
	means := floats.ScaleTo(make([]float64, k), 1/count, m.ZZ[k*m.Width:][:k])
	var power float64
	for i := range k {
		power += m.ZZ[i*m.Width+i] / count
	}
	variances, axes := Eigen(k, Negligible*power, func(i, j int) float64 { return m.ZZ[i*m.Width+j]/count - means[i]*means[j] })
	var whiten []float64
	for i, variance := range variances {
		axis := axes[i*k : (i+1)*k]
		simd.Scale(axis, 1/math.Sqrt(variance))
		whiten = append(append(whiten, axis...), -simd.Dot(axis, means))
	}
	return whiten
}

// Eigen returns the eigenvalues above floor of a symmetric n x n matrix, falling, and their vectors as rows.
func Eigen(n int, floor float64, entry func(i, j int) float64) (values, vectors []float64) {
	if n == 0 {
		return nil, nil
	}
	symmetric := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			symmetric.SetSym(i, j, entry(i, j))
		}
	}
	var solved mat.EigenSym
	if !solved.Factorize(symmetric, true) {
		return nil, nil
	}
	for i, value := range slices.Backward(solved.RawValues()) {
		if value > floor {
			values, vectors = append(values, value), append(vectors, mat.Col(nil, i, solved.RawQ())...)
		}
	}
	return values, vectors
}

// Probe returns count probes of item i, and the final 1: its scores in deviations
// along the modes known so far, then random numbers that explore for more.
func Probe(centred, modes, variances []float64, count, i int) []float64 {
	z := make([]float64, count+1)
	random := rand.New(rand.NewPCG(uint64(i), uint64(len(variances))))
	for k := range count {
		if k < len(variances) {
			z[k] = simd.Dot(centred, modes[k*len(centred):]) / math.Sqrt(variances[k])
		} else {
			z[k] = random.NormFloat64()
		}
	}
	z[count] = 1
	return z
}
