package model

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/internal/register"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/rounds"
)

func init() {
	methods[Outline] = outlineMethod{}
	gob.Register(new(sliding))
	gob.Register(new(outline.Curve))
}

const (
	defaultOutlinePoints = 192
	minOutlinePoints     = 3
)

// The arrays of an outline model.
const (
	knotsArray  = "outline_template" // (x, y) of each knot, in the template's frame
	closedArray = "closed"           // 1 if the last point joins the first
)

// outlineMethod slides points along curves, listed in order or traced around silhouettes.
type outlineMethod struct{}

// Closed reports whether the model is of outlines whose last point joins their first.
func (m *Model) Closed() bool { return m.flag(closedArray) }

func (outlineMethod) suits(sample []item.Item) bool {
	others := 0
	for _, it := range sample {
		isOutline, _ := outline.InOrder(it.Points)
		if it.Image != nil {
			ink := bag.Ink(it.Image)
			isOutline = ink.Clarity > 0.9 && outline.IsSilhouette(ink.Plane)
		}
		if !isOutline {
			others++
		}
		if 4*others > len(sample) {
			return false
		}
	}
	return true
}

// curveOf returns the item's curve, or nil if it is blank.
func (m *Model) curveOf(it item.Item) (*outline.Curve, error) {
	switch {
	case it.Image != nil:
		return outline.Through(outline.Trace(bag.Ink(it.Image).Plane), m.Closed()), nil
	case it.Points.Dim == 2:
		return outline.Through(outline.Points(it.Points), m.Closed()), nil
	}
	return nil, fmt.Errorf("an outline model needs masks or 2-D points, not %s", it.Form())
}

func (outlineMethod) plan(f *fit, sample []item.Item) ([]stage, error) {
	o, m := &f.Options, &f.Model
	if o.Points == 0 {
		o.Points = defaultOutlinePoints
	}
	switch _, err := m.curveOf(sample[0]); {
	case err != nil:
		return nil, err
	case o.Exact || o.Solver != Auction:
		return nil, errors.New("points slide along an outline in order: it has no exact fit and no choice of solver")
	case o.Points < minOutlinePoints:
		return nil, fmt.Errorf("an outline needs at least %d points", minOutlinePoints)
	}
	closed := 0
	for _, it := range sample {
		if _, closes := outline.InOrder(it.Points); closes || it.Image != nil {
			closed++
		}
	}
	if sample[0].Image != nil {
		if _, _, err := (inkBags{}).describe(m, sample, *o); err != nil { // for the canvas
			return nil, err
		}
	}
	m.Spatial = 2
	m.storeFlag(closedArray, 2*closed >= len(sample))
	return append([]stage{&sliding{}}, shapeEnding()...), checkKnownLandmarks(f, 2)
}

func (outlineMethod) project(_ context.Context, m *Model, it item.Item) (Fitted, error) {
	curve, err := m.curveOf(it)
	if curve == nil {
		return Fitted{Status: item.Blank}, err
	}
	knots := outline.Points(bag.Bag{Dim: 2, Data: m.Arrays[knotsArray]})
	template := outline.Template{Points: knots, Closed: m.Closed(), Mirror: m.Mirror, Upright: m.flag(uprightArray)}
	match := template.Match(curve, nil)
	return m.finishShape(Fitted{Pose: match.Pose, Points: outline.Bag(match.Points(m.Mean.Len()))}, match.Cost), nil
}

func (outlineMethod) draw(m *Model, tuples bag.Bag) item.Item {
	if m.Canvas.W == 0 {
		return item.Item{Points: tuples}
	}
	return item.Item{Image: m.Canvas.inked(outline.Fill(outline.Points(tuples), m.Canvas.W, m.Canvas.H))}
}

// polyline returns an outline's points, with the first again at the end if it is closed.
func (m *Model) polyline(tuples bag.Bag) []complex128 {
	points := outline.Points(tuples)
	if m.Closed() {
		points = append(points, points[0])
	}
	return points
}

// carry keeps a landmark that is on the outline between the same two points, and on
// the item's own curve. Others, inside or outside, follow the points around them.
func (outlineMethod) carry(m *Model, from Fitted, landmarks bag.Bag) placer {
	const touching = 0.05 // radii
	follow, source := followTuples(m, from, landmarks), m.polyline(from.Points)
	return func(it item.Item, to Fitted) bag.Bag {
		placed, target := outline.Points(follow(it, to)), m.polyline(to.Points)
		curve, _ := m.curveOf(it) // it was projected already
		for l, mark := range outline.Points(landmarks) {
			if j, share, distance := outline.ClosestSide(source, mark); distance <= touching*from.Size {
				place, _ := curve.Closest(target[j] + complex(share, 0)*(target[j+1]-target[j]))
				placed[l] = curve.At(place)
			}
		}
		return outline.Bag(placed)
	}
}

func (outlineMethod) check(m *Model) error {
	knots := m.Arrays[knotsArray]
	if m.Mean.Dim != 2 || m.Spatial != 2 || m.Mean.Len() < minOutlinePoints || len(m.Arrays[doubtArray]) != 1 ||
		len(knots) != 2*outline.Knots || slices.Max(knots) > outline.Knots || slices.Min(knots) < -outline.Knots {
		return errors.New("the outline's template is incomplete")
	}
	return nil
}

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

func (s *sliding) round(f *fit) rounds.Round {
	switch {
	case s.Exemplars == nil:
		return rounds.Round{Label: "reading outlines"}
	case s.Round == 0:
		return rounds.Round{Label: "choosing a template", Chunks: f.chunksOf(s.Exemplars...)}
	}
	return rounds.Round{Label: "matching outlines"}
}

func (s *sliding) step(ctx context.Context, f *fit, c chunk, sum *rounds.Sum) error {
	if s.Exemplars == nil {
		return readCurves(ctx, f, c, sum)
	}
	for i, m := range c.active {
		curve := m.Work.(*outline.Curve)
		if s.Round == 0 {
			if slices.Contains(s.Exemplars, i) {
				sum.Append(exemplarKey(i), outline.Bag(curve.Points).Data...)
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
		addMarks(sum, marks)
	}
	return ctx.Err()
}

func readCurves(ctx context.Context, f *fit, c chunk, sum *rounds.Sum) error {
	return c.read(ctx, func(i int, it item.Item, m *member) error {
		curve, err := f.Model.curveOf(it)
		if curve == nil {
			m.Status = item.Blank
			return err
		}
		m.Work = curve
		offer(sum, i, outline.Signature(curve))
		if marks, ok := f.Options.Landmarks[i]; ok {
			return checkLandmarks(marks.Select(placedRows(marks)), it, outline.Bag(curve.Even(outline.Knots)))
		}
		return nil
	})
}

func (s *sliding) reduce(f *fit, total *rounds.Sum) (done bool, err error) {
	m := &f.Model
	switch {
	case s.Exemplars == nil:
		s.Exemplars, err = chooseExemplars(f, total, register.AtlasSize)
		return false, err
	case s.Round == 0:
		var curves []*outline.Curve
		var landmarks [][]complex128
		for _, i := range s.Exemplars {
			curves = append(curves, outline.Through(outline.Points(bag.Bag{Dim: 2, Data: total.Lists[exemplarKey(i)]}), m.Closed()))
			landmarks = append(landmarks, outline.Points(f.Options.Landmarks[i]))
		}
		s.Template = outline.NewTemplate(curves, landmarks, m.Mirror)
	case s.Round < slidingRounds:
		if s.Round <= roughRounds {
			f.addMisfits("posing", total.Lists["misfits"])
		} else {
			f.addMisfits("sliding", total.Lists["misfits"])
		}
		var places []float64
		for _, mark := range meanMarks(total) {
			if places = append(places, mark[2]); m.Closed() {
				places[len(places)-1] = cmplx.Phase(-complex(mark[0], mark[1]))/(2*math.Pi) + 0.5
			}
		}
		s.Template = s.Template.Next(outline.Points(bag.Bag{Dim: 2, Data: total.Vectors["template"]}), places)
	default:
		f.addMisfits("sliding", total.Lists["misfits"])
		f.Stopped = templateSettled
		m.store(knotsArray, outline.Bag(s.Template.Points).Data)
		m.storeFlag(uprightArray, s.Template.Upright)
		m.setDoubt(total.Lists["misfits"])
	}
	s.Round++
	return s.Round > slidingRounds, nil
}
