package model

import (
	"context"
	"encoding/gob"

	"github.com/congeal/congeal/assign"
)

// The soft solvers harden their matrix before they return it. The model so
// only ever sees the items' real tuples, and cannot collapse onto their blur.
func init() {
	gob.Register(new(assign.Sinkhorn))
	solvers[Sinkhorn], solvers[SMO] = solveBySinkhorn, solveBySMO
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
	order, err := assign.SMO(ctx, r.target.Data, r.tuples.Data, r.tuples.Dim, r.order)
	return order, nil, err
}
