package model

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func init() { methods[Photo], methods[Clip] = photos{}, photos{clips: true} }

const (
	// coarseSide is the coarsest grid on which scores are refined.
	coarseSide = 20
	// faintCover is the coverage below which a colour is too faded to be recovered.
	faintCover = 0.25
)

// photos is the method for photographs and for clips, of which a photograph is the case
// of one frame. A bag has a tuple for each node of a grid, and they move by a smooth flow.
type photos struct{ clips bool }

func (p photos) suits(sample []item.Item) bool {
	return framesOf(sample[0]) != nil && (sample[0].Clip != nil) == p.clips
}

// asksForPhotos reports whether images are photographs whatever their outline suggests:
// the options say so, or they are cut-outs with detail inside.
func asksForPhotos(sample []item.Item, o Options) bool {
	image := sample[0].Image
	if image == nil || o.Photo != (PhotoOptions{}) || !transparent(image) {
		return image != nil && o.Photo != (PhotoOptions{})
	}
	gray, alpha := image.Gray(), (&easel{Region: AlphaRegion}).coverage(image)
	var inside []float64
	for i, v := range gray.Pix {
		if alpha.Pix[i] > 0.9 {
			inside = append(inside, float64(v))
		}
	}
	mean, deviation := stat.MeanStdDev(inside, nil)
	return deviation > 0.05*mean
}

func (photos) project(ctx context.Context, m *Model, it item.Item) (Fitted, error) {
	e := easelOf(m)
	s, err := e.shoot(m, it)
	if s == nil {
		return Fitted{Status: item.Blank}, err
	}
	pyramid := m.pyramid()
	pyramid = pyramid[:flow.Levels(e.W, e.H, coarseSide)]
	search := flow.Search{Steps: 10, Pose: m.Pose, Prior: scorePrior}
	s.Scores = make([]float64, m.Rank())
	if m.Pose != group.None {
		newPoser(m, e, pyramid[0].Row(0), s.Pictures[0].Len()).pose(s, true)
	}
	s.synchronise(e, pyramid[0].Vector(s.Scores))
	s.Fit = pyramid.Best(s.subject(), m.startsFrom(s.Fit), 3, search)
	if s.synchronise(e, pyramid[0].Vector(s.Scores)) {
		s.Fit = pyramid[0].Refine(s.subject(), s.Fit, search)
	}
	if !(s.Seen > 0) {
		return Fitted{Status: item.NoMatch}, nil
	}
	f := s.fitted(m, e, pyramid[0], nil)
	f.Error, f.Departure = e.judge(m, e.residuals(m, f))
	return f, ctx.Err()
}

// pyramid returns a finished model on its grid, down to the size at which poses are refined.
func (m *Model) pyramid() flow.Pyramid {
	return prepared(m, func() flow.Pyramid { return flow.NewPyramid(easelOf(m).basis(m), posingSide) })
}

// startsFrom returns a fit, and then the same with the scores of some training items.
func (m *Model) startsFrom(first flow.Fit) []flow.Fit {
	starts := []flow.Fit{first}
	for scores := range slices.Chunk(m.Arrays[photoStarts], max(m.Rank(), 1)) {
		starts = append(starts, flow.Fit{Scores: m.scaleScores(scores[:m.Rank()], -1), Pose: first.Pose})
	}
	return starts
}

func (p photos) draw(m *Model, tuples bag.Bag) item.Item {
	e := easelOf(m)
	vector := e.vector(tuples.Data, 1)
	pictures := make([]flow.Stack, e.Frames)
	for f := range pictures {
		pictures[f] = flow.Draw(e.Sheet(vector, f))
	}
	if p.clips {
		pictures = playBack(pictures, e.Times(vector), e.Length)
	}
	frames := make([]*raster.Image, len(pictures))
	for f, picture := range pictures {
		frames[f] = e.develop(picture)
	}
	return itemOfFrames(frames, p.clips)
}

// develop turns a drawing on the grid into an image of the canvas.
func (e *easel) develop(picture flow.Stack) *raster.Image {
	view := flow.Look(picture, e.frame().Inverse(), e.Canvas.W, e.Canvas.H)
	image, colours := raster.NewImage(e.Canvas.Layout), e.colours()
	offset, spread, ground := float32(e.Offset), float32(e.Spread), float32(min(e.Canvas.Background, 0))
	for c := range colours {
		plane := view.Colour.Plane(c)
		for i, v := range plane.Pix {
			if plane.Pix[i] = offset + spread*v; e.Region == WholeRegion {
				continue
			}
			cover := min(max(view.Colour.Pix(colours)[i], 0), 1)
			plane.Pix[i] = offset + spread*v/max(cover, faintCover)
			if cover = sharpCover(cover) * view.Seen.Data[i]; !e.Canvas.Alpha || cover == 0 {
				plane.Pix[i] = ground + cover*(plane.Pix[i]-ground)
			}
		}
		image.SetPlane(c, plane)
	}
	if e.Canvas.Alpha {
		alpha, full := view.Colour.Plane(colours), float32(opaque(e.Canvas.Type))
		for i, cover := range alpha.Pix {
			alpha.Pix[i] = full * sharpCover(cover) * view.Seen.Data[i]
		}
		image.SetPlane(colours, alpha)
	}
	return image
}

// sharpCover clears the haze that a sum of modes leaves around a region and inside it.
func sharpCover(cover float32) float32 { return min(max((cover-faintCover)/(1-2*faintCover), 0), 1) }

// carry finds each landmark between the nodes of one item's first frame, and reads the other's there.
func (photos) carry(m *Model, from Fitted, landmarks bag.Bag) placer {
	e := easelOf(m)
	shift := e.Sheet(e.vector(from.Aligned.Data, 1), 0).Shift()
	nodes := landmarks.Moved(from.Pose.Mul(e.frame()).Inverse(), 2)
	for p := range slices.Chunk(nodes.Data, 2) {
		p[0], p[1] = flow.Origin(shift, p[0], p[1])
	}
	return func(_ item.Item, to Fitted) bag.Bag {
		shift, moved := e.Sheet(e.vector(to.Aligned.Data, 1), 0).Shift(), nodes.Clone()
		for p := range slices.Chunk(moved.Data, 2) {
			p[0], p[1] = flow.Move(shift, p[0], p[1])
		}
		return moved.Moved(to.Pose.Mul(e.frame()), 2)
	}
}
