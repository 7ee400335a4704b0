package register

import (
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/raster"
)

// A distant pose replaces the one found nearby only on this much evidence, in nats.
const (
	jumpEvidence = 10
	turnEvidence = 30 // more than a glyph that merely resembles the template can give: a 6 stays a 6
)

const (
	// lean is the greatest turn, in radians, that counts as a jump.
	lean = 0.3
	// unmistakable is the clarity of a fit that explains nine tenths of every tile.
	unmistakable = 2.3
	// followed is how many of a sweep's poses are descended from.
	followed = 8
	// Interpolation alone changes the clarity of equally good poses by this share, up to a limit.
	clarityTolerance, widestTolerance = 0.22, 0.7
	// Once a sweep has found the best pose again, peaks under this share of its height are not followed.
	lesserPeak = 0.7
)

// The stages of a search, cheapest first.
const (
	shifts = iota
	leans
	turns
	fineTurns // for a scene whose detail the coarser sweep does not show
	zooms
	stageCount
)

// sweep returns a stage's sweep, or nil if the frame has no use for it.
func (t *Template) sweep(stage int) *Sweep {
	cached, f := &t.sweeps[stage], t.Frame
	cached.once.Do(func() {
		// All turns are tried on small levels only, however fine the scout level is.
		fine, l := max(f.Scout, NewFrame(f.Extent).Scout), f.Scout
		coarse := max(min(LevelFor(f.Extent, 42*42*min(f.D, 5)), f.Coarsest), fine)
		guesses := []group.Transform{group.Identity()}
		switch {
		case stage == leans:
			guesses = Turns(f, l, lean)
		case stage == turns:
			l, guesses = coarse, Turns(f, coarse, math.Pi)
		case stage == fineTurns && f.D > 1:
			l, guesses = coarse, spatialTurns(400)
		case stage == fineTurns && coarse == fine:
			return
		case stage == fineTurns:
			l, guesses = fine, Turns(f, fine, math.Pi)
		case stage == zooms:
			for k := range 16 {
				guesses = append(guesses, group.Scale(math.Exp(float64((k/2+1)*(k%2*2-1))*0.09), f.Dim()))
			}
		}
		cached.Sweep = NewSweep(t, l, guesses, 0)
	})
	return cached.Sweep
}

// BeatsChance reports whether the score is five standard errors above that of unrelated pictures.
func (f Fit) BeatsChance() bool { return f.Score*math.Sqrt(f.Samples) >= 5 }

// typical returns the usual quality, or a perfect score if that is not known.
func (o Options) typical() Quality {
	if o.Typical.Score == 0 {
		return Quality{Score: 1}
	}
	return o.Typical
}

// Accepts reports whether a fit is better than chance, or at least about as good as the others'.
func (o Options) Accepts(f Fit) bool {
	return f.BeatsChance() || f.Score >= max(0.6*o.typical().Score, 0.2) && f.Samples > 0
}

// believes is Accepts for the best of many tries, in which some corner of any picture would pass.
func (o Options) believes(f Fit) bool {
	return o.Accepts(f) && (o.Model == Uniform || f.BeatsChance() || f.Score >= 0.85*o.typical().Score)
}

// Doubts reports whether a fit is so much worse than a typical one that a better may lie elsewhere. In a scene
// that repeats itself, or has one bright feature, a wrong pose can score well: its clarity gives it away.
func (o Options) Doubts(f Fit) bool {
	const (
		leastScore, leastClarity = 0.9, 0.6   // of the typical
		timesTypical, slight     = 1.8, 0.003 // for the mismatch
		plain                    = 1.3        // explains three quarters of every tile
	)
	switch typical := o.typical(); {
	case !o.Accepts(f) || f.Score < leastScore*typical.Score:
		return true
	case o.Varied || f.Clarity > unmistakable:
		return false
	case o.Typical.Score == 0:
		return f.Clarity < plain
	default:
		return f.Clarity < leastClarity*typical.Clarity || f.Mismatch() > timesTypical*typical.Mismatch()+slight
	}
}

// mayEcho reports whether a fit could be one of the template's likenesses to itself.
func (o Options) mayEcho(f Fit) bool {
	const margin = 0.15
	// A sweep of turns is too coarse to be sure of the best likeness, as of a round body with faint marks.
	return o.Repeats && (f.Clarity < o.Echo+margin || o.Tumbling && f.Clarity < unmistakable)
}

// Lead returns by how many nats f is the better pose. Between two that both explain much, it compares
// clarity over the smaller overlap: in a lattice, showing more of the template is no merit.
func (f Fit) Lead(other Fit) float64 {
	const alike = 0.6
	if min(f.Evidence, other.Evidence) <= max(alike*max(f.Evidence, other.Evidence), 0) {
		return f.Evidence - other.Evidence
	}
	gap := f.Clarity - other.Clarity
	return math.Copysign(max(math.Abs(gap)-min(clarityTolerance*max(f.Clarity, other.Clarity), widestTolerance), 0), gap) * min(f.Evidence/f.Clarity, other.Evidence/other.Clarity)
}

// Locate finds the item with no earlier pose, at the scout level. It descends from each of the possible homes, and
// searches further, stage by stage, only while a typical match elsewhere would be clearly better than what it has.
func (s *Solver) Locate(homes ...group.Transform) Fit {
	best := s.Approach(At(homes[0]))
	for _, home := range homes[1:] {
		if f := s.Approach(At(home)); s.Accepts(f) && (f.Score > best.Score || !s.Accepts(best)) {
			best = f
		}
	}
	if frame := s.template.Frame; !s.Varied && frame.Coarsest > frame.Scout && s.weak(best) { // the coarser level may have shown nothing
		if f := s.Descend(At(best.Home), frame.Scout, 8); f.Evidence > best.Evidence {
			best = f
		}
	}
	if s.Model == Uniform && s.Doubts(best) {
		if start, ok := s.byMoments(best.Home); ok {
			if f := s.Approach(start); f.Evidence > best.Evidence && f.Score > best.Score {
				best = f
			}
		}
	}
	return s.Reconsider(best)
}

// Reconsider is the search of [Solver.Locate], for a fit that has been judged.
func (s *Solver) Reconsider(best Fit) Fit {
	frame, tried := s.template.Frame, []Fit{best}
	apart := func(a, b group.Transform) bool { return frame.Distance(a, b)*frame.Pixel(0) > frame.Pixel(frame.Scout) }
	for stage := range stageCount {
		needed, wanted := s.wants(stage, best)
		if !wanted || s.template.sweep(stage) == nil {
			continue
		}
		sweep, bar := s.template.sweep(stage), float32(0)
		keep := followed
		if s.Repeats {
			keep *= 4
		} else if s.Varied && !s.Tumbling && s.Accepts(best) { // a lesser peak of a poor likeness never wins
			keep /= 4
		}
		poses, heights := s.peaks(sweep, best.Home, keep)
		// Only a flaw in a lattice marks the right one of many equal peaks, so there all are tried until one is typical.
		for k := 0; k < len(poses) && heights[k] > bar && (k < followed || s.mayEcho(best) && best.Clarity < s.Typical.Clarity-2*widestTolerance); k++ {
			f := best
			if frame.Distance(best.Pose, poses[k])*frame.Pixel(0) > sweep.window.Spacing[0] {
				f = s.Approach(Fit{Pose: poses[k], Home: best.Home})
				if tried = append(tried, f); s.prefers(f, best, needed) {
					best, needed = f, min(needed, 1) // a pose that was searched for has no head start on the next
				}
			}
			if !apart(f.Pose, best.Pose) && best.BeatsChance() {
				bar = max(bar, lesserPeak*heights[k])
			}
			if !s.mayEcho(best) && !s.Varied && !s.Doubts(best) {
				break
			}
		}
	}
	best.Rivalled = !s.Varied && slices.ContainsFunc(tried, func(f Fit) bool {
		// A rival may only have been slow to reach the same pose.
		return apart(f.Pose, best.Pose) && s.rivals(f, best) && apart(s.Descend(f, frame.Scout, 8).Pose, best.Pose)
	})
	return best
}

// wants reports whether a stage of the search is worth its time, and the evidence that its poses need.
func (s *Solver) wants(stage int, best Fit) (needed float64, wanted bool) {
	needed = jumpEvidence
	if stage == turns || stage == fineTurns {
		if needed = turnEvidence; s.Tumbling {
			needed = 1
		}
	}
	wanted = s.Doubts(best)
	if s.Varied && s.Accepts(best) { // it is worth looking only if a typical match would win
		wanted = wanted && best.Evidence*(s.typical().Clarity/max(best.Clarity, 1e-3)-1) > needed
	}
	turning, zooming := s.Family != group.Translation, Simpler(s.Family, group.Rigid) != s.Family
	badly := wanted && s.weak(best)
	if s.template.Frame.D > 1 && stage > shifts { // in space every sweep is dear
		wanted = badly
	}
	switch stage {
	case shifts:
		return needed, wanted || s.mayEcho(best)
	case leans:
		return needed, turning && !s.Tumbling && !s.Varied && wanted
	case turns:
		return needed, turning && (wanted || s.Tumbling && (s.mayEcho(best) || s.Varied))
	case fineTurns:
		return needed, turning && (badly || s.Tumbling && s.mayEcho(best))
	}
	return needed, zooming && badly && !s.Varied
}

// weak reports whether a fit that is in doubt might be no match at all. Only then are the dearest stages tried.
func (o Options) weak(f Fit) bool {
	const poorScore, poorClarity, proof = 0.7, 0.5, 12 // of the typical; standard errors
	if o.Typical.Score == 0 {
		return f.Score < poorScore*poorScore || f.Score < poorScore && f.Score*math.Sqrt(f.Samples) < proof
	}
	return !o.Accepts(f) || f.Score < poorScore*o.Typical.Score || f.Clarity < poorClarity*o.Typical.Clarity
}

// prefers reports whether a pose that was searched for should replace the best so far.
func (s *Solver) prefers(f, best Fit, needed float64) bool {
	if !s.believes(f) {
		return false
	}
	if s.Varied {
		return f.Score > best.Score && f.Evidence > best.Evidence+needed
	}
	return f.Lead(best) > needed || needed <= 1 && f.Clarity > best.Clarity && f.Evidence > best.Evidence
}

// rivals reports whether f, at a distant pose, is about as likely as the best. A best that
// is weak may itself be chance, so it must have twice the evidence.
func (s *Solver) rivals(f, best Fit) bool {
	if !s.Tumbling && s.template.Frame.Motion(f.Pose, best.Pose).Angle() > 2*lean && s.template.Frame.Motion(best.Pose, best.Home).Angle() < 2*lean {
		return false // items that have an upright do not turn round
	}
	return best.Lead(f) < jumpEvidence && s.Accepts(f) && f.Overlap > best.Overlap/3 || s.weak(best) && best.Evidence < 2*f.Evidence
}

// byMoments returns the start, with no turn, that lays the template's ink over the item's.
// It reaches a glyph whose strokes miss the template's altogether.
func (s *Solver) byMoments(home group.Transform) (Fit, bool) {
	frame, start := s.template.Frame, At(home)
	mean := s.template.at(frame.Scout).mean
	if frame.D > 1 || isNaN(s.image.Ground) {
		return start, false
	}
	s.warped = raster.ReuseGrid(s.warped, mean.Extent)
	s.image.Sample(s.warped, frame, home)
	from, to := mean.Slice(0).Moments(mean.Pix[0]), s.warped.Slice(0).Moments((s.image.Ground-s.image.Offset)*s.image.Gain)
	if from.Mass == 0 || to.Mass == 0 {
		return start, false
	}
	start.Pose = home.Mul(mean.To(frame.Extent)).Mul(to.Ellipse()).Mul(from.Ellipse().Inverse()).Mul(frame.To(mean.Extent))
	start.Pose = frame.Confine(s.Family, start)
	return start, s.Plausible(start)
}

// Symmetries returns the distant poses at which a template resembles itself, with their quality
// at the scout level. Turns count only if the items are tumbling.
func (t *Template) Symmetries(o Options) (found []Fit) {
	const leastScore, leastOverlap = 0.5, 0.3
	stage, family := shifts, group.Translation
	if o.Tumbling {
		stage, family = turns, group.Rigid
	}
	s := NewSolver(t, t.Image(), Options{Family: family, Model: o.Model})
	defer s.Release()
	distant := func(pose group.Transform) bool {
		return t.Frame.Distance(pose, group.Identity())*t.Frame.Pixel(0) > t.Frame.Pixel(t.Frame.Scout)
	}
	for k, pose := range s.Search(t.sweep(stage), group.Identity(), 4*followed) {
		if distant(pose) && k <= followed+len(found) {
			f := s.Descend(Fit{Pose: pose, Home: group.Identity()}, t.Frame.Scout, 4)
			if f.Score > leastScore {
				f = s.Refine(f, t.Frame.Scout) // it may still be on its way to the identity
			}
			if f.Score > leastScore && f.Overlap > leastOverlap && distant(f.Pose) {
				found = append(found, f)
			}
		}
	}
	return found
}
