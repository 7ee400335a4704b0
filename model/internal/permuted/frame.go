package permuted

import (
	"math"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/orient"
	"github.com/congeal/congeal/model/internal/subspace"
)

// The pose of a plain bag is fixed, but for a turn, by its moments: in the common
// commonFrame all bags have one centroid, one radius (from similarity on) and one
// covariance (affine). So no pose can lower the objective by shrinking a bag.

// frameArray names the 3 x 4 matrix that takes a standardised bag to the common frame.
const frameArray = "frame"

func commonFrame(m *core.Model) (t group.Transform) {
	for i := range 3 {
		row := m.Arrays[frameArray][4*i:]
		t.Linear[i], t.Shift[i] = [3]float64(row), row[3]
	}
	return t
}

func setFrame(m *core.Model, t group.Transform) {
	var rows []float64
	for i := range 3 {
		rows = append(append(rows, t.Linear[i][:]...), t.Shift[i])
	}
	m.Arrays[frameArray] = rows
}

// turns reports whether the pose includes rotation.
func turns(m *core.Model) bool {
	return m.Spatial > 1 && m.Pose != group.None && m.Pose != group.Translation
}

// standardPose returns the map to a bag from its standardised form.
func standardPose(m *core.Model, own bag.Bag) group.Transform {
	if m.Pose == group.None {
		return group.Identity()
	}
	centre := own.Centroid()[:m.Spatial]
	t := group.Shift(centre...)
	switch radius := own.Radius(m.Spatial); {
	case radius <= subspace.Negligible*math.Hypot(t.Shift[0], math.Hypot(t.Shift[1], t.Shift[2])):
		return t // a single place has no size
	case m.Pose == group.Similarity:
		return t.Mul(group.Scale(radius, m.Spatial))
	case m.Pose == group.Affine:
		return t.Mul(matrixRoot(crossMoments(own, own, centre), m.Spatial))
	}
	return t
}

// crossMoments returns the mean of (q - centre)(p - centre)' over the rows of two bags.
func crossMoments(q, p bag.Bag, centre []float64) (cross [3][3]float64) {
	for i, ci := range centre {
		for j, cj := range centre {
			sum := 0.0
			for row := 0; row < len(p.Data); row += p.Dim {
				sum += (q.Data[row+i] - ci) * (p.Data[row+j] - cj)
			}
			cross[i][j] = sum / float64(p.Len())
		}
	}
	return cross
}

// thinnest is the least share of its greatest variance that a bag is taken to have
// in any direction, so that a flat one is not inflated into noise.
const thinnest = 1e-4

// matrixRoot returns the symmetric square root of a covariance, as a transform.
func matrixRoot(covariance [3][3]float64, dim int) group.Transform {
	root := group.Scale(0, dim)
	variances, axes := subspace.Eigen(dim, math.Inf(-1), func(i, j int) float64 { return covariance[i][j] })
	for k, variance := range variances {
		for i := range dim {
			for j := range dim {
				root.Linear[i][j] += math.Sqrt(max(variance, thinnest*variances[0])) * axes[k*dim+i] * axes[k*dim+j]
			}
		}
	}
	return root
}

// firstPose returns the pose of a bag whose standardised form has the given turn.
func firstPose(m *core.Model, own bag.Bag, turn group.Transform) group.Transform {
	return standardPose(m, own).Mul(turn).Mul(commonFrame(m).Inverse())
}

// turnOf returns the orthogonal part of a pose.
func turnOf(m *core.Model, pose group.Transform) group.Transform {
	return group.BestRotation(pose.Linear, m.Spatial, true)
}

// searchedTurn returns the orientation in which a new bag best fits the mean.
func searchedTurn(m *core.Model, own bag.Bag) group.Transform {
	if !searchesPose(m) {
		return group.Identity()
	}
	return turnOf(m, orient.Towards(own, m.Mean, m.Spatial, m.Mirror))
}

// inCommonFrame returns a bag's tuples in the common frame, in their own order.
func inCommonFrame(m *core.Model, own bag.Bag, pose group.Transform) bag.Bag {
	if m.Pose == group.None && m.Arrays[weightArray] == nil {
		return own
	}
	return weighted(m, own.Moved(pose.Inverse(), m.Spatial))
}

// turnTowards turns ordered tuples in the common frame as near to the target as
// the pose allows, and returns them with the pose that results.
func turnTowards(m *core.Model, target, ordered bag.Bag, pose group.Transform) (bag.Bag, group.Transform) {
	if !turns(m) {
		return ordered, pose
	}
	// With F the frame, tuples move by F R F⁻¹, which keeps their moments.
	frame := commonFrame(m)
	cross := group.Transform{Linear: crossMoments(target, ordered, frame.Shift[:m.Spatial])}
	best := group.BestRotation(frame.Mul(cross).Mul(frame.Inverse()).Linear, m.Spatial, false)
	move := frame.Mul(best).Mul(frame.Inverse())
	return ordered.Moved(move, m.Spatial), pose.Mul(move.Inverse())
}
