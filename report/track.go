package report

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

// A Trail is a model's object, followed through frames by [model.Model.Track].
type Trail struct {
	Model  *model.Model
	Frames []model.Tracked
}

// Track writes the page for a followed object: a film with the object outlined,
// its pose, match and scores in each frame, and the worst frames first.
func Track(ctx context.Context, w io.Writer, frames item.Collection, trail Trail, o Options) error {
	p, err := newPage("track", frames, len(trail.Frames), o)
	if err != nil {
		return err
	}
	p.noun = "frame"
	matches, charts := trail.tabulate(p)
	held := len(p.where(p.ok))
	p.Title = "An object followed through " + plural(len(trail.Frames), "frame")
	p.addFact("frames held", "%s", counted(held))
	p.addFact("frames lost", "%s", counted(len(trail.Frames)-held))
	p.addFact("median match", "%s", rounded(median(matches)))
	p.flagFailures("Such frames have no scores, and keep the last pose that was known.")
	p.flagWeakMatches(matches)
	p.flag(note, "found again", "%s in which the object was found again.", "The whole frame was searched, so the pose may jump there.",
		func(i int) bool { return i > 0 && p.ok(i) && trail.Frames[i-1].Status == model.Lost })
	p.reassure("The object was held throughout.", "In the film below, the outline should stay on it.")
	p.promoteFlagged()

	p.Captions = []string{"Frame", "Object", "Model"}
	film, err := p.film(ctx, frames, func(i int) bool { return p.statuses[i] != item.Unreadable },
		func(i int, frame *raster.Image) ([]figure, error) { return trail.draw(i, frame, stageSide) })
	if err != nil {
		return err
	}
	if film.Title, film.Captions = "Film", p.Captions; len(film.Frames) > 0 {
		p.shareFrames(&film)
		p.addSection("figures", "The track", "Each frame with the object outlined, the object with its pose taken out, and the model's drawing of it.", []stage{film})
	}
	p.addSection("charts", "Pose and scores", "Relative to the model's own frame. Gaps are where the object was lost. Click a chart to see that frame in the film.", charts)
	err = p.addThumbnails(ctx, frames, func(i int, it item.Item, side int) ([]figure, error) {
		if it.Image == nil {
			return nil, nil
		}
		return trail.draw(i, it.Image, side)
	})
	if err != nil {
		return err
	}
	p.addGallery("Worst frames first", "The frame, the object and the model's drawing. A match of 1 is perfect.", "match")
	p.addComparison(1, nil)
	p.addExplorer("", "match", "")
	return p.write(w)
}

// tabulate fills the table and ranks the frames. It returns their matches, and the charts.
func (t Trail) tabulate(p *page) ([]float32, []chart) {
	matches := p.addNumbers("match", "Correlation with the model's drawing; 1 is perfect")
	for i, f := range t.Frames {
		if p.statuses[i] = f.Status; p.ok(i) {
			matches[i] = float32(f.Match)
		}
	}
	p.rank(func(i int) float64 { return -t.Frames[i].Match })
	cx, cy := float64(t.Model.Canvas.W-1)/2, float64(t.Model.Canvas.H-1)/2
	_, charts := p.addPoses(parametersOf(group.Similarity, 2), func(i int) []float64 { return decompose(t.Frames[i].Pose, cx, cy) })
	charts = append(charts, itemChart("Match", "Correlation with the model's drawing.", "line", "match"))
	var leading []string
	for k, scores := range p.addScoreColumns(t.Model) {
		for i, f := range t.Frames {
			if k < len(f.Scores) {
				scores[i] = float32(f.Scores[k])
			}
		}
		if k < 3 {
			leading = append(leading, fmt.Sprint("pc", k+1))
		}
	}
	if leading != nil {
		charts = append(charts, itemChart("Scores", "Along the leading modes.", "line", leading...))
	}
	return matches, charts
}

// draw returns frame i with the object outlined, the object in the model's frame, and the model's drawing.
func (t Trail) draw(i int, frame *raster.Image, side int) ([]figure, error) {
	f, whole := t.Frames[i], pictureOf(frame, 0, side)
	if f.Status != item.OK {
		return []figure{whole.figure(), {}, {}}, nil
	}
	drawn, err := imageRenderer{t.Model}.draw(f.Scores, min(side, thumbnailSide))
	if err != nil {
		return nil, err
	}
	// The object may be a small part of the frame, so it is cut from a copy at its own scale.
	pose := f.Pose.Mul(drawn.source)
	detailed := pictureOf(frame, 0, max(int(float64(max(frame.W, frame.H))/math.Sqrt(math.Abs(pose.Det()))), side))
	object := detailed.seenFrom(pose, drawn.planes[0].W, drawn.planes[0].H)
	outlined := whole.figure()
	outlined.Outline = f.Outline.Moved(whole.source.Inverse(), 2).Data
	return []figure{outlined, object.figure(), drawn.figure()}, nil
}
