package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

const (
	leastSide     = 4
	defaultNodes  = 128 * 96
	maxColours    = 16
	maxClipLength = 1000 // frames that are drawn; longer clips are drawn faster
)

func (p photos) plan(f *fit, sample []item.Item) ([]stage, error) {
	o := &f.Options
	if !p.suits(sample) {
		return nil, fmt.Errorf("the kind %q cannot be made from %s", o.Kind, sample[0].Form())
	}
	if o.Exact || o.Solver != Auction {
		return nil, fmt.Errorf("the kind %q lets tuples sit between pixels: for permutations and their solvers choose the kind %q", o.Kind, Pixels)
	}
	if err := errors.Join(o.Photo.settle(), checkPins(o.Landmarks, f.Count)); err != nil {
		return nil, err
	}
	e, images := &easel{Region: o.Photo.Region, Threshold: o.Photo.Threshold, Weight: 1}, []*raster.Image(nil)
	for _, it := range sample {
		images = append(images, framesOf(it)[len(framesOf(it))/2])
	}
	e.Length = min(middleOf(sample, func(it item.Item) int { return len(framesOf(it)) }), maxClipLength)
	if e.Frames = min(e.Length, clipKeys); p.clips && e.Frames < 2 {
		return nil, errors.New("most of the clips have only one frame")
	}
	if err := e.chooseCanvas(images); err != nil {
		return nil, err
	}
	window, err := e.survey(images, &f.Model)
	if err == nil {
		err = e.chooseGrid(window, o)
	}
	if err != nil {
		return nil, err
	}
	e.store(&f.Model)
	f.Chunk = min(max(f.Count/16, 4), 64) // a chunk's sums are as large as the model
	return []stage{new(photoPosing), new(photoMatching), &components{Passes: 3}, new(photoLearning), new(photoScoring)}, nil
}

func middleOf[T any](all []T, measure func(T) int) int {
	values := make([]int, len(all))
	for i, one := range all {
		values[i] = measure(one)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// chooseCanvas sets the layout of the common frame, and settles the region.
func (e *easel) chooseCanvas(images []*raster.Image) error {
	layout := raster.Layout{
		W: middleOf(images, func(m *raster.Image) int { return m.W }), H: middleOf(images, func(m *raster.Image) int { return m.H }),
		Channels: colourCount(images[0].Layout), Slices: 1, Type: images[0].Type,
	}
	if slices.ContainsFunc(images, func(m *raster.Image) bool { return m.RGB }) {
		layout.Channels, layout.RGB = 3, true
	}
	hasAlpha := slices.ContainsFunc(images, transparent)
	switch {
	case layout.Channels > maxColours:
		return fmt.Errorf("images of %d channels: at most %d can be modelled", layout.Channels, maxColours)
	case e.Region == AlphaRegion && !hasAlpha:
		return errors.New("the images have no alpha channel or mask that leaves anything out")
	case e.Region == SkinRegion && !layout.RGB:
		return errors.New("skin cannot be found in images without colour")
	case e.Region == AutoRegion && hasAlpha:
		e.Region = AlphaRegion
	case e.Region == AutoRegion:
		e.Region = WholeRegion
	}
	if e.Channels = layout.Channels; e.Region != WholeRegion {
		e.Channels++
	}
	if e.Region == AlphaRegion {
		layout.Channels, layout.Alpha = layout.Channels+1, true
	}
	e.Canvas.Layout = layout
	return nil
}

// A window is a rectangle, to the outer edges of its pixels.
type window struct{ left, top, right, bottom float64 }

// survey sets the units of colour and the usual region, and returns the part of the common frame to model.
func (e *easel) survey(images []*raster.Image, m *Model) (window, error) {
	var mass, sum, squares float64
	var regions []*raster.Plane
	e.Canvas.Background, e.Canvas.Foreground = math.Inf(1), math.Inf(-1)
	for _, image := range images {
		planes, err := e.planes(image)
		if err != nil {
			continue // the fit will name it
		}
		cover := e.coverage(image)
		for _, plane := range planes {
			for i := 0; i < len(plane.Pix); i += len(plane.Pix)>>14 | 1 {
				if v := float64(plane.Pix[i]); v-v == 0 && (cover == nil || cover.Pix[i] > 0.5) {
					mass, sum, squares = mass+1, sum+v, squares+v*v
					e.Canvas.Background, e.Canvas.Foreground = min(e.Canvas.Background, v), max(e.Canvas.Foreground, v)
				}
			}
		}
		if cover != nil && slices.Max(cover.Pix) > 0.5 {
			regions = append(regions, cover)
		}
	}
	if mass == 0 || e.Region != WholeRegion && regions == nil {
		return window{}, fmt.Errorf("the region %q is empty in the images", e.Region)
	}
	e.Offset = sum / mass
	if e.Spread = math.Sqrt(squares/mass - e.Offset*e.Offset); !(e.Spread > 1e-6*math.Abs(e.Offset)) {
		e.Spread = max(math.Abs(e.Offset), 1)
	}
	if e.Region == WholeRegion {
		return window{-0.5, -0.5, float64(e.Canvas.W) - 0.5, float64(e.Canvas.H) - 0.5}, nil
	}
	return e.surround(regions, m), nil
}

// surround sets the usual region, and returns a window that holds all the regions once they are posed.
func (e *easel) surround(regions []*raster.Plane, m *Model) window {
	for _, region := range regions {
		disc := e.bySize(region.W, region.H).Inverse().Mul(flow.Moments(stackOf(region)))
		share := 1 / float64(len(regions))
		e.X, e.Y, e.Radius = e.X+share*disc.Shift[0], e.Y+share*disc.Shift[1], e.Radius+share*disc.Linear[0][0]
	}
	w := window{e.X, e.Y, e.X, e.Y}
	for _, region := range regions {
		back := e.firstPose(m, region.W, region.H, region).Inverse()
		for i, v := range region.Pix {
			if v > 0.5 {
				x, y := back.ApplyXY(float64(i%region.W), float64(i/region.W))
				w = window{min(w.left, x), min(w.top, y), max(w.right, x), max(w.bottom, y)}
			}
		}
	}
	margin := math.Ceil(e.Radius/5) + leastSide/2 + 0.5
	return window{math.Floor(w.left) - margin, math.Floor(w.top) - margin, math.Ceil(w.right) + margin, math.Ceil(w.bottom) + margin}
}

// chooseGrid lays the grid over the window, no finer than the images' pixels.
func (e *easel) chooseGrid(over window, o *Options) error {
	width, height, nodes := over.right-over.left, over.bottom-over.top, min(defaultNodes, 4*defaultNodes/e.Frames)
	if o.Points > 0 {
		nodes = max(o.Points/e.Frames, 1)
	}
	if e.Pixel = math.Sqrt(width * height / float64(nodes)); o.Photo.Size > 0 {
		e.Pixel = max(width, height) / float64(o.Photo.Size)
	}
	e.Pixel = max(e.Pixel, 1)
	e.W, e.H = int(math.Round(width/e.Pixel)), int(math.Round(height/e.Pixel))
	if min(e.W, e.H) < leastSide || e.nodes() > MaxPoints {
		return fmt.Errorf("a working size of %dx%d: each side needs %d pixels, and an item may have %d", e.W, e.H, leastSide, MaxPoints)
	}
	e.Left, e.Top = (over.left+over.right-e.Pixel*float64(e.W-1))/2, (over.top+over.bottom-e.Pixel*float64(e.H-1))/2
	return nil
}
