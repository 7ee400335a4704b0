package photos

import (
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// A source is a photograph or clip at the working scale, and where the model lies on it.
type source struct {
	Pictures []flow.Stack    // evenly spaced through the item
	Length   int             // the item's frames
	Keys     []int           // the picture that each of the model's frames shows
	ToItem   group.Transform // from the pictures' pixels
	Verdict  item.Status     // on its pose
	Vector   []float32       // its sheets and times, from the matching until there is a basis
	Finer    float64         // the variance of the detail that is too fine for the pictures
	// Residuals are, at each node, the mean squared difference of its colours from the model's, in the images' units.
	Residuals []float32
	flow.Fit
}

// prepare prepares an item. It returns nil for one with nothing to see.
func (g *grid) prepare(m *core.Model, it item.Item) (*source, error) {
	frames := pictures.FramesOf(it)
	if len(frames) == 0 || (it.Clip != nil) != (g.Frames > 1) {
		return nil, fmt.Errorf("%s does not fit a model of the kind %q", it.Form(), m.Kind)
	}
	s, centre := &source{Length: len(frames), Verdict: item.OK}, frames[len(frames)/2]
	cover := pictures.Coverage(centre, g.Region, g.Threshold)
	if cover != nil && slices.Max(cover.Pix) < 0.5 {
		return nil, nil
	}
	pose, varied := g.firstPose(m, centre.W, centre.H, cover), false
	for _, f := range pictures.Spaced(len(frames), min(len(frames), clipPictures)) {
		frame, region := frames[f], cover
		if frame != centre {
			region = pictures.Coverage(frame, g.Region, g.Threshold)
		}
		if frame.Layout != centre.Layout {
			return nil, fmt.Errorf("frame %d differs from the others in size or type", f)
		}
		planes, err := pictures.ColourPlanes(frame, g.Canvas.Layout)
		if err != nil {
			return nil, err
		}
		var picture flow.Stack
		picture, s.ToItem, s.Finer = g.cut(planes, region, pose, m.Pose != group.None && region == nil)
		s.Pictures, varied = append(s.Pictures, picture), varied || !isFlat(picture)
	}
	if !varied {
		return nil, nil
	}
	s.Keys, s.Pose = pictures.Spaced(len(s.Pictures), g.Frames), s.ToItem.Inverse().Mul(pose).Mul(g.frame())
	return s, nil
}

func isFlat(picture flow.Stack) bool {
	for c := range picture.Len() {
		if lo, hi := picture.Plane(c).Range(); hi-lo > 1e-4 {
			return false
		}
	}
	return true
}

// subject returns the pictures that the model's frames show, with their times from 0 to 1.
func (s *source) subject() (subject flow.Subject) {
	for _, key := range s.Keys {
		if subject.Pictures = append(subject.Pictures, s.Pictures[key]); len(s.Keys) > 1 {
			frame := pictures.Spaced(s.Length, len(s.Pictures))[key]
			subject.Times = append(subject.Times, float32(frame)/float32(max(s.Length-1, 1)))
		}
	}
	return subject
}

// view returns what frame f of the model looks at. The ground is not seen.
func (s *source) view(g *grid, f int) flow.View {
	view := flow.Look(s.Pictures[s.Keys[f]], s.Pose, g.W, g.H)
	if g.object.Data != nil {
		f32.Mul(view.Seen.Data, view.Seen.Data, g.object.Data)
	}
	return view
}

// itemPose returns the map from the common frame to the item.
func (s *source) itemPose(g *grid) group.Transform {
	return s.ToItem.Mul(s.Pose).Mul(g.frame().Inverse())
}

// bySize returns the pose that lays the canvas over an image, at the same area.
func (g *grid) bySize(w, h int) group.Transform {
	zoom := math.Sqrt(float64(w) * float64(h) / (float64(g.Canvas.W) * float64(g.Canvas.H)))
	return group.Shift(float64(w-1)/2, float64(h-1)/2).Mul(group.Scale(zoom, 2)).Mul(group.Shift(float64(1-g.Canvas.W)/2, float64(1-g.Canvas.H)/2))
}

// firstPose returns the pose that an image's size suggests, and its region if that is not nil.
func (g *grid) firstPose(m *core.Model, w, h int, region *raster.Plane) group.Transform {
	pose := g.bySize(w, h)
	if region == nil {
		return pose
	}
	usual := group.Shift(g.X, g.Y).Mul(group.Scale(g.Radius, 2))
	return pose.Mul(m.Pose.Nearest(pose.Inverse().Mul(region.Moments(0).Disc()).Mul(usual.Inverse()), g.X, g.Y))
}

// cut returns the part of an image that surrounds the posed grid, or all of it, in a
// sheet's units and no finer than the grid, with the map from its pixels to the image's
// and the variance that was lost with the finest detail.
// A region, unless it is nil, fades the colours and becomes the last channel.
func (g *grid) cut(planes []*raster.Plane, region *raster.Plane, pose group.Transform, all bool) (part flow.Stack, toItem group.Transform, finer float64) {
	x0, y0, x1, y1 := 0, 0, planes[0].W, planes[0].H
	if !all {
		left, top, right, bottom := flow.Bounds(pose.Mul(g.frame()), g.W, g.H)
		margin := max(right-left, bottom-top) / 2
		x0, y0 = int(min(max(left-margin, 0), float64(x1-1))), int(min(max(top-margin, 0), float64(y1-1)))
		x1, y1 = max(int(min(right+margin+1, float64(x1))), x0+1), max(int(min(bottom+margin+1, float64(y1))), y0+1)
	}
	if region != nil {
		planes = append(slices.Clip(planes), region)
	}
	part, offset, gain := flow.NewStack(x1-x0, y1-y0, len(planes)), float32(g.Offset), float32(1/g.Spread)
	for c, plane := range planes {
		for y := range part.H {
			row := part.Plane(c).Row(y)
			if copy(row, plane.Row(y0 + y)[x0:]); plane == region {
				continue
			}
			for x, v := range row {
				// A missing pixel is an average one, and a wild one must not overflow the sums.
				if v = (v - offset) * gain; !(v > -1e3 && v < 1e3) {
					v = 0
				}
				if row[x] = v; region != nil {
					row[x] *= region.Pix[(y0+y)*region.W+x0+x]
				}
			}
		}
	}
	step := max(g.Pixel*math.Sqrt(math.Abs(pose.Det())), 1)
	w, h := max(int(math.Round(float64(part.W)/step)), 1), max(int(math.Round(float64(part.H)/step)), 1)
	toItem = group.Shift(float64(x0), float64(y0)).Mul(pictures.Stretch(w, h, part.W, part.H))
	if w != part.W || h != part.H {
		power := func(s flow.Stack) float64 {
			colours := s.Slice(0, g.colours()).Data
			return float64(simd.Dot(colours, colours)) / float64(len(colours))
		}
		finer, part = power(part), part.Resize(w, h)
		finer = max(finer-power(part), 0)
	}
	return part, toItem, finer
}
