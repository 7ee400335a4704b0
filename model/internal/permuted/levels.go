package permuted

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/kdtree"
	"github.com/congeal/congeal/model/internal/core"
)

// thinning is the most by which a first pass thins the bags.
const thinning = 8

// orderings returns the stages that order bags of n tuples. An assignment costs more for each tuple the more
// there are, so large bags go through the whole schedule thinned, and need only its last steps at full size.
func orderings(f *core.Fit, n int) []core.Stage {
	// A thinned bag might lose what a landmark points at.
	if n < 2*coarsePoints || len(f.Options.Landmarks) > 0 {
		return []core.Stage{&ordering{Points: n, Schedule: schedule{Share: 1}}}
	}
	few := max(coarsePoints, n/thinning)
	return []core.Stage{
		&ordering{Points: few, Schedule: schedule{Share: float64(few) / float64(n)}},
		&ordering{Points: n, Schedule: schedule{Share: 1, Refining: true}},
	}
}

// cloud returns n random tuples. An assignment is blind to its target's place and size, so they need neither.
func cloud(m *core.Model, n int) bag.Bag {
	tuples, random := bag.New(n, m.Mean.Dim), rand.New(rand.NewPCG(m.Seed, 0))
	for i := range tuples.Data {
		tuples.Data[i] = random.Float64() + random.Float64()
	}
	return tuples
}

// scatter returns n random offsets, each within about the reach of its row of the mean, taking the rows in turn.
func scatter(m *core.Model, n int) bag.Bag {
	mean, random := m.Mean, rand.New(rand.NewPCG(m.Seed, 1))
	tree, offsets, near := kdtree.New(mean.Data, mean.Dim), bag.New(n, mean.Dim), make([]kdtree.Neighbour, 3)
	for row := range mean.Len() {
		reach := math.Sqrt(tree.KNearest(near, mean.At(row))[len(near)-1].Squared)
		for j := row; j < n; j += mean.Len() {
			for d := range mean.Dim {
				offsets.At(j)[d] = reach * (random.Float64() - 0.5)
			}
		}
	}
	return offsets
}

// thickened repeats the rows of a thinned bag in turn, each time moved by the next offset.
func thickened(thin, offsets bag.Bag) bag.Bag {
	thick := offsets.Clone()
	for j := range thick.Len() {
		floats.Add(thick.At(j), thin.At(j%thin.Len()))
	}
	return thick
}
