package group

import "math"

// A Matrix acts on the homogeneous coordinates (x, y, z, 1), and is indexed [row][column].
// It is either a transform, or a velocity whose [Matrix.Exp] is one.
type Matrix [4][4]float64

var unit = Matrix{{0: 1}, {1: 1}, {2: 1}, {3: 1}}

// Matrix returns t in homogeneous coordinates.
func (t Transform) Matrix() Matrix {
	l, s, p := &t.Linear, &t.Shift, &t.Perspective
	return Matrix{{l[0][0], l[0][1], l[0][2], s[0]}, {l[1][0], l[1][1], l[1][2], s[1]}, {l[2][0], l[2][1], l[2][2], s[2]}, {p[0], p[1], p[2], 1}}
}

// transform scales the last entry to 1. A planar map keeps the 1 that stands for z.
func (m Matrix) transform(planar bool) (t Transform) {
	per := 1 / m[3][3]
	for i := range 3 {
		t.Linear[i] = [3]float64{m[i][0] * per, m[i][1] * per, m[i][2] * per}
		t.Shift[i], t.Perspective[i] = m[i][3]*per, m[3][i]*per
	}
	if planar {
		t.Linear[2][2] = 1
	}
	return t
}

// Mul returns the product m n.
func (m Matrix) Mul(n Matrix) (product Matrix) {
	for i := range m {
		a, b, c, d := m[i][0], m[i][1], m[i][2], m[i][3]
		for j := range 4 {
			product[i][j] = a*n[0][j] + b*n[1][j] + c*n[2][j] + d*n[3][j]
		}
	}
	return product
}

// AddScaled adds factor times n to m.
func (m *Matrix) AddScaled(factor float64, n *Matrix) {
	for i := range m {
		for j := range 4 {
			m[i][j] += factor * n[i][j]
		}
	}
}

// Dot returns the sum of the products of like entries.
func (m *Matrix) Dot(n *Matrix) (sum float64) {
	for i := range m {
		sum += m[i][0]*n[i][0] + m[i][1]*n[i][1] + m[i][2]*n[i][2] + m[i][3]*n[i][3]
	}
	return sum
}

func (m Matrix) times(factor float64) (product Matrix) {
	product.AddScaled(factor, &m)
	return product
}

// inverse eliminates with partial pivoting. It is not finite if m is singular.
func (m Matrix) inverse() Matrix {
	inverse := unit
	for k := range 4 {
		for i := k + 1; i < 4; i++ {
			if math.Abs(m[i][k]) > math.Abs(m[k][k]) {
				m[i], m[k], inverse[i], inverse[k] = m[k], m[i], inverse[k], inverse[i]
			}
		}
		per := 1 / m[k][k]
		for j := range 4 {
			m[k][j], inverse[k][j] = m[k][j]*per, inverse[k][j]*per
		}
		for i := range 4 {
			if factor := m[i][k]; i != k {
				for j := range 4 {
					m[i][j], inverse[i][j] = m[i][j]-factor*m[k][j], inverse[i][j]-factor*inverse[k][j]
				}
			}
		}
	}
	return inverse
}

// inPlane reports whether the velocity neither moves points along z nor depends on it.
func (m *Matrix) inPlane() bool {
	return m[2] == [4]float64{} && m[0][2] == 0 && m[1][2] == 0 && m[3][2] == 0
}

// rate bounds how fast the powers of a velocity grow. A shift counts only as far as perspective turns it into strain.
func (m *Matrix) rate() float64 {
	var linear, shift, perspective float64
	for i := range 3 {
		linear += math.Abs(m[i][0]) + math.Abs(m[i][1]) + math.Abs(m[i][2])
		shift, perspective = shift+math.Abs(m[i][3]), perspective+math.Abs(m[3][i])
	}
	return linear + math.Abs(m[3][3]) + math.Sqrt(shift*perspective)
}

// Exp returns where the velocity takes space in unit time. Beyond the closed form
// of [Twist], it scales and squares a Taylor series (Moler and Van Loan, 2003).
func (m Matrix) Exp() Transform {
	if m.inPlane() && m[3] == [4]float64{} {
		return twistOf(m[0][3], m[1][3], Mat2{{m[0][0], m[0][1]}, {m[1][0], m[1][1]}}).Exp()
	}
	_, halvings := math.Frexp(4 * m.rate())
	halvings = min(max(halvings, 0), 64)
	small, sum, term := m.times(math.Ldexp(1, -halvings)), unit, unit
	for k := 1.0; k <= 12; k++ {
		term = term.Mul(small).times(1 / k)
		sum.AddScaled(1, &term)
	}
	for range halvings {
		sum = sum.Mul(sum)
	}
	return sum.transform(m.inPlane())
}

// Velocity returns the principal logarithm of t, whose Exp is t, and whether there is one: see [Mat2.Log].
// Beyond the closed form of [Twist], it takes square roots (Denman and Beavers, 1976) until a series converges.
func (t Transform) Velocity() (Matrix, bool) {
	if t.IsPlanar() && t.IsAffine() {
		v, ok := t.Log()
		return Matrix{{v[3] + v[4], v[5] - v[2], 0, v[0]}, {v[5] + v[2], v[3] - v[4], 0, v[1]}}, ok
	}
	root := t.Matrix()
	for roots := range 12 {
		excess := root
		if excess.AddScaled(-1, &unit); excess.rate() < 0.2 {
			log, power := excess, excess
			for k := 2.0; k <= 18; k++ {
				power = power.Mul(excess).times(-1)
				log.AddScaled(1/k, &power)
			}
			// A multiple of the unit matrix moves nothing, so the last entry is made 0.
			if log.AddScaled(-log[3][3], &unit); t.IsPlanar() {
				log[2][2] = 0
			}
			return log.times(math.Ldexp(1, roots)), true
		}
		for other, k := unit, 0; k < 12; k++ {
			rootInverse, otherInverse := root.inverse(), other.inverse()
			root.AddScaled(1, &otherInverse)
			other.AddScaled(1, &rootInverse)
			root, other = root.times(0.5), other.times(0.5)
		}
	}
	return Matrix{}, false
}
