package outlines

import (
	"context"
	"math"
	"math/cmplx"
	"slices"
	"sync"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/internal/prior"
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
// next; the last does just what a projection does. Under the subspace criterion
// that takes the last two: see [guided].
type sliding struct {
	Exemplars []int
	Template  outline.Template
	Round     int       // of matching
	Examples  []float64 // for the last round, under the subspace criterion

	once   sync.Once
	priors prior.Set
}

// traced is a member's Work.
type traced struct {
	ID    prior.ID
	Curve *outline.Curve
	Knots []float64 // its last match, in the template's frame
}

// Of the rounds of matching, the first are rough. Sliding at once would press the
// first template's quirks on every item, and so into the mean. Only the last two take all items.
const slidingRounds, roughRounds = 6, 3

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
		work := m.Work.(*traced)
		curve := work.Curve
		if s.Round == 0 {
			if slices.Contains(s.Exemplars, i) {
				sum.Append(orient.ExemplarKey(i), outline.Bag(curve.Points).Data...)
			}
			continue
		}
		drafted := prior.Wanted(work.ID, f.Count) || f.Options.Landmarks[i].Len() > 0 || i == s.Exemplars[0]
		if !drafted && s.Round < slidingRounds-1 {
			continue
		}
		matcher := s.Template.Match
		if s.Round <= roughRounds {
			matcher = s.Template.Rough
		} else if s.Examples != nil {
			s.once.Do(func() { s.priors = priorsOf(s.Examples) })
			matcher = guided(s.Template, s.priors, curve, work.Knots).Match
		}
		match := matcher(curve, outline.Points(f.Options.Landmarks[i]))
		if sum.Append("misfits", match.Cost); drafted {
			sum.Append("drafted", match.Cost)
		}
		if s.Round == slidingRounds {
			m.Pose, m.Points, m.Error, m.Work = match.Pose, outline.Bag(match.Points(f.Options.Points)), match.Cost, nil
			continue
		}
		work.Knots = knotsOf(match)
		simd.AddScaled(sum.Vector("template", 2*outline.Knots), 1, work.Knots)
		if s.Round == slidingRounds-1 && drafted {
			sum.Append("examples", slices.Concat([]float64{match.Cost, work.ID}, work.Knots)...)
		}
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
		m.Work, m.Strays = &traced{ID: idOf(curve), Curve: curve}, strays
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
			f.AddMisfits("posing", total.Lists["drafted"])
		} else {
			f.AddMisfits("sliding", total.Lists["drafted"])
		}
		var places []float64
		for _, mark := range shapes.MeanMarks(total) {
			if places = append(places, mark[2]); Closed(m) {
				places[len(places)-1] = cmplx.Phase(-complex(mark[0], mark[1]))/(2*math.Pi) + 0.5
			}
		}
		next := s.Template.Next(outline.Points(bag.Bag{Dim: 2, Data: total.Vectors["template"]}), places)
		if s.Round == slidingRounds-1 && f.Options.Criterion == core.SubspaceCriterion {
			if s.Examples = examplesAmong(total.Lists["examples"], shapes.DoubtBound(total.Lists["misfits"])); s.Examples != nil {
				next.Points, m.Arrays[examplesArray] = s.Template.Points, s.Examples
			}
		}
		s.Template = next
	default:
		stage := "sliding"
		if s.Examples != nil {
			stage = "sliding to predictions"
		}
		f.AddMisfits(stage, total.Lists["drafted"])
		f.Stopped = shapes.TemplateSettled
		m.Arrays[knotsArray] = outline.Bag(s.Template.Points).Data
		m.StoreFlag(shapes.UprightArray, s.Template.Upright)
		m.Arrays[shapes.DoubtArray] = []float64{shapes.DoubtBound(total.Lists["misfits"])}
	}
	s.Round++
	return s.Round > slidingRounds, nil
}
