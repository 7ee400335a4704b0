// Package subspace finds the principal components of bags from sums over them, and holds
// the criteria by which their correspondence is judged.
package subspace

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/simd"
)

// A Subspace is a mean bag and its principal components.
type Subspace struct {
	Mean          bag.Bag   // N tuples of dimension D
	Modes         []float64 // K orthonormal rows of N*D
	Variances     []float64 // along each mode, falling
	TotalVariance float64   // along all directions, kept or not
}

// Rank returns K, the number of modes.
func (s *Subspace) Rank() int { return len(s.Variances) }

// Mode returns mode k, counting from 0, sharing its storage.
func (s *Subspace) Mode(k int) []float64 {
	size := len(s.Mean.Data)
	return s.Modes[k*size : (k+1)*size]
}

// Deviation returns the standard deviation of the scores along mode k.
func (s *Subspace) Deviation(k int) float64 { return math.Sqrt(s.Variances[k]) }

// Explained returns the share of the variance that lies along the modes.
func (s *Subspace) Explained() float64 {
	if s.Rank() == 0 {
		return 1 // the items are identical
	}
	return min(floats.Sum(s.Variances)/s.TotalVariance, 1)
}

// Tuples returns the mean plus scores[k] times each mode k. Modes past the last score add nothing.
func (s *Subspace) Tuples(scores []float64) bag.Bag {
	tuples := s.Mean.Clone()
	for k, score := range scores {
		simd.AddScaled(tuples.Data, score, s.Mode(k))
	}
	return tuples
}

// Scores returns the coordinates along the modes of tuples that are in the model's order and frame.
func (s *Subspace) Scores(tuples bag.Bag) []float64 {
	centred, scores := s.Centred(tuples), make([]float64, s.Rank())
	for k := range scores {
		scores[k] = simd.Dot(centred, s.Mode(k))
	}
	return scores
}

// Centred returns a flattened copy of the tuples, less the mean.
func (s *Subspace) Centred(tuples bag.Bag) []float64 {
	centred := slices.Clone(tuples.Data)
	simd.AddScaled(centred, -1, s.Mean.Data)
	return centred
}

// Along returns the scores that lie the given number of deviations along mode k, counting from 0.
func (s *Subspace) Along(k int, deviations float64) []float64 {
	scores := make([]float64, k+1)
	scores[k] = deviations * s.Deviation(k)
	return scores
}

// Sample returns scores drawn from the model's Gaussian.
func (s *Subspace) Sample(random *rand.Rand) []float64 {
	scores := make([]float64, s.Rank())
	for k := range scores {
		scores[k] = random.NormFloat64() * s.Deviation(k)
	}
	return scores
}

// Dust returns the variance that rounding alone gives to identical items.
func Dust(s *Subspace) float64 { return Negligible * Negligible * simd.Dot(s.Mean.Data, s.Mean.Data) }

// Keep cuts the model to its first modes, fixes their signs, and makes the
// variances unbiased for count items.
func Keep(s *Subspace, modes int, count float64) {
	s.Modes, s.Variances = s.Modes[:modes*len(s.Mean.Data)], s.Variances[:modes]
	for k := range modes {
		if mode := s.Mode(k); floats.Max(mode) < -floats.Min(mode) {
			simd.Scale(mode, -1)
		}
	}
	simd.Scale(s.Variances, count/(count-1))
	s.TotalVariance *= count / (count - 1)
}
