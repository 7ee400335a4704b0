package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/congeal/congeal/model"
)

// verdicts gathers the items of a fit or projection that carry a flag.
type verdicts struct {
	model.Tally
	odd, sized, strays []flagged
	highest            flagged // by rank
}

type flagged struct {
	name  string
	value float64 // its rank or oddness, its size over the usual, or its count of strays
}

func (v *verdicts) add(name string, f model.Fitted) {
	v.Add(f)
	if f.Rank > v.highest.value {
		v.highest = flagged{name, f.Rank}
	}
	if slices.Contains(f.Flags, model.Odd) {
		v.odd = append(v.odd, flagged{name, f.Oddness})
	}
	if slices.Contains(f.Flags, model.OddSize) {
		v.sized = append(v.sized, flagged{name, f.SizeRatio})
	}
	if f.Strays > 0 {
		v.strays = append(v.strays, flagged{name, float64(f.Strays)})
	}
}

func flagsCell(f model.Fitted) string { return strings.Trim(fmt.Sprint(f.Flags), "[]") }

func (j *job) sayVerdicts(m *model.Model, v *verdicts) {
	switch {
	case !m.CanRank():
		j.summary.say("The model is too small to tell which items are odd: that takes %d items, so rank is empty.", model.FewestToRank)
	case len(v.odd) > 0:
		slices.SortStableFunc(v.odd, func(a, b flagged) int { return cmp.Compare(b.value, a.value) })
		j.summary.say("Flagged odd, as about 1%% of ordinary items are: %d of %d. Look at %s.", len(v.odd), v.Ranked, firstFew(v.odd, "%s (oddness %.3g)"))
	case v.highest.name != "":
		j.summary.say("No rank passes %g. The highest is %.2f, of %s.", model.OddRank, v.highest.value, v.highest.name)
	}
	if v.Unlike() {
		j.summary.say("As a set, these items are unlike the model's: %d of %d rank among its oddest fifth.", v.High, v.Ranked)
	}
	if len(v.sized) > 0 {
		j.summary.say("Flagged for size, so check the units of %s.", firstFew(v.sized, "%s (%.3g times the usual)"))
	}
	if len(v.strays) > 0 {
		j.summary.say("Left out lone points, far from the rest, of %s. --exact keeps every point.", firstFew(v.strays, "%s (%.0f)"))
	}
	j.summary.set("can_rank", m.CanRank())
	j.summary.set("unlike", v.Unlike())
	j.summary.set("flags", map[model.Flag]int{model.Odd: len(v.odd), model.OddSize: len(v.sized), model.Strays: len(v.strays)})
}

// firstFew lists some items, each by a format that takes its name and value.
func firstFew(items []flagged, format string) string {
	const few = 3
	var named []string
	for _, it := range items[:min(len(items), few)] {
		named = append(named, fmt.Sprintf(format, it.name, it.value))
	}
	if len(items) > few {
		named = append(named, fmt.Sprintf("and %d more in the flags column", len(items)-few))
	}
	return strings.Join(named, ", ")
}
