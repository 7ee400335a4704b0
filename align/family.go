package align

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/register"
)

// A choice is the family that the items are fitted by, and the generators of it that stay at home.
type choice struct {
	Auto    bool
	Family  group.Family
	Richest group.Family // that it may grow to
	Held    uint
	// Growth says that a strain fitted better, but was the subject's own.
	Growth bool
	Joined bool // the family is a model's
}

// A tally counts the items, and for each generator sums their capped squared z-scores,
// counts those that cannot do without it, and sums their standard errors.
type tally []float64

const (
	tallySize = 1 + 3*12
	// leastMotion, in pixels at the radius, is what a generator must move to be worth having.
	leastMotion = 0.05
	// Parts that move by themselves give any generator this share of their motion by chance, and keep it from frame to frame.
	chanceShare = 0.2
	// An item cannot do without a generator that moves it by this many standard errors, and cells.
	decisiveScore, decisiveMotion = 6, 0.5
	// A generator that no item shows is held if its standard error is over this many cells.
	unshown = 0.15
)

// add adds an item's estimates, made on cells of the given size. Their errors come from the scatter
// of the tiles, so that parts of a scene that move on their own are not taken for a strain of the whole.
func (t tally) add(estimates []register.Estimate, p register.Precision, cell float64) {
	if estimates != nil {
		t[0]++
	}
	for i, e := range estimates {
		squared := e.Size * e.Size / (e.Error*e.Error + leastMotion*leastMotion/4 + math.Pow(chanceShare*p.LocalMotion, 2))
		t[1+3*i] += min(squared, 16)
		t[2+3*i] += boolToFloat(squared > decisiveScore*decisiveScore && math.Abs(e.Size) > decisiveMotion*cell)
		t[3+3*i] += min(e.Error/cell, 1)
	}
}

// shows reports whether the items' motion along generator i is clearly more than their errors would give.
// Errors of a cell or more are beyond what slopes can tell, and say nothing.
func (t tally) shows(i int) bool { return (t[1+3*i] > 3*t[0]+6 || t[2+3*i] > 0) && t[3+3*i] < 0.9*t[0] }

// update grows the family, if it may, to the simplest that leaves no clear motion unexplained, and holds what the scene does not show.
func (c *choice) update(t tally, dim int, o register.Options) {
	for _, family := range []group.Family{group.Rigid, group.Similarity, group.Affine} {
		for i := len(c.Family.Generators(dim)); c.Auto && family.Freedom() <= c.Richest.Freedom() && i < len(family.Generators(dim)); i++ {
			if t.shows(i) {
				c.Family = family
			}
		}
	}
	c.Held = 0
	for i := 2; i < len(c.Family.Generators(dim)) && !o.Varied && o.Model == register.Local; i++ { // a shift in the plane is never held
		if !t.shows(i) && t[3+3*i] > unshown*t[0] {
			c.Held |= 1 << i
		}
	}
}

// tallyOf returns that of the surveys' samples.
func tallyOf(surveys []*survey) tally {
	votes := make(tally, tallySize)
	for _, s := range surveys {
		for _, m := range s.matched() {
			votes.add(m.estimates, m.precision, s.canvas.cell(s.canvas.Scout))
		}
	}
	return votes
}

// begin makes a first choice from the surveys, and returns them fitted by it.
func (c *choice) begin(surveys []*survey) []*survey {
	s := surveys[0]
	dim, scene := s.canvas.Dim(), c.Auto && !s.options.Varied
	if c.update(tallyOf(surveys), dim, s.options); c.Auto && slices.ContainsFunc(s.matched(), func(m *sample) bool { return dim == 2 && m.Home.Det() != 1 }) {
		if scene = false; !strains(c.Family) {
			c.Family = group.Similarity // some items are at another resolution
		}
	}
	if scene && strains(c.Family) && s.sameSize() {
		stiff := make([]*survey, len(surveys))
		for k, s := range surveys {
			stiff[k] = s.clone()
			stiff[k].options.Family = group.Rigid
			stiff[k] = stiff[k].seeded()
			c.Growth = c.Growth || len(surveys) > 1 || s.grows(stiff[k]) // no zoom could stand in for the periods
		}
		if c.Growth {
			surveys, c.Family, c.Richest = stiff, group.Translation, group.Rigid
			c.update(tallyOf(surveys), dim, s.options)
		}
	}
	const speck = 0.35 // radii of the frame
	if scene && c.Family == group.Translation && s.camera != nil && s.reach() < speck {
		c.Richest = group.Translation
	}
	const widespread = 1 // the clarity of a scene that most tiles show
	if scene && c.Family != group.Translation && (s.camera != nil || s.options.Typical.Clarity < widespread) {
		// A direction that the scene hardly shows keeps whatever the descent left in it, and so seems to vary. Starting
		// from shifts alone, only the data can pull: that is Rao's score test, in place of Wald's.
		const asWell = 0.85 // of the evidence
		shifted, simple := make([]*survey, len(surveys)), choice{Auto: true, Family: group.Translation, Richest: c.Family}
		var with, without float64
		for k, s := range surveys {
			shifted[k] = s.shifted()
			with, without = with+s.evidence(), without+shifted[k].evidence()
		}
		// A speck could turn about the camera's faintest marks, and so keep them still. That is no evidence.
		lone := (without > asWell*with || s.camera != nil && without > asWell*with/2) && shifted[0].reach() < speck
		if lone {
			c.Richest, simple.Richest = group.Translation, group.Translation
		}
		if simple.update(tallyOf(shifted), dim, s.options); lone || without > asWell*with && simple.Family == group.Translation {
			surveys, c.Family, c.Held = shifted, simple.Family, simple.Held
		}
	}
	if scene && !strains(c.Family) && s.options.Model == register.Local && (len(surveys) > 1 || !s.withinNoise()) {
		c.Richest = register.Simpler(c.Richest, group.Rigid) // in a scene that changes, a strain too slight for the survey is the subject's
	}
	return fitted(surveys, c.Family, c.Held)
}

// fitted returns the surveys as they settle in a family.
func fitted(surveys []*survey, family group.Family, held uint) []*survey {
	surveys = slices.Clone(surveys)
	for k, s := range surveys {
		if s.options.Family != family || s.options.Held != held {
			s = s.clone()
			s.options.Family, s.options.Held = family, held
			s.settle(false)
			surveys[k] = s
		}
	}
	return surveys
}

// shifted returns the survey with its samples moved by shifts alone, from where they are.
func (s *survey) shifted() *survey {
	s = s.clone()
	s.options.Family, s.options.Held = group.Translation, 0
	for _, m := range s.matched() {
		m.Pose = s.canvas.Confine(group.Translation, m.Fit)
	}
	s.descend()
	return s
}

// clearTile is a tile's clarity, or a difference in it, that is more than chance.
const clearTile = 0.25

// reach returns how far the tiles that show the scene are spread, in radii of the frame.
func (s *survey) reach() float64 {
	var showing []int
	for k, clarity := range s.clone().judge() {
		if clarity > clearTile {
			showing = append(showing, k)
		}
	}
	return s.canvas.Reach(showing)
}

// grows reports whether the strain that a survey found is the subject's own, given another survey with none.
// A better fit is no evidence for a zoom, which also fits a growing colony. Every part of the
// frame must agree on it, the faint ones too; and one body that swells steadily on a bare ground is growing.
func (s *survey) grows(stiff *survey) bool {
	const (
		dissent     = 0.1 // tiles that are better off with no strain, for each that is better off with it
		steady      = 0.6 // the correlation of an item's size with the next one's
		fewestTiles = 3
	)
	with, without := s.clone().judge(), stiff.clone().judge()
	var better, worse float64
	for k := range min(len(with), len(without)) {
		better += boolToFloat(with[k] > max(without[k], 0)+clearTile)
		worse += boolToFloat(without[k] > 2*max(with[k], 0)+clearTile)
	}
	var sizes []float64
	for _, motion := range s.motions() {
		sizes = append(sizes, math.Log(motion.Det()))
	}
	if stiff.mostMatch() && worse >= fewestTiles && worse > dissent*better {
		return true
	}
	const compact, loose = 0.7, 0.4 // radii of the frame; of the strain, what is left as local motion
	if len(sizes) < fewestForCamera || !(stat.Correlation(sizes[1:], sizes[:len(sizes)-1], nil) > steady) {
		return false
	}
	strain := (slices.Max(sizes) - slices.Min(sizes)) / float64(4*s.canvas.Dim()) * s.canvas.Radius() / s.canvas.Pixel(0)
	return s.reach() < compact || s.localMotion() > loose*strain
}

// reason says why the family was taken, and which of its generators were held.
func (c choice) reason(held uint, dim int) string {
	why := "It was asked for."
	switch {
	case c.Joined:
		why = "It is the model's."
	case c.Growth:
		why = "A zoom would fit the subject better, but not the rest of the frame, so its growth is kept."
	case c.Auto:
		why = map[group.Family]string{
			group.Translation: "The items show no turn, zoom or shear beyond their noise.",
			group.Rigid:       "The items turn, and show no zoom or shear beyond their noise.",
			group.Similarity:  "The items differ in size, and show no shear beyond their noise.",
			group.Affine:      "The items are stretched or sheared.",
		}[c.Family]
	}
	names := []string{2: "a turn", "a zoom", "a stretch", "a shear", "a perspective", "a perspective"}
	if dim == 3 {
		names = []string{2: "a shift along Z", "a turn", "a tilt", "a tilt", "a zoom", "a stretch", "a stretch", "a shear", "a shear", "a shear"}
	}
	var unseen []string
	for i, name := range names {
		if held>>i&1 == 1 {
			unseen = append(unseen, name)
		}
	}
	if unseen != nil {
		why += " The scene could not show " + strings.Join(slices.Compact(unseen), " or ") + ", so none was made."
	}
	return why
}
