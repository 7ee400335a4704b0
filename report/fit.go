package report

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// Fit writes the page for a model and the items that it was learnt from: the mean
// and modes, items beside their reconstructions, the variance explained, the
// convergence of the fit, and the scores.
func Fit(ctx context.Context, w io.Writer, items item.Collection, result *model.Result, o Options) error {
	p, err := newModelPage("fit", items, result, o)
	if err != nil {
		return err
	}
	m := result.Model
	p.Title = "A model of " + plural(result.Len(), noun(m.Kind))
	explained := cumulativeShares(m)
	p.addFact("modes", "%d", m.Rank())
	if m.Rank() > 0 {
		p.addFact("of the variance explained", "%.1f%%", explained[m.Rank()-1])
	}
	p.addFact("corresponding points", "%s", counted(m.Mean.Len()))
	p.addFact("median error", "%s", rounded(median(p.errors)))
	p.addFact("pose taken out", "%s", m.Pose)

	p.flagFailures("Such items take no part in the model.")
	p.flagDoubtful("Such items take no part in the model. ")
	p.addVerdicts()
	p.noteVariance(explained)

	if err := p.addModes(); err != nil {
		return err
	}
	p.addDifferences(o.Comparisons)
	if err := p.addReconstructions(ctx, items, false); err != nil {
		return err
	}
	p.addGallery("Reconstructions", fmt.Sprintf("The oddest first: each item (left) beside what the model draws from its %s (right).%s", plural(m.Rank(), "score"), p.shapeNote()), "oddness", "rank")
	p.addComparison(0, p.placeRows)
	if o.Quality == nil && (m.Kind == model.Surface || m.Kind == model.Outline) {
		if o.Quality, err = m.Quality(ctx, items, result); err != nil {
			return err
		}
	}
	charts := slices.Concat([]chart{varianceChart(m, explained)}, qualityCharts(o.Quality), convergenceCharts(result.History))
	p.addSection("charts", "Quality", "How much the modes explain, and how the fit settled.", charts)
	p.addScoreExplorer()
	return p.write(w)
}

func noun(kind model.Kind) string {
	switch kind {
	case model.Points:
		return "point set"
	case model.Landmarks:
		return "specimen"
	case model.Outline, model.Surface, model.Clip:
		return string(kind)
	}
	return "image"
}

// share returns the part of the variance that lies along mode k.
func share(m *model.Model, k int) float64 {
	if !(m.TotalVariance > 0) {
		return 0
	}
	return m.Variances[k] / m.TotalVariance
}

// cumulativeShares returns the percentage of the variance in the first 1, 2, ... modes.
func cumulativeShares(m *model.Model) []float64 {
	shares, sum := make([]float64, m.Rank()), 0.0
	for k := range shares {
		sum += 100 * share(m, k)
		shares[k] = sum
	}
	return shares
}

func (p *modelPage) noteVariance(explained []float64) {
	if len(explained) == 0 {
		p.addFinding(note, "The items do not vary.", "Once posed they are all the same, so the model is its mean alone.")
		return
	}
	leading := min(3, len(explained))
	headline := fmt.Sprintf("The first %d modes hold %.0f%% of the variance.", leading, explained[leading-1])
	if leading == 1 {
		headline = fmt.Sprintf("The one mode holds %.0f%% of the variance.", explained[0])
	}
	advice := fmt.Sprintf("All %d together hold %.0f%%; the rest is detail that they do not draw.", len(explained), explained[len(explained)-1])
	if k := slices.IndexFunc(explained, func(v float64) bool { return v >= 90 }); k >= 0 {
		advice = fmt.Sprintf("It takes %s to reach 90%%.", plural(k+1, "mode"))
	}
	p.addFinding(note, headline, advice)
}

func (p *modelPage) addModes() error {
	mean, modes, err := p.renderer.modes(min(p.model.Rank(), shownModes))
	for k := range modes {
		modes[k].Share = share(p.model, k)
	}
	p.addSection("modes", "Mean and modes", "A mode is one way in which the items vary. Move its slider, or read its row from three standard deviations below the mean to three above.",
		map[string]any{"mean": mean, "modes": modes})
	return err
}

func varianceChart(m *model.Model, explained []float64) chart {
	each := make([]float64, m.Rank())
	for k := range each {
		each[k] = 100 * share(m, k)
	}
	bars := lineOf("each mode", each)
	bars.Style = "bars"
	return chart{Title: "Compactness", Note: "Percentage of the variance explained.", XLabel: "modes", First: 1,
		Series: []series{bars, lineOf("cumulative", explained)}}
}

func qualityCharts(q *model.Quality) []chart {
	if q == nil || len(q.Modes) == 0 {
		return nil
	}
	return []chart{
		{Title: "Generalisation", Note: "Distance of a left-out item from its drawing.", XLabel: "modes", X: q.Modes,
			FromZero: true, Series: []series{lineOf("distance", q.Generalisation)}},
		{Title: "Specificity", Note: "Distance of a random shape from the nearest item.", XLabel: "modes", X: q.Modes,
			FromZero: true, Series: []series{lineOf("distance", q.Specificity)}},
	}
}

// convergenceCharts plots the last two stages that ran several rounds.
func convergenceCharts(history []model.Step) (charts []chart) {
	first := 1
	for _, stage := range runsOf(history, func(s model.Step) string { return s.Stage }) {
		runs := objectivesOf(stage, func(s model.Step) (float64, float64) { return s.Regularisation, s.Objective })
		charts = append(charts, convergenceChart("Convergence: "+stage[0].Stage, first, runs, "regularisation")...)
		first += len(stage)
	}
	return charts[max(len(charts)-2, 0):]
}
