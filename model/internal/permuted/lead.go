package permuted

import (
	"math"

	"github.com/congeal/congeal/group"
)

// A lead hastens the turning of a bag. An assignment absorbs most of a turn by letting tuples slide, the
// more so the rounder and fuller the bag, and Procrustes then finds only the rest. Left so, the turn
// that remains would become the first mode. The secant method tells what share is being found,
// and the bag is turned ahead by the remainder before its next assignment.
type lead struct {
	Found group.Matrix // the velocity of the turn that Procrustes last found
	Ahead float64      // the multiple of it by which to turn on
}

const (
	firstShare = 0.5 // of a turn is taken to be found, until two steps tell
	leastShare = 0.1
	// In radians: a turn too slight to hasten, and the furthest that a bag is turned ahead.
	slightTurn, furthestTurn = 0.002, 0.15
)

// pose returns the pose at which to make the next assignment.
func (l lead) pose(pose group.Transform) group.Transform {
	if l.Ahead == 0 {
		return pose
	}
	var step group.Matrix
	step.AddScaled(l.Ahead, &l.Found)
	return pose.Mul(step.Exp())
}

// next returns the lead after Procrustes has taken the bag from the pose of its assignment to another.
func (l lead) next(assigned, turned group.Transform) lead {
	found, ok := assigned.Inverse().Mul(turned).Velocity()
	angle := math.Sqrt(turnProduct(&found, &found))
	if !ok || !(angle > slightTurn) {
		return lead{}
	}
	share := firstShare
	if before := turnProduct(&l.Found, &l.Found); before > 0 {
		share = min(max((1-turnProduct(&found, &l.Found)/before)/(1+l.Ahead), leastShare), 1)
	}
	return lead{found, min(1/share-1, furthestTurn/angle)}
}

// turnProduct returns the inner product of two velocities' turns, in squared radians.
func turnProduct(a, b *group.Matrix) (product float64) {
	for i := range 3 {
		for j := range 3 {
			product += a[i][j] * b[i][j] / 2
		}
	}
	return product
}
