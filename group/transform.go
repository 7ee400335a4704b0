// Package group holds the transformations that congeal takes out of its items:
// affine and projective maps of the plane and of space, their families, and the exponential
// and logarithm that let them be averaged and compared.
//
// A stored transform maps the common frame to an item: aligned(x) = item(M x).
package group

import "math"

// A Transform is the map x -> (Linear x + Shift) / (1 + Perspective · x). A planar
// transform leaves the plane z = 0 in place. The zero value is singular; start from [Identity].
type Transform struct {
	Linear      [3][3]float64
	Shift       [3]float64
	Perspective [3]float64 // zero for an affine map
}

// IsAffine reports whether t has no perspective.
func (t Transform) IsAffine() bool { return t.Perspective == [3]float64{} }

// IsPlanar reports whether t neither moves points along z nor depends on it.
func (t Transform) IsPlanar() bool {
	l := &t.Linear
	return l[0][2] == 0 && l[1][2] == 0 && l[2][0] == 0 && l[2][1] == 0 && l[2][2] == 1 && t.Shift[2] == 0 && t.Perspective[2] == 0
}

// Identity returns the transform that moves nothing.
func Identity() Transform {
	return Transform{Linear: [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}
}

// Planar returns the map (x, y) -> (m00 x + m01 y + m02, m10 x + m11 y + m12).
func Planar(m00, m01, m02, m10, m11, m12 float64) Transform {
	return Transform{
		Linear: [3][3]float64{{m00, m01, 0}, {m10, m11, 0}, {0, 0, 1}},
		Shift:  [3]float64{m02, m12, 0},
	}
}

// Shift returns the translation by the given two or three coordinates.
func Shift(by ...float64) Transform {
	t := Identity()
	copy(t.Shift[:], by)
	return t
}

// Scale returns the map that multiplies the first dim coordinates by factor.
func Scale(factor float64, dim int) Transform {
	t := Identity()
	for i := range dim {
		t.Linear[i][i] = factor
	}
	return t
}

// Rotation returns the planar turn by angle radians, from the x axis towards y.
func Rotation(angle float64) Transform {
	sin, cos := math.Sincos(angle)
	return Planar(cos, -sin, 0, sin, cos, 0)
}

// Entries returns the planar part as m00, m01, m02, m10, m11, m12.
func (t Transform) Entries() [6]float64 {
	return [6]float64{t.Linear[0][0], t.Linear[0][1], t.Shift[0], t.Linear[1][0], t.Linear[1][1], t.Shift[1]}
}

// Mat2 returns the linear part of a planar transform.
func (t Transform) Mat2() Mat2 {
	return Mat2{{t.Linear[0][0], t.Linear[0][1]}, {t.Linear[1][0], t.Linear[1][1]}}
}

// Mul returns the transform that applies u and then t.
func (t Transform) Mul(u Transform) Transform {
	if !t.IsAffine() || !u.IsAffine() {
		return t.Matrix().Mul(u.Matrix()).transform(t.IsPlanar() && u.IsPlanar())
	}
	product := Transform{Shift: t.Apply(u.Shift)}
	for i, row := range t.Linear {
		for j := range 3 {
			product.Linear[i][j] = row[0]*u.Linear[0][j] + row[1]*u.Linear[1][j] + row[2]*u.Linear[2][j]
		}
	}
	return product
}

// About returns t acting about the given centre instead of the origin.
func (t Transform) About(centre ...float64) Transform {
	to := Shift(centre...)
	return to.Mul(t).Mul(to.Inverse())
}

// Det returns the determinant of the linear part; it is negative for a mirror image.
func (t Transform) Det() float64 {
	return t.Linear[0][0]*t.cofactor(0, 0) + t.Linear[0][1]*t.cofactor(0, 1) + t.Linear[0][2]*t.cofactor(0, 2)
}

func (t *Transform) cofactor(i, j int) float64 {
	i1, i2, j1, j2 := (i+1)%3, (i+2)%3, (j+1)%3, (j+2)%3
	return t.Linear[i1][j1]*t.Linear[i2][j2] - t.Linear[i1][j2]*t.Linear[i2][j1]
}

// Inverse returns the transform that undoes t. It is not finite if t is singular.
func (t Transform) Inverse() Transform {
	if !t.IsAffine() {
		return t.Matrix().inverse().transform(t.IsPlanar())
	}
	var inverse Transform
	det := t.Det()
	for i := range 3 {
		for j := range 3 {
			inverse.Linear[j][i] = t.cofactor(i, j) / det
		}
	}
	back := inverse.Apply(t.Shift)
	inverse.Shift = [3]float64{-back[0], -back[1], -back[2]}
	return inverse
}

// Apply returns the image of a point in space.
func (t Transform) Apply(p [3]float64) [3]float64 {
	var q [3]float64
	for i := range q {
		q[i] = t.Linear[i][0]*p[0] + t.Linear[i][1]*p[1] + t.Linear[i][2]*p[2] + t.Shift[i]
	}
	if w := 1 + t.Perspective[0]*p[0] + t.Perspective[1]*p[1] + t.Perspective[2]*p[2]; w != 1 && !t.IsAffine() {
		return [3]float64{q[0] / w, q[1] / w, q[2] / w}
	}
	return q
}

// ApplyXY returns the image of a point in the plane.
func (t Transform) ApplyXY(x, y float64) (float64, float64) {
	u, v := t.Linear[0][0]*x+t.Linear[0][1]*y+t.Shift[0], t.Linear[1][0]*x+t.Linear[1][1]*y+t.Shift[1]
	if t.IsAffine() {
		return u, v
	}
	w := 1 + t.Perspective[0]*x + t.Perspective[1]*y
	return u / w, v / w
}

// Tangent returns the affine map that agrees with t, to first order, at the point p.
func (t Transform) Tangent(p [3]float64) Transform {
	if t.IsAffine() {
		return t
	}
	q, w := t.Apply(p), 1+t.Perspective[0]*p[0]+t.Perspective[1]*p[1]+t.Perspective[2]*p[2]
	var tangent Transform
	for i := range 3 {
		for j := range 3 {
			tangent.Linear[i][j] = (t.Linear[i][j] - q[i]*t.Perspective[j]) / w
		}
	}
	if t.IsPlanar() {
		tangent.Linear[2] = [3]float64{2: 1}
	}
	return tangent.taking(p, q)
}

// taking returns the affine t, shifted so that it takes p to q.
func (t Transform) taking(p, q [3]float64) Transform {
	for i, got := range t.Apply(p) {
		t.Shift[i] += q[i] - got
	}
	return t
}

// Turn returns the rotation R in the polar decomposition R S of the linear part, whose determinant must be positive.
func (t Transform) Turn() Transform {
	if t.IsPlanar() {
		return Rotation(t.Mat2().Angle())
	}
	// Higham's iteration: R is the limit of averaging a matrix with its inverse transpose.
	r := Transform{Linear: t.Linear}
	for range 40 {
		det, next, change := r.Det(), r, 0.0
		for i := range 3 {
			for j := range 3 {
				next.Linear[i][j] = (r.Linear[i][j] + r.cofactor(i, j)/det) / 2
				change += math.Abs(next.Linear[i][j] - r.Linear[i][j])
			}
		}
		if r = next; !(change > 1e-14) {
			break
		}
	}
	return r
}

// Angle returns the size of [Transform.Turn], from 0 to π.
func (t Transform) Angle() float64 {
	if t.IsPlanar() {
		return math.Abs(t.Mat2().Angle())
	}
	r := t.Turn().Linear
	return math.Acos(min(max((r[0][0]+r[1][1]+r[2][2]-1)/2, -1), 1))
}
