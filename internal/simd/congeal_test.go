package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// holedPlane returns n random values, a share of which are NaN.
func holedPlane(random *rand.Rand, n int, holes float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		if values[i] = random.Float32(); random.Float64() < holes {
			values[i] = float32(math.NaN())
		}
	}
	return values
}

func holdPlanes(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i, v := range want {
		if g := float64(got[i]); math.IsNaN(g) != (v != v) || math.Abs(g-float64(v)) > 5e-4*(1+math.Abs(g)) {
			t.Fatalf("%s: value %d is %v, its twin's %v", what, i, g, v)
		}
	}
}

func TestFilterKernelsMatchTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 1; n < 80; n++ {
		src, taps, got, want := holedPlane(random, 2*n+20, 0.02), holedPlane(random, 1+n%7, 0), make([]float32, n), make([]float32, n)
		Filter(got, src, taps, 1+n%3)
		filterGo(want, src, taps, 1+n%3)
		holdPlanes(t, "Filter", got, want)
		Halve(got, src)
		halveGo(want, src)
		holdPlanes(t, "Halve", got, want)
	}
}

func TestWarpLinearMatchesItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 60 {
		w, stride := 8+88*(trial%4), 1+random.IntN(40)
		src := holedPlane(random, stride*(1+random.IntN(40)), 0.02)
		var m [6]float64
		for k := range m {
			m[k] = float64(random.IntN(129)-48) / 64 // exact in single precision, so that both agree on the edges
		}
		if trial < 3 {
			m[trial] = []float64{math.NaN(), 1e30, math.Inf(-1)}[trial]
			m[5] = -1e3
		}
		got, want := make([]float32, w*40), make([]float32, w*40)
		WarpLinear(got, w, src, stride, m, Tone{2, 0.5}, -7)
		warpLinearGo(want, w, src, stride, m, Tone{2, 0.5}, -7)
		holdPlanes(t, fmt.Sprint(m), got, want)
	}
}

func TestSumTilesAndAccumulateMatchTheirTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	const w, n = 96, 96 * 64
	item := holedPlane(random, n, 0.1)
	plane := func() []float32 { return holedPlane(random, n, 0) }
	template, dx, dy, dz, weight := plane(), plane(), plane(), plane(), plane()
	flat := func(s Tile) []float32 {
		return []float32{s.N, s.T, s.J, s.TT, s.TJ, s.JJ, s.X, s.Y, s.XT, s.YT, s.XJ, s.YJ, s.XX, s.XY, s.YY}
	}
	for _, side := range []int{4, 8, 16, 32} {
		got, want := make([]Tile, n/side/side), make([]Tile, n/side/side)
		SumTiles(got, item, template, dx, dy, weight, w, side)
		sumTilesGo(want, item, template, dx, dy, weight, w, side)
		for k := range want {
			holdPlanes(t, fmt.Sprint("side ", side, ", tile ", k), flat(got[k]), flat(want[k]))
		}
		deep, twin := make([]DepthTile, len(got)), make([]DepthTile, len(got))
		SumDepthTiles(deep, item, template, dx, dy, dz, weight, w, side)
		sumDepthTilesGo(twin, item, template, dx, dy, dz, weight, w, side)
		for k, s := range twin {
			d := deep[k]
			holdPlanes(t, "depth", []float32{d.Z, d.ZT, d.ZJ, d.XZ, d.YZ, d.ZZ}, []float32{s.Z, s.ZT, s.ZJ, s.XZ, s.YZ, s.ZZ})
		}
	}
	got := holedPlane(random, 2*n, 0)
	want := append([]float32(nil), got...)
	Accumulate(got, got[n:], item, weight[:w], Tone{2, 0.5})
	accumulateGo(want, want[n:], item, weight[:w], Tone{2, 0.5})
	holdPlanes(t, "Accumulate", got, want)
}

func TestRatioAndRetoneMatchTheirTwins(t *testing.T) {
	got, want := make([]float32, 24*9), make([]float32, 24*9)
	a, b := [3]float64{0.9, -0.2, 7}, [3]float64{0.01, -0.02, 1}
	Ratio(got, 24, a, b)
	ratioGo(want, 24, a, b)
	Retone(got[3:], Tone{2, 0.5})
	for i := 3; i < len(want); i++ {
		want[i] = 2*want[i] - 1
	}
	holdPlanes(t, "Ratio", got, want)
}

func BenchmarkWarpLinear(b *testing.B) {
	src, dst := holedPlane(rand.New(rand.NewPCG(1, 4)), 256*256, 0), make([]float32, 256*256)
	for b.Loop() {
		WarpLinear(dst, 256, src, 256, [6]float64{0.998, -0.06, 7.3, 0.06, 0.998, -8.1}, Tone{1, 0}, 0)
	}
}
