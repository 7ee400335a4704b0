package report

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
)

// Bounds on what the thumbnails of one page may cost.
const (
	fewestPictured = 24
	mostPictured   = 1000
	drawingBytes   = 6 << 20  // of pixels and points to encode
	readingBytes   = 64 << 20 // of items to read, besides the flagged ones
)

// A thumbnailFunc returns the figures of item i, with pictures of at most the given longest side.
type thumbnailFunc func(i int, it item.Item, side int) ([]figure, error)

// addThumbnails draws the flagged items, the worst of the others and an even sample of the rest: as
// many as the bounds allow, judging by the first few. An unreadable item gets no picture.
func (p *page) addThumbnails(ctx context.Context, items item.Collection, draw thumbnailFunc) error {
	budget, few, filmed := p.drawingBytes, fewestPictured/2, len(p.Thumbnails)
	if p.Space != nil {
		budget, few = 2*budget/3, 2*few/3 // unlike pixels, points are not compressed
	}
	drawn := func(i int32) bool { return p.Thumbnails[int(i)] != nil }
	ranked := p.where(func(i int) bool { return p.statuses[i] != item.Unreadable })
	leading := slices.Clone(ranked[:min(len(ranked), few)])
	for _, f := range p.Findings {
		leading = append(leading, slices.DeleteFunc(slices.Clone(f.Named()), func(i int32) bool { return p.Flags[i] == "" })...)
	}
	if _, err := p.drawThumbnails(ctx, items, leading, thumbnailSide, draw); err != nil {
		return err
	}
	each, err := p.drawThumbnails(ctx, items, thinned(slices.DeleteFunc(slices.Clone(ranked), drawn), few), p.sampleSide, draw)
	if err != nil {
		return err
	}

	affordable := budget / max(each.written, 1)
	count, side := min(affordable, readingBytes/max(each.read, 1), mostPictured), p.sampleSide
	flagged := min(len(slices.DeleteFunc(slices.Clone(ranked), func(i int32) bool { return p.Flags[i] == "" })), mostPictured)
	worst := min(max(count/2, flagged), len(ranked))
	if p.Space != nil {
		worst = min(worst, count) // shapes cannot be drawn smaller
	} else if worst > affordable {
		side = max(int(float64(side)*math.Sqrt(float64(affordable)/float64(worst))), losslessSide+1)
	}
	if _, err := p.drawThumbnails(ctx, items, ranked[:worst], side, draw); err != nil {
		return err
	}
	left := max(count-(len(p.Thumbnails)-filmed), 0)
	_, err = p.drawThumbnails(ctx, items, thinned(slices.DeleteFunc(ranked, drawn), left), side, draw)
	return err
}

// A cost is the bytes that were read and written for a thumbnail.
type cost struct{ read, written int }

// drawThumbnails draws those of the chosen items that have no thumbnail yet, in input order, and returns their mean cost.
func (p *page) drawThumbnails(ctx context.Context, items item.Collection, chosen []int32, side int, draw thumbnailFunc) (cost, error) {
	type drawn struct {
		figures []figure
		read    int
	}
	chosen = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(chosen))), func(i int32) bool { return p.Thumbnails[int(i)] != nil })
	var total cost
	done := 0
	err := parallel.Ordered(ctx, len(chosen), func(k int) (drawn, error) {
		it, err := items.Item(int(chosen[k]))
		if errors.Is(err, item.ErrSkipped) {
			return drawn{}, nil
		}
		if err != nil {
			return drawn{}, err
		}
		figures, err := draw(int(chosen[k]), it, side)
		return drawn{figures, itemBytes(it)}, err
	}, func(k int, d drawn) error {
		if d.figures != nil {
			p.Thumbnails[int(chosen[k])] = d.figures
			total, done = cost{total.read + d.read, total.written + figureBytes(d.figures)}, done+1
		}
		return nil
	})
	return cost{total.read / max(done, 1), total.written / max(done, 1)}, err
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
		if size += 2 * len(f.Places) * 4 / 3; f.Picture != "" {
			size += max(len(f.Picture), f.Width*f.Height)
		}
		for _, l := range f.Layers {
			size += (2*len(l.Points) + 2*len(l.Faces) + len(l.Heat)) * 4 / 3
		}
	}
	return size
}
