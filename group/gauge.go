package group

import "math"

const (
	// A transform turned further than this from the medoid has no say in the mean's turn.
	strayTurn = 75 * math.Pi / 180
	// Turns whose unit vectors average to less than this length have no meaningful mean.
	leastAgreement = 0.5
)

// Gauge returns the G for which the logarithms of the planar transforms M G average
// to zero. The transforms must have positive determinants, and G is in their family.
//
// A turn far from the medoid's is first undone about (x, y), the items' centre, so that
// one upside-down item tilts no other. If the turns are spread all round, each is undone,
// and the medoid comes out upright.
func Gauge(transforms []Transform, x, y float64) Transform {
	if len(transforms) == 0 {
		return Identity()
	}
	medoid, agreement := medoidTurn(transforms)
	gauge := transforms[medoid].Inverse()
	near := make([]Transform, len(transforms))
	for i, t := range transforms {
		near[i] = t
		turn := math.Remainder(t.Mat2().Angle()-transforms[medoid].Mat2().Angle(), 2*math.Pi)
		if agreement < leastAgreement || math.Abs(turn) > strayTurn {
			near[i] = Rotation(-turn).About(x, y).Mul(t)
		}
	}
	for range 30 {
		mean := meanLog(near, gauge)
		gauge = gauge.Mul(mean.Times(-1).Exp())
		var size float64
		for _, v := range mean {
			size += v * v
		}
		if size < 1e-16 {
			break
		}
	}
	return gauge
}

// medoidTurn returns the transform whose turn is nearest the circular mean, and that mean's length.
func medoidTurn(transforms []Transform) (medoid int, agreement float64) {
	direction := func(t Transform) (cos, sin float64) {
		cos, sin = t.Linear[0][0]+t.Linear[1][1], t.Linear[1][0]-t.Linear[0][1]
		length := math.Hypot(cos, sin)
		return cos / length, sin / length
	}
	var sumCos, sumSin float64
	for _, t := range transforms {
		cos, sin := direction(t)
		sumCos, sumSin = sumCos+cos, sumSin+sin
	}
	best := math.Inf(-1)
	for i, t := range transforms {
		if cos, sin := direction(t); cos*sumCos+sin*sumSin > best {
			medoid, best = i, cos*sumCos+sin*sumSin
		}
	}
	return medoid, math.Hypot(sumCos, sumSin) / float64(len(transforms))
}

func meanLog(transforms []Transform, gauge Transform) Twist {
	var sum Twist
	for _, t := range transforms {
		log, _ := t.Mul(gauge).Log() // one with no logarithm counts as the identity
		for k, v := range log {
			sum[k] += v
		}
	}
	return sum.Times(1 / float64(len(transforms)))
}
