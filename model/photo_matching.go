package model

import (
	"context"
	"encoding/gob"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/rounds"
)

func init() { gob.Register(new(photoMatching)) }

const (
	matchingRounds = 4
	// positionShare is the variance of position over that of colour, once they are weighted.
	// The error hardly depends on it, and above 1 the leading modes are the ones that move.
	positionShare = 3
)

// photoMatching is the stage that matches every item to the mean by a smooth flow, which
// sharpens the mean. It leaves the members' Aligned tuples, with their colours weighted.
type photoMatching struct {
	Round int
	Marks []float64 // x, y of each known landmark on the grid; NaN if no item has it
}

func (*photoMatching) round(*fit) rounds.Round { return rounds.Round{Label: "matching"} }

func (p *photoMatching) step(ctx context.Context, f *fit, c chunk, sum *rounds.Sum) error {
	e := easelOf(&f.Model)
	mean := e.vector(f.Model.Mean.Data, 1)
	templates := make([]*flow.Template, e.Frames)
	for frame := range templates {
		templates[frame] = flow.NewTemplate(e.Sheet(mean, frame).Colour())
	}
	for i, m := range c.active {
		s, vector := m.Work.(*shot), make([]float32, 0, e.Len())
		s.synchronise(e, mean)
		for frame, template := range templates {
			view := s.view(e, frame)
			shift := template.Match(view, flow.Stack{}, nil)
			if landmarks, known := f.Options.Landmarks[i]; known && frame == 0 {
				s.addMarks(landmarks, shift, sum)
				shift = template.Match(view, flow.Stack{}, s.pins(p.Marks, landmarks))
			}
			vector = append(vector, flow.Lift(view, shift, e.Sheet(mean, frame).Colour()).Data...)
		}
		if vector = append(vector, s.subject().Times...); e.Frames == 1 {
			s.Pose = s.Pose.Mul(flow.Unpose(e.Sheet(vector, 0), f.Model.Pose))
		}
		if p.Round == matchingRounds-1 {
			m.Aligned = e.tuples(vector, 1)
		}
		simd.AddScaled(sum.Plane("vectors", e.Len()), 1, vector)
		simd.AddProduct(sum.Plane("squares", e.Len()), vector, vector)
		sum.Count("items", 1)
	}
	return ctx.Err()
}

func (p *photoMatching) reduce(f *fit, total *rounds.Sum) (bool, error) {
	e, count := easelOf(&f.Model), float32(total.Number("items"))
	mean, squares := total.Planes["vectors"], total.Planes["squares"]
	simd.Scale(mean, 1/count)
	var variance [2]float64 // of position and of colour, at a node
	for i := range len(mean) - len(e.Times(mean)) {
		variance[min(i/(e.W*e.H)%(2+e.Channels)/2, 1)] += float64(squares[i]/count-mean[i]*mean[i]) / float64(e.nodes())
	}
	f.History = append(f.History, Step{Stage: "matching", Objective: max(variance[1], 0) * e.Spread * e.Spread / float64(e.Channels)})
	if p.Round++; p.Round == matchingRounds {
		f.Stages[len(f.Stages)-1].(*photoScoring).Marks = p.Marks
		return true, nil
	}
	// The floors, a tenth of a pixel and a hundredth of the spread, hold when nothing varies.
	e.Weight = e.Pixel * math.Sqrt(max(variance[0], 1e-2)/max(variance[1], 1e-4)/positionShare)
	e.store(&f.Model)

	p.Marks = nil
	for mark := range slices.Chunk(total.Vectors["marks"], 3) {
		x, y := math.NaN(), math.NaN()
		if mark[2] > 0 {
			x, y = flow.Move(e.Sheet(mean, 0).Shift(), mark[0]/mark[2], mark[1]/mark[2])
		}
		p.Marks = append(p.Marks, x, y)
	}
	// The next template is the mean as it is drawn, so that the displacements average to nothing.
	for frame := range e.Frames {
		sheet := e.Sheet(mean, frame)
		copy(sheet.Colour().Data, flow.Draw(sheet).Data)
		clear(sheet.Shift().Data)
	}
	f.Model.Mean = e.tuples(mean, 1)
	return false, nil
}

// toView maps the item's coordinates to the grid's.
func (s *shot) toView() group.Transform { return s.ToItem.Mul(s.Pose).Inverse() }

// addMarks adds where on the template the unpinned flow finds each landmark. That keeps
// the landmarks' places true to the items that have none.
func (s *shot) addMarks(landmarks bag.Bag, shift flow.Stack, sum *rounds.Sum) {
	marks, posed := sum.Vector("marks", 3*landmarks.Len()), landmarks.Moved(s.toView(), 2)
	for _, l := range placedRows(landmarks) {
		x, y := flow.Origin(shift, posed.At(int(l))[0], posed.At(int(l))[1])
		simd.AddScaled(marks[3*l:3*l+3], 1, []float64{x, y, 1})
	}
}

// pins ties the marks on the grid, if there are any yet, to the shot's landmarks.
func (s *shot) pins(marks []float64, landmarks bag.Bag) (pins []flow.Pin) {
	if len(marks) == 0 || landmarks.Len() == 0 {
		return nil
	}
	posed := landmarks.Moved(s.toView(), 2)
	for _, l := range placedRows(landmarks) {
		pins = append(pins, flow.Pin{From: [2]float64(marks[2*l:]), To: [2]float64(posed.At(int(l)))})
	}
	return pins
}

func checkPins(landmarks map[int]bag.Bag, count int) error {
	items := slices.Sorted(maps.Keys(landmarks))
	for _, i := range items {
		switch marks, first := landmarks[i], landmarks[items[0]]; {
		case i < 0 || i >= count:
			return fmt.Errorf("landmarks for item %d, of %d", i, count)
		case marks.Dim != 2:
			return fmt.Errorf("the landmarks of item %d have %d coordinates, but an image has 2", i, marks.Dim)
		case marks.Len() != first.Len():
			return fmt.Errorf("item %d has %d landmarks, but item %d has %d", i, marks.Len(), items[0], first.Len())
		}
	}
	return nil
}
