package distance

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/assign"
	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/parallel"
)

const (
	// plainRidge, a share of the usual bag's squared radius, gives flat bags a density.
	plainRidge = 1e-6
	// The feature space of Kernelised, in which every tuple has unit length.
	widthShare  = 0.5
	components  = 10
	liftedRidge = 0.1
)

// A pairing measures two items by their indices.
type pairing func(i, j int) (float64, error)

// between returns the measure between bags. Those of a poser are turned onto each other first.
func (r *Result) between(ctx context.Context, bags []bag.Bag, p *poser, o Options) (pairing, error) {
	var radii []float64
	for _, b := range bags {
		if b.Len() > 0 {
			radii = append(radii, b.Radius(b.Dim))
		}
	}
	slices.Sort(radii)
	radius := cmp.Or(radii[len(radii)/2], radii[len(radii)-1], 1)
	switch r.Measure {
	case Subspace:
		return func(i, j int) (float64, error) {
			return floats.Distance(bags[i].Data, bags[j].Data, 2) / math.Sqrt(float64(r.Points)), nil
		}, nil
	case Bhattacharyya:
		return affinities(ctx, bags, o, func(b bag.Bag) bag.Gaussian { return b.Gaussian(plainRidge * radius * radius) })
	case Kernelised:
		r.Width = cmp.Or(o.Width, widthShare*radius)
		return affinities(ctx, bags, o, bag.FeatureSpace{Kernel: bag.RadialKernel(r.Width), Components: components, Ridge: liftedRidge}.Fit)
	}
	return func(i, j int) (float64, error) {
		if i == j {
			return 0, nil
		}
		from := bags[i]
		if p != nil {
			var err error
			if from, err = p.turned(ctx, i, j); err != nil {
				return 0, err
			}
		}
		cost, err := assign.Transport(ctx, from.Data, bags[j].Data, bags[i].Dim)
		return math.Sqrt(cost), err
	}, nil
}

func affinities[G interface{ Affinity(G) float64 }](ctx context.Context, bags []bag.Bag, o Options, fit func(bag.Bag) G) (pairing, error) {
	fitted := make([]G, len(bags))
	err := parallel.For(ctx, len(bags), func(i int) error {
		if bags[i].Len() > 0 {
			fitted[i] = fit(bags[i])
		}
		return nil
	})
	return func(i, j int) (float64, error) {
		affinity := 1.0
		if i != j {
			affinity = fitted[i].Affinity(fitted[j])
		}
		if o.Affinity {
			return affinity, nil
		}
		return math.Sqrt(2 - 2*affinity), nil
	}, err
}
