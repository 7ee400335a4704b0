package register

import (
	"slices"

	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// GuessCamera returns what might be the camera of some images of one size, with no knowledge of their poses,
// or nil. It suspects whatever could capture a fit: structure that holds still while other parts change,
// and frequencies that stand out. noise is the variance, at that level and in the images' toned units, of their white noise.
//
// It is only a hypothesis. The scene may be what holds still, or be a lattice.
func GuessCamera(images []*Image, level int, noise float32) *Camera {
	details := make([]*raster.Grid, len(images))
	for k, im := range images {
		g := im.Level(level).Clone()
		simd.Retone(g.Pix, simd.Tone{Gain: im.Gain, Offset: im.Offset})
		details[k] = detailOf(g)
	}
	c := &Camera{Level: level, Pattern: stillParts(details, noise)}
	for i := 0; c.Pattern != nil && i < len(c.Pattern.Pix); i++ {
		for k := 0; k < len(details) && isNaN(c.Pattern.Pix[i]); k++ {
			details[k].Pix[i] = 0
		}
	}
	if filter, share := NoiseFilter(details, nil); share > peakShare {
		c.Filter = filter
	}
	if c.Pattern == nil && c.Filter == nil {
		return nil
	}
	if c.Pattern != nil {
		hideFlats(c.Pattern, images, level)
	}
	return c
}

// peakShare is the share of a picture's detail that must lie in peaks of its spectrum for them to capture a fit.
const peakShare = 0.12

// stillParts returns a pattern that hides what moves far less than the rest, or nil. Where the mean has
// detail of energy E, and the items differ from it by V beyond a local gain, it has moved by at most V/E.
func stillParts(details []*raster.Grid, noise float32) *raster.Grid {
	const (
		stiller    = 6   // times less than the parts that change
		clearly    = 3   // times the noise
		louder     = 16  // times the usual detail
		mostHidden = 0.5 // if more than this holds still, it is the scene
	)
	mean, perCount := raster.NewGrid(details[0].Extent), 1/float32(len(details))
	for _, d := range details {
		mean.Add(perCount, d)
	}
	energy, change := localProduct(mean, mean), raster.NewGrid(mean.Extent)
	var explained []float32
	for _, d := range details {
		simd.AddProduct(change.Pix, d.Pix, d.Pix)
		along := localProduct(d, mean).Pix
		explained = append(explained, make([]float32, len(along)-len(explained))...)
		simd.AddProduct(explained, along, along)
	}
	change = change.Blur(nil, neighbourhood)
	motion, loudness := make([]float32, len(mean.Pix)), slices.Clone(change.Pix)
	for i, e := range energy.Pix {
		change.Pix[i] = (change.Pix[i] - explained[i]/(e+leastVariance)) * perCount
		motion[i] = change.Pix[i] / (e + leastVariance)
	}
	usual := quantileOf(motion, 0.5, func(i int) bool { return change.Pix[i] > clearly/2.0*noise })
	limit, pattern, hidden := below(usual/stiller, 1.0/stiller), raster.NewGrid(mean.Extent), 0
	for i, m := range motion {
		if m < limit && energy.Pix[i] > clearly*noise+leastVariance {
			pattern.Pix[i], hidden = nan, hidden+1
		}
	}
	if hidden == 0 || float64(hidden) > mostHidden*float64(len(motion)) {
		return nil
	}
	// What adjoins it and is far louder than the scene, such as the changing digits of a clock, belongs to it.
	loud := louder * quantileOf(loudness, 0.5, func(i int) bool { return !isNaN(pattern.Pix[i]) && loudness[i] > noise/perCount/4 })
	spreadHidden(pattern, func(i int) bool { return loudness[i] > loud && loud > 0 })
	return pattern
}
