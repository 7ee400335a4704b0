package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// A finding is something that the user should know or check.
type finding struct {
	Level    string        `json:"-"`
	Headline string        `json:"-"`
	Advice   string        `json:"-"`
	Word     string        `json:"word"`  // that its items bear
	Items    packed[int32] `json:"items"` // worst first
}

// Named returns the first few items, which the page names.
func (f finding) Named() []int32 { return f.Items[:min(len(f.Items), 7)] }

// More returns how many items are not named, or "" if all are.
func (f finding) More() string {
	if more := len(f.Items) - len(f.Named()); more > 0 {
		return counted(more)
	}
	return ""
}

// The levels of findings.
const (
	check = "check"
	note  = "note"
	good  = "good"
)

// addFinding adds a finding about the result as a whole.
func (p *page) addFinding(level, headline, advice string) {
	p.Findings = append(p.Findings, finding{Level: level, Headline: headline, Advice: advice})
}

// remark gives a word to the items that pass a test, and adds a finding if there are any. The
// headline's %s becomes their count, as in "3 items". It returns the items.
func (p *page) remark(level, word, headline, advice string, test func(i int) bool) []int32 {
	items := p.where(test)
	for _, i := range items {
		p.remarks[i] = append(p.remarks[i], word)
	}
	if len(items) > 0 {
		p.Findings = append(p.Findings, finding{level, fmt.Sprintf(headline, plural(len(items), p.noun)), advice, word, items})
	}
	return items
}

// flag is remark for items that need a look. They are highlighted, pictured and put first.
func (p *page) flag(level, word, headline, advice string, test func(i int) bool) {
	for _, i := range p.remark(level, word, headline, advice, test) {
		if p.Flags[i] == "" {
			p.Flags[i], p.flagged = word, append(p.flagged, i)
		} else {
			p.Flags[i] += ", " + word
		}
	}
}

// remarksOn returns the words that item i bears, but for its status, which has a column of its own.
func (p *page) remarksOn(i int) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(p.remarks[int32(i)]), func(word string) bool { return word == string(p.statuses[i]) }), ", ")
}

// flagFailures adds a finding for each status but ok. The consequence says what became of items that have no numbers.
func (p *page) flagFailures(consequence string) {
	headlines := map[item.Status]string{
		item.Blank:      "%s with nothing to see.",
		item.NoMatch:    "%s that matched nothing.",
		item.Unreadable: "%s that could not be read.",
		item.Ambiguous:  "%s that several poses fit about equally well.",
		item.Partial:    "%s with a piece missing.",
		model.Lost:      "%s in which the object was lost.",
	}
	consequences := map[item.Status]string{
		item.Ambiguous: "Such items have the best of those poses, which may be the wrong one, and are left out of the mean.",
		item.Partial:   "The missing places are estimated from the model, and do not shape its modes.",
	}
	found := map[item.Status]bool{}
	for _, status := range p.statuses {
		found[status] = true
	}
	delete(found, item.OK)
	delete(found, model.Doubtful) // which has its numbers, and advice of its own
	for _, status := range slices.Sorted(maps.Keys(found)) {
		headline, known := headlines[status]
		if !known {
			headline = "%s with the status “" + string(status) + "”."
		}
		p.flag(check, string(status), headline, cmp.Or(consequences[status], consequence), func(i int) bool { return p.statuses[i] == status })
	}
}

// flagWeakMatches marks correlations that are far out, and not merely the least of many good ones.
func (p *page) flagWeakMatches(scores []float32) {
	lowest := min(lowerFence(scores), 0.9*median(scores))
	p.flag(check, "weak match", "%s with a much weaker match than the rest.", "Look for blur, occlusion or a wrong pose.",
		func(i int) bool { return p.ok(i) && float64(scores[i]) < lowest })
}

// reassure adds a finding when there is nothing to check.
func (p *page) reassure(headline, advice string) {
	if !slices.ContainsFunc(p.Findings, func(f finding) bool { return f.Level == check }) {
		p.Findings = slices.Insert(p.Findings, 0, finding{Level: good, Headline: headline, Advice: advice})
	}
}

// quantiles returns the given quantiles of the values that are finite, or NaN if none is.
// They interpolate between neighbours, as the median of an even count must.
func quantiles(values []float32, shares ...float64) []float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
	slices.Sort(sorted)
	at := slices.Repeat([]float64{math.NaN()}, len(shares))
	for k, share := range shares {
		if len(sorted) > 0 {
			below, past := math.Modf(share * float64(len(sorted)-1))
			at[k] = (1-past)*float64(sorted[int(below)]) + past*float64(sorted[min(int(below)+1, len(sorted)-1)])
		}
	}
	return at
}

func median(values []float32) float64 { return quantiles(values, 0.5)[0] }

// lowerFence returns the bound below which a value is far out: three interquartile ranges under the lower quartile (Tukey).
func lowerFence(values []float32) float64 {
	q := quantiles(values, 0.25, 0.75)
	return q[0] - 3*(q[1]-q[0])
}

// counted writes n with a comma between thousands.
func counted(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", counted(n/1000), n%1000)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return counted(n) + " " + noun + "s"
}

// rounded writes v to three digits, with no exponent in the everyday range.
func rounded(v float64) string {
	switch {
	case math.IsNaN(v):
		return "–"
	case v >= 1000 && v < 1e9:
		return counted(int(math.Round(v)))
	}
	return strings.NewReplacer("e-0", "e−", "-", "−").Replace(strconv.FormatFloat(v, 'g', 3, 64))
}
