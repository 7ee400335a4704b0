package assign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
)

// Sinkhorn matches two sets softly. Among plans P that give each of the n points of a
// the mass 1/n, and each of the m points of b 1/m, it minimises
//
//	Σ P_ij |a_i - b_j|² + ε Σ P_ij log P_ij
//
// by scaling rows and columns in turn, with ε lowered in stages (Kosowsky and Yuille's
// "invisible hand", 1994). Choose it when the sets differ in size or the weights
// themselves are wanted; for a permutation [Auction] is faster.
//
// The plan is held as n + m potentials, from which the next call on sets of the same
// sizes starts. The zero value starts cold.
type Sinkhorn struct {
	Potentials [2][]float64 // of a and of b, each brought to the origin and to unit spread
}

// SinkhornOptions say how soft and how exact a plan is. The zero value gives one that is ready to harden.
type SinkhornOptions struct {
	// Epsilon is ε, a squared distance: by default about a quarter of the points' squared spacing.
	// Single precision keeps it above a 100,000th of the product of the sets' radii.
	Epsilon float64
	// Tolerance is the most mass that may be misplaced, in rows or in columns. Default 0.01.
	Tolerance float64
	// Iterations is the most that one stage may take. Default 1000.
	Iterations int
}

// Validate reports options that no plan can follow.
func (o SinkhornOptions) Validate() error {
	if !(o.Epsilon >= 0 && o.Epsilon <= math.MaxFloat64 && o.Tolerance >= 0 && o.Iterations >= 0) {
		return fmt.Errorf("the options %+v must be finite and not negative", o)
	}
	return nil
}

const (
	sharpEpsilon   = 0.5  // of the grain
	leastEpsilon   = 1e-5 // of the spread
	cooling        = 3    // the ratio of one stage's ε to the next's
	stageTolerance = 0.01
	// warmError is the misplaced mass above which a warm start goes back a stage.
	warmError = 0.3
)

// Solve returns the plan between a and b. If the iterations run out, the plan's Error is above the tolerance.
func (s *Sinkhorn) Solve(ctx context.Context, a, b []float64, dim int, o SinkhornOptions) (*Plan, error) {
	if err := cmp.Or(o.Validate(), checkPoints(a, b, dim)); err != nil {
		return nil, err
	}
	p := &Plan{sides: [2]*side{newSide(a, dim), newSide(b, dim)}}
	unit := p.sides[0].scale * p.sides[1].scale
	grain := grainOf(p.sides[1].points, dim)
	last := max(cmp.Or(o.Epsilon*unit, sharpEpsilon*grain), leastEpsilon)
	tolerance, iterations := cmp.Or(o.Tolerance, stageTolerance), cmp.Or(o.Iterations, 1000)

	epsilon := max(last, 1)
	if p.sides[0].load(s.Potentials[0]) && p.sides[1].load(s.Potentials[1]) {
		epsilon = p.rewarm(last)
	}
	for ; epsilon > last; epsilon = max(epsilon/cooling, last) {
		if err := p.scale(ctx, epsilon, max(tolerance, stageTolerance), iterations); err != nil {
			return nil, err
		}
	}
	if err := p.scale(ctx, last, tolerance, iterations); err != nil {
		return nil, err
	}
	p.Epsilon = last / unit
	s.Potentials = [2][]float64{p.sides[0].store(), p.sides[1].store()}
	return p, nil
}

// A Plan is a soft matching.
type Plan struct {
	Epsilon    float64 // the ε that it was solved at
	Error      float64 // the summed departure of its rows' and columns' masses, whichever is greater
	Iterations int     // of rows and columns, over all stages

	sides     [2]*side
	sharpness float64 // log2(e) / ε between the sides
}

func (p *Plan) setEpsilon(epsilon float64) {
	p.sharpness = math.Log2E / epsilon
	p.sides[0].sharpen(p.sharpness)
	p.sides[1].sharpen(p.sharpness)
}

// iterate scales the rows and then the columns, and sets Error to what it found.
func (p *Plan) iterate(relaxation float64) {
	rows := p.sides[0].balance(p.sides[1], p.sharpness, relaxation)
	p.Error = max(rows, p.sides[1].balance(p.sides[0], p.sharpness, relaxation))
	p.Iterations++
}

// rewarm returns the lowest stage, from last up, at which the old potentials nearly hold.
func (p *Plan) rewarm(last float64) float64 {
	for epsilon := last; ; epsilon *= cooling {
		p.setEpsilon(epsilon)
		p.iterate(1)
		if p.iterate(1); p.Error < warmError || epsilon > 1 {
			return epsilon
		}
	}
}

// scale iterates at one ε. As in Young's over-relaxation, it steps further the slower plain steps
// would converge, which at small ε takes about the square root of their number.
func (p *Plan) scale(ctx context.Context, epsilon, tolerance float64, iterations int) error {
	p.setEpsilon(epsilon)
	relaxation := 1.0
	for done := 0; done < iterations && ctx.Err() == nil; done++ {
		p.iterate(relaxation)
		if p.Error <= tolerance && relaxation == 1 {
			break
		}
		// Only a plain step leaves the plan at least as good as it found it.
		if relaxation = 1; p.Error > tolerance && done+2 < iterations {
			relaxation = min(2/(1+4/float64(done+4)), maxRelaxation)
		}
	}
	return ctx.Err()
}

const maxRelaxation = 1.9

// surprise returns -log2 of the share of row i's mass that lies in column j, both in the sides' order.
func (p *Plan) surprise(i, j int) float64 {
	a, b := p.sides[0], p.sides[1]
	return p.sharpness*(squaredDistance(a.at(i), b.at(j))-a.potentials[i]-b.potentials[j]) + b.logCount
}

// Row returns the mass that point i of a sends to each point of b.
func (p *Plan) Row(i int) []float64 {
	a, b := p.sides[0], p.sides[1]
	row := make([]float64, len(b.order))
	for j, own := range b.order {
		row[own] = math.Exp2(-p.surprise(int(a.place[i]), j) - a.logCount)
	}
	return row
}

// Harden gives each point of a its own point of b, which must have at least as many,
// choosing pairs to which the plan gives much mass.
func (p *Plan) Harden(ctx context.Context) ([]int32, error) {
	a, b := p.sides[0], p.sides[1]
	if len(a.order) > len(b.order) {
		return nil, errors.New("the first set is larger than the second")
	}
	columns, err := harden(ctx, len(a.order), len(b.order), func(i int, row []float64) {
		for j := range row {
			row[j] = p.surprise(i, j)
		}
	})
	partners := make([]int32, len(columns))
	for i, j := range columns {
		partners[a.order[i]] = b.order[j]
	}
	return partners, err
}
