package density

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/congeal/congeal/group"
)

// linearDimensions gives the degrees of freedom in each family's linear part.
var linearDimensions = map[group.Family]float64{group.Translation: 0, group.Rigid: 1, group.Similarity: 2, group.Affine: 4}

// logNormaliser returns the log of the integral of one unnormalised kernel.
func (o Options) logNormaliser() float64 {
	log := o.logLinearNormaliser(o.Bandwidth)
	if o.Shift {
		log += math.Log(2 * math.Pi * o.ShiftBandwidth * o.ShiftBandwidth)
	}
	return log
}

// logLinearNormaliser returns the part of that log which depends on the linear bandwidth s.
func (o Options) logLinearNormaliser(s float64) float64 {
	var log float64
	turn := s * math.SqrtPi * math.Erf(math.Pi/s)
	switch {
	case o.Kernel == Euclidean:
		return 2 * math.Log(2*math.Pi*s*s)
	case o.Family == group.Translation:
		return 0
	case o.Family == group.Rigid:
		return math.Log(turn)
	case o.Family == group.Similarity:
		log = math.Log(turn * s * math.SqrtPi)
	default:
		log = math.Log(normaliser(s))
	}
	if o.Shift {
		log += s * s // the kernel's mean of the measure's extra 1/det
	}
	return log
}

// normaliser integrates exp(-|log T|²/2s²) over GL+(2) against dT/|T|². In
// logarithmic coordinates it splits into one integral over the matrices with real
// eigenvalues ±x and one over those with ±ix.
func normaliser(s float64) float64 {
	const nodes, reach = 48, 6 // reach is in bandwidths
	stretches := quad.Fixed(func(x float64) float64 {
		sinh := math.Sinh(x)
		return sinh * sinh / x * math.Exp(-x*x/(s*s))
	}, max(0, s*s-reach*s), s*s+reach*s, nodes, quad.Legendre{}, 0)
	turns := quad.Fixed(func(x float64) float64 {
		sin := math.Sin(x)
		return sin * sin / x * math.Exp(x*x/(s*s)) * math.Erfc(math.Sqrt2*x/s)
	}, 0, min(math.Pi, reach*s), nodes, quad.Legendre{}, 0)
	return 4 * math.Sqrt2 * math.Pi * math.Pi * s * s * (stretches + turns)
}
