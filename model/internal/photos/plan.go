package photos

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

const (
	defaultNodes  = 128 * 96
	maxColours    = 16
	maxClipLength = 1000 // frames that are drawn; longer clips are drawn faster
)

func (p method) Plan(f *core.Fit, sample []item.Item) ([]core.Stage, error) {
	o := &f.Options
	if !p.Suits(sample, core.Options{}) {
		return nil, fmt.Errorf("the kind %q cannot be made from %s", o.Kind, sample[0].Form())
	}
	if o.Permutes() {
		return nil, fmt.Errorf("the kind %q lets tuples sit between pixels: for permutations and their solvers choose the kind %q", o.Kind, core.Pixels)
	}
	if o.Points > 0 && o.Photo.Size > 0 {
		return nil, errors.New("the size and the number of points both set the working grid: give one of them")
	}
	if err := core.CheckKnownLandmarks(f, 2); err != nil {
		return nil, err
	}
	g, images := &grid{Region: o.Photo.Region, Threshold: o.Photo.Threshold, Weight: 1}, []*raster.Image(nil)
	for _, it := range sample {
		images = append(images, pictures.FramesOf(it)[len(pictures.FramesOf(it))/2])
	}
	g.Length = min(middleOf(sample, func(it item.Item) int { return len(pictures.FramesOf(it)) }), maxClipLength)
	if g.Frames = min(g.Length, clipKeys); p.clips && g.Frames < 2 {
		return nil, errors.New("most of the clips have only one frame")
	}
	if err := g.chooseCanvas(images); err != nil {
		return nil, err
	}
	window, err := g.survey(images, f.Model)
	if err == nil {
		err = g.chooseGrid(window, o)
	}
	if err != nil {
		return nil, err
	}
	if g.store(f.Model); f.Model.Pose != group.None {
		f.Notes = map[string][]float64{}
		if err := g.findTemplate(f, sample); err != nil {
			return nil, err
		}
	}
	f.Chunk = min(max(f.Count/16, 4), 64) // a chunk's sums are as large as the model
	return []core.Stage{new(posing), new(matching), &core.Components{Passes: 2}, new(learning), new(measuring)}, nil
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
func (g *grid) chooseCanvas(images []*raster.Image) (err error) {
	if g.Canvas, g.Region, err = pictures.ColourCanvas(item.Images(images...), g.Region); err != nil {
		return err
	}
	if g.Channels = g.colours(); g.Channels > maxColours {
		return fmt.Errorf("images of %d channels: at most %d can be modelled", g.Channels, maxColours)
	}
	if g.Region != core.WholeRegion {
		g.Channels++
	}
	return nil
}

// A window is a rectangle, to the outer edges of its pixels.
type window struct{ left, top, right, bottom float64 }

// survey sets the units of colour and the usual region, and returns the part of the common frame to model.
func (g *grid) survey(images []*raster.Image, m *core.Model) (window, error) {
	var mass, sum, squares float64
	var regions []*raster.Plane
	g.Canvas.Background, g.Canvas.Foreground = math.Inf(1), math.Inf(-1)
	for _, image := range images {
		planes, err := pictures.ColourPlanes(image, g.Canvas.Layout)
		if err != nil {
			continue // the fit will name it
		}
		cover := pictures.Coverage(image, g.Region, g.Threshold)
		for _, plane := range planes {
			for i := 0; i < len(plane.Pix); i += len(plane.Pix)>>14 | 1 {
				if v := float64(plane.Pix[i]); v-v == 0 && (cover == nil || cover.Pix[i] > 0.5) {
					mass, sum, squares = mass+1, sum+v, squares+v*v
					g.Canvas.Background, g.Canvas.Foreground = min(g.Canvas.Background, v), max(g.Canvas.Foreground, v)
				}
			}
		}
		if cover != nil && slices.Max(cover.Pix) > 0.5 {
			regions = append(regions, cover)
		}
	}
	if mass == 0 || g.Region != core.WholeRegion && regions == nil {
		return window{}, fmt.Errorf("the region %q is empty in the images", g.Region)
	}
	g.Offset = sum / mass
	if g.Spread = math.Sqrt(squares/mass - g.Offset*g.Offset); !(g.Spread > 1e-6*math.Abs(g.Offset)) {
		g.Spread = max(math.Abs(g.Offset), 1)
	}
	if g.Region == core.WholeRegion {
		return window{-0.5, -0.5, float64(g.Canvas.W) - 0.5, float64(g.Canvas.H) - 0.5}, nil
	}
	return g.surround(regions, m), nil
}

// surround sets the usual region, and returns a window that holds all the regions once they are posed.
func (g *grid) surround(regions []*raster.Plane, m *core.Model) window {
	for _, region := range regions {
		disc := g.bySize(region.W, region.H).Inverse().Mul(region.Moments(0).Disc())
		share := 1 / float64(len(regions))
		g.X, g.Y, g.Radius = g.X+share*disc.Shift[0], g.Y+share*disc.Shift[1], g.Radius+share*disc.Linear[0][0]
	}
	w := window{g.X, g.Y, g.X, g.Y}
	for _, region := range regions {
		back := g.firstPose(m, region.W, region.H, region).Inverse()
		for i, v := range region.Pix {
			if v > 0.5 {
				x, y := back.ApplyXY(float64(i%region.W), float64(i/region.W))
				w = window{min(w.left, x), min(w.top, y), max(w.right, x), max(w.bottom, y)}
			}
		}
	}
	margin := math.Ceil(g.Radius/5) + core.LeastSide/2 + 0.5
	return window{math.Floor(w.left) - margin, math.Floor(w.top) - margin, math.Ceil(w.right) + margin, math.Ceil(w.bottom) + margin}
}

// chooseGrid lays the grid over the window, no finer than the images' pixels.
func (g *grid) chooseGrid(over window, o *core.Options) error {
	width, height, nodes := over.right-over.left, over.bottom-over.top, min(defaultNodes, 4*defaultNodes/g.Frames)
	if o.Points > 0 {
		nodes = max(o.Points/g.Frames, 1)
	}
	if g.Pixel = math.Sqrt(width * height / float64(nodes)); o.Photo.Size > 0 {
		g.Pixel = max(width, height) / float64(o.Photo.Size)
	}
	g.Pixel = max(g.Pixel, 1)
	g.W, g.H = int(math.Round(width/g.Pixel)), int(math.Round(height/g.Pixel))
	if min(g.W, g.H) < core.LeastSide || g.nodes() > core.MaxPoints {
		return fmt.Errorf("a working size of %dx%d: each side needs %d pixels, and an item may have %d", g.W, g.H, core.LeastSide, core.MaxPoints)
	}
	g.Left, g.Top = (over.left+over.right-g.Pixel*float64(g.W-1))/2, (over.top+over.bottom-g.Pixel*float64(g.H-1))/2
	return nil
}
