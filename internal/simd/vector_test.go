package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// Each length up to a few vectors takes another way through the library's loops and their tails.
func TestVectorRoutinesAgreeWithGonum(t *testing.T) {
	for n := 1; n < 70; n++ {
		r := rand.New(rand.NewPCG(uint64(n), 0))
		a, b := normals(r, n), normals(r, n)
		checkVectors[float32](t, a, b)
		checkVectors[float64](t, a, b)
		single := converted[float32](a)
		if lo, hi := Bounds(single); lo != slices.Min(single) || hi != slices.Max(single) || ArgMax(single) != floats.MaxIdx(a) {
			t.Errorf("%d values: bounds %v and %v, the greatest at %d", n, lo, hi, ArgMax(single))
		}
	}
}

func checkVectors[T Float](t *testing.T, a, b []float64) {
	x, y := converted[T](a), converted[T](b)
	if got, want := float64(Dot(x, y)), floats.Dot(a, b); math.Abs(got-want) > 1e-4 {
		t.Errorf("%T of %d: the inner product is %v, want %v", x, len(a), got, want)
	}
	AddScaled(x, 0.5, y)
	Scale(x, 3)
	want := floats.AddScaledTo(make([]float64, len(a)), a, 0.5, b)
	if floats.Scale(3, want); !floats.EqualApprox(converted[float64](x), want, 1e-5) {
		t.Errorf("%T of %d: got %v, want %v", x, len(a), x, want)
	}
}
