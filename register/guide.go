package register

import (
	"math"

	"github.com/congeal/congeal/internal/cholesky"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// guideBlurs are the blurs of the mean that a guide is mixed from, with the share of
// the amplitude of white noise's slopes that each leaves.
var guideBlurs = [3]struct{ sigma, grain float64 }{{0, 1}, {0.9, 0.24}, {2, 0.05}}

// Pool returns the template of two stacks of different items, with a guide, and the
// share of its slopes' energy that is noise. The noise is read from their difference. It overwrites the stacks.
func Pool(a, b Stack, model Model) (t *Template, noiseShare float64) {
	e := a.Frame.Grid(a.Level)
	sums, covers := a.parts()
	otherSums, otherCovers := b.parts()
	noise := &raster.Grid{Extent: e, Pix: otherSums}
	for i, coverB := range otherCovers {
		sumA, sumB, coverA := sums[i], otherSums[i], covers[i]
		sums[i], covers[i], noise.Pix[i] = sumA+sumB, coverA+coverB, 0
		if coverA > 0.5 && coverB > 0.5 {
			noise.Pix[i] = (sumA*coverB - sumB*coverA) / ((coverA + coverB) * sqrt32(coverA*coverB))
		}
	}
	if t = a.Template(); model == Local {
		t.ShotNoise, t.Grain = noiseModel(t.Mean, noise, covers)
	}
	return t, t.setGuide([3]*raster.Grid{noise, {Pix: sums}, {Pix: otherCovers}})
}

// allowForWhiteNoise gives the template of one image the grain and the guide that suit noise of the given variance.
func (t *Template) allowForWhiteNoise(variance float32) {
	t.Grain = variance
	t.setGuide([3]*raster.Grid{whiteGrid(t.Mean.Extent, variance), {}, {}})
}

// setGuide takes a draw of the mean's noise, and storage for its two blurs. It returns the share of the slopes' energy that is noise.
//
// The guide is the mix of blurs whose slopes best predict the noiseless scene's: a Wiener filter. Steering
// by it keeps the template's noise out of the poses, and makes a Gauss-Newton step the right length.
func (t *Template) setGuide(noises [3]*raster.Grid) (noiseShare float64) {
	blurs, noise := [3]*raster.Grid{t.Mean}, noises[0]
	var gram [3 * 3]float64
	var mix [3]float64
	parallel.Each(2, func(j int) {
		blurs[j+1] = t.Mean.Blur(nil, guideBlurs[j+1].sigma)
		noise.Blur(noises[j+1], guideBlurs[j+1].sigma)
	})
	for j := range guideBlurs {
		for k := range j + 1 {
			gram[3*j+k] = slopeProduct(blurs[j], blurs[k], central, t.Weight)
		}
		mix[j] = slopeProduct(blurs[j], t.Mean, exact, t.Weight) - slopeProduct(noises[j], noise, exact, t.Weight)
		gram[4*j] *= 1.001
	}
	noiseShare = slopeProduct(noise, noise, central, t.Weight) / gram[0]
	solvable := cholesky.Factor(gram[:], 3)
	if cholesky.Solve(gram[:], mix[:]); !solvable || !(mix[0]+mix[1]+mix[2] > 0.5) { // the stacks have little in common
		mix = [3]float64{2: 1}
	}
	t.Guide = blurs[2]
	simd.Scale(t.Guide.Pix, float32(mix[2]))
	t.Guide.Add(float32(mix[1]), blurs[1])
	t.Guide.Add(float32(mix[0]), t.Mean)
	t.GuideGrain = float32(math.Pow(mix[0]+mix[1]*guideBlurs[1].grain+mix[2]*guideBlurs[2].grain, 2))
	return noiseShare
}

// noiseModel fits [Template.ShotNoise] and [Template.Grain] to a sample of the cells. Shot noise grows with brightness.
func noiseModel(mean, noise *raster.Grid, cover []float32) (slope, grain float32) {
	const wildest = 12 // times its expected variance; a square beyond that is cut back
	var covered float64
	fit := func(line [2]float64) [2]float64 {
		var n, x, y, xx, xy, covers float64
		for i := 0; i < len(cover); i += 1 + len(cover)/8000*2 {
			if d := float64(noise.Pix[i]); d != 0 {
				value, variance := float64(mean.Pix[i]), d*d*float64(cover[i])
				expected := max(line[0]+line[1]*value, quietest*line[0])
				w := 1 / (expected * expected)
				if line[1] != 0 {
					variance = min(variance, wildest*expected)
				}
				n, x, y, xx, xy, covers = n+w, x+w*value, y+w*variance, xx+w*value*value, xy+w*value*variance, covers+w*float64(cover[i])
			}
		}
		slope := (n*xy - x*y) / (n*xx - x*x)
		covered = covers / n
		return [2]float64{(y - slope*x) / n, slope}
	}
	line := fit(fit([2]float64{1, 0}))
	if !(line[0] > 0 && math.Abs(line[1]) < 100*line[0]) {
		return 0, 0
	}
	return float32(line[1] / line[0]), float32(line[0] / covered)
}

// Two ways to take a slope. The second is closer to that of the smooth image behind the cells.
var (
	central = []float32{0, -0.5, 0, 0.5, 0}
	exact   = []float32{1.0 / 12, -2.0 / 3, 0, 2.0 / 3, -1.0 / 12}
)

// slopeProduct returns the weighted inner product of p's central slopes and q's by the given taps, over about a hundred rows.
func slopeProduct(p, q *raster.Grid, taps []float32, weight *raster.Grid) (sum float64) {
	n, steps, margin := p.W-4, []int{1, p.W}, 2
	if p.D > 4 {
		steps, margin = append(steps, p.W*p.H), 2*p.H
	}
	storage, rows := make([]float32, 3*n), p.H*p.D
	a, b, weighted := storage[:n], storage[n:2*n], storage[2*n:]
	for y := margin; y < rows-margin; y += 1 + rows/200*2 {
		if y%p.H < 2 || y%p.H >= p.H-2 {
			continue
		}
		at := y*p.W + 2
		for _, step := range steps {
			simd.Filter(a, p.Pix[at-step:], central[1:4], step)
			simd.Filter(b, q.Pix[at-2*step:], taps, step)
			clear(weighted)
			simd.AddProduct(weighted, a, weight.Pix[at:])
			sum += float64(simd.Dot(weighted, b))
		}
	}
	return sum
}
