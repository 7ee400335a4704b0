package bag

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/group"
)

// Frame returns a map of the family from a standard frame to the bag's first two or three coordinates. As far as
// the family allows, the bag has there its centroid at 0, its principal axes along the coordinates', a
// radius of 1, and equal variances. Bags of one shape then differ only by a turn or a mirroring.
func (b Bag) Frame(family group.Family, spatial int) group.Transform {
	if family == group.None {
		return group.Identity()
	}
	frame, radius := group.Shift(b.Centroid()[:spatial]...), b.Radius(spatial)
	if family == group.Translation || !(radius > 0) {
		return frame
	}
	scaled := frame.Mul(group.Scale(radius, spatial))
	unit := mat.NewDense(b.Len(), spatial, b.Columns(spatial).Moved(scaled.Inverse(), spatial).Data)
	if family != group.Rigid {
		frame = scaled
	}
	var covariance mat.SymDense
	var eigen mat.EigenSym
	if covariance.SymOuterK(1/float64(b.Len()), unit.T()); !eigen.Factorize(&covariance, true) {
		return frame
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	axes, spread := group.Identity(), group.Identity()
	for j, variance := range eigen.Values(nil) {
		for i := range spatial {
			axes.Linear[i][j] = vectors.At(i, j)
		}
		if family == group.Affine {
			const thinnest = 1e-3 // of the squared radius; a flat shape is not blown up into its noise
			spread.Linear[j][j] = math.Sqrt(float64(spatial) * max(variance, thinnest))
		}
	}
	if axes.Det() < 0 {
		axes = axes.Mul(group.Planar(-1, 0, 0, 0, 1, 0))
	}
	return frame.Mul(axes).Mul(spread)
}
