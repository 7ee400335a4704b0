package surface

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
)

const (
	// A scan lacks a piece if some of the template, leastLack of it or more, ends farther than lackDepth radii from it.
	lackDepth = 0.15
	leastLack = 0.004
	// The broken edge is within edgeZone of those places.
	edgeZone = 1.3 * lackDepth
	// A scan that costs suspect times the usual is tried as a part too, even if the template covers it.
	suspect = 1.25
	// It is then a part if that takes its cost below partGain of what it was.
	partGain = 0.92
)

// Partial reports whether the scan was fitted as a part of the template.
func (f *Fit) Partial() bool { return f.absent != nil }

// OrPart returns the fit of the scan as a part of the template, if it lacks a piece, and else f. A whole
// template can be squashed onto most of a bone, so a piece is also lacking if leaving it out explains
// the rest clearly better. usual is the cost of an ordinary item.
func (f *Fit) OrPart(freedom Freedom, usual float64) *Fit {
	gain := partGain
	if f.lacksSome() && f.lack() >= leastLack {
		gain = 1
	} else if f.Cost < suspect*usual {
		return f
	}
	motions := []group.Transform{f.motion}
	if f.pins == nil {
		motions = append(motions, freedom.searchPart(f.scan, f.Samples)...)
	}
	var best *Fit
	for _, motion := range motions {
		part := f.start(f.scan, motion, f.prior)
		part.absent = slices.Repeat([]bool{true}, len(f.Samples))
		if part.run(coarse, f.scan.Fine); best == nil || part.Cost < best.Cost {
			best = part
		}
	}
	best.repose()
	best.run(coarse, f.scan.Fine)
	for range 2 {
		best.findAbsent()
		best.finishRough()
	}
	if best.Cost < gain*f.Cost && best.lack() >= leastLack {
		return best
	}
	return f
}

// within returns which points have one of the others within a distance, by position alone.
func within(points, others Cloud, distance float32) []bool {
	near := make([]bool, len(points))
	if len(others) == 0 {
		return near
	}
	var grid simd.Grid
	var pairs simd.Pairs
	grid.Sort(weighed(slices.Clone(others), 0, 0), distance)
	pairs.FindNear(weighed(slices.Clone(points), 0, 0), &grid)
	for i := range near {
		_, squared := pairs.Forward(i)
		near[i] = squared < distance*distance
	}
	return near
}

// deep returns the template's samples that the warp leaves far from the scan, as they lie on the template.
func (f *Fit) deep() (deep Cloud) {
	f.deform(fine)
	for i, near := range within(f.moved, f.scan.Fine.moved(nil, f.motion), lackDepth) {
		if !near {
			deep = append(deep, f.Samples[i])
		}
	}
	return deep
}

// lacksSome is a quick test, on the middle level's samples, that most whole scans fail.
func (f *Fit) lacksSome() bool {
	f.deform(middle)
	return slices.Contains(within(f.moved, f.scan.Fine.moved(nil, f.motion), lackDepth), false)
}

func (f *Fit) lack() float64 { return float64(len(f.deep())) / float64(len(f.Samples)) }

// findAbsent marks the deep samples, and those between them and the broken edge.
func (f *Fit) findAbsent() { f.absent = within(f.Samples, f.deep(), edgeZone) }

// searchPart returns a few similarities that lay a scan on a part of the template. A part is smaller than
// the whole, and off its centre. Of a rod of radius 1, a part of radius r lies √3 (1 - r) to one end.
func (f Freedom) searchPart(s *Scan, template Cloud) (motions []group.Transform) {
	from, to := weighed(slices.Clone(s.Fine[:SketchSize]), 0.4, 0), weighed(slices.Clone(template.first(2*SketchSize)), 0.4, 0)
	_, axes := to.axes()
	starts := f.starts(from, to)
	var found []Pose
	for _, part := range [][2]float64{{0.97, 0}, {0.8, 1}, {0.8, -1}, {0.6, 1}, {0.6, -1}} {
		centre := r3.Scale(part[1]*math.Sqrt(3)*(1-part[0]), vec(axes.Linear[0]))
		frame := group.Shift(centre.X, centre.Y, centre.Z).Mul(group.Scale(part[0], 3))
		target, m, poses := to.Moved(frame.Inverse()), matcher{oneWay: true}, slices.Clone(starts)
		for _, level := range []struct{ points, targets, steps, keep int }{{24, 128, 2, 24}, {64, 256, 5, 4}, {256, 512, 6, 2}} {
			m.aim(target.first(level.targets))
			for k := range poses {
				poses[k] = m.refine(from.first(level.points), poses[k].Motion, level.steps)
			}
			poses = distinct(poses, level.keep)
		}
		for _, pose := range poses {
			found = append(found, Pose{frame.Mul(pose.Motion), pose.Cost * part[0]}) // the gaps between samples grow as the part shrinks
		}
	}
	slices.SortStableFunc(found, byCost)
	for _, pose := range found[:min(len(found), 4)] {
		motions = append(motions, pose.Motion)
	}
	return motions
}
