package shapes

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/subspace"
)

// Bounds that keep the cost of [Measure] the same for any number of items.
const (
	qualityPool    = 160 // items, spread through the collection
	qualityProbes  = 24  // of those are held out
	qualitySamples = 16  // random shapes
)

// Quality holds the three usual measures of a shape model, for each of some numbers
// of modes. Distances are means, taken both ways, between a shape that the model
// draws and an item's real surface or curve, in the units of the common frame.
type Quality struct {
	Modes []int
	// Compactness is the share of the variance that the modes explain.
	Compactness []float64
	// Generalisation is the distance of an item from its best drawing by modes learnt without it.
	Generalisation []float64
	// Specificity is the distance of a random shape from the item most like it.
	Specificity []float64
}

// A trial is one drawn shape to be measured against an item, and where its distance goes.
type trial struct {
	shape    bag.Bag
	means    []float64
	at       int
	distance float64
}

// Measure returns the quality of a model, given the items of its fit and what became of each.
func Measure(ctx context.Context, m *core.Model, method core.Method, items item.Collection, fitted func(i int) (core.Fitted, error)) (*Quality, error) {
	indices, pool, err := poolOf(items.Len(), fitted)
	if err != nil {
		return nil, err
	}
	q := new(Quality)
	for k := 1; k <= m.Rank(); k = min(k+1+k/2, max(m.Rank(), k+1)) {
		q.Modes, q.Compactness = append(q.Modes, k), append(q.Compactness, floats.Sum(m.Variances[:k])/m.TotalVariance)
	}
	q.Generalisation, q.Specificity = make([]float64, len(q.Modes)), make([]float64, len(q.Modes))
	trials := make([][]trial, len(pool))
	probes := holdOut(q, pool, trials)
	invent(m, q, pool, trials)
	err = parallel.For(ctx, len(pool), func(p int) error {
		if trials[p] == nil {
			return nil
		}
		it, err := items.Item(indices[p])
		if err != nil {
			return err
		}
		distance, err := method.Gauge(m, it, pool[p])
		for k := 0; k < len(trials[p]) && err == nil; k++ {
			trials[p][k].distance = distance(trials[p][k].shape)
		}
		return err
	})
	for _, t := range slices.Concat(trials...) {
		t.means[t.at] += t.distance
	}
	floats.Scale(1/float64(probes), q.Generalisation)
	floats.Scale(1.0/qualitySamples, q.Specificity)
	return q, err
}

// poolOf returns some of the items that took part in a fit.
func poolOf(total int, fitted func(i int) (core.Fitted, error)) (indices []int, pool []core.Fitted, err error) {
	count := min(total, qualityPool)
	for s := range count {
		i := s * total / count
		f, err := fitted(i)
		if err != nil {
			return nil, nil, err
		}
		if f.Status == item.OK {
			indices, pool = append(indices, i), append(pool, f)
		}
	}
	if len(pool) < 2 {
		return nil, nil, core.TooFew(len(pool))
	}
	return indices, pool, nil
}

// holdOut adds the trials of generalisation, and returns how many items they probe.
// A large pool spares a few items at a time.
func holdOut(q *Quality, pool []core.Fitted, trials [][]trial) int {
	n, probes, together := len(pool), min(len(pool), qualityProbes), 1+len(pool)/30
	gaps := make([]float64, n*n) // squared distances
	parallel.Each(n, func(a int) {
		difference := make([]float64, len(pool[a].Aligned.Data))
		for b := range a {
			copy(difference, pool[a].Aligned.Data)
			simd.AddScaled(difference, -1, pool[b].Aligned.Data)
			gaps[a*n+b] = simd.Dot(difference, difference)
			gaps[b*n+a] = gaps[a*n+b]
		}
	})
	folds := (probes + together - 1) / together
	parallel.Each(folds, func(fold int) {
		var held, kept []int
		for probe := fold; probe < probes; probe += folds {
			held = append(held, probe*n/probes)
		}
		for p := range n {
			if !slices.Contains(held, p) {
				kept = append(kept, p)
			}
		}
		redraw := redrawer(gaps, n, kept)
		for _, p := range held {
			for at, modes := range q.Modes {
				shape := bag.New(pool[p].Aligned.Len(), pool[p].Aligned.Dim)
				for a, weight := range redraw(p, modes) {
					simd.AddScaled(shape.Data, weight, pool[kept[a]].Aligned.Data)
				}
				trials[p] = append(trials[p], trial{shape: shape, means: q.Generalisation, at: at})
			}
		}
	})
	return probes
}

// redrawer finds the principal components of the kept items from the n x n squared
// distances. It returns a function that gives the weights of the kept items whose
// sum is the projection of item p on their first modes.
func redrawer(gaps []float64, n int, kept []int) func(p, modes int) []float64 {
	count, means, grand := len(kept), make([]float64, n), 0.0
	for p := range n {
		for _, b := range kept {
			means[p] += gaps[p*n+b] / float64(count)
		}
	}
	for _, b := range kept {
		grand += means[b] / float64(count)
	}
	product := func(p, b int) float64 { return (means[p] + means[b] - grand - gaps[p*n+b]) / 2 } // about their mean
	values, vectors := subspace.Eigen(count, subspace.Negligible*grand*float64(count), func(a, b int) float64 { return product(kept[a], kept[b]) })
	return func(p, modes int) []float64 {
		weights := slices.Repeat([]float64{1 / float64(count)}, count)
		for k, value := range values[:min(modes, len(values))] {
			vector, score := vectors[k*count:][:count], 0.0
			for a, v := range vector {
				score += v * product(p, kept[a])
			}
			simd.AddScaled(weights, score/value, vector)
		}
		return weights
	}
}

// invent adds the trials of specificity. Each number of modes cuts the same random shapes, which keeps the curve smooth.
func invent(m *core.Model, q *Quality, pool []core.Fitted, trials [][]trial) {
	random := rand.New(rand.NewPCG(m.Seed, 0))
	for range qualitySamples {
		scores := m.Sample(random)
		for at, modes := range q.Modes {
			cut := make([]float64, m.Rank())
			copy(cut, scores[:modes])
			nearest, least := 0, math.Inf(1)
			for p, f := range pool {
				// The squared distance has a part along the modes, and the item's own part off them.
				if gap := math.Pow(floats.Distance(cut, f.Scores, 2), 2) + f.Error*float64(m.Mean.Len()); gap < least {
					nearest, least = p, gap
				}
			}
			trials[nearest] = append(trials[nearest], trial{shape: m.Tuples(cut), means: q.Specificity, at: at})
		}
	}
}

// GaugePoints on each of two shapes measure the distance between them.
const GaugePoints = 128
