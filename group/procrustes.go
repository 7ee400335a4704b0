package group

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Procrustes gathers pairs of corresponding points, and finds the map that lays
// the first of each pair on the second. Its zero value holds no pair.
type Procrustes struct {
	count    float64
	from, to [3]float64 // the centroids
	// Sums over the centred pairs (p, q) of q p', p p' and |q|².
	cross, spread [3][3]float64
	squares       float64
}

// Add takes in one pair, of up to three coordinates each. It passes over a pair with a NaN, which marks a missing point.
func (s *Procrustes) Add(from, to []float64) {
	var p, q [3]float64
	for d := range from {
		p[d], q[d] = from[d]-s.from[d], to[d]-s.to[d]
	}
	if math.IsNaN(p[0] + p[1] + p[2] + q[0] + q[1] + q[2]) {
		return
	}
	// Welford's update loses nothing to points far from the origin.
	s.count++
	share := 1 / s.count
	for a := range 3 {
		s.from[a] += share * p[a]
		s.to[a] += share * q[a]
		s.squares += (1 - share) * q[a] * q[a]
		for b := range 3 {
			s.cross[a][b] += (1 - share) * q[a] * p[b]
			s.spread[a][b] += (1 - share) * p[a] * p[b]
		}
	}
}

// Len returns the number of pairs.
func (s *Procrustes) Len() int { return int(s.count) }

// Fit returns the map M of the family, in dim dimensions, with the least sum of |M p - q|².
// A similarity is the exception: it matches the two centroid sizes, as in generalised Procrustes
// analysis, so that swapping the sides gives the inverse. With mirror, M may be a reflection.
func (s *Procrustes) Fit(family Family, dim int, mirror bool) Transform {
	if family == None {
		return Identity()
	}
	linear, trace := Identity(), s.spread[0][0]+s.spread[1][1]+s.spread[2][2]
	if family != Translation && trace > 0 && s.squares > 0 {
		if linear = BestRotation(s.cross, dim, mirror); family != Rigid {
			linear = linear.Mul(Scale(math.Sqrt(s.squares/trace), dim))
		}
		if family == Affine {
			// A slight pull towards the similarity keeps the map of a flat shape invertible.
			cross, spread, ridge := Transform{Linear: s.cross}, Transform{Linear: s.spread}, 1e-6*trace
			for a := range 3 {
				spread.Linear[a][a] += ridge
				for b := range 3 {
					cross.Linear[a][b] += ridge * linear.Linear[a][b]
				}
			}
			linear = cross.Mul(spread.Inverse())
		}
	}
	return Shift(s.to[:]...).Mul(linear).Mul(Shift(-s.from[0], -s.from[1], -s.from[2]))
}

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
