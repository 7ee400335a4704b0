package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
)

// permuted is the method of the kinds whose bags are only posed and reordered.
type permuted struct{ bagger }

// chunkTuples bounds a chunk, which a worker holds whole.
const chunkTuples = 1 << 18

func (p permuted) plan(f *fit, sample []item.Item) ([]stage, error) {
	if len(f.Options.Landmarks) > 0 {
		return nil, fmt.Errorf("landmarks pin shapes and photographs, not bags of %s", f.Model.Kind)
	}
	f.Model.Arrays = map[string][]float64{}
	n, dim, err := p.describe(&f.Model, sample, f.Options)
	if err != nil {
		return nil, err
	}
	if f.Options.Solver == SMO && !f.Options.Exact {
		n = min(n, assign.MaxSMO/2)
	}
	n = cmp.Or(f.Options.Points, n)
	f.Model.Mean, f.Chunk = bag.New(n, dim), max(min(f.Count/32, chunkTuples/n), 1)
	stages := []stage{new(gathering)}
	if f.Model.searchesPose() {
		stages = append(stages, new(poseSearch))
	}
	stages = append(stages, new(framing), new(ordering))
	if f.Options.Solver == SMO {
		stages = append(stages, new(locking))
	}
	return append(stages, new(components), new(scoring)), nil
}

// searchesPose reports whether items may come in any orientation. Images are
// taken to be about upright, since a 6 is not a 9.
func (m *Model) searchesPose() bool { return m.turns() && (m.Kind == Points || m.Mirror) }

// projectionRounds bounds the alternation of order and scores for a new item.
const projectionRounds = 30

func (p permuted) project(ctx context.Context, m *Model, it item.Item) (Fitted, error) {
	own, err := p.tuples(m, it, m.Mean.Len())
	if err != nil || own.Len() == 0 {
		return Fitted{Status: item.Blank}, err
	}
	f := Fitted{Status: item.OK, Pose: m.firstPose(own, m.searchedTurn(own))}
	var auction assign.Auction
	var order []int32
	// The modes come in gradually, so that the fine ones do not fit a wrong order.
	target, previous := m.Mean, 0.0
	for round := range projectionRounds {
		posed := m.posed(own, f.Pose)
		if order, err = auction.Solve(ctx, target.Data, posed.Data, posed.Dim, auctionSlack); err != nil {
			return Fitted{}, err
		}
		f.Aligned, f.Pose = m.turnTowards(target, posed.Select(order), f.Pose)
		m.score(&f)
		modes := min(1<<round, m.Rank())
		if modes == m.Rank() && round > 0 && f.Error > (1-settledShare)*previous {
			break
		}
		target, previous = m.Tuples(m.plausible(f.Scores[:modes])), f.Error
	}
	f.Points = own.Select(order)
	return f, nil
}

// plausible returns the scores cut to 3 deviations, past which the modes would chase any odd item.
func (m *Model) plausible(scores []float64) []float64 {
	cut := make([]float64, len(scores))
	for k, score := range scores {
		cut[k] = min(max(score, -3*m.Deviation(k)), 3*m.Deviation(k))
	}
	return cut
}

func (p permuted) check(m *Model) error {
	weight, drawn := m.Arrays[intensityWeight], m.Kind != Points
	switch {
	case len(m.Arrays[frameArray]) != 12 || m.frame().Det() == 0:
		return errors.New("the common frame is missing")
	case drawn && (m.Canvas.W == 0 || m.Spatial != 2), m.Kind == Ink && m.Mean.Dim != 2:
		return errors.New("the canvas is missing")
	case m.Kind == Pixels && (m.Mean.Dim != 3 || len(weight) != 1 || weight[0] <= 0):
		return errors.New("the weight of intensity is missing")
	}
	return nil
}

// squaredGap returns the squared distance between two flattened bags.
func squaredGap(a, b bag.Bag) float64 {
	gap := a.Clone().Data
	simd.AddScaled(gap, -1, b.Data)
	return simd.Dot(gap, gap)
}
