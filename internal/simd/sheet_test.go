package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A call on one element takes the Go path, so it is the twin of a call on many.
func TestSheetKernelsMatchTheirTwins(t *testing.T) {
	const n, pitch = 43, 64
	random, data := rand.New(rand.NewPCG(3, 4)), make([]float32, 10*pitch)
	for i := range data {
		data[i] = 6*random.Float32() - 2
	}
	for name, kernel := range map[string]func(p func(int) []float32, whole []float32){
		"combine":  func(p func(int) []float32, _ []float32) { Combine(p(0), 2, p(0), -3, p(1), 0.5) },
		"products": func(p func(int) []float32, _ []float32) { Products(p(0), p(1), p(2), p(3), p(4), p(5), p(6)) },
		"within":   func(p func(int) []float32, _ []float32) { Within(p(0), p(1), p(2), 3, 2) },
		"invert":   func(p func(int) []float32, _ []float32) { InvertJacobians(p(0), p(1), p(2), p(3), 0.3) },
		"relax": func(p func(int) []float32, whole []float32) {
			Relax(whole, whole[2*pitch:], whole[4*pitch:], len(p(0)), pitch, 5, -0.6)
		},
	} {
		all, singly := slices.Clone(data), slices.Clone(data)
		kernel(func(k int) []float32 { return all[k*pitch:][:n] }, all)
		for i := range n {
			kernel(func(k int) []float32 { return singly[k*pitch+i:][:1] }, singly[i:])
		}
		for i := range all {
			if math.Abs(float64(all[i]-singly[i])) > 1e-4 {
				t.Fatalf("%s: element %d is %v, and %v alone", name, i, all[i], singly[i])
			}
		}
	}
}
