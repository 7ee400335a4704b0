package permuted

import (
	"context"
	"math"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/kdtree"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
)

const (
	// projectionRounds bounds the alternation of order and scores for a new item.
	projectionRounds = 30
	// A bag of at least twice coarsePoints is first projected at that size.
	coarsePoints = 512
	// After that the scores hardly move, so a round at full size must gain this share of the error.
	polishedShare = 0.01
)

func (p method) Project(ctx context.Context, m *core.Model, it item.Item) (core.Fitted, error) {
	it, strays := withoutStrays(m, it)
	own, err := p.tuples(m, it, m.Mean.Len())
	if err != nil || own.Len() == 0 {
		return core.Fitted{Status: item.Blank}, err
	}
	f, err := descend(ctx, m, own, firstPose(m, own, searchedTurn(m, own)))
	f.Strays = strays
	return f, err
}

// descend alternates between a bag's order and turn, and its scores. The modes come in gradually, so
// that the fine ones do not fit a wrong order. A large bag leaves that long road to a thinned copy.
func descend(ctx context.Context, m *core.Model, own bag.Bag, pose group.Transform) (core.Fitted, error) {
	f, modes, target := core.Fitted{Status: item.OK, Pose: pose}, 1, m.Mean
	settled := settledShare
	if own.Len() >= 2*coarsePoints {
		coarse, err := descend(ctx, core.Prepared(m, func() *core.Model { return thinned(m) }), own.Resample(coarsePoints), pose)
		if err != nil {
			return core.Fitted{}, err
		}
		f.Pose, modes, target = coarse.Pose, m.Rank(), m.Tuples(plausible(m, unthinned(m, coarse.Scores)))
		settled = polishedShare
	}
	auction, previous := assign.Auction{Share: auctionShare}, 0.0
	var turning lead
	best := core.Fitted{Error: math.Inf(1)}
	for round := 1; ; round, modes = round+1, min(2*modes, m.Rank()+1) {
		ahead := turning.pose(f.Pose)
		posed := inCommonFrame(m, own, ahead)
		order, err := auction.Solve(ctx, target.Data, posed.Data, posed.Dim, auctionSlack)
		if err != nil {
			return core.Fitted{}, err
		}
		f.Aligned, f.Pose = turnTowards(m, target, posed.Select(order), ahead)
		turning = turning.next(ahead, f.Pose)
		if m.Score(&f); !(f.Error >= best.Error) {
			best = f
			best.Points = own.Select(order)
		}
		if round == projectionRounds || modes >= m.Rank() && round > 1 && f.Error >= (1-settled)*previous {
			return best, nil
		}
		target, previous = m.Tuples(plausible(m, f.Scores[:min(modes, m.Rank())])), f.Error
	}
}

// thinned returns the model on coarsePoints of its rows, spread evenly over its mean. Its modes
// are scaled back to about unit length, and are about orthogonal.
func thinned(m *core.Model) *core.Model {
	spread := m.Mean.Resample(coarsePoints)
	tree, rows := kdtree.New(m.Mean.Data, m.Mean.Dim), make([]int32, coarsePoints)
	for j := range rows {
		rows[j] = int32(tree.Nearest(spread.At(j)).Index)
	}
	thin := &core.Model{Pose: m.Pose, Spatial: m.Spatial, Arrays: m.Arrays, Mean: m.Mean.Select(rows)}
	share := coarsePoints / float64(m.Mean.Len())
	for k, variance := range m.Variances {
		thin.Modes = append(thin.Modes, bag.Bag{Dim: m.Mean.Dim, Data: m.Mode(k)}.Select(rows).Data...)
		thin.Variances = append(thin.Variances, share*variance)
	}
	simd.Scale(thin.Modes, 1/math.Sqrt(share))
	return thin
}

// unthinned turns in place the scores under [thinned] into the model's own.
func unthinned(m *core.Model, scores []float64) []float64 {
	simd.Scale(scores, math.Sqrt(float64(m.Mean.Len())/coarsePoints))
	return scores
}

// plausible returns the scores cut to 3 deviations, past which the modes would chase any odd item.
func plausible(m *core.Model, scores []float64) []float64 {
	cut := make([]float64, len(scores))
	for k, score := range scores {
		cut[k] = min(max(score, -3*m.Deviation(k)), 3*m.Deviation(k))
	}
	return cut
}
