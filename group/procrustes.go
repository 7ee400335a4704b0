package group

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// BestRotation returns the rotation R of dim-dimensional space that maximises
// the sum of q' R p over pairs of centred points, given cross[i][j] = sum of
// q[i] p[j]. With mirror, R may be a reflection.
func BestRotation(cross [3][3]float64, dim int, mirror bool) Transform {
	if dim == 2 {
		return bestPlanarRotation(cross, mirror)
	}
	var svd mat.SVD
	best := Identity()
	if dim != 3 || !svd.Factorize(dense(cross, 3), mat.SVDFull) {
		return best
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	last := 1.0
	if !mirror && mat.Det(&u)*mat.Det(&v) < 0 {
		last = -1
	}
	for i := range 3 {
		for j := range 3 {
			best.Linear[i][j] = u.At(i, 0)*v.At(j, 0) + u.At(i, 1)*v.At(j, 1) + last*u.At(i, 2)*v.At(j, 2)
		}
	}
	return best
}

func bestPlanarRotation(c [3][3]float64, mirror bool) Transform {
	cos, sin := c[0][0]+c[1][1], c[1][0]-c[0][1]
	flippedCos, flippedSin := c[0][0]-c[1][1], c[1][0]+c[0][1]
	if mirror && math.Hypot(flippedCos, flippedSin) > math.Hypot(cos, sin) {
		return Rotation(math.Atan2(flippedSin, flippedCos)).Mul(Planar(1, 0, 0, 0, -1, 0))
	}
	return Rotation(math.Atan2(sin, cos))
}

// dense returns the leading dim x dim block of m.
func dense(m [3][3]float64, dim int) *mat.Dense {
	block := mat.NewDense(dim, dim, nil)
	for i := range dim {
		block.SetRow(i, m[i][:dim])
	}
	return block
}
