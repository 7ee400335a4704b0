package flow

import (
	"math"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/internal/spline"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// A Stack sums warped items of one channel, to make a template of them.
type Stack struct {
	Full    raster.Extent
	Level   int
	Lattice warp.Lattice
	// Sums holds for each voxel of the level the count of items, then their sum, then that of their squares.
	Sums []float32
}

// Len returns the length of Sums.
func (s *Stack) Len() int { return 3 * s.Full.Level(s.Level).Len() }

func (s *Stack) add(first int, values []float32, tone Tone) {
	n, sums := len(s.Sums)/3, s.Sums[first:]
	simd.Stack(sums, sums[n:], sums[2*n:], values, simd.Tone(tone))
}

// Add adds an item as it was fitted.
func (s *Solver) Add(to *Stack, it Item, fit *Fit) {
	at := &s.stacking
	if at.Extent != to.Full.Level(to.Level) || at.lattice != to.Lattice || at.step[0] != at.Spacing[0]/to.Full.Spacing[0] {
		*at = placeOf(to.Lattice, to.Full, to.Level)
	}
	fit.start(to.Lattice, it)
	s.sample(it, fit.Field, *at, func(b spline.Band, _ int, values []float32) { to.add((b.Z*at.H+b.Y)*at.W, values, fit.Tones[0]) })
}

// Mean returns the template of the items in two stacks, which it uses up. What the two do not share is taken as noise.
//
// Its weights are the inverse of the items' variance around each voxel. That one measure
// allows for shot noise, for cells that flash, and for parts in which subjects differ.
func Mean(a, b *Stack) *Template {
	const (
		neighbourhood = 2   // voxels over which the variance is smoothed
		leastVariance = 0.1 // of the mean, so that no voxel counts for much more than ten usual ones
	)
	e := a.Full.Level(a.Level)
	n := e.Len()
	part := func(s *Stack, k int) *raster.Grid { return &raster.Grid{Extent: e, Pix: s.Sums[k*n:][:n]} }
	counts, sums, squares, freedom, noise := part(a, 0), part(a, 1), part(a, 2), part(b, 0), part(b, 1)
	mean, holed := raster.NewGrid(e), false
	for i, inA := range counts.Pix {
		inB, sumA, sumB := freedom.Pix[i], sums.Pix[i], noise.Pix[i]
		count, spread := inA+inB, squares.Pix[i]+b.Sums[2*n+i]
		mean.Pix[i], counts.Pix[i], freedom.Pix[i], squares.Pix[i], noise.Pix[i] = (sumA+sumB)/count, count, 0, 0, 0
		if holed = holed || count == 0; count > 1 {
			freedom.Pix[i] = count - 1
			if spread -= (sumA + sumB) * mean.Pix[i]; spread > 0 {
				squares.Pix[i] = spread
			}
		}
		if both := inA * inB; both > 0 { // a difference with the variance of the mean
			noise.Pix[i] = (sumA*inB - sumB*inA) / (count * float32(math.Sqrt(float64(both))))
		}
	}
	if holed {
		mean.FillHoles()
	}
	floor := leastVariance*simd.Sum(squares.Pix)/(simd.Sum(freedom.Pix)+1) + 1e-6
	weight := freedom.Blur(nil, neighbourhood)
	for i, sum := range squares.Blur(sums, neighbourhood).Pix {
		// A mean of few items is noisy, and that of one says nothing about that one.
		if count := counts.Pix[i]; count > 1 {
			weight.Pix[i] *= (count - 1) / ((sum + floor*weight.Pix[i]) * count)
		} else {
			weight.Pix[i] = 0
		}
	}
	denoise(mean, noise, weight, [3]*raster.Grid{counts, sums, squares})
	return &Template{Full: a.Full, First: a.Level, Channels: []*raster.Grid{mean}, Weight: weight, Lattice: a.Lattice}
}

// denoise is Wiener's filter by octaves: each keeps the share of its power that a sample of the noise
// lacks. Slopes that are noise would add to every fit's error, and hold each item to its own part of them.
func denoise(g, noise, weight *raster.Grid, spare [3]*raster.Grid) {
	const octaves, clean = 3, 0.9
	rest, smooth, weighted := spare[0], spare[1], spare[2].Pix
	// peel leaves an octave in smooth and what is coarser in v, and returns the octave's power.
	peel := func(v *raster.Grid, deviation float64) float32 {
		v.Blur(smooth, deviation)
		v.Pix, smooth.Pix = smooth.Pix, v.Pix
		smooth.Add(-1, v)
		simd.Multiply(weighted, smooth.Pix, weight.Pix)
		return simd.Dot(weighted, smooth.Pix)
	}
	copy(rest.Pix, g.Pix)
	for octave := range octaves {
		deviation := math.Ldexp(0.7, octave)
		lost := peel(noise, deviation) / peel(rest, deviation)
		if !(lost > 1-clean) {
			return
		}
		g.Add(-min(lost, 1), smooth)
	}
}

// standardTone returns the tone that gives an item a mean of 0 and a variance of 1, when it is seen small enough to have little noise.
func standardTone(p *raster.Pyramid) Tone {
	const fewVoxels = 1 << 12
	l := p.First
	for e := p.Full.Level(l); e.Len() > fewVoxels && min(e.W, e.H) > 3; e = e.Halved() {
		l++
	}
	var count, sum, squares float64
	for _, v := range p.Level(l).Pix {
		if v := float64(v); v == v {
			count, sum, squares = count+1, sum+v, squares+v*v
		}
	}
	deviation := math.Sqrt(squares/count - sum*sum/count/count)
	if !(deviation > 0) {
		return Tone{Gain: 1}
	}
	return Tone{float32(1 / deviation), float32(sum / count)}
}
