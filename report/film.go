package report

import (
	"context"
	"fmt"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

// Bounds on the frames of a film.
const (
	fewestFrames = 12
	mostFrames   = 48
	// A film holds a fifth of the input's pixels, so that it costs a fixed share of the job, within these bounds.
	fewestFilmPixels = 5 << 18
	mostFilmPixels   = 5 << 20
)

// film draws evenly spaced items, in input order, from those that pass a test. Larger images make fewer frames.
func (p *page) film(ctx context.Context, items item.Collection, shown func(i int) bool, draw func(i int, m *raster.Image) ([]figure, error)) (stage, error) {
	var s stage
	for i := range p.Names {
		if shown(i) {
			s.Items = append(s.Items, i)
		}
	}
	if len(s.Items) == 0 {
		return s, nil
	}
	first, err := item.Image(items, s.Items[0])
	if err != nil {
		return s, err
	}
	all := len(s.Items)
	w, h := fitWithin(first.W, first.H, stageSide)
	pixels := min(max(all*first.W*first.H/5, fewestFilmPixels), mostFilmPixels)
	s.Items = thinned(s.Items, max(min(readingBytes/max(len(first.Data), 1), pixels/(w*h), mostFrames), fewestFrames))
	if s.Note = fmt.Sprintf("All %s in turn.", plural(all, p.noun)); len(s.Items) < all {
		s.Note = fmt.Sprintf("%d of the %s, evenly spaced.", len(s.Items), plural(all, p.noun))
	}
	if all == 1 {
		s.Note = p.Names[s.Items[0]] + " alone."
	}
	s.Frames = make([][]figure, len(s.Items))
	return s, parallel.For(ctx, len(s.Items), func(f int) error {
		m, err := item.Image(items, s.Items[f])
		if err == nil {
			s.Frames[f], err = draw(s.Items[f], m)
		}
		return err
	})
}

// shareFrames makes a film's frames the thumbnails of their items, so that the page holds them once,
// and so that the film can show any other item that has a thumbnail.
func (p *page) shareFrames(film *stage) {
	for f, i := range film.Items {
		p.Thumbnails[i] = film.Frames[f]
	}
	film.Frames = nil
}
