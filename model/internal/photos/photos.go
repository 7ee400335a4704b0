// Package photos is the method for photographs and clips, whose tuples move by a smooth flow.
package photos

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

const (
	// coarseSide is the coarsest grid on which scores are refined.
	coarseSide = 20
	// faintCover is the coverage below which a colour is too faded to be recovered.
	faintCover = 0.25
)

// method is the method for photographs and for clips, of which a photograph is the case
// of one frame. A bag has a tuple for each node of a grid, and they move by a smooth flow.
type method struct {
	core.Defaults
	clips bool
}

// New returns the method for photographs, or for clips.
func New(clips bool) core.Method { return method{clips: clips} }

func (method) States() []any {
	return []any{new(source), new(posing), new(matching), new(learning), new(measuring)}
}

func (method) Own(m *core.Model, f core.Fitted) bag.Bag { return gridOf(m).own(f, 1) }

func (p method) Suits(sample []item.Item, o core.Options) bool {
	return !o.Permutes() && pictures.FramesOf(sample[0]) != nil && (sample[0].Clip != nil) == p.clips
}

func (method) Project(ctx context.Context, m *core.Model, it item.Item) (core.Fitted, error) {
	g := gridOf(m)
	s, err := g.prepare(m, it)
	if s == nil {
		return core.Fitted{Status: item.Blank}, err
	}
	if m.Pose != group.None {
		readied(m).templates[g.Channels-s.Pictures[0].Len()]().place(m, g, s)
	}
	if s.project(m, g); !(s.Seen > 0) {
		return core.Fitted{Status: item.NoMatch}, nil
	}
	f := s.fitted(m, g, nil)
	f.Error, f.Departure = g.judge(m, s.Residuals)
	return f, ctx.Err()
}

// project finds the scores of a posed source, from those of the mean and of some training items.
func (s *source) project(m *core.Model, g *grid) {
	pyramid := readied(m).pyramid[:flow.Levels(g.W, g.H, coarseSide)]
	search := flow.Search{Steps: 10, Pose: m.Pose, Prior: scorePrior}
	s.Scores = make([]float64, m.Rank())
	s.synchronise(g, pyramid[0].Vector(s.Scores))
	s.Fit = pyramid.Best(s.subject(), startsFrom(m, s.Fit), 3, search)
	if s.synchronise(g, pyramid[0].Vector(s.Scores)) {
		s.Fit = pyramid[0].Refine(s.subject(), s.Fit, search)
	}
}

// ready is a finished model in the forms that are fitted to pictures.
type ready struct {
	pyramid   flow.Pyramid
	templates [2]func() *template // for pictures with all the model's channels, and without its coverage
}

func readied(m *core.Model) *ready {
	return core.Prepared(m, func() *ready {
		g := gridOf(m)
		r := &ready{pyramid: flow.NewPyramid(g.basis(m), searchSide)}
		for lacking := range r.templates {
			r.templates[lacking] = sync.OnceValue(func() *template { return templateOf(m, g.Channels-lacking) })
		}
		return r
	})
}

// startsFrom returns a fit, and then the same with the scores of some training items.
func startsFrom(m *core.Model, first flow.Fit) []flow.Fit {
	starts := []flow.Fit{first}
	for scores := range slices.Chunk(m.Arrays[photoStarts], max(m.Rank(), 1)) {
		starts = append(starts, flow.Fit{Scores: scaleScores(m, scores[:m.Rank()], -1), Pose: first.Pose})
	}
	return starts
}

func (p method) Draw(m *core.Model, tuples bag.Bag) item.Item {
	g := gridOf(m)
	vector := g.vector(tuples.Data, 1)
	drawn := make([]flow.Stack, g.Frames)
	for f := range drawn {
		drawn[f] = flow.Draw(g.Sheet(vector, f))
	}
	if p.clips {
		drawn = playBack(drawn, g.Times(vector), g.Length)
	}
	frames := make([]*raster.Image, len(drawn))
	for f, picture := range drawn {
		frames[f] = g.render(picture)
	}
	return pictures.ItemOfFrames(frames, p.clips)
}

// render turns a drawing on the grid into an image of the canvas.
func (g *grid) render(picture flow.Stack) *raster.Image {
	view := flow.Look(picture, g.frame().Inverse(), g.Canvas.W, g.Canvas.H)
	image, colours := raster.NewImage(g.Canvas.Layout), g.colours()
	offset, spread, ground := float32(g.Offset), float32(g.Spread), float32(min(g.Canvas.Background, 0))
	for c := range colours {
		plane := view.Colour.Plane(c)
		for i, v := range plane.Pix {
			if plane.Pix[i] = offset + spread*v; g.Region == core.WholeRegion {
				continue
			}
			cover := min(max(view.Colour.Pix(colours)[i], 0), 1)
			plane.Pix[i] = offset + spread*v/max(cover, faintCover)
			if cover = sharpCover(cover) * view.Seen.Data[i]; !g.Canvas.Alpha || cover == 0 {
				plane.Pix[i] = ground + cover*(plane.Pix[i]-ground)
			}
		}
		image.SetPlane(c, plane)
	}
	if g.Canvas.Alpha {
		alpha, full := view.Colour.Plane(colours), float32(pictures.Opaque(g.Canvas.Type))
		for i, cover := range alpha.Pix {
			alpha.Pix[i] = full * sharpCover(cover) * view.Seen.Data[i]
		}
		image.SetPlane(colours, alpha)
	}
	return image
}

// sharpCover clears the haze that a sum of modes leaves around a region and inside it.
func sharpCover(cover float32) float32 { return min(max((cover-faintCover)/(1-2*faintCover), 0), 1) }

// Carry finds each landmark between the nodes of one item's first frame, and reads the other's there.
func (method) Carry(m *core.Model, from core.Fitted, landmarks bag.Bag) core.Placer {
	g := gridOf(m)
	shift := g.Sheet(g.vector(from.Aligned.Data, 1), 0).Shift()
	nodes := landmarks.Moved(from.Pose.Mul(g.frame()).Inverse(), 2)
	for p := range slices.Chunk(nodes.Data, 2) {
		p[0], p[1] = flow.Origin(shift, p[0], p[1])
	}
	return func(_ item.Item, to core.Fitted) bag.Bag {
		shift, moved := g.Sheet(g.vector(to.Aligned.Data, 1), 0).Shift(), nodes.Clone()
		for p := range slices.Chunk(moved.Data, 2) {
			p[0], p[1] = flow.Move(shift, p[0], p[1])
		}
		return moved.Moved(to.Pose.Mul(g.frame()), 2)
	}
}

// Preview draws one image, a clip's middle frame.
func (method) Preview(m *core.Model, tuples bag.Bag, side int) (item.Item, bool) {
	g := gridOf(m)
	picture := flow.Draw(g.Sheet(g.vector(tuples.Data, 1), g.Frames/2))
	scale := min(1, float64(side)/float64(max(g.Canvas.W, g.Canvas.H)))
	g.Pixel, g.Left, g.Top = scale*g.Pixel, scale*(g.Left+0.5)-0.5, scale*(g.Top+0.5)-0.5
	g.Canvas.W, g.Canvas.H = max(int(math.Round(scale*float64(g.Canvas.W))), 1), max(int(math.Round(scale*float64(g.Canvas.H))), 1)
	return item.Item{Image: g.render(picture)}, true
}
