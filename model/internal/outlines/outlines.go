// Package outlines is the method for curves, whose points slide along them in order.
package outlines

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/internal/outline"
	"github.com/congeal/congeal/internal/prior"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/model/internal/shapes"
)

const (
	defaultOutlinePoints = 192
	minOutlinePoints     = 3
)

// The arrays of an outline model.
const (
	knotsArray    = "outline_template" // (x, y) of each knot, in the template's frame
	examplesArray = "outline_examples" // an ID and the matched knots of some items; absent under the mean criterion
	closedArray   = "closed"           // 1 if the last point joins the first
)

// method slides points along curves, listed in order or traced around silhouettes.
type method struct{ core.Defaults }

// New returns the method for outlines.
func New() core.Method { return method{} }

func (method) States() []any { return append(shapes.States(), new(sliding), new(traced)) }

// Closed reports whether the model is of outlines whose last point joins their first.
func Closed(m *core.Model) bool { return m.Flag(closedArray) }

func (method) Suits(sample []item.Item, o core.Options) bool {
	if o.Permutes() || pictures.AsksForPhotos(sample, o) {
		return false
	}
	if sample[0].Image != nil {
		return pictures.Survey(sample).Kind == figure.Silhouette
	}
	others := 0
	for _, it := range sample {
		if isOutline, _ := outline.InOrder(withoutStrays(it.Points)); !isOutline {
			others++
		}
		if 4*others > len(sample) {
			return false
		}
	}
	return true
}

func withoutStrays(points bag.Bag) bag.Bag {
	if points.Dim == 2 {
		points.Data = figure.WithoutStrays(points.Data, 2)
	}
	return points
}

// curveOf returns the item's curve, or nil if it is blank, and how many stray points it leaves out.
func curveOf(m *core.Model, it item.Item) (curve *outline.Curve, strays int, err error) {
	switch {
	case it.Image != nil:
		return outline.Through(outline.Trace(pictures.StyleOf(m).Separate(it.Image).Plane), Closed(m)), 0, nil
	case it.Points.Dim == 2:
		kept := withoutStrays(it.Points)
		return outline.Through(outline.Points(kept), Closed(m)), it.Points.Len() - kept.Len(), nil
	}
	return nil, 0, fmt.Errorf("an outline model needs masks or 2-D points, not %s", it.Form())
}

func (method) Plan(f *core.Fit, sample []item.Item) ([]core.Stage, error) {
	o, m := &f.Options, f.Model
	if o.Points == 0 {
		o.Points = defaultOutlinePoints
	}
	switch _, _, err := curveOf(m, sample[0]); {
	case err != nil:
		return nil, err
	case o.Permutes():
		return nil, errors.New("points slide along an outline in order: it has no exact fit and no choice of solver")
	case o.Points < minOutlinePoints:
		return nil, fmt.Errorf("an outline needs at least %d points", minOutlinePoints)
	}
	closed := 0
	for _, it := range sample {
		if _, closes := outline.InOrder(withoutStrays(it.Points)); closes || it.Image != nil {
			closed++
		}
	}
	if sample[0].Image != nil {
		pictures.KeepStyle(m, figure.Style{Kind: figure.Silhouette, Polarity: pictures.Survey(sample).Polarity})
		var err error
		if m.Canvas, _, err = pictures.InkCanvas(sample); err != nil {
			return nil, err
		}
	}
	m.Spatial = 2
	m.StoreFlag(closedArray, 2*closed >= len(sample))
	return append([]core.Stage{&sliding{}}, shapes.Ending()...), core.CheckKnownLandmarks(f, 2)
}

func (method) Project(_ context.Context, m *core.Model, it item.Item) (core.Fitted, error) {
	curve, strays, err := curveOf(m, it)
	if curve == nil {
		return core.Fitted{Status: item.Blank}, err
	}
	knots := outline.Points(bag.Bag{Dim: 2, Data: m.Arrays[knotsArray]})
	template := outline.Template{Points: knots, Closed: Closed(m), Mirror: m.Mirror, Upright: m.Flag(shapes.UprightArray)}
	match := template.Match(curve, nil)
	if examples := m.Arrays[examplesArray]; examples != nil {
		priors := core.Prepared(m, func() prior.Set { return priorsOf(examples) })
		match = guided(template, priors, curve, knotsOf(match)).Match(curve, nil)
	}
	return shapes.Finish(m, core.Fitted{Strays: strays, Pose: match.Pose, Points: outline.Bag(match.Points(m.Mean.Len()))}, match.Cost), nil
}

func (method) Draw(m *core.Model, tuples bag.Bag) item.Item {
	if m.Canvas.W == 0 {
		return item.Item{Points: tuples}
	}
	return item.Item{Image: pictures.Inked(m.Canvas, outline.Fill(outline.Points(tuples), m.Canvas.W, m.Canvas.H))}
}

// polyline returns an outline's points, with the first again at the end if it is closed.
func polyline(m *core.Model, tuples bag.Bag) []complex128 {
	points := outline.Points(tuples)
	if Closed(m) {
		points = append(points, points[0])
	}
	return points
}

// Carry keeps a landmark that is on the outline between the same two points, and on
// the item's own curve. Others, inside or outside, follow the points around them.
func (method) Carry(m *core.Model, from core.Fitted, landmarks bag.Bag) core.Placer {
	const touching = 0.05 // radii
	follow, source := core.FollowTuples(m, from, landmarks), polyline(m, from.Points)
	return func(it item.Item, to core.Fitted) bag.Bag {
		placed, target := outline.Points(follow(it, to)), polyline(m, to.Points)
		curve, _, _ := curveOf(m, it) // it was projected already
		for l, mark := range outline.Points(landmarks) {
			if j, share, distance := outline.ClosestSide(source, mark); distance <= touching*from.Size {
				place, _ := curve.Closest(target[j] + complex(share, 0)*(target[j+1]-target[j]))
				placed[l] = curve.At(place)
			}
		}
		return outline.Bag(placed)
	}
}

func (method) Check(m *core.Model) error {
	knots := m.Arrays[knotsArray]
	if m.Mean.Dim != 2 || m.Spatial != 2 || m.Mean.Len() < minOutlinePoints || len(m.Arrays[shapes.DoubtArray]) != 1 ||
		len(knots) != 2*outline.Knots || slices.Max(knots) > outline.Knots || slices.Min(knots) < -outline.Knots {
		return errors.New("the outline's template is incomplete")
	}
	examples := m.Arrays[examplesArray]
	for row := range slices.Chunk(examples, exampleWidth) {
		if len(row) < exampleWidth || len(examples) > prior.Examples*exampleWidth || slices.Max(row[1:]) > outline.Knots || slices.Min(row[1:]) < -outline.Knots {
			return errors.New("the outline's examples are incomplete")
		}
	}
	return nil
}

func (method) Gauge(m *core.Model, it item.Item, f core.Fitted) (func(shape bag.Bag) float64, error) {
	curve, _, err := curveOf(m, it)
	if curve == nil {
		return nil, errors.Join(err, core.ErrChanged)
	}
	curve = outline.Through(outline.Points(outline.Bag(curve.Points).Moved(f.Pose.Inverse(), 2)), Closed(m))
	return func(shape bag.Bag) (mean float64) {
		drawn := outline.Through(outline.Points(shape), Closed(m))
		for _, way := range [][2]*outline.Curve{{curve, drawn}, {drawn, curve}} {
			for _, p := range way[0].Even(shapes.GaugePoints) {
				_, distance := way[1].Closest(p)
				mean += distance / (2 * shapes.GaugePoints)
			}
		}
		return mean
	}, nil
}
