package report

import (
	"context"
	"fmt"
	"io"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// oddRank is the percentage of ordinary items that an odd one's error exceeds.
const oddRank = 99

// Project writes the page for new items that were projected to a model: the odd
// ones first, each with a map of where it departs from the model.
func Project(ctx context.Context, w io.Writer, items item.Collection, result *model.Result, o Options) error {
	p, err := newModelPage("project", items, result, o)
	if err != nil {
		return err
	}
	m := result.Model
	odd := func(i int) bool { return p.ranks[i] >= oddRank }
	p.Title = plural(result.Len(), noun(m.Kind)) + " against a model"
	p.addFact("odd", "%s", counted(len(p.where(odd))))
	p.addFact("median error", "%s", rounded(median(p.errors)))
	if len(m.Errors) > 0 {
		p.addFact("expected of an ordinary item", "%s", rounded(m.Errors[len(m.Errors)/2]))
	}
	p.addFact("modes", "%d", m.Rank())

	p.flagFailures("Such items have no scores.")
	p.flagDoubtful("")
	chance := max(1-oddRank/100.0, 1/float64(len(m.Errors)+1))
	p.flag(check, "odd", "%s with an unusually large error.",
		fmt.Sprintf("That is more than %d%% of the training items would have; one ordinary item in %.0f gets there by chance.", oddRank, 1/chance), odd)
	p.remark(note, "flipped", "%s flipped to match the model.", "Mirror images were reflected before they were scored.", func(i int) bool { return p.flipped[i] })
	p.reassure("No item is odd.", "Every error is within the range of the items that the model was learnt from.")
	p.promoteFlagged()

	if err := p.addReconstructions(ctx, items, true); err != nil {
		return err
	}
	p.addGallery("Odd items first", "Each item, what the model draws for it, and where they differ, on one scale for all."+p.shapeNote(), "error", "rank")
	p.addComparison(0, p.placeRows)
	p.addScoreExplorer()
	return p.write(w)
}
