// Package group holds the transformations that congeal takes out of its items:
// affine maps of the plane and of space, their families, and the exponential
// and logarithm that let them be averaged and compared.
//
// A stored transform maps the common frame to an item: aligned(x) = item(M x).
package group

import "math"

// A Transform is the affine map x -> Linear x + Shift. A planar transform
// leaves z alone. The zero value is singular; start from [Identity].
type Transform struct {
	Linear [3][3]float64
	Shift  [3]float64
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
	return q
}

// ApplyXY returns the image of a point in the plane.
func (t Transform) ApplyXY(x, y float64) (float64, float64) {
	return t.Linear[0][0]*x + t.Linear[0][1]*y + t.Shift[0], t.Linear[1][0]*x + t.Linear[1][1]*y + t.Shift[1]
}
