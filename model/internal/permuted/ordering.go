package permuted

import (
	"context"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/subspace"
	"github.com/congeal/congeal/rounds"
)

// ordering is the stage that descends on the criterion over every bag's order and turn.
//
// Bags that all moved at once would chase each other, so a sweep moves one fold of
// them a round, and takes back a fold's move if the objective rises. A survey of
// all bags between sweeps renews the probes, which is a step of subspace iteration.
type ordering struct {
	Points   int // in each bag: all of them, or fewer for a first pass
	Phase    orderPhase
	Fold     int
	Rejected []bool // by fold, in this sweep
	Schedule schedule
	Rows     []int32 // the row of each known landmark; -1 if no item has it

	// The bags' moments about the model's Mean, and the components that they give.
	Moments  subspace.Moments
	Spectrum subspace.Spectrum
}

type orderPhase int

const (
	starting orderPhase = iota
	pinning
	surveying
	sweeping
	settling
)

// orderState is a member's Work. Its Points stay in their first order until the end.
type orderState struct {
	Whole  bag.Bag // the member's Points, while a thinned copy stands in for them
	Order  []int32
	Probes []float64
	Warm   any
	Lead   lead
	Pins   []int32 // the tuple at each known landmark; -1 if it is not placed
	// What to go back to if the fold's move is rejected; nil if it did not move.
	FormerOrder []int32
	FormerPose  group.Transform
}

// folds returns how many there are: more when each bag weighs more in the others' targets.
func (o *ordering) folds(f *core.Fit) int {
	chunks := rounds.ChunkCount(f.Count, f.Chunk)
	return min(max(40*(o.Schedule.Modes+1)/f.Count, 2), 20, chunks)
}

func (o *ordering) Next(f *core.Fit) rounds.Round {
	round := rounds.Round{Label: o.Schedule.label()}
	if o.Phase == sweeping {
		for c := o.Fold; c < rounds.ChunkCount(f.Count, f.Chunk); c += len(o.Rejected) {
			round.Chunks = append(round.Chunks, c)
		}
	}
	return round
}

func (o *ordering) Step(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	switch o.Phase {
	case starting:
		return o.start(ctx, f, c, sum)
	case pinning:
		return o.pin(ctx, f, c)
	case sweeping:
		return o.sweep(ctx, f, c, sum)
	}
	var z, y []float64
	count := 0
	for i, m := range c.Active {
		state := m.Work.(*orderState)
		if state.FormerOrder != nil && o.Rejected[c.Index%len(o.Rejected)] {
			state.Order, m.Pose = state.FormerOrder, state.FormerPose
			m.Aligned = inCommonFrame(f.Model, m.Points, m.Pose).Select(state.Order)
		}
		if state.FormerOrder = nil; o.Phase == settling {
			if m.Points, m.Work = m.Points.Select(state.Order), nil; state.Whole.Len() > 0 {
				m.Points = state.Whole
			}
			continue
		}
		centred := f.Model.Centred(m.Aligned)
		state.Probes = subspace.Probe(centred, o.Spectrum.Modes, o.Spectrum.Variances, o.Schedule.Modes, i)
		z, y, count = append(z, state.Probes...), append(y, centred...), count+1
	}
	subspace.AddMoments(sum, z, y, count)
	return nil
}

// start orders each bag like one random cloud, so that no item is the reference, or, after a first pass, like its own thinned copy.
func (o *ordering) start(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	random := cloud
	if o.Schedule.Refining {
		random = scatter
	}
	first := random(f.Model, o.Points)
	for i, m := range c.Active {
		state, target := new(orderState), first
		if o.Schedule.Refining {
			target = thickened(m.Aligned, first)
		} else if m.Pose = firstPose(f.Model, m.Points, m.Pose); o.Points < m.Points.Len() {
			state.Whole, m.Points = m.Points, m.Points.Resample(o.Points)
		}
		posed := inCommonFrame(f.Model, m.Points, m.Pose)
		order, _, err := solvers[f.Options.Solver](ctx, request{target: target, tuples: posed, lambda: f.Options.Lambda})
		if err != nil {
			return err
		}
		if state.Pins, err = nearestRows(ctx, f.Options.Landmarks[i], m.Points); err != nil {
			return err
		}
		addPins(sum, state.Pins, posed)
		state.Order, m.Aligned, m.Work = order, posed.Select(order), state
		simd.AddScaled(sum.Vector("y", len(posed.Data)), 1, m.Aligned.Data)
		sum.Count("items", 1)
	}
	return nil
}

// sweep moves each bag of the chunk towards its target, and sums the change in the moments.
func (o *ordering) sweep(ctx context.Context, f *core.Fit, c core.Chunk, sum *rounds.Sum) error {
	var z, changes []float64
	count := 0
	for _, m := range c.Active {
		state := m.Work.(*orderState)
		target := o.Schedule.Criterion.Target(o.Spectrum, f.Model.Mean, m.Aligned, state.Probes)
		ahead := state.Lead.pose(m.Pose)
		posed := inCommonFrame(f.Model, m.Points, ahead)
		order, warm, err := o.solve(ctx, f, state.Pins, request{target, posed, state.Order, state.Warm, f.Options.Lambda})
		if err != nil {
			return err
		}
		state.Warm = warm
		aligned, pose := turnTowards(f.Model, target, posed.Select(order), ahead)
		// An inexact solver, or too long a lead, may do worse than the present order, which can still turn.
		if state.Lead = state.Lead.next(ahead, pose); subspace.SquaredGap(aligned, target) >= subspace.SquaredGap(m.Aligned, target) {
			order, state.Lead = state.Order, lead{}
			aligned, pose = turnTowards(f.Model, target, m.Aligned, m.Pose)
		}

		before, after := f.Model.Centred(m.Aligned), f.Model.Centred(aligned)
		sum.Count("yy", simd.Dot(after, after)-simd.Dot(before, before))
		simd.AddScaled(after, -1, before)
		z, changes, count = append(z, state.Probes...), append(changes, after...), count+1
		state.FormerOrder, state.FormerPose = state.Order, m.Pose
		state.Order, m.Pose, m.Aligned = order, pose, aligned
	}
	simd.MulAddTransposed(sum.Vector("zy", len(o.Moments.ZY)), z, changes, o.Moments.Width, count, len(f.Model.Mean.Data))
	return nil
}

func (o *ordering) Reduce(f *core.Fit, total *rounds.Sum) (bool, error) {
	size := len(f.Model.Mean.Data)
	switch o.Phase {
	case starting:
		f.Model.Mean.Data = total.Vectors["y"]
		simd.Scale(f.Model.Mean.Data, 1/total.Number("items"))
		if o.Phase = surveying; total.Vectors[pinsSum] != nil {
			var err error
			o.Phase = pinning
			o.Rows, err = nearestRows(context.Background(), meanPins(total, f.Model.Mean.Dim), f.Model.Mean)
			return false, err
		}
	case pinning:
		o.Phase = surveying
	case surveying:
		o.Moments = subspace.MomentsOf(total, o.Schedule.Modes+1, size)
		o.Spectrum = o.Moments.Spectrum()
		o.Phase = o.Schedule.advance(f, o.Spectrum)
		o.Fold, o.Rejected = 0, make([]bool, o.folds(f))
	case sweeping:
		moved := o.Moments
		moved.ZY, moved.YY = total.Vector("zy", len(moved.ZY)), moved.YY+total.Number("yy")
		simd.AddScaled(moved.ZY, 1, o.Moments.ZY)
		if s, c := moved.Spectrum(), o.Schedule.Criterion; c.Objective(s) <= c.Objective(o.Spectrum) {
			o.Moments, o.Spectrum = moved, s
		} else {
			o.Rejected[o.Fold] = true
		}
		if o.Fold++; o.Fold == len(o.Rejected) {
			o.Phase = surveying
		}
	case settling:
		f.Model.Modes, f.Model.Variances = o.Spectrum.Modes, o.Spectrum.Variances
		return true, nil
	}
	return false, nil
}
