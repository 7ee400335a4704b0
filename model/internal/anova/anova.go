// Package anova tests by permutation whether groups of shapes differ: Goodall's F (1991), with the
// residuals of the model without groups permuted (Freedman and Lane, 1983), as in a Procrustes ANOVA.
package anova

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
)

// A Design says how the items are grouped.
type Design struct {
	Groups       []int     // of each item, counting from 0
	Covariate    []float64 // of each item, to be taken out first; or nil
	Permutations int
	Seed         uint64
}

// A Test is how far groups differ. Its numbers are NaN if the design cannot tell.
type Test struct {
	F        float64 // the variance between groups over that within them
	RSquared float64 // the groups' share of the variance that the covariate leaves
	P        float64 // the share of the permutations, the real one included, with so large an F
	// PointShares is RSquared at each point. PointP is the share of the permutations in which any
	// point has so large a one, and so allows for their number (Westfall and Young, 1993).
	PointShares, PointP []float64
}

// orthonormal adds to the rows what they leave of v, at length 1, unless that is nothing.
func orthonormal(rows [][]float64, v []float64) [][]float64 {
	v = slices.Clone(v)
	before := simd.Dot(v, v)
	for _, row := range rows {
		simd.AddScaled(v, -simd.Dot(row, v), row)
	}
	if left := simd.Dot(v, v); left > 1e-18*before {
		simd.Scale(v, 1/math.Sqrt(left))
		return append(rows, v)
	}
	return rows
}

// basis returns orthonormal rows that span the design. The first few span it without the groups.
func (d Design) basis() (rows [][]float64, reduced int) {
	n := len(d.Groups)
	if rows = orthonormal(nil, slices.Repeat([]float64{1}, n)); d.Covariate != nil {
		rows = orthonormal(rows, d.Covariate)
	}
	reduced = len(rows)
	for g := range slices.Max(d.Groups) {
		member := make([]float64, n)
		for i, own := range d.Groups {
			if own == g {
				member[i] = 1
			}
		}
		rows = orthonormal(rows, member)
	}
	return rows, reduced
}

// Run tests the data, a row for each item, of points with dim coordinates. It spoils the data.
func (d Design) Run(ctx context.Context, data []float64, dim int) (Test, error) {
	n, width := len(d.Groups), len(data)/len(d.Groups)
	rows, reduced := d.basis()
	whole := simd.Dot(data, data)
	for _, row := range rows[:reduced] {
		fitted := make([]float64, width)
		simd.MulAdd(fitted, row, data, 1, n, width)
		for i, v := range row {
			simd.AddScaled(data[i*width:][:width], -v, fitted)
		}
	}
	totals, total := make([]float64, width/dim), simd.Dot(data, data)
	for row := range slices.Chunk(data, width) {
		addSquares(totals, row)
	}
	nan := slices.Repeat([]float64{math.NaN()}, len(totals))
	if len(rows) == reduced || len(rows) >= n || total <= 1e-20*whole {
		return Test{nan[0], nan[0], nan[0], nan, nan}, nil
	}

	// Permuting the design is the same as permuting the data, and cheaper. The first permutation is the real one.
	const batch = 8
	t, count, used := Test{PointP: make([]float64, len(totals))}, d.Permutations+1, len(rows)-1 // the constant row explains nothing more
	ratios, peaks := make([]float64, count), make([]float64, count)
	err := parallel.For(ctx, (count+batch-1)/batch, func(b int) error {
		size := min(batch, count-b*batch)
		fitted := make([]float64, size*used*width)
		simd.MulAdd(fitted, d.permuted(rows[1:], b*batch, size), data, size*used, n, width)
		for k := range size {
			own, shares := fitted[k*used*width:][:used*width], make([]float64, len(totals))
			grouped := own[(reduced-1)*width:]
			for row := range slices.Chunk(grouped, width) {
				addSquares(shares, row)
			}
			for j := range shares {
				shares[j] /= totals[j] + 1e-12*total
			}
			at, between := b*batch+k, simd.Dot(grouped, grouped)
			ratios[at], peaks[at] = between/max(total-simd.Dot(own, own), 1e-15*total), slices.Max(shares)
			if at == 0 {
				t.RSquared, t.PointShares = between/total, shares
			}
		}
		return nil
	})
	if err != nil {
		return Test{}, err
	}
	t.F, t.P = ratios[0]*float64(n-len(rows))/float64(len(rows)-reduced), shareFrom(ratios, ratios[0])
	for j, share := range t.PointShares {
		t.PointP[j] = shareFrom(peaks, share)
	}
	return t, nil
}

// permuted returns the rows under each of count permutations, from the given one on.
func (d Design) permuted(rows [][]float64, first, count int) (all []float64) {
	for at := first; at < first+count; at++ {
		order := rand.New(rand.NewPCG(d.Seed, uint64(at))).Perm(len(d.Groups))
		if at == 0 {
			slices.Sort(order)
		}
		for _, row := range rows {
			for _, i := range order {
				all = append(all, row[i])
			}
		}
	}
	return all
}

// addSquares adds the squared length of each point of a row.
func addSquares(sums, row []float64) {
	dim := len(row) / len(sums)
	for j := range sums {
		for _, v := range row[j*dim:][:dim] {
			sums[j] += v * v
		}
	}
}

// shareFrom returns the share of the values that reach the bound. Ties count, though rounding may have parted them.
func shareFrom(values []float64, bound float64) float64 {
	count := 0
	for _, v := range values {
		if v >= bound*(1-1e-9) {
			count++
		}
	}
	return float64(count) / float64(len(values))
}
