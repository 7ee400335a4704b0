package classify

import (
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/likeness"
)

// A Result holds a label for each item, in input order.
type Result struct {
	// Classes are the examples' labels, in order of first appearance.
	Classes []string
	Items   []Labelled
	// Form is what the items were compared as.
	Form likeness.Form
	// Silhouettes is set if the examples are filled shapes, which a pose that turns compares best.
	Silhouettes bool
	// Threshold is the least score that gets a label: -Inf, unless [Options.Reject] is set.
	Threshold float64
}

// Labelled is the verdict on one item. Of a blank or unreadable one, Example is -1 and the rest is unset.
type Labelled struct {
	// Status is [item.Ambiguous] if the label is a close call, and [item.Doubtful] if the examples are photographs,
	// which are not ink. It is [item.NoMatch] if the item was rejected: it then has no Label, and RunnerUp is the nearest class.
	Status   item.Status
	Label    string
	RunnerUp string
	// Margin is how far the label leads the runner-up, on a logarithmic scale. It is
	// finite, 0 for a tie, and comparable within a run.
	Margin float64
	// Score is how well the likeliest class fits plus its lead, on the same scale. It depends
	// on the item and the examples alone, so it is comparable between items and runs.
	Score float64
	// Scores has the score of each of the result's classes, if [Options.ClassScores] is set.
	Scores []float64
	// Example is the index of the example that decided: of the label's, the one that fits best.
	Example int
}

// A Confusion counts labels against the truth.
type Confusion struct {
	// Classes are the result's, followed by any true labels that had no example.
	Classes []string
	// Counts[t][l] is the number of items of true class t that were labelled l.
	Counts [][]int
	// Right of the Total items with a true label got it. Items with no label are in
	// Total, but not in Counts.
	Right, Total int
}

// Accuracy returns the share of items labelled rightly, or NaN if none had a true label.
func (c Confusion) Accuracy() float64 {
	if c.Total == 0 {
		return math.NaN()
	}
	return float64(c.Right) / float64(c.Total)
}

// maxClasses bounds a confusion matrix, which grows as its square.
const maxClasses = 10_000

// Confusion compares the labels with the true ones, one per item; "" is unknown.
func (r *Result) Confusion(truth []string) (Confusion, error) {
	if len(truth) != len(r.Items) {
		return Confusion{}, fmt.Errorf("%d true labels for %d items", len(truth), len(r.Items))
	}
	known := slices.DeleteFunc(slices.Concat(r.Classes, truth), func(label string) bool { return label == "" })
	classes, index := distinct(known)
	if len(classes) > maxClasses {
		return Confusion{}, fmt.Errorf("%d different labels; the limit is %d", len(classes), maxClasses)
	}
	c := Confusion{Classes: classes}
	for range classes {
		c.Counts = append(c.Counts, make([]int, len(classes)))
	}
	for i, verdict := range r.Items {
		if truth[i] == "" {
			continue
		}
		c.Total++
		if verdict.Label != "" {
			c.Counts[index[truth[i]]][index[verdict.Label]]++
		}
		if verdict.Label == truth[i] {
			c.Right++
		}
	}
	return c, nil
}

// distinct returns the different labels in order of first appearance, and each one's place.
func distinct(labels []string) (classes []string, index map[string]int) {
	index = map[string]int{}
	for _, label := range labels {
		if _, seen := index[label]; !seen {
			index[label] = len(classes)
			classes = append(classes, label)
		}
	}
	return classes, index
}
