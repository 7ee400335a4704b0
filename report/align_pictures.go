package report

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// detailSide is the side of the window that is shown at full resolution, in frames
// so large that a drift of a pixel would not show in the whole.
const detailSide = 192

// transform returns all of the map from the common frame to item i.
func (p *alignPage) transform(i int) (t warp.Transform, err error) {
	if t.Matrix = p.result.Items[i].Transform; p.result.Warps != nil {
		t.Field, err = p.result.Warps(i)
	}
	return t, err
}

// addStages shows the mean and a film, before and after: whole, and for large frames in detail too. Any warps follow.
func (p *alignPage) addStages(ctx context.Context, items item.Collection) error {
	before, after := p.means()
	var window image.Rectangle
	if len(after.planes) > 0 && !p.spatial() && max(p.frame.W, p.frame.H) > 2*detailSide {
		window = busiestWindow(after.planes[0])
	}
	warps := newWarpDrawing(p.frame, p.greatestWarp)
	film, err := p.film(ctx, items, p.ok, func(i int, m *raster.Image) ([]figure, error) {
		t, err := p.transform(i)
		figures := p.beforeAndAfter(m, t, stageSide)
		if !window.Empty() {
			before := pictureOf(m, p.result.Channel, math.MaxInt32)
			after := before
			if p.result.LineOffset != 0 {
				after = pictureOf(p.withLinesMet(m), p.result.Channel, math.MaxInt32)
			}
			figures = append(figures, closeUps(window, before, after, t)...)
		}
		if p.result.Warps != nil {
			figures = append(figures, warps.figures(t.Field, p.aligned(m, t, thumbnailSide).stretched())...)
		}
		return figures, err
	})
	if err != nil {
		return err
	}
	var means [][]figure
	if len(before.planes) > 0 && len(after.planes) > 0 {
		small := after.shrunk(stageSide).stretched()
		means = [][]figure{{before.shrunk(stageSide).tonedLike(small).figure(), small.figure()}}
		if !window.Empty() {
			means[0] = append(means[0], closeUps(window, before, after, warp.Transform{Matrix: group.Identity()})...)
		}
	}

	var stages []stage
	add := func(s stage, frames [][]figure, pair int) {
		if s.Captions == nil {
			s.Captions = p.Captions
		}
		for _, figures := range frames {
			s.Frames = append(s.Frames, figures[2*pair:][:2])
		}
		if len(frames) > 0 {
			stages = append(stages, s)
		}
	}
	add(stage{Title: "Mean", Note: "The better the alignment, the sharper the mean."}, means, 0)
	add(stage{Title: "Film", Note: film.Note, Items: film.Items}, film.Frames, 0)
	if len(film.Frames) > 0 {
		p.shareFrames(&stages[len(stages)-1])
	}
	if !window.Empty() {
		where := fmt.Sprintf("%d × %d pixels from (%d, %d), where there is most to see.", window.Dx(), window.Dy(), window.Min.X, window.Min.Y)
		add(stage{Title: "Mean, in detail", Note: where}, means, 1)
		add(stage{Title: "Film, in detail", Note: film.Note, Items: film.Items}, film.Frames, 1)
	}
	if p.result.Warps != nil && len(film.Frames) > 0 {
		add(warps.stage(film.Items), film.Frames, len(film.Frames[0])/2-1)
	}
	if c := p.result.Camera; c != nil && c.Pattern != nil {
		stages = append(stages, p.cameraStage())
	}
	note := "Grey pictures are shown between their own darkest and brightest values, which hides any fading."
	if p.spatial() {
		note = "Each volume is cut through its centre: XY, with ZY to its right and XZ below. A thin stack is stretched along Z. " + note
	}
	if len(stages) > 0 {
		p.addSection("figures", "Before and after", note, stages)
	}
	return nil
}

// means returns the mean before and after, with no planes if they were not made.
func (p *alignPage) means() (before, after picture) {
	r := p.result
	if len(r.VolumeBefore) > 0 && len(r.VolumeAfter) > 0 {
		still := warp.Transform{Matrix: group.Identity()}
		return volumeOfGrids(r.VolumeBefore).seenIn(p.frame, still, stageSide), volumeOfGrids(r.VolumeAfter).seenIn(p.frame, still, stageSide)
	}
	return picture{planes: r.MeanBefore, source: group.Identity()}, picture{planes: r.MeanAfter, source: group.Identity()}
}

// cameraStage shows what was found fixed to the camera, beside the mean as the camera saw it if there is one.
func (p *alignPage) cameraStage() stage {
	r := p.result
	pattern := picture{planes: []*raster.Plane{r.Camera.Pattern}, source: group.Identity()}.shrunk(stageSide).stretched()
	s := stage{Title: "Fixed to the camera", Captions: []string{"Found"}}
	if pattern.black < pattern.white {
		s.Note = fmt.Sprintf("What it adds to every item, from %s in black to %s in white. ", rounded(float64(pattern.black)), rounded(float64(pattern.white)))
	}
	if r.Camera.Hidden > 0 {
		s.Note += "Orange is where the scene is hidden."
	}
	s.Frames = [][]figure{{pattern.withMissingIn(color.RGBA{R: 229, G: 132, B: 41, A: 255})}}
	if len(r.MeanBefore) > 0 {
		mean := picture{planes: r.MeanBefore, source: group.Identity()}.shrunk(stageSide).stretched()
		s.Captions, s.Frames[0] = []string{"Mean before", "Found"}, []figure{mean.figure(), s.Frames[0][0]}
	}
	return s
}

// withLinesMet returns m with the offset of its odd lines taken out.
func (p *alignPage) withLinesMet(m *raster.Image) *raster.Image {
	if p.result.LineOffset == 0 {
		return m
	}
	return m.WithOddRowsShifted(p.result.LineOffset, raster.Linear)
}

// aligned returns an item in the common frame, with at most the given longest side. Its tones are not set.
func (p *alignPage) aligned(m *raster.Image, t warp.Transform, side int) picture {
	if p.spatial() {
		return volumeOf(m, p.result.Channel).seenIn(p.frame, t, side)
	}
	return pictureOf(p.withLinesMet(m), p.result.Channel, math.MaxInt32).warped(t, p.frame.W, p.frame.H).shrunk(side)
}

func (p *alignPage) beforeAndAfter(m *raster.Image, t warp.Transform, side int) []figure {
	if p.spatial() {
		v := volumeOf(m, p.result.Channel)
		before := v.seenIn(m.Geometry(), warp.Transform{Matrix: group.Identity()}, side).stretched()
		return []figure{before.figure(), v.seenIn(p.frame, t, side).tonedLike(before).figure()}
	}
	before := pictureOf(m, p.result.Channel, side)
	if !m.RGB && m.Type == raster.Uint8 {
		before = before.stretched()
	}
	if t.Field != nil || p.result.LineOffset != 0 {
		return []figure{before.figure(), p.aligned(m, t, side).tonedLike(before).figure()}
	}
	w, h := fitWithin(p.frame.W, p.frame.H, side)
	return before.figures(t.Matrix.Mul(resizing(w, h, p.frame.W, p.frame.H)), w, h)
}

// closeUps returns a window on one picture, and the same window on another with t taken out. Both are at full size.
func closeUps(window image.Rectangle, before, after picture, t warp.Transform) []figure {
	x, y := float64(window.Min.X), float64(window.Min.Y)
	after = after.warped(t.From([3]float64{x, y}), window.Dx(), window.Dy()).stretched()
	return []figure{before.seenFrom(group.Shift(x, y), window.Dx(), window.Dy()).tonedLike(after).figure(), after.figure()}
}

// busiestWindow returns, from a grid of windows clear of the edges, the one with the strongest gradients.
func busiestWindow(mean *raster.Plane) (best image.Rectangle) {
	const grid = 8
	w, h, most := min(detailSide, mean.W), min(detailSide, mean.H), -1.0
	for k := range (grid - 1) * (grid - 1) {
		left, top := (mean.W-w)*(1+k%(grid-1))/grid, (mean.H-h)*(1+k/(grid-1))/grid
		energy := 0.0
		for y := top; y < top+h-2; y += 2 {
			for x := left; x < left+w-2; x += 2 {
				dx, dy := float64(mean.At(x+2, y)-mean.At(x, y)), float64(mean.At(x, y+2)-mean.At(x, y))
				if squared := dx*dx + dy*dy; !math.IsNaN(squared) {
					energy += squared
				}
			}
		}
		if energy > most {
			best, most = image.Rect(left, top, left+w, top+h), energy
		}
	}
	return best
}
