package photos

import (
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/rounds"
)

// addDrawing adds what gives the variance of the posed pictures, and how much of it their drawings miss.
func (s *source) addDrawing(m *core.Model, g *grid, sum *rounds.Sum) {
	vector, n := readied(m).pyramid[0].Vector(s.Scores), g.W*g.H
	tallies := sum.Plane("tallies", 3*n*g.Frames*g.colours())
	for f := range g.Frames {
		view, drawn := flow.Look(s.Pictures[s.Keys[f]], s.Pose, g.W, g.H), flow.Draw(g.Sheet(vector, f))
		for c := range g.colours() {
			tally{flow.Stack{W: g.W, H: g.H, Data: tallies[3*n*(f*g.colours()+c):][:3*n]}}.add(flow.View{Colour: view.Colour.Slice(c, c+1), Seen: view.Seen}, 1)
			miss := drawn.Pix(c)
			f32.Sub(miss, miss, view.Colour.Pix(c))
			f32.Mul(miss, miss, miss)
			sum.Count("missed", float64(simd.Dot(miss, view.Seen.Data)))
			sum.Count("finer", s.Finer*float64(f32.Sum(view.Seen.Data)))
		}
	}
}

// drawnShare returns the share of the variance of the posed images' pixels that their drawings have.
func drawnShare(g *grid, total *rounds.Sum) float64 {
	const least = 1e-3 // keeps the total variance finite
	n, finer := g.W*g.H, total.Number("finer")
	squares := finer
	for sums := range slices.Chunk(total.Planes["tallies"], 3*n) {
		for i, count := range sums[:n] {
			if count > 0 {
				squares += float64(sums[2*n+i]) - float64(sums[n+i])*float64(sums[n+i])/float64(count)
			}
		}
	}
	if share := 1 - (total.Number("missed")+finer)/squares; share > least {
		return min(share, 1)
	}
	return least
}
