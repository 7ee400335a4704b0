package permuted

import (
	"cmp"
	"context"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/model/internal/core"
)

// A request asks for the order in which one item's tuples come nearest to a target.
type request struct {
	target, tuples bag.Bag
	order          []int32 // the present one; nil at first
	warm           any     // what the solver last returned for this item; nil at first
	lambda         float64
}

// A solver returns which tuple goes in each of the target's rows, and what will
// speed up its next call, of a type registered with gob.
type solver func(ctx context.Context, r request) (order []int32, warm any, err error)

// The soft solvers harden their matrix before they return it. The model so
// only ever sees the items' real tuples, and cannot collapse onto their blur.
var solvers = map[core.Solver]solver{core.Auction: solveByAuction, core.Sinkhorn: solveBySinkhorn, core.SMO: solveBySMO}

// The auction's tolerances, as shares of the points' squared spacing and of their mean
// cost, are loose, since the next round will move the target anyway.
const auctionSlack, auctionShare = 0.1, 0.02

func solveByAuction(ctx context.Context, r request) ([]int32, any, error) {
	auction, ok := r.warm.(*assign.Auction)
	if !ok {
		auction = &assign.Auction{Share: auctionShare}
	}
	order, err := auction.Solve(ctx, r.target.Data, r.tuples.Data, r.tuples.Dim, auctionSlack)
	return order, auction, err
}

// sinkhornTolerance is loose, since hardening moves what mass is misplaced.
const sinkhornTolerance = 0.02

func solveBySinkhorn(ctx context.Context, r request) ([]int32, any, error) {
	sinkhorn, ok := r.warm.(*assign.Sinkhorn)
	if !ok {
		sinkhorn = new(assign.Sinkhorn)
	}
	plan, err := sinkhorn.Solve(ctx, r.target.Data, r.tuples.Data, r.tuples.Dim, assign.SinkhornOptions{Tolerance: sinkhornTolerance})
	if err != nil {
		return nil, nil, err
	}
	order, err := plan.Harden(ctx)
	return order, sinkhorn, err
}

func solveBySMO(ctx context.Context, r request) ([]int32, any, error) {
	order, err := assign.PenalisedSMO(ctx, r.target.Data, r.tuples.Data, r.tuples.Dim, r.order, cmp.Or(r.lambda, assign.DefaultPenalty))
	return order, nil, err
}
