package report

import (
	"context"
	"fmt"
	"math"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// A modelPage is what the pages of fit and project share.
type modelPage struct {
	*page
	result   *model.Result
	model    *model.Model
	renderer renderer

	errors    []float32
	verdicts  *verdicts
	placeRows []int32 // the rows of the model that can be pointed at
}

// newModelPage reads each item's numbers once, in order, and ranks the items by oddness.
func newModelPage(command string, items item.Collection, result *model.Result, o Options) (*modelPage, error) {
	base, err := newPage(command, items, result.Len(), o)
	if err != nil {
		return nil, err
	}
	p := &modelPage{page: base, result: result, model: result.Model, renderer: newRenderer(base, result.Model), verdicts: newVerdicts()}
	p.placeRows = placeRows(p.model)
	oddness := p.addNumbers("oddness", "Distance from a model that has not seen the item: 1 is usual, and about a tenth of ordinary items pass 2")
	ranks := make([]float32, result.Len())
	if p.model.CanRank() {
		ranks = p.addNumbers("rank", "Percentage of ordinary items that are less odd")
	}
	p.errors = p.addNumbers("error", "Mean squared departure from the model")
	sizes := p.addNumbers("size", "Root mean square distance of the points from their centroid, in the input's units")
	scores := p.addScoreColumns(p.model)
	for i := range result.Len() {
		f, err := result.Item(i)
		if err != nil {
			return nil, err
		}
		p.statuses[i], p.errors[i], sizes[i] = f.Status, float32(f.Error), float32(f.Size)
		oddness[i], ranks[i] = float32(f.Oddness), float32(100*f.Rank)
		p.verdicts.add(i, f)
		for k := range min(len(scores), len(f.Scores)) {
			scores[k][i] = float32(f.Scores[k])
		}
	}
	p.rank(func(i int) float64 { return float64(oddness[i]) })
	return p, nil
}

func (p *page) addScoreColumns(m *model.Model) [][]float32 {
	scores := make([][]float32, min(m.Rank(), shownModes))
	for k := range scores {
		scores[k] = p.addNumbers(fmt.Sprint("pc", k+1), fmt.Sprintf("Score along mode %d, which holds %.1f%% of the variance", k+1, 100*share(m, k)))
	}
	return scores
}

func (p *modelPage) addReconstructions(ctx context.Context, items item.Collection, departure bool) error {
	if p.Captions = []string{"Item", "Reconstruction"}; departure {
		p.Captions = append(p.Captions, "Departure")
		p.Scale = departureScale(p.model)
	}
	return p.addThumbnails(ctx, items, func(i int, it item.Item, side int) ([]figure, error) {
		f, err := p.result.Item(i)
		if err != nil {
			return nil, err
		}
		figures, err := p.renderer.item(it, f, departure, side)
		if len(figures) > 0 && !math.IsNaN(f.Error) && f.Aligned.Len() == p.model.Mean.Len() {
			figures[0].Places = p.renderer.places(it, f, figures[0], p.placeRows)
		}
		return figures, err
	})
}

func (p *modelPage) flagDoubtful(consequence string) {
	advice := "Look for a broken scan, a wrong pose, or an item of another kind."
	if !p.model.Mirror {
		advice += " Mirror images need --mirror."
	}
	p.flag(check, string(model.Doubtful), "%s that the mean could hardly be bent onto.", consequence+advice, func(i int) bool { return p.statuses[i] == model.Doubtful })
}

// shapeNote says how to read shapes, on a page that has them.
func (p *page) shapeNote() string {
	switch {
	case p.Space == nil:
		return ""
	case p.Space.Dim == 3:
		return " Poses are taken out, and one colour marks the same place on every item. Drag one to turn them all."
	}
	return " Poses are taken out, and one colour marks the same place on every item."
}

func (p *modelPage) addScoreExplorer() {
	switch p.model.Rank() {
	case 0:
		p.addExplorer("", "oddness", "")
	case 1:
		p.addExplorer("pc1", "oddness", "")
	default:
		p.addExplorer("pc1", "pc2", "oddness")
	}
}
