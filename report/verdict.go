package report

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/congeal/congeal/model"
)

// verdicts are the model's judgements of the items. The page flags no others, so it agrees with scores.csv.
type verdicts struct {
	model.Tally
	flags         map[int][]model.Flag
	flipped, high map[int]bool
	topRank       float64
	sizeRatio     float64 // the furthest from 1, of the items flagged for size
}

func newVerdicts() *verdicts {
	return &verdicts{flags: map[int][]model.Flag{}, flipped: map[int]bool{}, high: map[int]bool{}, sizeRatio: 1}
}

func (v *verdicts) add(i int, f model.Fitted) {
	v.Add(f)
	if len(f.Flags) > 0 {
		v.flags[i] = f.Flags
	}
	if f.Flipped() {
		v.flipped[i] = true
	}
	if f.Rank > highRank {
		v.high[i] = true
	}
	if f.Rank > v.topRank {
		v.topRank = f.Rank
	}
	if v.bears(model.OddSize)(i) && math.Abs(math.Log(f.SizeRatio)) > math.Abs(math.Log(v.sizeRatio)) {
		v.sizeRatio = f.SizeRatio
	}
}

// bears returns the test for the items that have a flag.
func (v *verdicts) bears(flag model.Flag) func(i int) bool {
	return func(i int) bool { return slices.Contains(v.flags[i], flag) }
}

// What withholds the page's reassurance though no item is flagged.
const (
	// borderlineChance bounds the chance that as many ordinary items would hold one as odd as the oddest.
	borderlineChance = 0.15
	// highRank is passed by more items than chance explains, even if half as many again passed it as should.
	highRank = 0.9
)

// addVerdicts adds the findings on odd, wrongly sized and flipped items, and puts those to check first.
// It reassures only when the model could tell, and nothing came near a flag.
func (p *modelPage) addVerdicts() {
	v := p.verdicts
	if v.Unlike() {
		p.addFinding(check, "As a set, these items are unlike the model's.",
			fmt.Sprintf("%s of %s rank among its oddest fifth. They may be of another kind, or made in another way.", counted(v.High), counted(v.Ranked)))
	}
	p.flag(check, string(model.OddSize), "%s of a size far from the usual.",
		fmt.Sprintf("The furthest is %s times the usual size. Check the units.", rounded(v.sizeRatio)), v.bears(model.OddSize))
	p.flag(check, string(model.Odd), "%s flagged as odd.", fmt.Sprintf("Look for damage, a wrong pose, or an item of another kind. "+
		"About one ordinary item in %.0f is flagged by chance.", 1/(1-model.OddRank)), v.bears(model.Odd))

	oddest := fmt.Sprintf("The oddest is odder than %.1f%% of ordinary items.", 100*v.topRank)
	switch {
	case !p.model.CanRank():
		p.addFinding(note, "The model is too small to tell which items are odd.",
			fmt.Sprintf("That takes %d items. They are still in order of oddness, so look at the first.", model.FewestToRank))
	case !v.Unlike() && distuv.Binomial{N: float64(v.Ranked), P: 1.5 * (1 - highRank)}.Survival(float64(len(v.high)-1)) < 0.01:
		p.remark(note, "high rank", fmt.Sprintf("%%s in the oddest tenth, where about %.0f would be usual.", (1-highRank)*float64(v.Ranked)),
			"Some may be of another kind, though too like the model to be flagged one by one.", func(i int) bool { return v.high[i] })
	case v.Ranked > 0 && v.topRank <= model.OddRank && 1-math.Pow(v.topRank, float64(v.Ranked)) < borderlineChance:
		p.addFinding(note, "No item is flagged as odd, but one comes close.", oddest)
	default:
		p.reassure("No item is flagged as odd.", oddest)
	}
	p.remark(note, "flipped", "%s flipped to match the model.", "Mirror images should be from the other side, left for right.", func(i int) bool { return v.flipped[i] })
	p.promoteFlagged()
}
