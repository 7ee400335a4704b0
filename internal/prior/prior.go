// Package prior learns from some items' deformations how the next one may deform. It is how Jebara's
// subspace criterion, log|C'C + e I| over the rows of C, acts on a correspondence that is not a permutation:
// the criterion's tangent in one row is that row's squared Mahalanobis distance under the others.
package prior

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/internal/simd"
)

// Examples is how many items a prior is learnt from, at most.
const Examples = 48

// A Gaussian has the mean of some rows and the covariance I + C'C/e, with C those rows less their mean.
// Its zero value has mean 0 and covariance I, which gives the mean criterion.
type Gaussian struct {
	Mean []float32
	free [][]float32 // the rows of L⁻¹C, where L L' = C C' + e I; the precision is I less their outer products
}

// learn returns the Gaussian of the rows. e is ridge times their summed squares in one coordinate.
func learn(rows [][]float32, ridge float64) Gaussian {
	n := len(rows)
	if n < 3 {
		return Gaussian{}
	}
	g, gram := Gaussian{Mean: make([]float32, len(rows[0]))}, mat.NewSymDense(n, nil)
	for _, row := range rows {
		simd.AddScaled(g.Mean, 1/float32(n), row)
	}
	for a, row := range rows {
		g.free = append(g.free, g.centred(row))
		for b, other := range g.free {
			gram.SetSym(a, b, float64(simd.Dot(g.free[a], other)))
		}
	}
	e := ridge*gram.Trace()/float64(len(g.Mean)) + 1e-9
	for a := range n {
		gram.SetSym(a, a, gram.At(a, a)+e)
	}
	var factors mat.Cholesky
	if !factors.Factorize(gram) {
		return Gaussian{}
	}
	u := factors.RawU()
	for a, row := range g.free {
		for b := range a {
			simd.AddScaled(row, -float32(u.At(b, a)), g.free[b])
		}
		simd.Scale(row, 1/float32(u.At(a, a)))
	}
	return g
}

func (g Gaussian) centred(v []float32) []float32 {
	centred := slices.Clone(v)
	if g.Mean != nil {
		simd.AddScaled(centred, -1, g.Mean)
	}
	return centred
}

// AddPrecision adds to dst the precision times v, times factor.
func (g Gaussian) AddPrecision(dst []float32, factor float32, v []float32) {
	simd.AddScaled(dst, factor, v)
	for _, row := range g.free {
		simd.AddScaled(dst, -factor*simd.Dot(row, v), row)
	}
}

// Residual returns what a ridge regression on the rows leaves of v. It is half the gradient of [Gaussian.Energy].
func (g Gaussian) Residual(v []float32) []float32 {
	residual := make([]float32, len(v))
	g.AddPrecision(residual, 1, g.centred(v))
	return residual
}

// Energy returns the squared Mahalanobis distance of v.
func (g Gaussian) Energy(v []float32) float64 { return float64(simd.Dot(g.centred(v), g.Residual(v))) }

// An ID tells items apart by their content. It is a whole number, spread evenly below 2^52.
type ID = float64

// Identify returns the ID of an item with the given numbers.
func Identify(values func(yield func(float64) bool)) ID {
	var hash uint64
	for v := range values {
		hash = (hash ^ math.Float64bits(v) ^ hash>>29) * 0x9e3779b97f4a7c15
	}
	return float64((hash ^ hash>>32) * 0x9e3779b97f4a7c15 >> 12)
}

// Wanted reports whether an item, one of count, may be among the examples. About a third more are than it takes.
func Wanted(id ID, count int) bool { return id < 0x1p52*4/3*Examples/float64(count) }

// Choose returns the examples among rows of the given width that each begin with an ID. The choice does not depend on their order.
func Choose(rows []float64, width int) []float64 {
	all := slices.SortedFunc(slices.Chunk(rows, width), func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })
	all = slices.CompactFunc(all, func(a, b []float64) bool { return a[0] == b[0] })
	return slices.Concat(all[:min(len(all), Examples)]...)
}

// A Set gives each item a Gaussian that has not seen it. One that had would hold the item's own
// errors, and keep them. Its zero value has no examples.
type Set struct {
	ids   []ID
	rows  [][]float32
	ridge float64
	all   Gaussian
}

// NewSet takes what [Choose] returned, and a function that turns the rest of a row into the vector to learn from.
func NewSet(examples []float64, width int, ridge float64, vector func([]float64) []float32) Set {
	s := Set{ridge: ridge}
	for row := range slices.Chunk(examples, width) {
		s.ids, s.rows = append(s.ids, row[0]), append(s.rows, vector(row[1:]))
	}
	s.all = learn(s.rows, ridge)
	return s
}

// Without returns the Gaussian of the examples other than the given item.
func (s Set) Without(id ID) Gaussian {
	if k := slices.Index(s.ids, id); k >= 0 {
		return learn(slices.Delete(slices.Clone(s.rows), k, k+1), s.ridge)
	}
	return s.all
}
