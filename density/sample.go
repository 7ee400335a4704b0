package density

import (
	"math"
	"math/rand/v2"

	"github.com/congeal/congeal/group"
)

// Sample draws a transform from the density. Without [Options.Shift] it has the
// shift, at the centre, of the sample whose kernel it came from. The Euclidean
// kernel spills out of GL+(2); such draws are made again.
func (e *Estimate) Sample(random *rand.Rand) group.Transform {
	_, shiftBandwidth := e.Bandwidths()
	for {
		from := &e.samples[random.IntN(len(e.samples))]
		dx, dy := shiftBandwidth*random.NormFloat64(), shiftBandwidth*random.NormFloat64()
		inverse := from.inverse
		if e.options.Kernel == Euclidean {
			for i := range 4 {
				inverse[i/2][i%2] += e.options.Bandwidth * random.NormFloat64()
			}
			if inverse.Det() <= 0 {
				continue
			}
		} else {
			dx, dy = inverse.Transform().ApplyXY(dx, dy)
			inverse = inverse.Mul(e.options.sampleLog(random).Exp())
		}
		toCentre := group.Shift(e.options.Centre[:]...)
		return toCentre.Mul(inverse.Inverse().Transform()).Mul(group.Shift(-from.x-dx, -from.y-dy))
	}
}

// sampleLog draws the logarithm of a matrix from the equivariant kernel at the identity.
func (o Options) sampleLog(random *rand.Rand) group.Mat2 {
	if o.Family == group.Translation {
		return group.Mat2{}
	}
	s := o.Bandwidth
	var zoom, a, b, turn float64
	if o.Family != group.Rigid {
		zoom = s / math.Sqrt2 * random.NormFloat64()
		if o.Shift {
			zoom -= s * s // the measure's extra 1/det
		}
	}
	if o.Family == group.Affine {
		a, b, turn = sampleTraceless(s, random)
	} else {
		for turn = math.Inf(1); math.Abs(turn) > math.Pi; {
			turn = s / math.Sqrt2 * random.NormFloat64()
		}
	}
	return group.Mat2{{zoom + a, b - turn}, {b + turn, zoom - a}}
}

// sampleTraceless draws two strains and a turn from a Gaussian times the Jacobian of
// the exponential, by rejection. The log Jacobian is at most its value with no turn,
// which is concave in the squared strain, so a tangent gives a Gaussian envelope.
func sampleTraceless(s float64, random *rand.Rand) (a, b, turn float64) {
	touch := max(s*s+s, 0.01)
	slope := (1/math.Tanh(touch) - 1/touch) / touch
	width := math.Sqrt(0.5 / (1/(s*s) - slope))
	for {
		a, b, turn = width*random.NormFloat64(), width*random.NormFloat64(), s/math.Sqrt2*random.NormFloat64()
		strain := a*a + b*b
		envelope := logJacobian(touch*touch) + slope*(strain-touch*touch)
		if -random.ExpFloat64() < logJacobian(strain-turn*turn)-envelope {
			return a, b, turn
		}
	}
}

// logJacobian is the log of the Haar measure per unit volume of logarithms with
// eigenvalues ±√q, and -Inf past a half turn, where they are no longer principal.
func logJacobian(q float64) float64 {
	switch r := math.Sqrt(math.Abs(q)); {
	case q > 0:
		return 2 * math.Log(math.Sinh(r)/r)
	case r >= math.Pi:
		return math.Inf(-1)
	case q < 0:
		return 2 * math.Log(math.Sin(r)/r)
	}
	return 0
}
