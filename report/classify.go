package report

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/item"
)

// Labels are the outcome of a classification, with what it was made from.
type Labels struct {
	*classify.Result
	Examples item.Collection
	// Truth has each item's true label, or "" where that is not known. It may be nil.
	Truth []string
}

// Classify writes the page for labelled items: the closest calls first, each beside
// the example that decided it, and a confusion matrix if true labels are known.
func Classify(ctx context.Context, w io.Writer, items item.Collection, labels Labels, o Options) error {
	p, err := newPage("classify", items, len(labels.Items), o)
	if err != nil {
		return err
	}
	p.Title = plural(len(labels.Items), "item") + " labelled"
	p.addWords("label", func(i int) string { return labels.Items[i].Label })
	p.addWords("runner-up", func(i int) string { return labels.Items[i].RunnerUp })
	p.addExamples(labels)
	margins := p.addNumbers("margin", "How far the label leads the runner-up; 0 is a tie")
	scores := p.addNumbers("score", "How well the likeliest class fits, plus half its lead")
	for i, verdict := range labels.Items {
		if p.statuses[i] = verdict.Status; verdict.Label != "" {
			p.statuses[i] = item.OK // a close call has its label, and a finding of its own
		}
		if p.ok(i) || verdict.Status == item.NoMatch {
			margins[i], scores[i] = float32(verdict.Margin), float32(verdict.Score)
		}
	}
	p.rank(func(i int) float64 { return -labels.Items[i].Margin })
	p.flagFailures("Such items get no label.")
	shown := []string{"label", "runner-up", "margin", "example"}
	if slices.ContainsFunc(labels.Truth, func(label string) bool { return label != "" }) {
		if err := p.addTruth(labels); err != nil {
			return err
		}
		shown = []string{"label", "truth", "margin", "example"}
	}
	p.addFact("classes", "%s", counted(len(labels.Classes)))
	p.addFact("examples", "%s", counted(labels.Examples.Len()))
	p.addFact("median margin", "%s", rounded(median(margins)))
	p.flag(check, string(item.Ambiguous), "%s labelled by a narrow margin.", "Such labels are wrong about as often as not. The items make good extra examples.",
		func(i int) bool { return labels.Items[i].Status == item.Ambiguous })
	if slices.ContainsFunc(labels.Items, func(verdict classify.Labelled) bool { return verdict.Status == item.Doubtful }) {
		p.addFinding(check, "The examples look like photographs.", "Only their light and dark shapes were compared, so trust no label without looking.")
	}
	p.noteUnusedClasses(labels)
	p.reassure("No label was a close call.", "Every item's label leads its runner-up by a fair margin.")
	p.promoteFlagged()

	if err := p.addDecisions(ctx, items, labels); err != nil {
		return err
	}
	p.addGallery("Doubtful items first", "Each item (left) beside the example of its label that fits it best (right).", shown...)
	p.addExplorer("label", "margin", "label")
	return p.write(w)
}

// addExamples names the example that decided each label.
func (p *page) addExamples(labels Labels) {
	names := make([]string, labels.Examples.Len())
	for k := range names {
		names[k] = labels.Examples.Name(k)
	}
	if len(names) > 1 {
		cutCommonPlace(names)
	}
	p.addWords("example", func(i int) string {
		if k := labels.Items[i].Example; k >= 0 {
			return names[k]
		}
		return ""
	})
}

func (p *page) addTruth(labels Labels) error {
	confusion, err := labels.Confusion(labels.Truth)
	if err != nil {
		return err
	}
	p.addWords("truth", func(i int) string { return labels.Truth[i] })
	p.addFact("right, of "+counted(confusion.Total), "%.1f%%", 100*confusion.Accuracy())
	p.flag(check, "wrong", "%s labelled wrongly.", "The label differs from the true one that you gave.",
		func(i int) bool { return p.ok(i) && labels.Truth[i] != "" && labels.Truth[i] != labels.Items[i].Label })
	p.addSection("confusion", "Confusion", "The diagonal counts the right labels. Click a count to see its items.", map[string]string{"truth": "truth", "given": "label"})
	return nil
}

func (p *page) noteUnusedClasses(labels Labels) {
	used := map[string]bool{}
	for _, verdict := range labels.Items {
		used[verdict.Label] = true
	}
	if k := slices.IndexFunc(labels.Classes, func(class string) bool { return !used[class] }); k >= 0 {
		delete(used, "")
		p.addFinding(note, fmt.Sprintf("Only %d of the %d classes were given to any item.", len(used), len(labels.Classes)),
			fmt.Sprintf("If you expect items of a class such as “%s”, its examples may be untypical.", labels.Classes[k]))
	}
}

// addDecisions draws each item beside the example that decided its label.
func (p *page) addDecisions(ctx context.Context, items item.Collection, l Labels) error {
	p.Captions = []string{"Item", "Deciding example"}
	if k := slices.IndexFunc(l.Items, func(verdict classify.Labelled) bool { return verdict.Example >= 0 }); k >= 0 {
		example, err := l.Examples.Item(l.Items[k].Example)
		if err != nil {
			return err
		}
		p.makeSpaceFor(example)
	}
	return p.addThumbnails(ctx, items, func(i int, it item.Item, side int) ([]figure, error) {
		figures := []figure{p.portrait(it, frameShape(it), side), {}}
		if l.Items[i].Example < 0 {
			return figures, nil
		}
		example, err := l.Examples.Item(l.Items[i].Example)
		if err == nil {
			figures[1] = p.portrait(example, frameShape(example), side)
		}
		return figures, err
	})
}
