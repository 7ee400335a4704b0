package fft

import (
	"math/cmplx"
	"math/rand/v2"
	"testing"
)

func TestCorrelateMatchesTheDirectSum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][3]int{{1, 4, 1}, {13, 7, 1}, {8, 32, 1}, {8, 4, 7}} {
		p := NewPlan(size[0], size[1], size[2])
		n, area := p.Len(), p.W*p.H
		draw := func() (Grid, []complex128) {
			g, values := p.NewGrid(), make([]complex128, n)
			for i := range values {
				g.Re[i], g.Im[i] = random.Float32()-0.5, random.Float32()-0.5
				values[i] = complex(float64(g.Re[i]), float64(g.Im[i]))
			}
			p.Forward(g, p.NewGrid())
			return g, values
		}
		spectrumA, a := draw()
		spectrumB, b := draw()
		got := p.NewGrid()
		p.Correlate(got, spectrumA, spectrumB, p.NewGrid())
		for lag := range n {
			var want complex128
			for i := range n {
				want += a[(i/area+lag/area)%p.D*area+(i/p.W+lag/p.W)%p.H*p.W+(i+lag)%p.W] * cmplx.Conj(b[i])
			}
			if have := complex(float64(got.Re[lag])/float64(n), float64(got.Im[lag])/float64(n)); cmplx.Abs(have-want) > 1e-4 {
				t.Fatalf("%v: lag %d is %v, want %v", size, lag, have, want)
			}
		}
	}
}
