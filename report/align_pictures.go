package report

import (
	"context"
	"fmt"
	"image"
	"math"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// detailSide is the side of the window that is shown at full resolution, in frames
// so large that a drift of a pixel would not show in the whole.
const detailSide = 192

// addStages shows the mean and a film, before and after: whole, and for large frames in detail too.
func (p *alignPage) addStages(ctx context.Context, items item.Collection) error {
	r := p.result
	detailed := len(r.MeanAfter) > 0 && max(r.Width, r.Height) > 2*detailSide
	var window image.Rectangle
	if detailed {
		window = busiestWindow(r.MeanAfter[0])
	}
	film, err := p.film(ctx, items, p.ok, func(i int, m *raster.Image) ([]figure, error) {
		figures := p.beforeAndAfter(i, m, stageSide)
		if detailed {
			full := pictureOf(m, r.Channel, math.MaxInt32)
			figures = append(figures, closeUps(window, full, full, r.Items[i].Transform)...)
		}
		return figures, nil
	})
	if err != nil {
		return err
	}
	mean := stage{Title: "Mean", Note: "The better the alignment, the sharper the mean."}
	if len(r.MeanBefore) > 0 && len(r.MeanAfter) > 0 {
		before, after := picture{planes: r.MeanBefore, source: group.Identity()}, picture{planes: r.MeanAfter, source: group.Identity()}
		small := after.shrunk(stageSide).stretched()
		mean.Frames = [][]figure{{before.shrunk(stageSide).tonedLike(small).figure(), small.figure()}}
		if detailed {
			mean.Frames[0] = append(mean.Frames[0], closeUps(window, before, after, group.Identity())...)
		}
	}
	film.Title = "Film"
	stages := pairsOf(0, mean, film)
	if len(film.Frames) > 0 {
		p.shareFrames(&stages[len(stages)-1])
	}
	if detailed {
		mean.Title, film.Title = "Mean, in detail", "Film, in detail"
		mean.Note = fmt.Sprintf("%d × %d pixels from (%d, %d), where there is most to see.", window.Dx(), window.Dy(), window.Min.X, window.Min.Y)
		stages = append(stages, pairsOf(2, mean, film)...)
	}
	if len(stages) > 0 {
		p.addSection("figures", "Before and after", "Grey pictures are shown between their own darkest and brightest values, which hides any fading.", stages)
	}
	return nil
}

// pairsOf returns the stages that have frames, cut down to figures k and k + 1 of each.
func pairsOf(k int, stages ...stage) (pairs []stage) {
	for _, s := range stages {
		all := s.Frames
		s.Frames, s.Captions = nil, []string{"Before", "After"}
		for _, figures := range all {
			s.Frames = append(s.Frames, figures[k:k+2])
		}
		if len(all) > 0 {
			pairs = append(pairs, s)
		}
	}
	return pairs
}

func (p *alignPage) beforeAndAfter(i int, m *raster.Image, side int) []figure {
	r := p.result
	before := pictureOf(m, r.Channel, side)
	if !m.RGB && m.Type == raster.Uint8 {
		before = before.stretched()
	}
	w, h := fitWithin(r.Width, r.Height, side)
	return before.figures(r.Items[i].Transform.Mul(resizing(w, h, r.Width, r.Height)), w, h)
}

// closeUps returns a window on one picture, and the same window on another with t taken out.
func closeUps(window image.Rectangle, before, after picture, t group.Transform) []figure {
	corner := group.Shift(float64(window.Min.X), float64(window.Min.Y))
	after = after.seenFrom(t.Mul(corner), window.Dx(), window.Dy()).stretched()
	return []figure{before.seenFrom(corner, window.Dx(), window.Dy()).tonedLike(after).figure(), after.figure()}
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
