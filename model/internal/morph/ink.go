package morph

import (
	"context"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// An inkPair is the ink of two drawings as points on a grid, paired by transport.
// That reaches further than a flow, and can tear and join strokes, which a flow cannot.
type inkPair struct {
	kind   figure.Kind // a filled shape may have shading that points would lose
	ends   [2]figure.Ink
	points [2]bag.Bag // row j of one goes to row j of the other
}

// pairInk returns nil unless both images are plain ink.
func pairInk(ctx context.Context, images [2]*raster.Image, w, h int) (*inkPair, error) {
	const points = 1500
	style := figure.Survey(images[:]...)
	if style.Kind == figure.Photograph {
		return nil, nil
	}
	p := &inkPair{kind: style.Kind}
	for end, image := range images {
		if p.ends[end] = style.Separate(image); p.ends[end].Blank() {
			return nil, nil
		}
		p.points[end] = bag.FromInk(p.ends[end].Resize(w, h), points)
	}
	var err error
	p.points[1], err = orderedLike(ctx, p.points[1], p.points[0])
	return p, err
}

// orderedLike returns the tuples in the order that is nearest to a target of their size.
func orderedLike(ctx context.Context, tuples, target bag.Bag) (bag.Bag, error) {
	matching, err := assign.Match(ctx, target.Data, tuples.Data, tuples.Dim)
	partners := make([]int32, len(matching.Pairs))
	for _, pair := range matching.Pairs {
		partners[pair.A] = int32(pair.B)
	}
	return tuples.Select(partners), err
}

// at draws the ink a share t of the way, from a w x h grid onto a canvas of one channel.
func (p *inkPair) at(t float64, w, h int, canvas raster.Layout) *raster.Image {
	ink := glide(p.points[0], p.points[1], 0, false)(t).Moved(pictures.Stretch(w, h, canvas.W, canvas.H), 2).DrawInk(canvas.W, canvas.H)
	a, b := p.ends[0], p.ends[1]
	return pictures.Inked(core.Canvas{Layout: canvas, Background: a.Paper + t*(b.Paper-a.Paper), Foreground: a.Ink + t*(b.Ink-a.Ink)}, ink)
}

// ghosting returns the share of two standardised pictures that a displacement fails to bring together.
func ghosting(from, to, shift flow.Stack) float32 {
	negative := to.Clone()
	simd.Scale(negative.Data, -1)
	half := flow.Between(from, negative, shift, 0.5, group.Identity(), group.Identity()).Data
	return 4 * simd.Dot(half, half) / (simd.Dot(from.Data, from.Data) + simd.Dot(to.Data, to.Data))
}
