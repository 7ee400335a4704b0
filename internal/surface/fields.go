package surface

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/internal/simd"
)

// A warp is a Gaussian process on space (Lüthi et al., "Gaussian Process Morphable Models", 2018),
// held by its values at the template's first samples: the controls.

// kernel is the prior covariance of the displacements at two places: an affine part and a Matérn one.
func kernel(p, q r3.Vec) float64 {
	// With more reach, a feature that moves would drag a smooth surface round with it.
	const length, affine = 0.25, 0.3 // in radii; against 1
	r := math.Sqrt(r3.Norm2(r3.Sub(p, q))) / length
	return (1+r)*math.Exp(-r) + affine*(1+r3.Dot(p, q))
}

// controlsOf returns how many of a template's samples are controls: one in 16, in whole tiles of the matrix product.
func controlsOf(samples int) int { return min(max(samples/16&^15, 128), samples) }

// Displacements and coefficients have a row for each of x, y and z, and a fourth of zeros that fills the product's tile.
const rows = 4

// fields are the kernel's eigenfunctions over the controls, extended to all space by Nyström's
// method, and scaled so that their coefficients have a prior variance of 1. The smoothest come first.
type fields struct {
	controls []r3.Vec
	whiten   []float32 // controls x fields
}

func newFields(samples Cloud) *fields {
	n := controlsOf(len(samples))
	f, gram := &fields{whiten: make([]float32, n*n)}, mat.NewSymDense(n, nil)
	for i := range n {
		f.controls = append(f.controls, position(&samples[i]))
		for j, other := range f.controls {
			gram.SetSym(i, j, kernel(f.controls[i], other))
		}
	}
	var eigen mat.EigenSym
	if eigen.Factorize(gram, true) {
		for k, value := range eigen.RawValues() {
			for j := range n {
				f.whiten[j*n+n-1-k] = float32(eigen.RawQ().At(j, k) / math.Sqrt(max(value, 1e-5)))
			}
		}
	}
	return f
}

func (f *fields) count() int { return len(f.controls) }

// through returns the coefficients of the field that takes each control to the given place.
func (f *fields) through(places [][3]float64) []float32 {
	n := f.count()
	shifts, coefficients := make([]float32, rows*n), make([]float32, rows*n)
	for j, from := range f.controls {
		shifts[j], shifts[n+j], shifts[2*n+j] = float32(places[j][0]-from.X), float32(places[j][1]-from.Y), float32(places[j][2]-from.Z)
	}
	simd.MulAdd(coefficients, shifts, f.whiten, rows, n, n)
	return coefficients
}

// at returns the fields' values, a row for each point.
func (f *fields) at(points [][3]float64) []float32 {
	n := f.count()
	kernels, values := make([]float32, len(points)*n), make([]float32, len(points)*n)
	for i, p := range points {
		for j, control := range f.controls {
			kernels[i*n+j] = float32(kernel(vec(p), control))
		}
	}
	simd.MulAdd(values, kernels, f.whiten, len(points), n, n)
	return values
}

// shift returns the displacement at one point, given the fields' values there.
func shift(values, coefficients []float32) r3.Vec {
	n := len(coefficients) / rows
	along := func(d int) float64 { return float64(simd.Dot(values[:n], coefficients[d*n:])) }
	return r3.Vec{X: along(0), Y: along(1), Z: along(2)}
}
