// Package landmarks is the method for points that correspond already: a plain Procrustes analysis.
package landmarks

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/shapes"
	"github.com/congeal/congeal/model/internal/subspace"
	"github.com/congeal/congeal/rounds"
)

type method struct{ core.Defaults }

// New returns the method for landmarks.
func New() core.Method { return method{} }

func (method) States() []any { return append(shapes.States(), new(reading)) }

func (method) Uses() []core.Option { return nil }

func (method) Suits(sample []item.Item, o core.Options) bool {
	return !o.Permutes() && !slices.ContainsFunc(sample, func(it item.Item) bool {
		return it.Landmarks == nil || rowsOf(it).Len() != rowsOf(sample[0]).Len()
	})
}

// rowsOf returns the item's landmarks, NaN where they are missing, or failing those its points or vertices.
func rowsOf(it item.Item) bag.Bag {
	if it.Landmarks != nil {
		return it.Landmarks.Points
	}
	return core.PointsOf(it)
}

func placed(rows bag.Bag) bag.Bag { return rows.Select(core.PlacedRows(rows)) }

// posable reports whether enough landmarks are placed, and apart, to give a pose.
func posable(rows bag.Bag) bool {
	rows = placed(rows)
	return rows.Len() >= max(rows.Dim, 2) && rows.Radius(rows.Dim) > 0
}

func (method) Plan(f *core.Fit, sample []item.Item) ([]core.Stage, error) {
	first := rowsOf(sample[0])
	if first.Dim != 2 && first.Dim != 3 {
		return nil, fmt.Errorf("a model of landmarks needs 2-D or 3-D points, not %s", sample[0].Form())
	}
	var reference bag.Bag
	for _, it := range sample {
		if rows := rowsOf(it); posable(rows) && placed(rows).Len() > placed(reference).Len() {
			reference = rows
		}
	}
	if reference.Len() == 0 {
		return nil, fmt.Errorf("an item needs at least %d landmarks in different places", first.Dim)
	}
	known := placed(reference)
	f.Model.Spatial = first.Dim
	frame := group.Shift(known.Centroid()...).Mul(group.Scale(known.Radius(first.Dim), first.Dim))
	return append([]core.Stage{&reading{reference.Moved(frame.Inverse(), first.Dim)}}, shapes.Ending()...), nil
}

// read returns an item's Points and what is Missing of them, given a shape with as many.
func read(it item.Item, like bag.Bag) (core.Fitted, error) {
	rows := rowsOf(it)
	if rows.Dim != like.Dim {
		return core.Fitted{}, fmt.Errorf("a model of %d-D landmarks cannot take %s", like.Dim, it.Form())
	}
	if rows.Len() != like.Len() {
		return core.Fitted{}, fmt.Errorf("it has %d landmarks, but the others have %d; keep a row of NA for each that is missing", rows.Len(), like.Len())
	}
	if !posable(rows) {
		return core.Fitted{Status: item.Blank}, nil
	}
	f := core.Fitted{Status: item.OK, Points: rows.Clone()}
	if known := core.PlacedRows(rows); len(known) < rows.Len() {
		f.Missing = slices.Repeat([]bool{true}, rows.Len())
		for _, j := range known {
			f.Missing[j] = false
		}
	}
	return f, nil
}

// reading is the stage that gives each member its Points, and a rough Pose from the most complete item of the sample.
type reading struct{ Reference bag.Bag }

func (*reading) Next(*core.Fit) rounds.Round { return rounds.Round{Label: "reading landmarks"} }

func (r *reading) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	return c.Read(ctx, func(_ int, it item.Item, m *core.Member) (err error) {
		if m.Fitted, err = read(it, r.Reference); m.Status != item.OK {
			return err
		}
		m.Pose = shapes.Procrustes(r.Reference, m.Points, group.Similarity, f.Model.Mirror)
		const clearly = 4 // times the squared distance
		if either := shapes.Procrustes(r.Reference, m.Points, group.Similarity, true); either.Det() < 0 &&
			clearly*r.gap(m.Points, either) < r.gap(m.Points, m.Pose) {
			sum.Count("mirrored", 1)
		}
		return nil
	})
}

// gap returns the squared distance of posed points from the reference, over the rows that both have.
func (r *reading) gap(points bag.Bag, pose group.Transform) float64 {
	aligned, reference := points.Moved(pose.Inverse(), points.Dim), r.Reference.Clone()
	for k, v := range aligned.Data {
		if math.IsNaN(v + reference.Data[k]) {
			aligned.Data[k], reference.Data[k] = 0, 0
		}
	}
	return subspace.SquaredGap(aligned, reference) + subspace.Negligible
}

func (*reading) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	f.Stopped = "the rows correspond already"
	f.Model.StoreFlag(shapes.MixedArray, total.Number("mirrored") > 0)
	return true, nil
}

func (method) Project(_ context.Context, m *core.Model, it item.Item) (core.Fitted, error) {
	f, err := read(it, m.Mean)
	if f.Status != item.OK {
		return f, err
	}
	return shapes.Finish(m, f, 0), nil
}

func (method) Draw(_ *core.Model, tuples bag.Bag) item.Item {
	return item.Item{Points: tuples, Landmarks: &item.Landmarks{Points: tuples}}
}

func (method) Check(m *core.Model) error {
	if m.Spatial != m.Mean.Dim || m.Spatial < 2 {
		return errors.New("the mean is not a set of landmarks")
	}
	return nil
}
