package subspace

import "gonum.org/v1/gonum/floats"

// Distances returns two squared distances of a bag from the subspace's Gaussian, given its scores and
// its squared residual. If it is one of count bags that made the subspace, they are taken from the
// Gaussian of the others; count is 0 for a stranger.
//
// fromMean is |y - mean|². Ridge is (y - mean)' (C + εI)⁻¹ (y - mean), with C the covariance along the
// modes: the scores in deviations and the residual together. ε gives an ordinary residual twice the
// weight of ordinary scores.
//
// Leaving a bag out takes a matrix of rank one from C, so by Sherman and Morrison its distance d
// becomes c² d / (1 - c d/(count-1)), with c = count/(count-1). A bag that has a mode to itself thus
// finds only ε along it. The one unknown is the variance along the bag's own residual; it is taken to
// be the least that is consistent with the modes, which is the Rayleigh-Ritz estimate.
func (s *Subspace) Distances(scores []float64, residual float64, count int) (fromMean, ridge float64) {
	const leastRest = 1e-6 // of the variance, for when the modes span all the bags
	rest := max(s.TotalVariance-floats.Sum(s.Variances), leastRest*s.TotalVariance, Dust(s), 1e-200)
	epsilon := rest / float64(2*max(s.Rank(), 1))
	fromMean = residual + floats.Dot(scores, scores)
	for k, score := range scores {
		ridge += score * score / (s.Variances[k] + epsilon)
	}
	if count == 0 {
		return fromMean, ridge + residual/epsilon
	}
	n := float64(count)
	c := n / (n - 1)
	along := residual / (n - 1) / max(1-s.Leverage(scores, count), Negligible)
	ridge += residual / (along + epsilon)
	return c * c * fromMean, c * c * ridge / max(1-c*ridge/(n-1), Negligible)
}

// Leverage returns the weight, from 0 to 1, that one of count bags has in its own reconstruction.
func (s *Subspace) Leverage(scores []float64, count int) float64 {
	leverage := 1 / float64(count)
	for k, score := range scores {
		leverage += score * score / (s.Variances[k] * float64(count-1))
	}
	return leverage
}
