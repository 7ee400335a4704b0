package morph

import (
	"context"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// morphNodes is how many pixels the flow of a morph is found on. It is applied to all of them.
const morphNodes = 2 * 128 * 96

// morphFrames morphs two images, or two clips frame by frame.
func morphFrames(ctx context.Context, a, b item.Item, guide *Guide) (Tween, error) {
	from, to := pictures.FramesOf(a), pictures.FramesOf(b)
	canvas := jointLayout(from[0].Layout, to[0].Layout)
	shrink := max(math.Sqrt(float64(canvas.W)*float64(canvas.H)/morphNodes), 1)
	w, h := max(int(float64(canvas.W)/shrink), 2), max(int(float64(canvas.H)/shrink), 2)
	var guess flow.Stack
	pose := swing{group.Identity(), group.Identity(), group.Identity(), [3]float64{}}
	if guide != nil {
		pose = guide.swing(pictures.Stretch(to[0].W, to[0].H, canvas.W, canvas.H))
		guess = guide.carriedGrid(from[0].Layout, w, h)
	}
	pairs, partners := make([]imagePair, len(from)), pictures.Spaced(len(to), len(from))
	err := parallel.For(ctx, len(pairs), func(f int) error {
		pairs[f] = imagePair{canvas: canvas, pose: pose, ends: [2]*raster.Image{from[f], to[partners[f]]}}
		return pairs[f].match(ctx, w, h, guess, f == 0)
	})
	return func(t float64) item.Item {
		frames := make([]*raster.Image, len(pairs))
		parallel.Each(len(pairs), func(f int) { frames[f] = pairs[f].at(t) })
		return pictures.ItemOfFrames(frames, a.Clip != nil)
	}, err
}

// jointLayout returns the first layout, with colour and alpha if the second has them.
func jointLayout(l, other raster.Layout) raster.Layout {
	if l.Channels, l.Slices = pictures.ColourCount(l), 1; l.RGB || other.RGB {
		l.Channels, l.RGB = 3, true
	}
	if l.Alpha = l.Alpha || other.Alpha; l.Alpha {
		l.Channels++
	}
	return l
}

// carriedGrid returns the displacement by which the model, less its poses, moves an image that is resized to w x h.
func (guide *Guide) carriedGrid(from raster.Layout, w, h int) flow.Stack {
	grid, enlarge := bag.New(w*h, 2), pictures.Stretch(w, h, from.W, from.H)
	for i := range w * h {
		copy(grid.At(i), []float64{float64(i % w), float64(i / w)})
	}
	back := guide.To.Pose.Mul(guide.From.Pose.Inverse()).Mul(enlarge).Inverse()
	return flow.Interpolate(pinsBetween(grid, guide.Carry(grid.Moved(enlarge, 2)).Moved(back, 2)), w, h)
}

// A swing is the change of pose between two images, as a mirror and then a stretch and a turn about a centre.
type swing struct {
	whole  group.Transform
	mirror group.Transform // the identity, unless the handedness changes
	rest   group.Transform // whole, less the mirror
	centre [3]float64
}

// swing returns the change from the first end's pose to the second's, followed by resize.
func (guide *Guide) swing(resize group.Transform) swing {
	from := guide.From.Pose
	s := swing{whole: resize.Mul(guide.To.Pose).Mul(from.Inverse()), mirror: group.Identity()}
	copy(s.centre[:2], guide.From.Points.Centroid())
	if guide.mirrored() { // left for right as the model sees it, which changes an upright object least
		s.mirror = group.Transform{Linear: from.Mul(group.Planar(-1, 0, 0, 0, 1, 0)).Mul(from.Inverse()).Linear}.About(s.centre[:2]...)
	}
	s.rest = s.whole.Mul(s.mirror)
	return s
}

// at returns the part of the swing that is made at time t. The centre moves in a straight line.
func (s swing) at(t float64) group.Transform {
	turn, end := s.rest.Turn(), s.rest.Apply(s.centre)
	stretch := turn.Inverse().Mul(s.rest).Linear
	part := partTurn(turn, t).Mul(group.Planar(1-t+t*stretch[0][0], t*stretch[0][1], 0, t*stretch[1][0], 1-t+t*stretch[1][1], 0))
	part = group.Shift(t*(end[0]-s.centre[0]), t*(end[1]-s.centre[1])).Mul(part.About(s.centre[:2]...))
	if t > handover {
		return part.Mul(s.mirror)
	}
	return part
}

func pinsBetween(from, to bag.Bag) []flow.Pin {
	pins := make([]flow.Pin, from.Len())
	for i := range pins {
		pins[i] = flow.Pin{From: [2]float64(from.At(i)), To: [2]float64(to.At(i))}
	}
	return pins
}

// An imagePair is the two ends of a morph, and the displacement between them on a small grid.
type imagePair struct {
	canvas raster.Layout
	ends   [2]*raster.Image
	pose   swing
	shift  flow.Stack
	ink    *inkPair // set if the ends are drawings that no displacement joins
}

// stack returns one end on the canvas, with its colours faded by its alpha, which runs from 0 to 1.
func (p *imagePair) stack(end int) (flow.Stack, error) {
	image := p.ends[end]
	planes, err := pictures.ColourPlanes(image, p.canvas)
	stack, alpha := flow.Stack{W: image.W, H: image.H}, pictures.Coverage(image, core.AlphaRegion, 0)
	for _, plane := range planes {
		for i, v := range plane.Pix {
			if v-v != 0 {
				plane.Pix[i] = 0
			} else if alpha != nil {
				plane.Pix[i] *= alpha.Pix[i]
			}
		}
		stack.Data = append(stack.Data, plane.Pix...)
	}
	if alpha != nil {
		stack.Data = append(stack.Data, alpha.Pix...)
	} else if p.canvas.Alpha {
		stack.Data = append(stack.Data, slices.Repeat([]float32{1}, image.W*image.H)...)
	}
	if image.W != p.canvas.W || image.H != p.canvas.H {
		stack = stack.Resize(p.canvas.W, p.canvas.H)
	}
	return stack, err
}

// match finds the displacement on a w x h grid. A guess that is trusted is only touched up.
func (p *imagePair) match(ctx context.Context, w, h int, guess flow.Stack, trusted bool) error {
	var small [2]flow.Stack
	for end := range small {
		whole, err := p.stack(end)
		if err != nil {
			return err
		}
		small[end] = whole.Resize(w, h)
	}
	colours := pictures.ColourCount(p.canvas)
	flow.Standardise(small[0].Slice(0, colours), small[1].Slice(0, colours))
	if guess.Data != nil {
		enlarge := pictures.Stretch(w, h, p.canvas.W, p.canvas.H)
		if view := flow.Look(small[1], enlarge.Inverse().Mul(p.pose.whole).Mul(enlarge), w, h); trusted {
			p.shift = flow.Follow(small[0], view, guess)
		} else {
			p.shift = flow.Pair(small[0], view.Colour, guess)
		}
		return nil
	}
	ink, err := pairInk(ctx, p.ends, w, h)
	if err != nil {
		return err
	}
	if ink == nil {
		p.shift = flow.Pair(small[0], small[1])
		return nil
	}
	p.shift = flow.Pair(small[0], small[1], flow.Interpolate(pinsBetween(ink.points[0], ink.points[1]), w, h))
	const visible = 0.05
	if p.canvas.Channels == 1 && p.ends[0].Type == p.ends[1].Type && ink.kind == figure.Strokes && ghosting(small[0], small[1], p.shift) > visible {
		p.ink = ink
	}
	return nil
}

func (p *imagePair) at(t float64) *raster.Image {
	if end := p.ends[int(t)]; t == math.Trunc(t) && end.Layout == p.canvas {
		return end
	}
	if p.ink != nil && t > 0 && t < 1 {
		return p.ink.at(t, p.shift.W, p.shift.H, p.canvas)
	}
	from, _ := p.stack(0) // match has seen that they convert
	to, _ := p.stack(1)
	shift := p.shift.Resize(from.W, from.H)
	simd.Scale(shift.Pix(0), float32(from.W)/float32(p.shift.W))
	simd.Scale(shift.Pix(1), float32(from.H)/float32(p.shift.H))
	blend := flow.Between(from, to, shift, float32(t), p.pose.at(t), p.pose.whole)
	image, colours := raster.NewImage(p.canvas), pictures.ColourCount(p.canvas)
	if p.canvas.Alpha {
		for i, alpha := range blend.Pix(colours) {
			for c := range colours {
				blend.Pix(c)[i] /= max(alpha, 1e-3)
			}
		}
		simd.Scale(blend.Pix(colours), float32(pictures.Opaque(p.canvas.Type)))
	}
	for c := range blend.Len() {
		image.SetPlane(c, blend.Plane(c))
	}
	return image
}
