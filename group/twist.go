package group

import "math"

// A Twist is a velocity of the plane, as multiples of six generators: shift along
// x and along y, turn, zoom, stretch (x grows as y shrinks) and shear (the same
// along the diagonals). These are the [Family.Generators] of [Affine], with
// an exponential and a logarithm in closed form.
type Twist [6]float64

// Velocity returns how fast the twist moves the point (x, y).
func (v Twist) Velocity(x, y float64) (dx, dy float64) {
	return v[0] + (v[3]+v[4])*x + (v[5]-v[2])*y, v[1] + (v[5]+v[2])*x + (v[3]-v[4])*y
}

// Times returns v scaled by factor.
func (v Twist) Times(factor float64) Twist {
	for k := range v {
		v[k] *= factor
	}
	return v
}

// Exp returns where the twist takes the plane in unit time.
func (v Twist) Exp() Transform {
	rate := Mat2{{v[3] + v[4], v[5] - v[2]}, {v[5] + v[2], v[3] - v[4]}}
	t := rate.Exp().Transform()
	t.Shift[0], t.Shift[1] = rate.meanExp().apply(v[0], v[1])
	return t
}

// Log returns the twist whose Exp is the planar transform t, and whether there is one: see [Mat2.Log].
func (t Transform) Log() (Twist, bool) {
	m, ok := t.Mat2().Log()
	if !ok {
		return Twist{}, false
	}
	x, y := m.meanExp().Inverse().apply(t.Shift[0], t.Shift[1])
	return twistOf(x, y, m), true
}

func twistOf(x, y float64, m Mat2) Twist {
	return Twist{x, y, (m[1][0] - m[0][1]) / 2, (m[0][0] + m[1][1]) / 2, (m[0][0] - m[1][1]) / 2, (m[1][0] + m[0][1]) / 2}
}

// meanExp returns the mean of exp(s m) over s in [0, 1], which is the sum of m^k/(k+1)!.
func (m Mat2) meanExp() Mat2 {
	h, q := m.split()
	termI, termN, sumI, sumN := 1.0, 0.0, 1.0, 0.0
	for k := 2.0; k < 200 && math.Abs(termI)+math.Abs(termN) > 1e-17; k++ {
		termI, termN = (termI*h+termN*q)/k, (termI+termN*h)/k
		sumI, sumN = sumI+termI, sumN+termN
	}
	return m.combine(sumI, sumN)
}

func (m Mat2) apply(x, y float64) (float64, float64) {
	return m[0][0]*x + m[0][1]*y, m[1][0]*x + m[1][1]*y
}
