package group

import "math"

const (
	// A transform turned further than this from the medoid has no say in the mean's turn.
	strayTurn = 75 * math.Pi / 180
	// Turns whose matrices average to less than this share of a turn's size have no meaningful mean.
	leastAgreement = 0.5
)

// Gauge returns the G for which the logarithms of the transforms M G average to zero.
// The transforms must have positive determinants, and G is in their family.
//
// A turn far from the medoid's is first undone about the items' centre, of two or three
// coordinates, so that one upside-down item tilts no other. If the turns are spread all
// round, each is undone, and the medoid comes out upright.
func Gauge(transforms []Transform, centre ...float64) Transform {
	if len(transforms) == 0 {
		return Identity()
	}
	var at [3]float64
	copy(at[:], centre)
	near := make([]Transform, len(transforms))
	for i, t := range transforms {
		near[i] = t.Tangent(at).Turn()
	}
	medoid, agreement := MedoidTurn(near, len(centre))
	gauge, upright := transforms[medoid].Inverse(), near[medoid]
	for i, t := range transforms {
		back := upright.Mul(near[i].Inverse())
		if near[i] = t; agreement < leastAgreement || back.Angle() > strayTurn {
			near[i] = back.About(centre...).Mul(t)
		}
	}
	for range 30 {
		var mean Matrix
		for _, t := range near {
			log, _ := t.Mul(gauge).Velocity() // one with no logarithm counts as the identity
			mean.AddScaled(-1/float64(len(near)), &log)
		}
		if gauge = gauge.Mul(mean.Exp()); mean.Dot(&mean) < 1e-16 {
			break
		}
	}
	return gauge
}

// MedoidTurn returns which of some rotations of dim-dimensional space is nearest their
// mean matrix, and their agreement: 1 if all are alike, and about 0 if they are spread all round.
func MedoidTurn(turns []Transform, dim int) (medoid int, agreement float64) {
	block := func(t Transform) (m Matrix) {
		for i := range dim {
			copy(m[i][:dim], t.Linear[i][:])
		}
		return m
	}
	var mean Matrix
	for _, t := range turns {
		mean.AddScaled(1/float64(len(turns)), new(block(t)))
	}
	best := math.Inf(-1)
	for i, t := range turns {
		if along := mean.Dot(new(block(t))); along > best {
			medoid, best = i, along
		}
	}
	return medoid, math.Sqrt(mean.Dot(&mean) / float64(dim))
}
