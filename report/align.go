package report

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// Align writes the page for congealed images or volumes: what was found about the camera and the motion, their mean
// and a film before and after, any warps, each parameter and its uncertainty in input order, and the worst items first.
func Align(ctx context.Context, w io.Writer, items item.Collection, result *align.Result, o Options) error {
	base, err := newPage("align", items, len(result.Items), o)
	if err != nil {
		return err
	}
	p := alignPage{page: base, result: result, frame: result.Frame}
	if !p.spatial() {
		p.frame = raster.Geometry{W: result.Width, H: result.Height}
		// Aligning is so quick that pictures could cost more. The film has some items in full; the rest get a fifth of their pixels.
		p.sampleSide = min(max(7*max(result.Width, result.Height)/16, thumbnailSide/2), thumbnailSide)
		p.drawingBytes = min(max(len(result.Items)*result.Width*result.Height/5, drawingBytes/4), drawingBytes)
	}
	charts := p.tabulate()
	warpCharts, err := p.tabulateWarps(ctx)
	if err != nil {
		return err
	}
	p.addFacts()
	p.addFindings()
	p.Captions = []string{"Before", "After"}
	if err := p.addStages(ctx, items); err != nil {
		return err
	}
	p.addSection("charts", "Transforms", "Where each item was found, relative to the common frame. Click a chart to see that item in the film. Flagged items are marked along the top.",
		slices.Concat(charts, warpCharts, p.convergence()))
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
	p.addGallery("Worst items first", "Each item as it came (left) and in the common frame (right). A score of 1 is a perfect match.", "score", "uncertainty")
	p.addComparison(1, nil)
	p.addExplorer("shift x", "shift y", "score")
	return p.write(w)
}

type alignPage struct {
	*page
	result       *align.Result
	frame        raster.Geometry // the common one
	greatestWarp float64         // the greatest displacement of all but a tenth of the items, in pixels

	scores, uncertainties, densities []float32
	shifts, depths                   []float32 // in the plane, and along z
}

// spatial reports whether the items were aligned as volumes.
func (p *alignPage) spatial() bool { return p.frame.D > 1 }

// addMeasure adds a column of one number of each placement, unless none has it, and returns the values.
func (p *alignPage) addMeasure(label, hint string, of func(align.Placement) float64) []float32 {
	values := p.addNumbers(label, hint)
	for i, placed := range p.result.Items {
		values[i] = float32(of(placed))
	}
	if math.IsNaN(median(values)) {
		p.Columns = p.Columns[:len(p.Columns)-1]
	}
	return values
}

// tabulate fills the table, ranks the items by score, and returns the charts.
func (p *alignPage) tabulate() []chart {
	r := p.result
	for i, placed := range r.Items {
		p.statuses[i] = placed.Status
	}
	p.rank(func(i int) float64 { return -r.Items[i].Score })
	p.scores = p.addMeasure("score", "Correlation with the template; 1 is a perfect match", func(a align.Placement) float64 { return a.Score })
	p.uncertainties = p.addMeasure("uncertainty", "Expected error of the transform over the frame, in pixels", func(a align.Placement) float64 { return a.Uncertainty })
	parameters, poseOf := parametersOf(r.Family, 2), func(i int) []float64 {
		return decompose(r.Items[i].Transform, float64(r.Width-1)/2, float64(r.Height-1)/2)
	}
	if p.spatial() {
		parameters, poseOf = parametersOf(r.Family, 3), func(i int) []float64 { return decomposeSpatial(r.Items[i].Transform, p.frame, r.Items[i].Geometry) }
	}
	poses, charts := p.addPoses(parameters, poseOf)
	for _, c := range charts {
		for k := 0; r.Varied && k < len(c.Series); k++ {
			c.Series[k].Style = "dots" // their order means nothing
		}
	}
	for i := range r.Items {
		if p.ok(i) {
			p.shifts = append(p.shifts, float32(math.Hypot(float64(poses[0][i]), float64(poses[1][i]))))
		}
		if p.ok(i) && p.spatial() {
			p.depths = append(p.depths, poses[2][i])
		}
	}
	p.addMeasure("local motion", "Pixels that a typical part has moved by itself", func(a align.Placement) float64 { return a.LocalMotion })
	p.densities = p.addMeasure("log density", "How usual the transform is among the others; low is implausible", func(a align.Placement) float64 { return a.LogDensity })
	return append(charts, p.itemCharts(
		itemChart("Score", "Correlation with the template; a dip is a poor match.", "dots", "score"),
		itemChart("Uncertainty", "Expected error of the transform, in pixels.", "dots", "uncertainty"),
		itemChart("Local motion", "Pixels that a typical part has moved by itself.", "dots", "local motion"),
		itemChart("Log density", "A dip is a pose unlike the others.", "dots", "log density"),
	)...)
}

func (p *alignPage) convergence() []chart {
	r := p.result
	rounds := make([]int, min(len(r.History), len(r.Stages)))
	for k := range rounds {
		rounds[k] = k
	}
	return convergenceChart("Convergence", 1, objectivesOf(rounds, func(k int) (string, float64) { return r.Stages[k], r.History[k] }), "family and resolution")
}

func (p *alignPage) addFacts() {
	r, noun, size := p.result, "image", fmt.Sprintf("%d × %d", p.frame.W, p.frame.H)
	if p.spatial() {
		noun, size = "volume", fmt.Sprintf("%s × %d", size, p.frame.D)
	}
	aligned := len(p.where(p.ok))
	if p.Title = plural(aligned, noun) + " aligned"; aligned < len(r.Items) {
		p.Title = counted(aligned) + " of " + plural(len(r.Items), noun) + " aligned"
	}
	if p.result.Warps != nil {
		p.addFact("transform", "%s + warp", r.Family)
	} else {
		p.addFact("transform", "%s", r.Family)
	}
	shifts := quantiles(p.shifts, 0.5, 1)
	p.addFact("median shift", "%s px", rounded(shifts[0]))
	p.addFact("largest shift", "%s px", rounded(shifts[1]))
	if depths := quantiles(p.depths, 0, 1); p.spatial() {
		p.addFact("range along Z", "%s slices", rounded(depths[1]-depths[0]))
	}
	p.addFact("median uncertainty", "%s px", rounded(median(p.uncertainties)))
	p.addFact("median score", "%s", rounded(median(p.scores)))
	p.addFact("common frame", "%s", size)
}

func (p *alignPage) addFindings() {
	r := p.result
	p.flagFailures("Such items are kept in place, and left out of the mean.")
	p.flagWeakMatches(p.scores)
	rarest := min(lowerFence(p.densities), median(p.densities)-10)
	p.flag(note, "unusual pose", "%s in an unusual pose.", "The transform is unlike any other's: a real jump if the score is good, and otherwise a wrong match.",
		func(i int) bool { return p.ok(i) && float64(p.densities[i]) < rarest })
	if r.Stop == align.RoundLimit {
		p.addFinding(check, "The alignment had not settled.", "It reached its limit of rounds while items were still moving.")
	}
	expected := "In the film below, the right side should stand still."
	if motion := r.LocalMotion(); r.Varied {
		expected = "The items differ in shape, so judge by the mean."
	} else if motion >= align.NoticeableMotion && r.Warping == nil {
		expected = "In the film below, only parts of the right side should move."
		p.addFinding(note, fmt.Sprintf("Parts of the scene still move by themselves, by about %.2g px.", motion), "--warp would take that out, and so change shapes.")
	}
	if w := r.Warping; w != nil && w.Bending == 0 {
		p.addFinding(note, "No warps were added.", "Nothing bends by more than noise would explain.")
	} else if w != nil {
		p.addFinding(note, fmt.Sprintf("Warps of about %.2g px were added.", w.Bending),
			fmt.Sprintf("They change shapes, so measure those on the input. Detail finer than %.0f px does not bend.", w.Spacing))
	}
	if r.Camera != nil {
		p.addFinding(note, "Something is fixed to the camera.", fmt.Sprintf("The fit leaves out %s. The aligned images still show it, and there it moves.", r.Camera))
	}
	if r.LineOffset != 0 {
		p.addFinding(note, fmt.Sprintf("Odd lines were offset from even ones by %s px.", rounded(r.LineOffset)), "That comes of a scan that runs both ways, and was corrected.")
	}
	if r.Periods > 1 {
		p.addFinding(note, "The scene changes over time.", fmt.Sprintf("It was aligned in %d linked periods, so the mean may be blurred where the scene itself moved.", r.Periods))
	}
	if r.FamilyReason != "" {
		p.addFinding(note, fmt.Sprintf("The transform is %s.", r.Family), r.FamilyReason)
	}
	p.reassure("Every item found its place.", "None failed, and none matches much worse than the rest. "+expected)
	p.promoteFlagged()
}
