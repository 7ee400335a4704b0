package report

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// Align writes the page for congealed images: their mean and an animation before
// and after, each parameter and the log density in input order, and the worst items first.
func Align(ctx context.Context, w io.Writer, items item.Collection, result *align.Result, o Options) error {
	base, err := newPage("align", items, len(result.Items), o)
	if err != nil {
		return err
	}
	p := alignPage{page: base, result: result, frame: raster.Geometry{W: result.Width, H: result.Height}}
	// Aligning is so quick that pictures could cost more. The film has some items in full; the rest get a fifth of their pixels.
	p.sampleSide = min(max(7*max(result.Width, result.Height)/16, thumbnailSide/2), thumbnailSide)
	p.drawingBytes = min(max(len(result.Items)*result.Width*result.Height/5, drawingBytes/4), drawingBytes)
	return p.build(ctx, w, items)
}

func (p *alignPage) build(ctx context.Context, w io.Writer, items item.Collection) error {
	charts := p.tabulate()
	warpCharts, err := p.tabulateWarps(ctx)
	if err != nil {
		return err
	}
	charts = append(charts, warpCharts...)
	p.addFindings()
	p.Captions = []string{"Before", "After"}
	if err := p.addStages(ctx, items); err != nil {
		return err
	}
	p.addSection("charts", "Transforms", "Where each item was found, relative to the common frame. Click a chart to see that item in the film. Flagged items are marked along the top.", charts)
	err = p.addThumbnails(ctx, items, func(i int, it item.Item, side int) ([]figure, error) {
		if it.Image == nil {
			return nil, nil
		}
		t, err := p.transform(i)
		return p.beforeAndAfter(it.Image, t, side), err
	})
	if err != nil {
		return err
	}
	p.addGallery("Worst items first", "Each item as it came (left) and in the common frame (right). A score of 1 is a perfect match.", "score")
	p.addComparison(1, nil)
	p.addExplorer("shift x", "shift y", "score")
	return p.write(w)
}

type alignPage struct {
	*page
	result            *align.Result
	frame             raster.Geometry // the common one; it has slices if the items were aligned as volumes
	warps             warp.Source     // nil if there are none
	greatestWarp      float64         // the greatest displacement of all but a tenth of the items, in pixels
	scores, densities []float32
	shifts            []float32
}

// tabulate fills the table, ranks the items by score, and returns the charts.
func (p *alignPage) tabulate() []chart {
	r := p.result
	p.scores = p.addNumbers("score", "Correlation with the template; 1 is a perfect match")
	p.densities = p.addNumbers("log density", "How usual the transform is among the others; low is implausible")
	for i, placed := range r.Items {
		p.statuses[i], p.scores[i], p.densities[i] = placed.Status, float32(placed.Score), float32(placed.LogDensity)
	}
	p.rank(func(i int) float64 { return -r.Items[i].Score })
	cx, cy := float64(r.Width-1)/2, float64(r.Height-1)/2
	poses, charts := p.addPoses(parametersOf(r.Family, 2), func(i int) []float64 { return decompose(r.Items[i].Transform, cx, cy) })
	for i := range r.Items {
		p.shifts = append(p.shifts, float32(math.Hypot(float64(poses[0][i]), float64(poses[1][i]))))
	}
	charts = append(charts, itemChart("Score", "Correlation with the template; a dip is a poor match.", "dots", "score"))
	if !math.IsNaN(median(p.densities)) {
		charts = append(charts, itemChart("Log density", "A dip is a pose unlike the others.", "dots", "log density"))
	}
	if len(r.History) > 1 {
		charts = append(charts, chart{Title: "Convergence", Note: fmt.Sprintf("The %s objective after each round.", r.Objective),
			XLabel: "round", First: 1, Series: []series{lineOf("objective", r.History)}})
	}
	return charts
}

func (p *alignPage) addFindings() {
	r := p.result
	aligned := len(p.where(p.ok))
	if p.Title = plural(aligned, "image") + " aligned"; aligned < len(r.Items) {
		p.Title = counted(aligned) + " of " + plural(len(r.Items), "image") + " aligned"
	}
	shifts := quantiles(p.shifts, 0.5, 1)
	p.addFact("transform", "%s", r.Family)
	p.addFact("median shift", "%s px", rounded(shifts[0]))
	p.addFact("largest shift", "%s px", rounded(shifts[1]))
	p.addFact("median score", "%s", rounded(median(p.scores)))
	p.addFact("common frame", "%d × %d", r.Width, r.Height)

	p.flagFailures("Such items are kept in place, and left out of the mean.")
	p.flagWeakMatches(p.scores)
	rarest := min(lowerFence(p.densities), median(p.densities)-10)
	p.flag(note, "unusual pose", "%s in an unusual pose.", "The transform is unlike any other's: a real jump if the score is good, and otherwise a wrong match.",
		func(i int) bool { return p.ok(i) && float64(p.densities[i]) < rarest })
	if r.Stop == align.RoundLimit {
		p.addFinding(check, "The alignment had not settled.", "It reached its limit of rounds while items were still moving.")
	}
	if r.Periods > 1 {
		p.addFinding(note, "The scene changes over time.", fmt.Sprintf("It was aligned in %d linked periods, so the mean may be blurred where the scene itself moved.", r.Periods))
	}
	p.reassure("Every item found its place.", "None failed, and none matches much worse than the rest. In the film below, the right side should stand still.")
	p.promoteFlagged()
}
