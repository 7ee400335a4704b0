package model

import (
	"context"
	"encoding/gob"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
)

func init() { gob.Register(new(assign.Auction)) }

// A request asks for the order in which one item's tuples come nearest to a target.
type request struct {
	item           int
	target, tuples bag.Bag
	order          []int32 // the present one; nil at first
	warm           any     // what the solver last returned for this item; nil at first
}

// A solver returns which tuple goes in each of the target's rows, and what will
// speed up its next call, of a type registered with gob.
type solver func(ctx context.Context, r request) (order []int32, warm any, err error)

// solvers is filled by each solver's file.
var solvers = map[Solver]solver{Auction: solveByAuction}

// auctionSlack is loose, since the next round will move the target anyway.
const auctionSlack = 0.1

func solveByAuction(ctx context.Context, r request) ([]int32, any, error) {
	auction, ok := r.warm.(*assign.Auction)
	if !ok {
		auction = new(assign.Auction)
	}
	order, err := auction.Solve(ctx, r.target.Data, r.tuples.Data, r.tuples.Dim, auctionSlack)
	return order, auction, err
}
