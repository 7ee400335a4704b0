package register

import (
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/warp"
)

// A Sighting is an item as it was recorded, and how it fits a template once its camera is taken out.
type Sighting struct {
	Raw  *Image
	Tone Tone // that of the cleaned item
	Fit  Fit
	// Scene is the template's [Template.Image].
	Scene *Image
}

// split returns what the scene predicts of the item, in the item's own frame and units, and what that leaves.
// Where the scene is not known, the residual is 0.
func (s Sighting) split(level int, known *Camera) (predicted, residual *raster.Grid) {
	raw, scene, gain := s.Raw.Level(level), s.Scene.Level(s.Scene.First), s.Fit.Gain/s.Tone.Gain
	predicted, residual = raster.NewGrid(raw.Extent), raw.Clone()
	raster.ResampleGrid(predicted, scene, warp.Transform{Matrix: s.Scene.Full.To(scene.Extent).Mul(s.Fit.Pose.Inverse()).Mul(raw.To(s.Raw.Full))}, raster.Cubic, nan)
	simd.Retone(predicted.Pix, simd.Tone{Gain: gain, Offset: -(s.Fit.Offset/s.Tone.Gain + s.Tone.Offset) / gain})
	if known != nil {
		residual.Add(-1, known.Pattern)
	}
	residual.Add(-1, predicted)
	// The template is softer than any one item. That difference belongs to the scene.
	detail := detailOf(predicted)
	for i, v := range residual.Pix {
		if isNaN(v) {
			residual.Pix[i], detail.Pix[i] = 0, 0
		}
	}
	residual.Add(-simd.Dot(residual.Pix, detail.Pix)/(simd.Dot(detail.Pix, detail.Pix)+1e-30), detail)
	return predicted, residual
}

// Learn returns the camera that some sightings of one size reveal, or nil if there is none to speak of. c is the camera
// that they were cleaned by, and gives the level. Scales up to level top count, and with peaks so does structured noise.
// The result is what there is besides the pattern of known, which may be nil.
//
// It is one step of backfitting (Friedman and Stuetzle, 1981): the pattern is the mean residual in the items' own frame,
// shrunk at each scale where noise would give as much. A movie that does not move leaves no such residual, and has no camera.
func (c *Camera) Learn(sightings []Sighting, known *Camera, top int, peaks bool) *Camera {
	n := len(sightings)
	scenes, residuals := make([]*raster.Grid, n), make([]*raster.Grid, n)
	parallel.Each(n, func(k int) { scenes[k], residuals[k] = sightings[k].split(c.Level, known) })
	pattern, hidden, strength := shrunkMean(residuals, scenes, top-c.Level, known != nil)
	for i := range hidden.Pix {
		// What was hidden stays so: the template knows nothing there to clear it by.
		if hidden.Pix[i] > 0.3 || c.Pattern != nil && isNaN(c.Pattern.Pix[i]) {
			pattern.Pix[i], strength = nan, 1
		}
	}
	const leastStrength = 0.08
	learnt := &Camera{Level: c.Level}
	if strength > leastStrength || known != nil {
		images := make([]*Image, n)
		for k, s := range sightings {
			images[k] = s.Raw
		}
		spreadHidden(pattern, constantIn(images, c.Level))
		learnt.Pattern = pattern
	}
	if peaks {
		learnt.Filter = learnt.noiseFilter(residuals, scenes, top-c.Level)
	}
	if learnt.Pattern == nil && learnt.Filter == nil {
		return nil
	}
	return learnt
}

// noiseFilter returns the filter for what the residuals have besides c's pattern, if their peaks matter at
// their own level or after some halvings. It spoils the residuals.
func (c *Camera) noiseFilter(residuals, scenes []*raster.Grid, halvings int) []float32 {
	const noiseShare = 0.15 // of the residual's detail; less is not worth a filter's time
	coarse := [2][]*raster.Grid{slices.Clone(residuals), slices.Clone(scenes)}
	parallel.Each(len(residuals), func(k int) {
		r := residuals[k]
		if c.Pattern != nil {
			r.Add(-1, c.Pattern)
		}
		// What hides part of one item has a spectrum too, so loud values are cut back.
		size := make([]float32, len(r.Pix))
		for i, v := range r.Pix {
			size[i] = abs32(v)
		}
		limit := 3 * quantileOf(size, 0.5, func(i int) bool { return size[i] > 0 })
		for i, v := range r.Pix {
			if r.Pix[i] = below(above(v, -limit), limit); isNaN(v) || size[i] > 2*limit {
				r.Pix[i] = 0
			}
		}
		for j := range coarse {
			coarse[j][k] = detailOf(raster.NewPyramid(coarse[j][k], false).Level(halvings))
		}
	})
	filter, fine := NoiseFilter(residuals, scenes)
	if _, rough := NoiseFilter(coarse[0], coarse[1]); max(fine.Share, rough.Share) < noiseShare {
		return nil
	}
	return filter
}

// shrunkMean returns what the residuals have in common, summed over their own scale and some coarser ones. hidden is
// about 1 where that is too loud merely to add to the scene, and strength is its greatest share of the usual residual.
// expected says that a pattern is known to cover the frame, so that less evidence will do.
func shrunkMean(residuals, scenes []*raster.Grid, halvings int, expected bool) (pattern, hidden *raster.Grid, strength float32) {
	const (
		chance     = 2.2  // times what noise leaves in a mean is still noise
		unfaithful = 0.03 // share of the scene's detail that interpolation gets wrong
		sure       = 0.85 // share of it that is left
		rivalling  = 0.25 // share of the scene's detail that it must reach
		hiding     = 8    // times the usual residual
		steady     = 0.5  // share of a loud residual that must be the same in all items
		loud       = 3    // times the usual residual
	)
	e, n := residuals[0].Extent, float32(len(residuals))
	details, halved := [2][]*raster.Grid{slices.Clone(residuals), slices.Clone(scenes)}, [2][]*raster.Grid{slices.Clone(residuals), slices.Clone(scenes)}
	parallel.Each(len(residuals), func(k int) {
		for j := range details {
			if details[j][k] = detailOf(details[j][k]); halvings > 0 {
				halved[j][k] = halved[j][k].Halve(nil)
			}
		}
	})
	mean, common, trend, power, scene := raster.NewGrid(e), raster.NewGrid(e), raster.NewGrid(e), raster.NewGrid(e), raster.NewGrid(e)
	for k, d := range details[0] {
		mean.Add(1/n, residuals[k])
		common.Add(1/n, d)
		trend.Add(float32(2*k+1-len(residuals))*sqrt32(3)/(n*n), d)
		simd.AddProduct(power.Pix, d.Pix, d.Pix)
		simd.AddProduct(scene.Pix, details[1][k].Pix, details[1][k].Pix)
	}
	// Where the scene itself changes, residuals follow a trend in time, and their mean is far less sure than their number says.
	energy, trend, band := localProduct(common, common), localProduct(trend, trend), common
	power, scene = power.Blur(nil, neighbourhood), scene.Blur(nil, neighbourhood)
	if pattern, hidden = raster.NewGrid(e), raster.NewGrid(e); halvings > 0 {
		pattern, hidden, strength = shrunkMean(halved[0], halved[1], halvings-1, expected)
		pattern, hidden, band = enlarged(pattern, e), enlarged(hidden, e), mean
		band.Add(-1, enlarged(mean.Halve(nil), e))
	}
	usual, found := quantileOf(power.Pix, 0.5, func(i int) bool { return power.Pix[i] > 0 })/n, float32(0)
	for i, fixed := range energy.Pix {
		varying := above(power.Pix[i]/n-fixed, 0) / (n - 1)
		doubt := (above(chance*varying, trend.Pix[i]) + unfaithful*scene.Pix[i]/n) / (fixed + 1e-30)
		if expected && power.Pix[i] < loud*usual*n {
			doubt = varying / (fixed + 1e-30)
		}
		share := above(1-doubt*doubt, 0)
		if all := power.Pix[i] / n; all > loud*usual && fixed < steady*all {
			share = 0
		}
		pattern.Pix[i] += share * band.Pix[i]
		if found += share * share * fixed; share > sure && fixed > hiding*usual && fixed > rivalling*scene.Pix[i]/n {
			hidden.Pix[i] = 1
		}
	}
	return pattern, hidden, above(found/(usual*float32(e.Len())), strength)
}

// enlarged returns g at a finer level of its pyramid.
func enlarged(g *raster.Grid, e raster.Extent) *raster.Grid {
	fine := raster.NewGrid(e)
	raster.ResampleGrid(fine, g, warp.Transform{Matrix: e.To(g.Extent)}, raster.Linear, 0)
	return fine
}
