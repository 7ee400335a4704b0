package align

import (
	"math"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// guideBlurs are the blurs of the mean that a guide is mixed from.
var guideBlurs = [3]float64{0, 0.9, 2}

// pooledTemplate returns the template of two stacks of different items, with a guide,
// and the share of its slopes' energy that is noise. It overwrites the stacks.
//
// The guide is the mix of blurs whose slopes best predict the noiseless scene's: a Wiener
// filter, with the noise read from the difference of the stacks. Steering by it keeps the
// template's noise out of the poses, and makes a Gauss-Newton step the right length.
func pooledTemplate(c canvas, level int, a, b stack) (t *template, noiseShare float64) {
	w, h, _ := c.grid(level)
	noise := &raster.Plane{W: w, H: h, Pix: b.sum}
	for i, coverB := range b.cover {
		sumA, sumB, coverA := a.sum[i], b.sum[i], a.cover[i]
		a.sum[i], a.cover[i], noise.Pix[i] = sumA+sumB, coverA+coverB, 0
		if coverA > 0.5 && coverB > 0.5 {
			noise.Pix[i] = (sumA*coverB - sumB*coverA) / ((coverA + coverB) * sqrt32(coverA*coverB))
		}
	}
	if t = newTemplate(c, level, a); !c.Plain {
		t.Noise = noiseSlope(t.Mean, noise, a.cover)
	}

	spare := &raster.Plane{W: w, H: h, Pix: b.cover}
	blurs, noiseBlur := [3]*raster.Plane{t.Mean}, &raster.Plane{W: w, H: h, Pix: a.sum}
	var gram [6][6]float64
	var wanted [6]float64
	for j, sigma := range guideBlurs {
		blurred := noise
		if taps := raster.Gaussian(sigma); j > 0 {
			blurs[j], blurred = t.Mean.Filter(nil, taps, taps), noise.Filter(noiseBlur, taps, taps)
		}
		for k := range j + 1 {
			gram[j][k] = slopeProduct(blurs[j], blurs[k], central, t.Weight, spare)
		}
		wanted[j] = slopeProduct(blurs[j], t.Mean, exact, t.Weight, spare) - slopeProduct(blurred, noise, exact, t.Weight, spare)
		if gram[j][j] *= 1.001; j == 0 {
			noiseShare = slopeProduct(noise, noise, central, t.Weight, spare) / gram[0][0]
		}
	}
	mix, ok := solve(gram, wanted, 3)
	if total := mix[0] + mix[1] + mix[2]; !ok || !(total > 0.5) { // the stacks have little in common
		mix = [6]float64{2: 1}
	}
	t.Guide = blurs[2]
	simd.Scale(t.Guide.Pix, float32(mix[2]))
	simd.AddScaled(t.Guide.Pix, float32(mix[1]), blurs[1].Pix)
	simd.AddScaled(t.Guide.Pix, float32(mix[0]), t.Mean.Pix)
	return t, noiseShare
}

// noiseSlope fits [template.Noise] to a sample of the pixels. Shot noise grows with brightness.
func noiseSlope(mean, noise *raster.Plane, cover []float32) float32 {
	fit := func(line [2]float64) [2]float64 {
		var n, x, y, xx, xy float64
		for i := 0; i < len(cover); i += 1 + len(cover)/8000*2 {
			if d := float64(noise.Pix[i]); d != 0 {
				value, variance := float64(mean.Pix[i]), d*d*float64(cover[i])
				expected := max(line[0]+line[1]*value, quietest*line[0])
				w := 1 / (expected * expected)
				if line[1] != 0 {
					variance = min(variance, 12*expected)
				}
				n, x, y, xx, xy = n+w, x+w*value, y+w*variance, xx+w*value*value, xy+w*value*variance
			}
		}
		slope := (n*xy - x*y) / (n*xx - x*x)
		return [2]float64{(y - slope*x) / n, slope}
	}
	line := fit(fit([2]float64{1, 0}))
	if !(line[0] > 0 && math.Abs(line[1]) < 100*line[0]) {
		return 0
	}
	return float32(line[1] / line[0])
}

// Two ways to take a slope. The second is closer to that of the smooth image behind the pixels.
var (
	central = []float32{0, -0.5, 0, 0.5, 0}
	exact   = []float32{1.0 / 12, -2.0 / 3, 0, 2.0 / 3, -1.0 / 12}
)

// slopeProduct returns the weighted inner product of p's central slopes and q's by the given taps,
// over a sample of the rows. It overwrites spare.
func slopeProduct(p, q *raster.Plane, taps []float32, weight, spare *raster.Plane) (sum float64) {
	n := p.W - 4
	a, b, weighted := spare.Row(0)[:n], spare.Row(1)[:n], spare.Row(2)[:n]
	for y := 2; y < p.H-2; y += 1 + p.H/100 {
		at := y*p.W + 2
		for _, step := range []int{1, p.W} {
			simd.Filter(a, p.Pix[at-step:], central[1:4], step)
			simd.Filter(b, q.Pix[at-2*step:], taps, step)
			clear(weighted)
			simd.AddProduct(weighted, a, weight.Pix[at:])
			sum += float64(simd.Dot(weighted, b))
		}
	}
	return sum
}
