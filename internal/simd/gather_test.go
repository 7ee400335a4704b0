package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A call on one element takes the Go path, so it is the twin of a call on many.
func TestGatherKernelsMatchTheirTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	noise := func(n int, lo, hi float32) []float32 {
		v := make([]float32, n)
		for i := range v {
			v[i] = lo + (hi-lo)*rng.Float32()
		}
		return v
	}
	for _, size := range [][2]int{{1, 1}, {2, 5}, {4, 4}, {5, 2}, {13, 9}} {
		w, h, n := size[0], size[1], 203
		src, xs, ys := noise(w*h, -1, 1), noise(n, -3, float32(w+3)), noise(n, -3, float32(h+3))
		kernels := map[string]func(dst, xs, ys []float32){
			"linear":  func(dst, xs, ys []float32) { GatherLinear(dst, src, w, xs, ys) },
			"cubic":   func(dst, xs, ys []float32) { GatherCubic(dst, src, w, xs, ys) },
			"product": AddProduct,
		}
		for name, kernel := range kernels {
			all := make([]float32, n)
			kernel(all, xs, ys)
			for i := range all {
				one := []float32{0}
				if kernel(one, xs[i:], ys[i:]); math.Abs(float64(one[0]-all[i])) > 1e-4 {
					t.Fatalf("%s on %v: element %d is %v, and %v alone", name, size, i, all[i], one[0])
				}
			}
		}
	}
}

func TestGatherCubicIsExactOnParabolasAndSafeOnNaN(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	src, got := slices.Repeat([]float32{0, 1, 4, 9, 16, 25}, 4), make([]float32, 8)
	GatherCubic(got, src, 6, []float32{1.5, 2.25, 3, nan, inf, -inf, 1e30, 0}, []float32{0, 0, nan, 0, inf, 0, 0, 0})
	for i, want := range []float32{2.25, 5.0625, 9, 0, 25, 0, 25, 0} {
		if got[i] != want {
			t.Errorf("element %d is %v, want %v", i, got[i], want)
		}
	}
}
