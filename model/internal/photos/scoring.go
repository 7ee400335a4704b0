package photos

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// What earlier stages leave for the scoring.
const (
	whitenNote = "whiten" // takes (scores, 1) of the learning to the model's, in deviations
	marksNote  = "marks"  // the matching's Marks
)

// storedStarts is how many training items' scores a model keeps to start projections from.
const storedStarts = 48

// measuring is the stage that gives each member its tuples and scores and learns how
// large the residual usually is at each node, and then measures each member against that.
type measuring struct {
	Items int // that take part; 0 in the first round
}

func (*measuring) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "scoring"} }

func (p *measuring) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	model, g := f.Model, gridOf(f.Model)
	if p.Items > 0 {
		for _, m := range c.Active {
			m.Error, _ = g.judge(model, g.residuals(model, m.Fitted))
			model.HoldOut(&m.Fitted, p.Items, 0, sum)
		}
		return ctx.Err()
	}
	b := pyramidOf(model)[0]
	for i, m := range c.Active {
		s := m.Work.(*source)
		probes := slices.Concat(s.Scores, []float64{1})
		s.Scores = make([]float64, model.Rank())
		simd.MulAdd(s.Scores, f.Notes[whitenNote], probes, model.Rank(), len(probes), 1)
		s.Fit = b.Refine(s.subject(), s.Fit, flow.Search{Steps: 3, Pose: model.Pose, Prior: scorePrior})
		m.Fitted, m.Work = s.fitted(model, g, b, s.pins(f.Notes[marksNote], f.Options.Landmarks[i])), nil

		simd.AddScaled(sum.Vector("noise", g.nodes()), 1, g.residuals(model, m.Fitted))
		sum.Count("variance", math.Pow(floats.Distance(m.Aligned.Data, model.Mean.Data, 2), 2))
		sum.Count("items", 1)
		if i*storedStarts/f.Count != (i+1)*storedStarts/f.Count {
			sum.Append("starts", m.Scores...)
		}
	}
	return ctx.Err()
}

func (p *measuring) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	m := f.Model
	if p.Items > 0 {
		m.Calibrate(total)
		return true, nil
	}
	count := total.Number("items")
	simd.Scale(total.Vectors["noise"], 1/count)
	m.Arrays[photoNoise], m.Arrays[photoStarts] = total.Vectors["noise"], total.Lists["starts"]
	m.TotalVariance = max(total.Number("variance")/(count-1), floats.Sum(m.Variances))
	p.Items = int(count)
	return false, nil
}

// fitted returns the source's tuples: the model's, moved by the flow that the modes could not
// draw, with the colours that are found there. The pins are for the first frame.
func (s *source) fitted(m *core.Model, g *grid, b *flow.Basis, pins []flow.Pin) core.Fitted {
	vector := b.Vector(s.Scores)
	for f := range g.Frames {
		sheet, view := g.Sheet(vector, f), s.view(g, f)
		if view.Colour.Len() < g.Channels {
			view = view.Within(flow.Draw(sheet))
		}
		shift := flow.NewTemplate(sheet.Colour()).Near(3).Match(view, sheet.Shift(), pins)
		copy(sheet.Data, flow.Lift(view, shift, sheet.Colour()).Data)
		pins = nil
	}
	copy(g.Times(vector), s.subject().Times)
	f := core.Fitted{Status: item.OK, Aligned: g.tuples(vector, 1), Pose: s.itemPose(g), Scores: scaleScores(m, s.Scores, 1)}
	if g.Frames > 1 { // a photograph's follow from the rest, so they take no memory until they are asked for
		f.Points = g.own(f, s.Length)
	}
	return f
}

// own returns an item's tuples in its own pixels, values and frames.
func (g *grid) own(f core.Fitted, length int) bag.Bag {
	points, colours := f.Aligned.Moved(f.Pose, 2), g.colours()
	for tuple := range slices.Chunk(points.Data, points.Dim) {
		rest, cover := tuple[2:], 1.0
		if floats.Scale(1/g.Weight, rest); g.Channels > colours {
			rest[colours] = min(max(rest[colours], 0), 1)
			cover = max(rest[colours], faintCover)
		}
		for c := range colours {
			rest[c] = g.Offset + g.Spread*rest[c]/cover
		}
		if g.Frames > 1 {
			rest[g.Channels] *= float64(length - 1)
		}
	}
	return points
}

// residuals returns at each node the mean squared difference between the item's colours
// and the model's, in the images' units.
func (g *grid) residuals(m *core.Model, f core.Fitted) []float64 {
	drawn, squares := m.Tuples(f.Scores), make([]float64, g.nodes())
	unit := math.Pow(g.Spread/g.Weight, 2) / float64(g.Channels)
	for j := range squares {
		for d := j*drawn.Dim + 2; d < j*drawn.Dim+2+g.Channels; d++ {
			miss := f.Aligned.Data[d] - drawn.Data[d]
			squares[j] += unit * miss * miss
		}
	}
	return squares
}

// judge returns an item's error and its departure at each node. A residual counts for less
// where the training items had large ones too, and the error is that of the worst patch,
// as a mean over all pixels would lose a small flaw.
func (g *grid) judge(m *core.Model, residuals []float64) (worst float64, departure []float64) {
	noise, n := m.Arrays[photoNoise], g.W*g.H
	usual := floats.Sum(noise)/float64(len(noise)) + 1e-12*g.Spread*g.Spread
	const floor = 0.1 // of the usual residual, which is expected even where there was none
	patch := 0.04 * math.Sqrt(float64(n))
	for f := range g.Frames {
		local, expected := raster.NewPlane(g.W, g.H), raster.NewPlane(g.W, g.H)
		for i := range n {
			local.Pix[i], expected.Pix[i] = float32(residuals[f*n+i]/usual), float32(noise[f*n+i]/usual)
		}
		for i, v := range expected.Blur(1).Pix {
			local.Pix[i] *= (1 + floor) / (v + floor)
		}
		_, top := local.Blur(patch).Range()
		worst = max(worst, float64(top)*usual)
		for _, v := range local.Blur(patch / 2).Pix {
			departure = append(departure, math.Sqrt(float64(v)*usual))
		}
	}
	return worst, departure
}

// DepartureMap returns where a projected photograph of w x h pixels departs from the model,
// in its own pixels and the units of its values. For a clip it is the greatest over time.
// It is nil for an item that has no Departure.
func (method) DepartureMap(m *core.Model, f core.Fitted, w, h int) *raster.Plane {
	if len(f.Departure) != m.Mean.Len() {
		return nil
	}
	g := gridOf(m)
	vector, worst := g.vector(f.Aligned.Data, 1), raster.NewPlane(g.W, g.H)
	for frame := range g.Frames {
		sheet := g.Sheet(vector, frame).Slice(0, 3)
		for i := range worst.Pix {
			sheet.Colour().Data[i] = float32(f.Departure[frame*len(worst.Pix)+i])
		}
		for i, v := range flow.Draw(sheet).Data {
			worst.Pix[i] = max(worst.Pix[i], v)
		}
	}
	inItem := raster.NewPlane(w, h)
	raster.Resample(inItem, worst, f.Pose.Mul(g.frame()).Inverse(), raster.Linear, 0)
	return inItem
}
