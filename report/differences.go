package report

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/model"
)

// shownGroups means fit in a row.
const shownGroups = 6

// addDifferences states each comparison's tests and, for shapes, shows the groups' means and where they differ.
func (p *modelPage) addDifferences(comparisons map[string]*model.Comparison) {
	var stages []stage
	for _, name := range slices.Sorted(maps.Keys(comparisons)) {
		c := comparisons[name]
		shape := c.Tests[0]
		if math.IsNaN(shape.P) {
			continue
		}
		verdict, advice := "Shape does not clearly differ by %s", "By permutation, p is"
		if shape.P <= 0.05 {
			verdict = "Shape differs by %s"
		}
		for _, t := range c.Tests {
			if t.Pair == nil && !math.IsNaN(t.P) {
				advice += fmt.Sprintf(" %.2g for %s,", t.P, t.Measure)
			}
		}
		p.addFinding(note, fmt.Sprintf(verdict+", which explains %.0f%% of the variance.", name, 100*shape.RSquared), advice[:len(advice)-1]+".")
		if r, ok := p.renderer.(shapeRenderer); ok {
			stages = append(stages, r.groupMeans(name, c), r.groupShares(name, shape))
		}
	}
	if stages != nil {
		p.addSection("figures", "Groups", "Whether groups differ in shape, and where. Size is taken out.", stages)
	}
}

// groupMeans shows the largest groups' means, each painted by how far it lies from the rest.
func (r shapeRenderer) groupMeans(name string, c *model.Comparison) stage {
	groups := slices.SortedStableFunc(slices.Values(c.Groups), func(a, b model.Group) int { return b.Count - a.Count })
	groups = groups[:min(len(groups), shownGroups)]
	most := math.SmallestNonzeroFloat64
	for _, g := range groups {
		most = max(most, floats.Max(g.Difference))
	}
	s := stage{Title: "Means by " + name, Note: "Each is painted by its distance from the mean of the other groups' items.",
		Frames: make([][]figure, 1), Scale: &scale{Label: "Distance", Low: "0", High: rounded(most)}}
	for _, g := range groups {
		s.Captions = append(s.Captions, fmt.Sprintf("%s (%d)", g.Name, g.Count))
		s.Frames[0] = append(s.Frames[0], r.heat(g.Mean, g.Difference, func(v float64) float64 { return min(v/most, 1) }))
	}
	return s
}

// groupShares shows on the mean how much of each place's variance the groups explain.
func (r shapeRenderer) groupShares(name string, t model.GroupTest) stage {
	beyondChance := slices.Clone(t.PointShares)
	for j, p := range t.PointP {
		if p > 0.05 {
			beyondChance[j] = 0
		}
	}
	level := func(share float64) float64 { return min(share, 1) }
	return stage{Title: "Where " + name + " matters", Note: "On the right are only the places with p at most 0.05, allowing for how many there are.",
		Captions: []string{"everywhere", "beyond chance"}, Scale: &scale{Label: "Variance explained", Low: "0%", High: "100%"},
		Frames: [][]figure{{r.heat(r.model.Mean, t.PointShares, level), r.heat(r.model.Mean, beyondChance, level)}}}
}
