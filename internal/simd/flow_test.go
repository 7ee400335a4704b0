package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Slices shorter than a vector take the Go path, so one voxel at a time is the twin.
func TestForcesAndStackMatchTheirTwins(t *testing.T) {
	const n = 43
	random := rand.New(rand.NewPCG(1, 2))
	fresh := func(n int) []float32 {
		v := make([]float32, n)
		for i := range v {
			v[i] = random.Float32()
		}
		return v
	}
	for dim := 2; dim <= 3; dim++ {
		values, template, weights, tone := fresh(n), fresh(n), fresh(n), Tone{Gain: 1.5, Offset: 0.2}
		values[3], values[41], weights[5] = float32(math.NaN()), float32(math.NaN()), 0
		var (
			slopes      Positions
			whole, each Residuals
		)
		for axis := range dim {
			slopes[axis] = fresh(n)
		}
		got, want := make([]float32, 7*n), make([]float32, 7*n)
		Forces(Strided{got, n}, values, template, weights, slopes, tone, 0.1, &whole)
		Stack(got[4*n:], got[5*n:], got[6*n:], values, tone)
		for i := range n {
			var one Positions
			for axis := range dim {
				one[axis] = slopes[axis][i:]
			}
			Forces(Strided{want[i:], n}, values[i:i+1], template[i:], weights[i:], one, tone, 0.1, &each)
			Stack(want[4*n+i:], want[5*n+i:], want[6*n+i:], values[i:i+1], tone)
		}
		flat := func(v []float32, r Residuals) []float32 {
			return append(v, float32(r.W), float32(r.WV), float32(r.WT), float32(r.WVT), float32(r.WTT), float32(r.WRR), float32(r.Count))
		}
		want = flat(want, each)
		for i, v := range flat(got, whole) {
			if !(math.Abs(float64(v-want[i])) < 1e-5) {
				t.Fatalf("%d-D: number %d is %v, want %v", dim, i, v, want[i])
			}
		}
		if whole.Count != n-3 {
			t.Errorf("%v voxels were counted", whole.Count)
		}
	}
}
