package raster

import (
	"math"
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// splinePole is that of the filter that turns samples into the coefficients of [Spline]: (1 - p)² / ((1 - p z)(1 - p/z)).
var splinePole = float32((math.Sqrt(105) - 13) / 8)

// toSpline replaces samples by those coefficients. The border samples extend outwards.
func toSpline(g *Grid) {
	// Along a row, a recursion would not vectorise. But 1/(1 - p z) = (1 + p z)(1 + p² z²)(1 + p⁴ z⁴)..., and p⁸ is negligible.
	const stages, reach = 3, 7
	var taps [stages][3]float32
	p := splinePole
	for k := range taps {
		total := (1 + p) * (1 + p)
		taps[k], p = [3]float32{p / total, (1 + p*p) / total, p / total}, p*p
	}
	// The recursions along the other axes leave out their gain.
	gain := float32(math.Pow(float64(1-splinePole), float64(2*(g.Dim()-1))))
	simd.Scale(taps[0][:], gain)
	line, spare := make([]float32, g.W+2*reach), make([]float32, g.W+2*reach)
	for row := range slices.Chunk(g.Pix, g.W) {
		copy(line[reach:], row)
		extend(line, reach)
		simd.Filter(spare[:g.W+12], line, taps[0][:], 1)
		simd.Filter(line[:g.W+8], spare, taps[1][:], 2)
		simd.Filter(row, line, taps[2][:], 4)
	}
	for slice := range slices.Chunk(g.Pix, g.W*g.H) {
		recurse(slice, g.W)
	}
	if g.D > 1 {
		recurse(g.Pix, g.W*g.H)
	}
}

// recurse applies 1 / ((1 - p z)(1 - p/z)) down the rows of the given length.
func recurse(rows []float32, n int) {
	p, last := splinePole, len(rows)-n
	end := slices.Clone(rows[last:])
	simd.Scale(rows[:n], 1/(1-p))
	for at := n; at <= last; at += n {
		simd.AddScaled(rows[at:][:n], p, rows[at-n:])
	}
	// Past the end, the forward sums would tend to end/(1 - p). This is the backward sum of them all.
	simd.Scale(rows[last:], 1/(1-p*p))
	simd.AddScaled(rows[last:], p/((1-p)*(1-p*p)), end)
	for at := last - n; at >= 0; at -= n {
		simd.AddScaled(rows[at:][:n], p, rows[at+n:])
	}
}
