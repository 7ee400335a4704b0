package report

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
)

// Bounds on what the thumbnails of one page may cost.
const (
	fewestPictured = 24
	mostPictured   = 1000
	drawingBytes   = 6 << 20  // of pixels and points to encode
	readingBytes   = 64 << 20 // of items to read
)

// addThumbnails draws the worst items and an even sample of the rest: as many as
// the bounds allow, judging by the first few. An unreadable item gets no picture.
func (p *page) addThumbnails(ctx context.Context, items item.Collection, draw func(i int, it item.Item) ([]figure, error)) error {
	type drawn struct {
		figures []figure
		read    int
	}
	var read, written int
	drawAll := func(chosen []int) error {
		chosen = slices.DeleteFunc(chosen, func(i int) bool { return p.Thumbnails[i] != nil })
		return parallel.Ordered(ctx, len(chosen), func(k int) (drawn, error) {
			it, err := items.Item(chosen[k])
			if errors.Is(err, item.ErrSkipped) {
				return drawn{}, nil
			}
			if err != nil {
				return drawn{}, err
			}
			figures, err := draw(chosen[k], it)
			return drawn{figures, itemBytes(it)}, err
		}, func(k int, d drawn) error {
			if d.figures != nil {
				p.Thumbnails[chosen[k]] = d.figures
			}
			read, written = read+d.read, written+figureBytes(d.figures)
			return nil
		})
	}
	if err := drawAll(p.pick(fewestPictured)); err != nil {
		return err
	}
	done := len(p.Thumbnails)
	count := min(done*drawingBytes/max(written, 1), done*readingBytes/max(read, 1), mostPictured)
	if count <= fewestPictured {
		return nil
	}
	return drawAll(p.pick(count))
}

// pick returns about count items in input order: half the worst, and half spread
// through the ranking. The readable come before those known not to be.
func (p *page) pick(count int) []int {
	ranked := p.where(func(i int) bool { return p.statuses[i] != item.Unreadable })
	worst := min(count/2, len(ranked))
	chosen := map[int]bool{}
	for _, i := range ranked[:worst] {
		chosen[int(i)] = true
	}
	for _, k := range spread(len(ranked)-worst, count-worst) {
		chosen[int(ranked[worst+k])] = true
	}
	return slices.Sorted(maps.Keys(chosen))
}

// spread returns up to count evenly spaced indices below n, with the first and the last.
func spread(n, count int) []int {
	indices := make([]int, min(n, count))
	for k := range indices {
		indices[k] = k * (n - 1) / max(len(indices)-1, 1)
	}
	return indices
}

// thinned returns at most count of the values, evenly spaced.
func thinned[T any](values []T, count int) []T {
	kept := make([]T, min(len(values), count))
	for k, j := range spread(len(values), count) {
		kept[k] = values[j]
	}
	return kept
}

// itemBytes estimates the work of reading an item.
func itemBytes(it item.Item) int {
	size := 8 * len(it.Points.Data)
	if it.Image != nil {
		size += len(it.Image.Data)
	}
	for _, frame := range it.Clip {
		size += len(frame.Data)
	}
	if it.Mesh != nil {
		size += 48 * len(it.Mesh.Vertices)
	}
	return size
}

// figureBytes estimates the work of drawing figures, and bounds the room that they take.
func figureBytes(figures []figure) int {
	size := 0
	for _, f := range figures {
		size += max(len(f.Picture), f.Width*f.Height)
		for _, l := range f.Layers {
			size += (2*len(l.Points) + 2*len(l.Faces) + len(l.Heat)) * 4 / 3
		}
	}
	return size
}
