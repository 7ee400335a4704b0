package align

import (
	"cmp"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/register"
)

// followInTime settles the items that several poses fit, as on a lattice, by giving each the one nearest its
// neighbour in time. It is phase unwrapping, with the template's symmetries for the period. That holds only while
// steps are far shorter than a symmetry, which separate photographs' are not: the items beyond a long step stay rivalled.
func followInTime(records []record, symmetries []register.Fit, c canvas) {
	const (
		exact       = 0.85 // the score of a symmetry that could deceive
		longestStep = 0.35 // of the shortest symmetry
		// A run with no sure item in it must be this long, and this share of all: chance gives short ones.
		fewest, leastShare = 6, 0.25
	)
	var moves []group.Transform
	for _, s := range symmetries {
		if s.Score > exact {
			moves = append(moves, s.Pose, s.Pose.Inverse())
		}
	}
	if moves = shortestProducts(shortestProducts(moves, c), c); moves == nil || len(records) < 2 {
		return
	}
	period := c.Distance(moves[0], group.Identity())
	// follow moves record k next to its neighbour, and reports whether the step between them is short.
	follow := func(k, neighbour int) bool {
		r, previous := &records[k], records[neighbour].pose
		step := c.Distance(previous, r.pose)
		for closer := r.rivalled; closer; {
			closer = false
			for _, move := range moves {
				if d := c.Distance(previous, r.pose.Mul(move)); d < step-1e-6 {
					r.pose, step, closer = r.pose.Mul(move), d, true
				}
			}
		}
		return step < longestStep*period
	}
	if !slices.ContainsFunc(records, func(r record) bool { return !r.rivalled }) {
		longest, start := [2]int{}, 0
		for k := 1; k <= len(records); k++ {
			if k == len(records) || !follow(k, k-1) {
				if k-start > longest[1]-longest[0] {
					longest = [2]int{start, k}
				}
				start = k
			}
		}
		for k := longest[0]; k < longest[1] && float64(longest[1]-longest[0]) >= max(min(fewest, float64(len(records))), leastShare*float64(len(records))); k++ {
			records[k].rivalled = false
		}
		return
	}
	// Whether the items are in order at all shows in the steps between those that are sure.
	var steps []float64
	for k := 1; k < len(records); k++ {
		if !records[k].rivalled && !records[k-1].rivalled {
			steps = append(steps, c.Distance(records[k-1].pose, records[k].pose))
		}
	}
	if median(steps) > longestStep*period/2 {
		return
	}
	for _, direction := range []int{1, -1} {
		for j := 1; j < len(records); j++ {
			k := j
			if direction < 0 {
				k = len(records) - 1 - j
			}
			if records[k].rivalled && !records[k-direction].rivalled {
				records[k].rivalled = !follow(k, k-direction)
			}
		}
	}
}

// shortestProducts returns the shortest distinct moves among some and their products, shortest first. A search finds any cells of a lattice, not the nearest.
func shortestProducts(moves []group.Transform, c canvas) (shortest []group.Transform) {
	const kept, alike = 16, 1 // the last in pixels
	all, length := slices.Clone(moves), func(t group.Transform) float64 { return c.Distance(t, group.Identity()) }
	for _, a := range moves {
		for _, b := range moves {
			all = append(all, a.Mul(b))
		}
	}
	slices.SortStableFunc(all, func(a, b group.Transform) int { return cmp.Compare(length(a), length(b)) })
	for _, t := range all {
		if len(shortest) < kept && length(t) > alike && !slices.ContainsFunc(shortest, func(u group.Transform) bool { return c.Distance(t, u) < alike }) {
			shortest = append(shortest, t)
		}
	}
	return shortest
}
