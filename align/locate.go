package align

import (
	"math"

	"github.com/congeal/congeal/group"
)

// A distant pose replaces the one found nearby only on this much evidence, in nats.
const (
	jumpEvidence = 10
	turnEvidence = 30 // more than a glyph that merely resembles the template can give: a 6 stays a 6
)

// lean is the greatest turn, in radians, that counts as a jump.
const lean = 0.3

// evidence returns the log likelihood ratio of a match against none.
func (m match) evidence() float64 {
	return -m.Samples / 2 * math.Log(0.002+m.mismatch())
}

// accepts reports whether a match is better than chance, or at least about as good as the others'.
func (t *template) accepts(m match) bool {
	return m.beatsChance() || m.Score >= max(0.6*t.Typical, 0.2) && m.Samples > 0
}

// believes is accepts for the best of many tries, in which some corner of any picture would pass.
func (t *template) believes(m match) bool {
	return t.accepts(m) && (t.Canvas.Plain || m.beatsChance() || m.Score >= 0.85*t.Typical)
}

func (m match) beatsChance() bool { return m.Score*math.Sqrt(m.Samples) >= 5 }

// doubts reports whether a match is so much worse than a typical one that a better may lie elsewhere.
// In a scene that repeats itself, a wrong match can be a good one; what it leaves unexplained gives it away.
func (t *template) doubts(m match) bool {
	const timesTypical, slight = 2.5, 0.003
	return !t.accepts(m) || m.Score < 0.9*t.Typical || t.Typical < 1 && !t.ofOneClass() && m.mismatch() > timesTypical*(1-t.Typical*t.Typical)+slight
}

// ofOneClass reports whether the items are different glyphs, not views of one thing. A poor match is then no sign of a wrong pose.
func (t *template) ofOneClass() bool { return t.Canvas.Plain && t.Typical < 0.97 }

// mismatch is the share of the item's local contrast that the template does not explain.
func (m match) mismatch() float64 { return 1 - math.Pow(max(m.Score, 0), 2) }

// locate finds the item with no earlier pose. It looks near home, and further only while
// a typical match elsewhere would be clearly better than what it has.
func (f *fitter) locate() match {
	t, best := f.template, f.approach(f.home)
	worthLooking := func(needed float64) bool {
		typical := match{Score: t.Typical, Samples: best.Samples}
		return !t.accepts(best) || t.doubts(best) && typical.evidence() > best.evidence()+needed
	}
	consider := func(poses []group.Transform, needed float64) {
		bar := best.evidence() + needed
		for _, pose := range poses {
			if m := f.approach(pose); m.evidence() > bar && m.Score > best.Score && t.believes(m) {
				if best, bar = m, m.evidence(); !t.doubts(m) {
					return
				}
			}
		}
	}
	best = f.tryRescaled(best)
	if t.Canvas.Plain && f.view.plain() && best.Score < 0.9*t.Typical {
		if pose, ok := f.byMoments(); ok {
			consider([]group.Transform{pose}, 0)
		}
	}
	if worthLooking(jumpEvidence) || t.Typical == 1 && !t.Canvas.Plain { // with nothing to go by, any match may be a cell of a lattice off
		consider(f.search(t.Canvas.scout(), 0), jumpEvidence)
	}
	if f.family == group.Translation {
		return best
	}
	if !t.Tumbling && !t.ofOneClass() && worthLooking(jumpEvidence) {
		consider(f.search(t.Canvas.scout(), lean), jumpEvidence)
	}
	needed := float64(turnEvidence)
	if t.Tumbling {
		needed = 1
	}
	if t.Tumbling || worthLooking(needed) {
		consider(f.search(t.Canvas.sweepLevel(), math.Pi), needed)
	}
	if t.Canvas.sweepLevel() > t.Canvas.scout() && (!t.accepts(best) || t.Typical < 1 && worthLooking(needed)) {
		consider(f.search(t.Canvas.scout(), math.Pi), needed)
	}
	return best
}

// tryRescaled asks whether an item of another size is the same picture at another
// resolution, rather than another crop. If so, that becomes its home.
func (f *fitter) tryRescaled(best match) match {
	c, v := f.template.Canvas, f.view
	zoom := math.Sqrt(float64(v.w) * float64(v.h) / (float64(c.ItemW) * float64(c.ItemH)))
	if f.family.Freedom() < group.Similarity.Freedom() || math.Abs(math.Log(zoom)) < 0.05 {
		return best
	}
	cropped := f.home
	f.home = group.Scale(zoom, 2).About(float64(v.w-1)/2, float64(v.h-1)/2).Mul(cropped)
	if m := f.approach(f.home); f.template.accepts(m) && (m.Score > best.Score || !f.template.accepts(best)) {
		return m
	}
	f.home = cropped
	return best
}
