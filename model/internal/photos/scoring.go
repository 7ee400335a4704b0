package photos

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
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
	for k := range c.Members {
		i, m := c.Lo+k, &c.Members[k]
		s, _ := m.Work.(*source)
		switch {
		case s == nil:
		case s.learns(f.Model) && p.Items == 0:
			probes := slices.Concat(s.Scores, []float64{1})
			s.Scores = make([]float64, model.Rank())
			simd.MulAdd(s.Scores, f.Notes[whitenNote], probes, model.Rank(), len(probes), 1)
			s.Fit = readied(model).pyramid[0].Refine(s.subject(), s.Fit, flow.Search{Steps: 2, Pose: model.Pose, Prior: scorePrior})
			m.Fitted = s.fitted(model, g, s.pins(f.Notes[marksNote], f.Options.Landmarks[i]))
			s.addDrawing(model, g, sum)
			s.Pictures = nil
			simd.AddScaled(sum.Plane("noise", g.nodes()), 1, s.Residuals)
			sum.Count("items", 1)
			if i*storedStarts/f.Count != (i+1)*storedStarts/f.Count {
				sum.Append("starts", m.Scores...)
			}
		case s.learns(f.Model):
			m.Error, _ = g.judge(model, s.Residuals)
			model.HoldOut(&m.Fitted, p.Items, 0, sum)
			m.Work = nil
		case p.Items > 0: // the model has not seen it
			s.project(model, g)
			m.Fitted, m.Work = s.fitted(model, g, s.pins(f.Notes[marksNote], f.Options.Landmarks[i])), nil
			m.Error, _ = g.judge(model, s.Residuals)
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
	simd.Scale(total.Planes["noise"], float32(1/count))
	m.Arrays[photoNoise], m.Arrays[photoStarts] = widen(total.Planes["noise"]), total.Lists["starts"]
	// The tuples' own variance is mostly position, of which the modes miss little however the drawings look.
	m.TotalVariance = floats.Sum(m.Variances) / drawnShare(gridOf(m), total)
	p.Items = int(count)
	return false, nil
}

// fitted returns the source's tuples: the model's, moved by the flow that the modes could not
// draw, with the colours that are found there. It sets the Residuals. The pins are for the first frame.
func (s *source) fitted(m *core.Model, g *grid, pins []flow.Pin) core.Fitted {
	vector := readied(m).pyramid[0].Vector(s.Scores)
	s.Residuals = make([]float32, g.nodes())
	for f := range g.Frames {
		sheet, view := g.Sheet(vector, f), s.view(g, f)
		if view.Colour.Len() < g.Channels {
			view = view.Within(flow.Draw(sheet))
		}
		shift := flow.NewTemplate(sheet.Colour()).Near(3).Match(view, sheet.Shift(), pins)
		lifted, unit := flow.Lift(view, shift, sheet.Colour()), float32(g.Spread*g.Spread)/float32(g.Channels)
		for c := range g.Channels {
			miss := sheet.Pix(2 + c)
			f32.Sub(miss, miss, lifted.Pix(2+c))
			f32.Mul(miss, miss, miss)
			simd.AddScaled(s.Residuals[f*len(miss):][:len(miss)], unit, miss)
		}
		copy(sheet.Data, lifted.Data)
		pins = nil
	}
	copy(g.Times(vector), s.subject().Times)
	f := core.Fitted{Status: s.Verdict, Aligned: g.tuples(vector, 1), Pose: s.itemPose(g), Scores: scaleScores(m, s.Scores, 1)}
	if g.Frames > 1 { // a photograph's follow from the rest, so they take no memory until they are asked for
		f.Points = g.own(f, s.Length)
	}
	return f
}

// own returns an item's tuples in its own pixels, values and frames.
func (g *grid) own(f core.Fitted, length int) bag.Bag {
	points, colours := f.Aligned.Moved(f.Pose, 2), g.colours()
	unit := 1 / g.Weight
	for at := 2; at < len(points.Data); at += points.Dim {
		rest, gain := points.Data[at:], unit*g.Spread
		if g.Channels > colours {
			rest[colours] = min(max(unit*rest[colours], 0), 1)
			gain /= max(rest[colours], faintCover)
		}
		for c := range colours {
			rest[c] = g.Offset + gain*rest[c]
		}
		if g.Frames > 1 {
			rest[g.Channels] *= unit * float64(length-1)
		}
	}
	return points
}

// judge returns an item's error and its departure at each node. A residual counts for less
// where the training items had large ones too, and the error is that of the worst patch,
// as a mean over all pixels would lose a small flaw.
func (g *grid) judge(m *core.Model, residuals []float32) (worst float64, departure []float64) {
	noise, n := m.Arrays[photoNoise], g.W*g.H
	usual := floats.Sum(noise)/float64(len(noise)) + 1e-12*g.Spread*g.Spread
	const floor = 0.1 // of the usual residual, which is expected even where there was none
	patch := 0.04 * math.Sqrt(float64(n))
	for f := range g.Frames {
		local, expected := raster.NewPlane(g.W, g.H), raster.NewPlane(g.W, g.H)
		for i := range n {
			local.Pix[i], expected.Pix[i] = float32(float64(residuals[f*n+i])/usual), float32(noise[f*n+i]/usual)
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
