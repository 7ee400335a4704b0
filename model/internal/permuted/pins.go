package permuted

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// A known landmark pins the tuple nearest to it to one row, the same on every item that has it.
// The tuples around it follow, since the rest of the bag is matched after a warp that takes each
// pinned tuple to its row's target. Items without landmarks follow through the mean and the modes.

// checkMarks refuses known landmarks that cannot belong to item i.
func checkMarks(f *core.Fit, i int, it item.Item, tuples bag.Bag) error {
	marks, known := f.Options.Landmarks[i]
	if !known {
		return nil
	}
	if marks.Len() >= tuples.Len() {
		return fmt.Errorf("%d landmarks need more than %d points", marks.Len(), tuples.Len())
	}
	return core.CheckLandmarks(marks.Select(core.PlacedRows(marks)), it, tuples.Columns(f.Model.Spatial))
}

// nearestRows gives each mark its own row of the tuples, or -1 if it is not placed.
func nearestRows(ctx context.Context, marks, tuples bag.Bag) ([]int32, error) {
	placed := core.PlacedRows(marks)
	if placed == nil {
		return nil, nil
	}
	rows := slices.Repeat([]int32{-1}, marks.Len())
	matching, err := assign.Match(ctx, marks.Select(placed).Data, tuples.Columns(marks.Dim).Data, marks.Dim)
	for _, pair := range matching.Pairs {
		rows[placed[pair.A]] = int32(pair.B)
	}
	return rows, err
}

// pinsSum names the sum of each landmark's pinned tuples, each followed by their count.
const pinsSum = "pins"

func addPins(sum *rounds.Sum, pins []int32, posed bag.Bag) {
	for l, pin := range pins {
		if total := sum.Vector(pinsSum, len(pins)*(posed.Dim+1))[l*(posed.Dim+1):]; pin >= 0 {
			floats.Add(total[:posed.Dim], posed.At(int(pin)))
			total[posed.Dim]++
		}
	}
}

// meanPins returns each landmark's mean tuple; NaN if no item has it.
func meanPins(total *rounds.Sum, dim int) bag.Bag {
	means := bag.Bag{Dim: dim}
	for sums := range slices.Chunk(total.Vectors[pinsSum], dim+1) {
		for _, v := range sums[:dim] {
			means.Data = append(means.Data, v/sums[dim])
		}
	}
	return means
}

// pairs returns the rows that an item's landmarks pin, and the tuples that go in them.
func (o *ordering) pairs(pins []int32) (rows, tuples []int32) {
	for l, pin := range pins {
		if pin >= 0 {
			rows, tuples = append(rows, o.Rows[l]), append(tuples, pin)
		}
	}
	return rows, tuples
}

// pin puts the pinned tuples in their rows, whatever that costs. Sweeps then keep them there.
func (o *ordering) pin(ctx context.Context, f *core.Fit, c core.Chunk) error {
	for _, m := range c.Active {
		state := m.Work.(*orderState)
		if state.Pins == nil {
			continue
		}
		posed := inCommonFrame(f.Model, m.Points, m.Pose)
		order, _, err := o.solve(ctx, f, state.Pins, request{target: f.Model.Mean, tuples: posed, lambda: f.Options.Lambda})
		if err != nil {
			return err
		}
		state.Order = order
		m.Aligned, m.Pose = turnTowards(f.Model, f.Model.Mean, posed.Select(order), m.Pose)
	}
	return nil
}

// solve runs the fit's solver on the rows and tuples that are not pinned.
func (o *ordering) solve(ctx context.Context, f *core.Fit, pins []int32, r request) ([]int32, any, error) {
	if pins == nil {
		return solvers[f.Options.Solver](ctx, r)
	}
	n := r.tuples.Len()
	rows, tuples := o.pairs(pins)
	freeRows, freeTuples := others(rows, n), others(tuples, n)
	warped := warp(r.tuples.Select(freeTuples), r.tuples.Select(tuples), r.target.Select(rows), f.Model.Spatial)
	free, warm, err := solvers[f.Options.Solver](ctx, request{r.target.Select(freeRows), warped, nil, r.warm, r.lambda})
	order := make([]int32, n)
	for k, row := range rows {
		order[row] = tuples[k]
	}
	for k, tuple := range free {
		order[freeRows[k]] = freeTuples[tuple]
	}
	return order, warm, err
}

// others returns the indices below n that are not taken.
func others(taken []int32, n int) (free []int32) {
	for i := range int32(n) {
		if !slices.Contains(taken, i) {
			free = append(free, i)
		}
	}
	return free
}

// warp moves tuples in place by the Gaussian process regression of the moves from some places to others:
// k(y)' (K + σ²I)⁻¹ (to - from), with a kernel as wide as the bag's radius.
func warp(tuples, from, to bag.Bag, spatial int) bag.Bag {
	const noise = 0.01 // σ², which keeps near landmarks that disagree from flinging their neighbours
	width, count := tuples.Radius(spatial)+1e-100, from.Len()
	kernel := func(p, q []float64) float64 {
		return math.Exp(-math.Pow(floats.Distance(p[:spatial], q[:spatial], 2)/width, 2) / 2)
	}
	gram, moves := mat.NewDense(count, count, nil), mat.NewDense(count, spatial, nil)
	for l := range count {
		for k := range count {
			gram.Set(l, k, kernel(from.At(l), from.At(k)))
		}
		gram.Set(l, l, 1+noise)
		floats.SubTo(moves.RawRowView(l), to.At(l)[:spatial], from.At(l)[:spatial])
	}
	var weights mat.Dense
	_ = weights.Solve(gram, moves) // no eigenvalue is below noise
	at := make([]float64, spatial)
	for j := range tuples.Len() {
		copy(at, tuples.At(j))
		for l := range count {
			floats.AddScaled(tuples.At(j)[:spatial], kernel(at, from.At(l)), weights.RawRowView(l))
		}
	}
	return tuples
}
