package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

var catmullRom = Taps{{0, -0.5, 1, -0.5}, {1, 0, -2.5, 1.5}, {0, 0.5, 2, -1.5}, {0, 0, -0.5, 0.5}}

func randomSource(random *rand.Rand, side, dim, n int) (*Source[float32], Positions) {
	s := &Source[float32]{Row: side, Slice: side * side, Fill: -7, Margin: float32(n%2) / 4}
	s.Pix = make([]float32, side*side*(1+(dim-2)*(side-1)))
	for i := range s.Pix {
		s.Pix[i] = random.Float32()
	}
	s.Origin = 2 + 2*s.Row + 2*(dim-2)*s.Slice
	var at Positions
	for axis := range dim {
		s.Lo[axis], s.Hi[axis] = -0.5, float32(side)-4.5
		for range n {
			at[axis] = append(at[axis], random.Float32()*float32(side-3)-1)
		}
	}
	return s, at
}

func TestSourceMatchesItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		n, taps := 1+trial/4, []*Taps{nil, &catmullRom}[trial%2]
		s, at := randomSource(random, 9+trial%50, 2+trial/2%2, n)
		for i := 0; i < n && trial%3 == 0; i++ { // points nearly in a row have a path of their own
			at[0][i], at[1][i] = at[0][0]/4+1.01*float32(i), at[1][0]+float32(math.Sin(float64(i)/5))
		}
		at[trial%2][trial%n] = []float32{float32(math.NaN()), 1e30, -1e30, -0.5, s.Hi[0]}[trial%5]
		got, want := make([]float32, n), make([]float32, n)
		if s.vector(got, at, taps) != (useAVX2 && n >= 8) {
			t.Fatalf("trial %d took the wrong path", trial)
		}
		s.Cubic(got, at, taps)
		s.sampleGo(want, at, taps)
		for i := range got {
			if !(math.Abs(float64(got[i]-want[i])) < 1e-5) {
				t.Fatalf("trial %d: point %d is %v, want %v", trial, i, got[i], want[i])
			}
		}
	}
}

func BenchmarkSource(b *testing.B) {
	for kind := range 4 {
		dim, taps := 2+kind/2, []*Taps{nil, &catmullRom}[kind%2]
		s, at := randomSource(rand.New(rand.NewPCG(1, 2)), 16, dim, 256)
		dst := make([]float32, 256)
		b.Run(fmt.Sprintf("%d-D/cubic=%v", dim, taps != nil), func(b *testing.B) {
			for b.Loop() {
				s.Cubic(dst, at, taps)
			}
		})
	}
}
