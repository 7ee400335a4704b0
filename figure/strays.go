package figure

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/internal/kdtree"
)

// WithoutStrays returns the points data[i*dim : (i+1)*dim], in their order, less the few that lie
// alone and far from the rest. It returns data itself if there are none. It is meant for samples
// of a curve or a surface; a set of fewer than 20 points is taken for landmarks, and kept whole.
func WithoutStrays(data []float64, dim int) []float64 {
	const (
		fewest = 20
		// A point's isolation is its distance from its k-th neighbour, where k is this share
		// of the points, within these bounds, so that strays cannot vouch for each other.
		company, leastCompany, mostCompany = 0.03, 2, 12
		// A stray is this many times as isolated as nine points in ten, and by this share of their radius.
		isolated, leastGap = 4, 0.4
		// A polygon's corner is isolated too, by up to this many radii. But the way through
		// it is less than twice the way past it, while a stray makes a spike.
		farthestCorner, detour = 2, 2
	)
	n := len(data) / max(dim, 1)
	if n < fewest {
		return data
	}
	at := func(i int) []float64 { return data[(i+n)%n*dim:][:dim] }
	values := make([]float64, n)
	quantile := func(share float64, of func(i int) float64) float64 {
		for i := range values {
			values[i] = of(i)
		}
		slices.Sort(values)
		return values[int(share*float64(n-1))]
	}
	centre := make([]float64, dim)
	for d := range centre {
		centre[d] = quantile(0.5, func(i int) float64 { return at(i)[d] })
	}
	radius := quantile(0.9, func(i int) float64 { return floats.Distance(at(i), centre, 2) })
	tree, isolation := kdtree.New(data, dim), make([]float64, n)
	near := make([]kdtree.Neighbour, 1+min(max(int(company*float64(n)), leastCompany), mostCompany))
	for i := range isolation {
		isolation[i] = math.Sqrt(tree.KNearest(near, at(i))[len(near)-1].Squared)
	}
	limit := max(isolated*quantile(0.9, func(i int) float64 { return isolation[i] }), leastGap*radius)
	if limit == 0 || slices.Max(isolation) <= limit {
		return data
	}
	kept := make([]float64, 0, len(data))
	for i, gap := range isolation {
		through := floats.Distance(at(i-1), at(i), 2) + floats.Distance(at(i), at(i+1), 2)
		corner := max(gap, isolation[(i+n-1)%n], isolation[(i+1)%n]) < farthestCorner*radius && through < detour*floats.Distance(at(i-1), at(i+1), 2)
		if gap <= limit || corner {
			kept = append(kept, at(i)...)
		}
	}
	return kept
}
