package report

import (
	"context"
	"io"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// Project writes the page for new items that were projected to a model: the odd
// ones first, each with a map of where it departs from the model.
func Project(ctx context.Context, w io.Writer, items item.Collection, result *model.Result, o Options) error {
	p, err := newModelPage("project", items, result, o)
	if err != nil {
		return err
	}
	m := result.Model
	p.Title = plural(result.Len(), noun(m.Kind)) + " against a model"
	if m.CanRank() {
		p.addFact("odd", "%s", counted(len(p.where(p.verdicts.bears(model.Odd)))))
	}
	p.addFact("median error", "%s", rounded(median(p.errors)))
	if len(m.Errors) > 0 {
		p.addFact("expected of an ordinary item", "%s", rounded(m.Errors[len(m.Errors)/2]))
	}
	p.addFact("modes", "%d", m.Rank())

	p.flagFailures("Such items have no scores.")
	p.flagDoubtful("")
	p.addVerdicts()

	if err := p.addReconstructions(ctx, items, true); err != nil {
		return err
	}
	p.addGallery("Odd items first", "Each item, what the model draws for it, and where they differ, on one scale for all."+p.shapeNote(), "oddness", "rank")
	p.addComparison(0, p.placeRows)
	p.addDifferences(o.Comparisons)
	p.addScoreExplorer()
	return p.write(w)
}
