package group

import "math"

// A Mat2 is a 2x2 matrix, indexed [row][column].
type Mat2 [2][2]float64

// Det returns the determinant.
func (m Mat2) Det() float64 { return m[0][0]*m[1][1] - m[0][1]*m[1][0] }

// Mul returns the product m n.
func (m Mat2) Mul(n Mat2) Mat2 {
	return Mat2{
		{m[0][0]*n[0][0] + m[0][1]*n[1][0], m[0][0]*n[0][1] + m[0][1]*n[1][1]},
		{m[1][0]*n[0][0] + m[1][1]*n[1][0], m[1][0]*n[0][1] + m[1][1]*n[1][1]},
	}
}

// Inverse returns the inverse. It is not finite if m is singular.
func (m Mat2) Inverse() Mat2 {
	det := m.Det()
	return Mat2{{m[1][1] / det, -m[0][1] / det}, {-m[1][0] / det, m[0][0] / det}}
}

// Transform returns the planar transform with linear part m and no shift.
func (m Mat2) Transform() Transform { return Planar(m[0][0], m[0][1], 0, m[1][0], m[1][1], 0) }

// Angle returns the turn in the polar decomposition of m, which must have a positive determinant.
func (m Mat2) Angle() float64 { return math.Atan2(m[1][0]-m[0][1], m[0][0]+m[1][1]) }

// split writes m as h I + N, where N is traceless and N² = q I.
func (m Mat2) split() (h, q float64) {
	half := (m[0][0] - m[1][1]) / 2
	return (m[0][0] + m[1][1]) / 2, half*half + m[0][1]*m[1][0]
}

// combine returns a I + b N for the N of split.
func (m Mat2) combine(a, b float64) Mat2 {
	half := (m[0][0] - m[1][1]) / 2
	return Mat2{{a + b*half, b * m[0][1]}, {b * m[1][0], a - b*half}}
}

// Exp returns the matrix exponential.
func (m Mat2) Exp() Mat2 {
	h, q := m.split()
	scale, r := math.Exp(h), math.Sqrt(math.Abs(q))
	switch {
	case q > 0:
		return m.combine(scale*math.Cosh(r), scale*math.Sinh(r)/r)
	case q < 0:
		return m.combine(scale*math.Cos(r), scale*math.Sin(r)/r)
	}
	return m.combine(scale, scale)
}

// Log returns the principal real logarithm, and whether there is one. A
// reflection has none, nor has a half turn that is also strained.
func (m Mat2) Log() (Mat2, bool) {
	det := m.Det()
	if !(det > 0) {
		return Mat2{}, false
	}
	h, q := m.split()
	zoom, r := math.Log(det)/2, math.Sqrt(math.Abs(q))
	switch {
	case q < 0:
		return m.combine(zoom, math.Atan2(r, h)/r), true
	case h > 0 && q > 0:
		return m.combine(zoom, math.Asinh(r/math.Sqrt(det))/r), true
	case h > 0:
		return m.combine(zoom, 1/h), true
	case m == Mat2{{h, 0}, {0, h}}:
		return Mat2{{zoom, -math.Pi}, {math.Pi, zoom}}, true
	}
	return Mat2{}, false
}
