package classify

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/rounds"
)

// An affinity is the symmetric matrix D^-½ W D^-½ of a graph with weights W and degrees D, by rows.
// Its eigenvalues lie in [-1, 1], and one is near 1 for each group of nodes that keeps to itself.
type affinity [][]step

// newAffinity gives full weight to each node's links up to the rank-th, from 0. With only
// the nearest, a few near copies would cut themselves off, and pass for a group.
func newAffinity(links [][]link, rank int) affinity {
	const oneWay = 0.4
	usual, degrees := make([]float32, len(links)), make([]float32, len(links))
	for i := range links {
		usual[i] = links[i][min(rank, len(links[i])-1)].cost
	}
	a := affinity(weigh(links, usual, oneWay))
	for i := range a {
		for _, s := range a[i] {
			degrees[i] += s.weight
		}
	}
	for i := range a {
		for k, s := range a[i] {
			a[i][k].weight /= float32(math.Sqrt(float64(degrees[i] * degrees[s.to])))
		}
	}
	return a
}

// apply sets dst to scale (A - shift I) x - keep dst, for blocks of vectors with a row for each node.
func (a affinity) apply(dst, x []float64, scale, shift, keep float64) {
	const chunk = 1024
	width := len(x) / len(a)
	parallel.Each(rounds.ChunkCount(len(a), chunk), func(c int) {
		for i := c * chunk; i < min((c+1)*chunk, len(a)); i++ {
			row := dst[i*width:][:width]
			simd.Scale(row, -keep)
			simd.AddScaled(row, -scale*shift, x[i*width:])
			for _, s := range a[i] {
				simd.AddScaled(row, scale*float64(s.weight), x[int(s.to)*width:])
			}
		}
	})
}

// leading returns the count greatest eigenvalues, falling, and their vectors as the columns of a matrix with a row for each node.
// It is subspace iteration with Chebyshev filters (Zhou, Saad, Tiago and Chelikowsky, 2006), so its time is linear in the links.
func (a affinity) leading(ctx context.Context, count int, seed uint64, progress rounds.Progress) ([]float64, *mat.Dense, error) {
	const (
		spare      = 6    // vectors beyond those wanted, which speed the last of them
		mostPasses = 40   // with a filter each
		growth     = 1e4  // of the leading vector in one pass; the Gram matrix must hold its square
		mostDegree = 40   // of a filter
		settled    = 0.02 // the change in one pass of an eigenvalue, as a share of its distance from 1
	)
	n, width := len(a), min(len(a), rounds.ChunkCount(count+spare, 8)*8)
	x, y, random := make([]float64, n*width), make([]float64, n*width), rand.New(rand.NewPCG(seed, 1))
	for i := range x {
		x[i] = random.NormFloat64()
	}
	values, cut := make([]float64, width), 0.0
	for pass := range mostPasses {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		// The filter stays within ±1 on [-1, cut], and rises steeply beyond.
		half, middle := (cut+1)/2, (cut-1)/2
		degree := min(int(math.Acosh(growth)/math.Acosh((1-middle)/half)), mostDegree)
		for k := 0; k < degree && width < n; k++ {
			a.apply(y, x, float64(min(k+1, 2))/half, middle, float64(min(k, 1)))
			x, y = y, x
		}
		a.apply(y, x, 1, 0, 0)
		before := values
		turn, found, ok := ritz(x, y, n, width)
		if !ok {
			return nil, nil, errors.New("the graph of neighbours could not be analysed")
		}
		clear(y)
		simd.MulAdd(y, x, turn, n, width, width)
		x, y, values, cut = y, x, found, min(max(found[width-1], -0.5), 0.9999)
		progress.Report("finding groups", pass+1, mostPasses)
		if last := count - 1; width == n || pass > 0 && values[last]-before[last] < settled*(1-values[last])+1e-6 {
			break
		}
	}
	progress.Report("finding groups", mostPasses, mostPasses)
	return values[:count], mat.NewDense(n, width, x).Slice(0, n, 0, count).(*mat.Dense), nil
}

// ritz returns the matrix that turns the columns of x into the best orthonormal eigenvectors in their span, and the eigenvalues, falling. ax is A x.
func ritz(x, ax []float64, n, width int) (turn, values []float64, ok bool) {
	gram, product := make([]float64, width*width), make([]float64, width*width)
	simd.MulAddTransposed(gram, x, x, width, n, width)
	simd.MulAddTransposed(product, x, ax, width, n, width)
	var eigen mat.EigenSym
	var whiten, inner, vectors, both mat.Dense
	if !eigen.Factorize(mat.NewSymDense(width, gram), true) {
		return nil, nil, false
	}
	eigen.VectorsTo(&whiten)
	sizes := eigen.Values(nil)
	whiten.Apply(func(_, j int, v float64) float64 { return v / math.Sqrt(max(sizes[j], 1e-14*sizes[width-1])) }, &whiten)
	inner.Product(whiten.T(), mat.NewDense(width, width, product), &whiten)
	if !eigen.Factorize(mat.NewSymDense(width, inner.RawMatrix().Data), true) {
		return nil, nil, false
	}
	eigen.VectorsTo(&vectors)
	both.Mul(&whiten, &vectors)
	turn, values = both.RawMatrix().Data, eigen.Values(nil)
	for row := range slices.Chunk(turn, width) {
		slices.Reverse(row)
	}
	slices.Reverse(values)
	return turn, values, true
}

// leak is the share of a random walk that leaves the k-th clearest group, from 1, at each step: 1 less the k-th eigenvalue.
func leak(values []float64, k int) float64 {
	const slowest = 0.003 // a slower leak is no clearer a sign of a group than none at all
	return 1 - values[min(k, len(values))-1] + slowest
}

// clearestCount returns the number of groups, from 2, before the widest gap between leaks. The plain gap favours
// many groups, and the gap as a share of the leak favours a few broad ones, so it is measured in between.
func clearestCount(values []float64) int {
	const power = 0.7
	best, widest := 2, 0.0
	for k := 2; k < len(values); k++ {
		if gap := (leak(values, k+1) - leak(values, k)) / math.Pow(leak(values, k+1), power); gap > widest {
			best, widest = k, gap
		}
	}
	return best
}

// partition is the clustering of Ng, Jordan and Weiss (2002): k-means on the rows of the first
// eigenvectors, at unit length. It starts from the rows that a pivoted QR factorisation picks
// (Damle, Minden and Ying, 2019), so it needs no restarts.
func partition(vectors *mat.Dense, groups int) []int {
	const mostSweeps = 30
	n, _ := vectors.Dims()
	rows := mat.DenseCopyOf(vectors.Slice(0, n, 0, groups))
	rest, centres := mat.DenseCopyOf(rows), mat.NewDense(groups, groups, nil)
	lengths, toUnit := make([]float64, n), func(v []float64) { floats.Scale(1/(floats.Norm(v, 2)+1e-300), v) }
	for i := range n {
		toUnit(rows.RawRowView(i))
		lengths[i] = simd.Dot(rest.RawRowView(i), rest.RawRowView(i))
	}
	for g := range groups {
		pivot := floats.MaxIdx(lengths)
		centres.SetRow(g, rows.RawRowView(pivot))
		axis := slices.Clone(rest.RawRowView(pivot))
		toUnit(axis)
		for i := range n {
			row := rest.RawRowView(i)
			simd.AddScaled(row, -simd.Dot(row, axis), axis)
			lengths[i] = simd.Dot(row, row)
		}
	}
	labels, likeness := make([]int, n), rest.RawMatrix().Data
	for sweep, moved := 0, true; moved && sweep < mostSweeps; sweep++ {
		clear(likeness)
		simd.MulAdd(likeness, rows.RawMatrix().Data, mat.DenseCopyOf(centres.T()).RawMatrix().Data, n, groups, groups)
		centres.Scale(1e-9, centres) // so that a group with no rows keeps its place
		moved = false
		for i, before := range labels {
			labels[i] = floats.MaxIdx(rest.RawRowView(i))
			moved = moved || labels[i] != before
			floats.Add(centres.RawRowView(labels[i]), rows.RawRowView(i))
		}
		for g := range groups {
			toUnit(centres.RawRowView(g))
		}
	}
	return labels
}
