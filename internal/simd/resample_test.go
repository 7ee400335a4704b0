package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestResampleMatchesItsTwin(t *testing.T) {
	const side = 700
	random := rand.New(rand.NewPCG(1, 1))
	src, taps := make([]float32, side*side), new(Taps)
	for i := range src {
		src[i] = random.Float32()
	}
	// A B-spline is continuous, so a position that rounds across a pixel changes little.
	*taps = Taps{{1, -3, 3, -1}, {4, 0, -6, 3}, {1, 3, 3, -3}, {0, 0, 0, 1}}
	for n := 0; n < 300; n += 1 + n/20 {
		got, want := make([]float32, n), make([]float32, n)
		x, y, dx, dy := side/2+random.Float64(), side/2+random.Float64(), 2*random.Float64()-1, 2*random.Float64()-1
		if n%2 == 0 { // a small turn has a path of its own
			dx, dy = 1+dx/50, dy/6
		}
		Resample(got, src, side, x, y, dx, dy, taps)
		resampleGo(want, src, side, x, y, dx, dy, taps)
		for i := range got {
			if math.Abs(float64(got[i]-want[i])) > 2e-3 {
				t.Fatalf("point %d of %d is %v, want %v", i, n, got[i], want[i])
			}
		}
	}
}
