package figure

import (
	"math"
	"slices"

	"github.com/congeal/congeal/internal/cholesky"
	"github.com/congeal/congeal/raster"
)

// lightCells is the most cells, along either axis, on which the light is estimated.
const lightCells = 24

// evenLight returns the plane as it would be under even light, and its ground; or false if
// that leaves it no nearer to two levels than it is.
//
// A rough light is the best of three guesses: a smooth one that suits objects of any
// size, and one each for dark and light strokes that follows shadows too. Once that
// tells paper from ink, the paper itself shows the light.
func evenLight(p *raster.Plane, asItIs split, usual Polarity) (*raster.Plane, ground, bool) {
	// A guess must leave less than this share of the overlap of the levels that a simpler one leaves.
	const worthwhile = 0.8
	// An overlap above this is that of one level split in two: normal noise has 0.23. A light explains the image if it leaves this share of its contrast.
	const oneLevel, explained = 0.17, 0.35
	cells := sampleCells(p)
	light, levels := raster.NewPlane(cells.W, cells.H), asItIs
	even, trial := p.Clone(), raster.NewPlane(p.W, p.H)
	var stroke Polarity
	for _, guess := range [...]Polarity{Either, Dark, Light} {
		var rough *raster.Plane
		if guess == Either {
			rough = fitSlopes(cells)
		} else {
			rough = withoutStrokes(cells, guess)
		}
		level := relight(trial, p, rough, guess)
		s, ok := splitLevels(trial)
		if ok && guess == Either && s.overlap > oneLevel && s.contrast() < explained*asItIs.contrast() {
			// The light explains nearly all, so any ink is too sparse or faint to show yet, and every cell is paper.
			followPaper(rough, cells, ground{paper: float64(s.middle() - level), ink: float64(s.middle()-level) + asItIs.contrast()})
			relight(even, p, rough, Either)
			if s, ok = splitLevels(even); !ok {
				return even, ground{}, true
			}
			polarity, doubtful := polarityOf(even, s.middle(), usual)
			return even, s.ground(even, polarity, doubtful), true
		}
		if ok && s.overlap < worthwhile*levels.overlap {
			light, levels, stroke, even, trial = rough, s, guess, trial, even
			for i := range light.Pix {
				light.Pix[i] -= level
			}
		}
	}
	polarity, doubtful := stroke, false
	if stroke == Either {
		polarity, doubtful = polarityOf(even, levels.middle(), usual)
	}
	followPaper(light, cells, levels.ground(even, polarity, doubtful))
	relight(even, p, light, polarity)
	levels, ok := splitLevels(even)
	if !ok || !(levels.overlap < worthwhile*asItIs.overlap) {
		return nil, ground{}, false
	}
	return even, levels.ground(even, polarity, doubtful), true
}

// withoutStrokes returns the cells less whatever ink is narrower than a third of the frame: their
// morphological closing for dark ink, or opening for light.
func withoutStrokes(cells *raster.Plane, ink Polarity) *raster.Plane {
	reach, now := max(cells.W, cells.H)/6, cells
	for _, sign := range [...]float32{-1, -1, 1, 1} {
		sign *= float32(ink)
		turned := raster.NewPlane(now.H, now.W)
		for y := range now.H {
			row := now.Row(y)
			for x := range row {
				most := float32(math.Inf(-1))
				for _, v := range row[max(x-reach, 0):min(x+reach+1, len(row))] {
					if sign*v > most {
						most = sign * v
					}
				}
				turned.Pix[x*now.H+y] = sign * most
			}
		}
		now = turned
	}
	return now
}

// sampleCells returns about the median of each cell, from nine of its pixels, so that thin strokes and noise count for little.
func sampleCells(p *raster.Plane) *raster.Plane {
	cells := raster.NewPlane(min((p.W+1)/2, lightCells), min((p.H+1)/2, lightCells))
	place := func(cell, k, cells, size int) int { return (6*cell + 2*k + 1) * size / (6 * cells) }
	median := func(a, b, c float32) float32 { return max(min(a, b), min(max(a, b), c)) }
	for x := range cells.W {
		left, centre, right := place(x, 0, cells.W, p.W), place(x, 1, cells.W, p.W), place(x, 2, cells.W, p.W)
		for y := range cells.H {
			var three [3]float32
			for k := range three {
				row := p.Row(place(y, k, cells.H, p.H))
				three[k] = median(row[left], row[centre], row[right])
			}
			cells.Pix[y*cells.W+x] = median(three[0], three[1], three[2])
		}
	}
	return cells
}

// fitSlopes returns the quadratic surface whose slopes are most often those of the cells: a
// reweighted least squares fit, under Cauchy's loss, to the differences between neighbours.
// Light changes slowly and ink abruptly, so these are the light's, whichever side the paper is.
func fitSlopes(cells *raster.Plane) *raster.Plane {
	const terms, passes = 5, 4
	basis := func(i int) [terms]float64 {
		x, y := (float64(i%cells.W)+0.5)/float64(cells.W)-0.5, (float64(i/cells.W)+0.5)/float64(cells.H)-0.5
		return [terms]float64{x, y, x * x, x * y, y * y}
	}
	type step struct {
		basis [terms]float64
		rise  float64
	}
	steps, sizes := make([]step, 0, 2*len(cells.Pix)), make([]float64, 0, 2*len(cells.Pix))
	for i, v := range cells.Pix {
		here := basis(i)
		for axis, j := range [2]int{i + 1, i + cells.W} {
			if j >= len(cells.Pix) || axis == 0 && j%cells.W == 0 {
				continue
			}
			s := step{basis(j), float64(cells.Pix[j] - v)}
			for k := range terms {
				s.basis[k] -= here[k]
			}
			if !math.IsNaN(s.rise * 0) {
				steps, sizes = append(steps, s), append(sizes, math.Abs(s.rise))
			}
		}
	}
	light := raster.NewPlane(cells.W, cells.H)
	slices.Sort(sizes)
	if len(sizes) == 0 || sizes[len(sizes)/2] == 0 {
		return light
	}
	scale, weights := sizes[len(sizes)/2], [terms]float64{}
	at := func(basis [terms]float64) (v float64) {
		for k, w := range weights {
			v += w * basis[k]
		}
		return v
	}
	for range passes {
		var normal [terms * terms]float64
		var pull [terms]float64
		for _, s := range steps {
			miss := (s.rise - at(s.basis)) / scale
			trust := 1 / (1 + miss*miss)
			for k, b := range s.basis {
				pull[k] += trust * b * s.rise
				for l := range k + 1 {
					normal[k*terms+l] += trust * b * s.basis[l]
				}
			}
		}
		if !cholesky.Factor(normal[:], terms) {
			return light // too few cells to show a surface
		}
		weights = pull
		cholesky.Solve(normal[:], weights[:])
	}
	for i := range light.Pix {
		light.Pix[i] = float32(at(basis(i)))
	}
	return light
}

// followPaper turns a rough light into the level of the paper. It is bent towards the cells
// that are near it, pass by pass, so that it creeps into soft shadows but not across the edge of the ink.
func followPaper(light, cells *raster.Plane, g ground) {
	const (
		passes    = 6
		reach     = 1.5  // in cells
		nearPaper = 0.25 // of the contrast
		inertia   = 0.05 // the weight of the light as it is, beside 1 for paper all around
	)
	for i := range light.Pix {
		light.Pix[i] += float32(g.paper)
	}
	taps, contrast := raster.Gaussian(reach), float32(g.ink-g.paper)
	misses, weights := raster.NewPlane(light.W, light.H), raster.NewPlane(light.W, light.H)
	var miss, weight *raster.Plane
	for range passes {
		for i, v := range cells.Pix {
			misses.Pix[i], weights.Pix[i] = 0, 0
			if share := (v - light.Pix[i]) / contrast; share < nearPaper && share > -1 {
				misses.Pix[i], weights.Pix[i] = v-light.Pix[i], 1
			}
		}
		miss, weight = misses.Filter(miss, taps, taps), weights.Filter(weight, taps, taps)
		for i := range light.Pix {
			light.Pix[i] += miss.Pix[i] / (weight.Pix[i] + inertia)
		}
	}
}

// relight sets dst to src with its light, given on cells, brought to one level, which it returns.
func relight(dst, src, light *raster.Plane, ink Polarity) (level float32) {
	dimmest, brightest := light.Range()
	level = dimmest/2 + brightest/2
	// Dark ink takes away a share of the light. Light ink, which may be a glow, adds to its ground.
	divide := ink == Dark && dimmest > brightest/10
	// Past the outer cells' middles, the light goes on along its last slope.
	locate := func(i, size, cells int) (before, after int, share float32) {
		at := (float32(i)+0.5)*float32(cells)/float32(size) - 0.5
		before = max(min(int(at), cells-2), 0)
		return before, min(before+1, cells-1), at - float32(before)
	}
	wide := raster.NewPlane(src.W, light.H)
	for x := range src.W {
		left, right, share := locate(x, src.W, light.W)
		for y := range light.H {
			row := light.Row(y)
			wide.Pix[y*src.W+x] = row[left] + share*(row[right]-row[left])
		}
	}
	for y := range src.H {
		top, bottom, share := locate(y, src.H, light.H)
		upper, lower, out := wide.Row(top), wide.Row(bottom), dst.Row(y)
		for x, v := range src.Row(y) {
			if here := upper[x] + share*(lower[x]-upper[x]); divide {
				out[x] = v * (level / here)
			} else {
				out[x] = v + (level - here)
			}
		}
	}
	return level
}
