package register

import (
	"math"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// GuessCamera returns what might be the camera of some images of one size, with no knowledge of their poses,
// or nil. It suspects whatever could capture a fit: structure that holds still while other parts change,
// and frequencies that stand out. noise is the variance, at that level and in the images' toned units, of their white noise.
//
// It is only a hypothesis. The scene may be what holds still, or be a lattice.
func GuessCamera(images []*Image, level int, noise float32) *Camera {
	toned, details, constant := make([]*raster.Grid, len(images)), make([]*raster.Grid, len(images)), constantIn(images, level)
	filled := make([]*raster.Grid, len(images))
	for k, im := range images {
		toned[k] = im.Level(level).Clone()
		simd.Retone(toned[k].Pix, simd.Tone{Gain: im.Gain, Offset: im.Offset})
		filled[k] = toned[k].Clone()
		details[k] = detailOf(filled[k])
	}
	c := &Camera{Level: level, Pattern: stillParts(filled, details, noise, constant)}
	// Only what changes is looked at for peaks: the edges of what is fixed have a spectrum of their own.
	for _, grids := range [][]*raster.Grid{toned, details} {
		mean := meanOf(grids)
		for _, g := range grids {
			g.Add(-1, mean)
			for i := 0; c.Pattern != nil && i < len(g.Pix); i++ {
				if isNaN(c.Pattern.Pix[i]) {
					g.Pix[i] = 0
				}
			}
		}
	}
	// Bars run one way. Peaks in two directions are a lattice's.
	if _, found := NoiseFilter(details[:min(len(details), glance)], nil); found.Share > peakShare && !found.Crossed {
		c.Filter, _ = NoiseFilter(toned, nil)
	}
	if c.Pattern == nil && c.Filter == nil {
		return nil
	}
	return c
}

// glance is how many items it takes to see whether they have peaks.
const glance = 4

// peakShare is the share of a picture's detail that must lie in peaks of its spectrum for them to capture a fit.
const peakShare = 0.12

// stillParts returns a pattern that hides the edges that move far less than the rest, and what never changes at all, or nil.
func stillParts(images, details []*raster.Grid, noise float32, constant func(i int) bool) *raster.Grid {
	const (
		stiller       = 6    // times less than the parts that change
		sharp, louder = 1, 8 // times the steepness of the scene
		mostAdded     = 2    // loud cells for each still one; more are a subject that happens to pause at one edge
		mostHidden    = 0.5  // if more than this holds still, it is the scene
	)
	motion, change := motionOf(details, noise)
	steepness, live := steepnessOf(images), func(i int) bool { return change[i] > 1.5*noise }
	limit := below(quantileOf(motion, 0.5, live), 1) / stiller
	// The scene may be a small part of the frame, so its steepness is a high quantile.
	usual := quantileOf(steepness, 0.8, func(i int) bool { return !constant(i) && motion[i] >= limit })
	pattern, still, changing, hidden := raster.NewGrid(images[0].Extent), 0, 0, false
	for i := range pattern.Pix {
		if constant(i) {
			pattern.Pix[i], hidden = nan, true
			continue
		}
		if changing++; motion[i] < limit && steepness[i] > sharp*usual {
			pattern.Pix[i], hidden, still = nan, true, still+1
		}
	}
	if !hidden || float64(still) >= mostHidden*float64(changing) {
		return nil
	}
	// What adjoins it and is far louder than the scene, such as the changing digits of a clock, belongs to it.
	wider, added := pattern.Clone(), 0
	spreadHidden(wider, func(i int) bool {
		if steepness[i] > louder*usual {
			added++
		}
		return steepness[i] > louder*usual
	})
	if added < mostAdded*still {
		pattern = wider
	}
	return pattern.Filter(nil, []float32{0, 1, 0}, []float32{0, 1, 0}, []float32{1}) // NaN spreads by a cell
}

func meanOf(grids []*raster.Grid) *raster.Grid {
	mean := raster.NewGrid(grids[0].Extent)
	for _, g := range grids {
		mean.Add(1/float32(len(grids)), g)
	}
	return mean
}

// motionOf returns, for each cell, by how much some details differ from their mean beyond a local
// gain, and that over the energy of the mean, which bounds how far the cell's structure has moved.
func motionOf(details []*raster.Grid, noise float32) (motion, change []float32) {
	mean, perCount := meanOf(details), 1/float32(len(details))
	power, explained := raster.NewGrid(mean.Extent), make([]float32, len(mean.Pix))
	for _, d := range details {
		along := localProduct(d, mean).Pix
		simd.AddProduct(power.Pix, d.Pix, d.Pix)
		simd.AddProduct(explained, along, along)
	}
	motion, change = localProduct(mean, mean).Pix, power.Blur(nil, neighbourhood).Pix
	for i, energy := range motion {
		change[i] = (change[i] - explained[i]/(energy+leastVariance)) * perCount
	}
	// Most of what even the quietest parts change by is noise, not motion.
	floor := 0.8 * below(quantileOf(change, 0.25, func(i int) bool { return change[i] > leastVariance }), noise)
	for i, energy := range motion {
		motion[i] = (above(change[i]-floor, floor/4) + leastVariance) / (energy + leastVariance)
	}
	return motion, change
}

// steepnessOf returns the sum over some images of each cell's squared differences from its four neighbours.
func steepnessOf(images []*raster.Grid) []float32 {
	sum, difference := make([]float32, len(images[0].Pix)), new(raster.Grid)
	for _, g := range images {
		for _, taps := range [][]float32{{-1, 1, 0}, {0, 1, -1}} {
			for _, along := range [2][2][]float32{{taps, {1}}, {{1}, taps}} {
				g.Filter(difference, along[0], along[1], nil)
				simd.AddProduct(sum, difference.Pix, difference.Pix)
			}
		}
	}
	return sum
}

// SensorPattern returns the camera whose pattern is the white part of the mean of some images of one size. variance is that of
// such a pattern at their level, in their toned units. It needs no poses.
//
// It is a Wiener filter, local in space and scale. The error of such an estimate is uncorrelated with
// what it leaves, so the poses that follow are not drawn towards standing still, however small the motion.
func SensorPattern(images []*Image, level int, variance float32) *Camera {
	const bands, finest, reach, margin = 4, 0.7, 3, 0.85 // finest and reach are deviations in cells
	// The margin errs on the small side: backfitting takes out what is left, but is slow to put back what was scene.
	e := images[0].Full.Level(level)
	mean, pattern, white := raster.NewGrid(e), raster.NewGrid(e), whiteGrid(e, 1)
	if level > 0 { // halving colours the noise
		white = whiteGrid(images[0].Full.Level(level-1), 1).Halve(nil)
	}
	var gain float32
	for _, im := range images {
		mean.Add(1/float32(len(images)), im.Level(level))
		gain += im.Gain / float32(len(images))
	}
	mean.FillHoles()
	scale := margin * variance / (gain * gain) / simd.Dot(white.Pix, white.Pix)
	for k, sigma := 0, finest; k < bands; k, sigma = k+1, 2*sigma {
		smooth, smoothWhite := mean.Blur(nil, sigma), white.Blur(nil, sigma)
		mean.Add(-1, smooth)
		white.Add(-1, smoothWhite)
		expected, energy := scale*simd.Dot(white.Pix, white.Pix), raster.NewGrid(e)
		simd.AddProduct(energy.Pix, mean.Pix, mean.Pix)
		for i, local := range energy.Blur(nil, reach*math.Sqrt(sigma/finest)).Pix {
			pattern.Pix[i] += mean.Pix[i] * expected / above(local, expected)
		}
		mean, white = smooth, smoothWhite
	}
	return &Camera{Level: level, Pattern: pattern}
}
