package raster

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func anyPlane(t *rapid.T) *Plane {
	p := NewPlane(rapid.IntRange(1, 70).Draw(t, "w"), rapid.IntRange(1, 12).Draw(t, "h"))
	phase := rapid.Float64Range(0, 6).Draw(t, "phase")
	for i := range p.Pix {
		p.Pix[i] = float32(math.Sin(phase + float64(i*i)))
	}
	return p
}

// holdToSum checks got(x, y) against the taps laid on p from (step x - back, step y - back).
func holdToSum(t *rapid.T, got, p *Plane, taps []float32, step, back int) {
	for i, v := range got.Pix {
		var want float32
		for j, a := range taps {
			for k, b := range taps {
				want += a * b * p.At(step*(i%got.W)-back+j, step*(i/got.W)-back+k)
			}
		}
		if math.Abs(float64(v-want)) > 1e-5 {
			t.Fatalf("pixel %d is %v, want %v", i, v, want)
		}
	}
}

func TestBlurAndHalveMatchTheirSums(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, sigma := anyPlane(t), rapid.Float64Range(0, 2).Draw(t, "sigma")
		holdToSum(t, p.Blur(sigma), p, Gaussian(sigma), 1, len(Gaussian(sigma))/2)
		holdToSum(t, p.Pyramid(2)[1], p, []float32{0.125, 0.375, 0.375, 0.125}, 2, 1)
	})
}

func TestGradientIsTheCentralDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := anyPlane(t)
		dx, dy := p.Gradient()
		for i := range p.Pix {
			x, y := i%p.W, i/p.W
			if dx.Pix[i] != (p.At(x+1, y)-p.At(x-1, y))/2 || dy.Pix[i] != (p.At(x, y+1)-p.At(x, y-1))/2 {
				t.Fatalf("wrong gradient at (%d, %d)", x, y)
			}
		}
	})
}

func TestResizeAveragesAndInterpolates(t *testing.T) {
	p := &Plane{W: 3, H: 2, Pix: []float32{0, 3, 6, 6, 9, 12}}
	for w, want := range map[int][]float32{1: {6}, 2: {4, 8}, 3: {3, 6, 9}, 6: {3, 3.75, 5.25, 6.75, 8.25, 9}} {
		for x, got := range p.Resize(w, 1).Pix {
			if math.Abs(float64(got-want[x])) > 1e-5 {
				t.Errorf("width %d: pixel %d is %v, want %v", w, x, got, want[x])
			}
		}
	}
}
