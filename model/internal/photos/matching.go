package photos

import (
	"context"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

const (
	matchingRounds = 3
	// positionShare is the variance of position over that of colour, once they are weighted.
	// The error hardly depends on it, and above 1 the leading modes are the ones that move.
	positionShare = 3
)

// matching is the stage that matches every item to the mean by a smooth flow, which
// sharpens the mean. It leaves each source's Vector, and a part of its tuples in Aligned.
type matching struct {
	Round int
	Marks []float64 // x, y of each known landmark on the grid; NaN if no item has it
}

func (*matching) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "matching"} }

func (p *matching) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	g := gridOf(f.Model)
	mean := g.vector(f.Model.Mean.Data, 1)
	templates := make([]*flow.Template, g.Frames)
	for frame := range templates {
		templates[frame] = flow.NewTemplate(g.Sheet(mean, frame).Colour())
	}
	for i, m := range c.Active {
		s, vector := m.Work.(*source), make([]float32, 0, g.Len())
		if !s.learns(f.Model) {
			m.Status = s.Verdict // until it is measured
			continue
		}
		s.synchronise(g, mean)
		var view flow.View
		for frame, template := range templates {
			view = s.view(g, frame)
			shift := template.Match(view, flow.Stack{}, nil)
			if landmarks, known := f.Options.Landmarks[i]; known && frame == 0 {
				s.addMarks(landmarks, shift, sum)
				shift = template.Match(view, flow.Stack{}, s.pins(p.Marks, landmarks))
			}
			vector = append(vector, flow.Lift(view, shift, g.Sheet(mean, frame).Colour()).Data...)
		}
		if vector = append(vector, s.subject().Times...); g.Frames == 1 {
			s.Pose = s.Pose.Mul(flow.Unpose(g.Sheet(vector, 0), view.Seen, f.Model.Pose))
		}
		if p.Round == matchingRounds-1 {
			s.Vector, m.Aligned = vector, g.thinned(vector)
		}
		simd.AddScaled(sum.Plane("vectors", g.Len()), 1, vector)
		simd.AddProduct(sum.Plane("squares", g.Len()), vector, vector)
		sum.Count("items", 1)
	}
	return ctx.Err()
}

func (p *matching) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	g, count := gridOf(f.Model), float32(total.Number("items"))
	mean, squares := total.Planes["vectors"], total.Planes["squares"]
	simd.Scale(mean, 1/count)
	var variance [2]float64 // of position and of colour, at a node
	for frame := range g.Frames {
		means, sums := g.Sheet(mean, frame), g.Sheet(squares, frame)
		for d := range means.Len() {
			for i, v := range means.Pix(d) {
				variance[min(d/2, 1)] += float64(sums.Data[d*g.W*g.H+i]/count-v*v) / float64(g.nodes())
			}
		}
	}
	f.History = append(f.History, core.Step{Stage: "matching", Objective: max(variance[1], 0) * g.Spread * g.Spread / float64(g.Channels)})
	if p.Round++; p.Round == matchingRounds {
		f.Notes[marksNote] = p.Marks
		return true, nil
	}
	// The floors, a tenth of a pixel and a hundredth of the spread, hold when nothing varies.
	g.Weight = g.Pixel * math.Sqrt(max(variance[0], 1e-2)/max(variance[1], 1e-4)/positionShare)
	g.store(f.Model)

	p.Marks = nil
	for mark := range slices.Chunk(total.Vectors["marks"], 3) {
		x, y := math.NaN(), math.NaN()
		if mark[2] > 0 {
			x, y = flow.Move(g.Sheet(mean, 0).Shift(), mark[0]/mark[2], mark[1]/mark[2])
		}
		p.Marks = append(p.Marks, x, y)
	}
	// The next template is the mean as it is drawn, so that the displacements average to nothing.
	for frame := range g.Frames {
		sheet := g.Sheet(mean, frame)
		copy(sheet.Colour().Data, flow.Draw(sheet).Data)
		clear(sheet.Shift().Data)
	}
	f.Model.Mean = g.tuples(mean, 1)
	return false, nil
}

// thinned returns enough of a vector's tuples to give its first scores, which the learning then moves.
func (g *grid) thinned(vector []float32) bag.Bag {
	const enough, golden = 1000, 0.6180339887498949 // multiples of the golden ratio fall in no pattern of the grid
	tuples := g.tuples(vector, 1)
	if tuples.Len() < 2*enough {
		return tuples
	}
	rows := make([]int32, enough)
	for k := range rows {
		_, jitter := math.Modf(float64(k) * golden)
		rows[k] = int32((float64(k) + jitter) * float64(tuples.Len()) / enough)
	}
	return tuples.Select(rows)
}

// toView maps the item's coordinates to the grid's.
func (s *source) toView() group.Transform { return s.ToItem.Mul(s.Pose).Inverse() }

// addMarks adds where on the template the unpinned flow finds each landmark. That keeps
// the landmarks' places true to the items that have none.
func (s *source) addMarks(landmarks bag.Bag, shift flow.Stack, sum *rounds.Sum) {
	marks, posed := sum.Vector("marks", 3*landmarks.Len()), landmarks.Moved(s.toView(), 2)
	for _, l := range core.PlacedRows(landmarks) {
		x, y := flow.Origin(shift, posed.At(int(l))[0], posed.At(int(l))[1])
		simd.AddScaled(marks[3*l:3*l+3], 1, []float64{x, y, 1})
	}
}

// pins ties the marks on the grid, if there are any yet, to the source's landmarks.
func (s *source) pins(marks []float64, landmarks bag.Bag) (pins []flow.Pin) {
	if len(marks) == 0 || landmarks.Len() == 0 {
		return nil
	}
	posed := landmarks.Moved(s.toView(), 2)
	for _, l := range core.PlacedRows(landmarks) {
		pins = append(pins, flow.Pin{From: [2]float64(marks[2*l:]), To: [2]float64(posed.At(int(l)))})
	}
	return pins
}
