package outlines

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/surface"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/orient"
	"github.com/congeal/congeal/model/internal/shapes"
	"github.com/congeal/congeal/rounds"
)

// sliding is the stage that gives each outline its Points. Two rounds choose a first
// template by shape. Each later one matches it to all and takes their mean as the
// next; the last does just what a projection does.
type sliding struct {
	Exemplars []int
	Template  outline.Template
	Round     int // of matching
}

// Of the rounds of matching, the first are rough. Sliding at once would press the
// first template's quirks on every item, and so into the mean.
const slidingRounds, roughRounds = 5, 3

func (s *sliding) Next(f *core.Fit) rounds.Round {
	switch {
	case s.Exemplars == nil:
		return rounds.Round{Label: "reading outlines"}
	case s.Round == 0:
		return rounds.Round{Label: "choosing a template", Chunks: f.ChunksOf(s.Exemplars...)}
	}
	return rounds.Round{Label: "matching outlines"}
}

func (s *sliding) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	if s.Exemplars == nil {
		return readCurves(ctx, f, c, sum)
	}
	for i, m := range c.Active {
		curve := m.Work.(*outline.Curve)
		if s.Round == 0 {
			if slices.Contains(s.Exemplars, i) {
				sum.Append(orient.ExemplarKey(i), outline.Bag(curve.Points).Data...)
			}
			continue
		}
		matcher := s.Template.Match
		if s.Round <= roughRounds {
			matcher = s.Template.Rough
		}
		match := matcher(curve, outline.Points(f.Options.Landmarks[i]))
		sum.Append("misfits", match.Cost)
		if s.Round == slidingRounds {
			m.Pose, m.Points, m.Error, m.Work = match.Pose, outline.Bag(match.Points(f.Options.Points)), match.Cost, nil
			continue
		}
		simd.AddScaled(sum.Vector("template", 2*outline.Knots), 1, outline.Bag(match.Points(outline.Knots)).Moved(match.Pose.Inverse(), 2).Data)
		var marks [][3]float64 // on a circle, so that they average across the start
		for _, place := range match.Marks {
			marks = append(marks, [3]float64{math.Cos(2 * math.Pi * place), math.Sin(2 * math.Pi * place), place})
		}
		shapes.AddMarks(sum, marks)
	}
	return ctx.Err()
}

func readCurves(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	return c.Read(ctx, func(i int, it item.Item, m *core.Member) error {
		curve, strays, err := curveOf(f.Model, it)
		if curve == nil {
			m.Status = item.Blank
			return err
		}
		m.Work, m.Strays = curve, strays
		orient.Offer(sum, i, outline.Signature(curve))
		if marks, ok := f.Options.Landmarks[i]; ok {
			return core.CheckLandmarks(marks.Select(core.PlacedRows(marks)), it, outline.Bag(curve.Even(outline.Knots)))
		}
		return nil
	})
}

func (s *sliding) Reduce(f *core.Fit, total *rounds.Sum) (done bool, err error) {
	m := f.Model
	switch {
	case s.Exemplars == nil:
		s.Exemplars, err = orient.ChooseExemplars(f, total, surface.AtlasSize)
		return false, err
	case s.Round == 0:
		var curves []*outline.Curve
		var landmarks [][]complex128
		for _, i := range s.Exemplars {
			curves = append(curves, outline.Through(outline.Points(bag.Bag{Dim: 2, Data: total.Lists[orient.ExemplarKey(i)]}), Closed(m)))
			landmarks = append(landmarks, outline.Points(f.Options.Landmarks[i]))
		}
		s.Template = outline.NewTemplate(curves, landmarks, m.Mirror)
	case s.Round < slidingRounds:
		if s.Round <= roughRounds {
			f.AddMisfits("posing", total.Lists["misfits"])
		} else {
			f.AddMisfits("sliding", total.Lists["misfits"])
		}
		var places []float64
		for _, mark := range shapes.MeanMarks(total) {
			if places = append(places, mark[2]); Closed(m) {
				places[len(places)-1] = cmplx.Phase(-complex(mark[0], mark[1]))/(2*math.Pi) + 0.5
			}
		}
		s.Template = s.Template.Next(outline.Points(bag.Bag{Dim: 2, Data: total.Vectors["template"]}), places)
	default:
		f.AddMisfits("sliding", total.Lists["misfits"])
		f.Stopped = shapes.TemplateSettled
		m.Arrays[knotsArray] = outline.Bag(s.Template.Points).Data
		m.StoreFlag(shapes.UprightArray, s.Template.Upright)
		m.Arrays[shapes.DoubtArray] = []float64{shapes.DoubtBound(total.Lists["misfits"])}
	}
	s.Round++
	return s.Round > slidingRounds, nil
}
