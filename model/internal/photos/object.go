package photos

import (
	"slices"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/stat"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/flow"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/pictures"
	"github.com/congeal/congeal/raster"
)

// movesNote is set if the object moves before a ground that is fixed to the camera.
const movesNote = "moves"

// seeksObject reports whether the fit is to find the object by itself. In a clip it moves about the frame.
func (g *grid) seeksObject(o core.Options) bool {
	return g.Frames == 1 && o.Pose != group.None && o.Photo.Region == core.AutoRegion && g.Region == core.WholeRegion
}

// moving returns the sample posed by what moves in it, if the camera stood still before a
// ground with detail. Posing by the whole frame would hold that ground still instead.
// It also returns the weight of a template that leaves the ground out, or else nil.
func (c consensus) moving() (posed consensus, weight []float32) {
	const (
		fixedAgreement, leastFixed, leastMoving = 0.75, 0.1, 0.05 // the last two are shares of the frame
		changed                                 = 0.25            // squared change of contrast at which something covers the ground
		leastGain                               = 0.03            // in the agreement on the object, for posing to explain the change
	)
	_, shared, own := c.tally(everyItem).split()
	still, energy := agreement(shared, own), own.Blur(1)
	var fixed, restless float64
	for i, v := range still.Pix {
		if v > fixedAgreement {
			fixed += 1 / float64(len(still.Pix))
		} else if v < 0.5 && energy.Pix[i] > changed {
			restless += 1 / float64(len(still.Pix))
		}
	}
	if fixed < leastFixed || restless < leastMoving {
		return c, nil
	}
	views, plate, masked := make([]flow.Stack, len(c.items)), make([]float32, c.w*c.h), c.clone()
	for k, s := range c.items {
		views[k] = flow.Look(s.contrast, s.first, c.w, c.h).Colour
	}
	values := make([]float64, len(views))
	for i := range plate {
		for k, view := range views {
			values[k] = float64(view.Data[i])
		}
		plate[i] = float32(core.Median(values))
	}
	for k, view := range views {
		cover := view.Clone().Plane(0)
		f32.Sub(cover.Pix, cover.Pix, plate)
		f32.Mul(cover.Pix, cover.Pix, cover.Pix)
		f32.ClampScale(cover.Pix, cover.Blur(1.5).Pix, 0, changed, 1/changed)
		f32.Mul(view.Data, view.Data, cover.Pix)
		masked.items[k] = *newSighting(view, group.Identity())
	}
	masked, posed = masked.congeal(), c.clone()
	for k, s := range masked.items {
		s.contrast, s.image, s.first, s.pose = c.items[k].contrast, c.items[k].image, c.items[k].first, c.items[k].first.Mul(s.pose)
		posed.items[k] = s
	}
	_, shared, _ = masked.tally(everyItem).split()
	object := shared.Blur(1).Pix
	f32.ReLUInPlace(object)
	_, shared, own = posed.tally(everyItem).split()
	gain := simd.Dot(object, agreement(shared, own).Pix) - simd.Dot(object, still.Pix)
	if !masked.settled() || !(gain > leastGain*f32.Sum(object)) {
		return c, nil
	}
	// The object is where posing makes the items more alike. It makes them less so on the ground.
	const none, full = 0.1, 0.35 // of (before - after)/(before + after)
	weight, before, after := posed.tally(everyItem).planes().Pix(1), energy.Blur(2), own.Blur(2.2)
	for i, v := range before.Pix {
		weight[i] *= min(max(((v-after.Pix[i])/(v+after.Pix[i]+changed/10)-none)/(full-none), 0), 1)
	}
	if slices.Max(weight) < 0.5 {
		return c, nil
	}
	return posed, weight
}

// findObject stores which nodes are the object, if the rest is to be left out. It takes the mean and the variance of count posed items.
func (g *grid) findObject(f *core.Fit, mean flow.Stack, variance *raster.Plane, count float64) {
	object := templateOf(f.Model, g.Channels).planes.Plane(1).Resize(g.W, g.H)
	if f.Notes[movesNote] != nil {
		object = pictures.Filled(object)
	} else if object = objectAround(object, variance); !cluttered(object, variance, mean, count) {
		return
	}
	if f32.Sum(object.Pix) > 0 {
		f.Model.Arrays[photoObject] = widen(object.Blur(1).Pix)
	}
}

// ObjectShare returns the share of the grid that a model takes for its object. It is 1 unless clutter
// was left out, and 0 if the items showed no common object.
func ObjectShare(m *core.Model) float64 {
	switch object := m.Arrays[photoObject]; {
	case m.Flag(photoNoObject):
		return 0
	case len(object) > 0:
		return stat.Mean(object, nil)
	}
	return 1
}

// objectAround returns 1 on the object, given a template's weight. The weight lies on its features. From their
// middle the object extends, to a little beyond them, over what varies more as they do than as the rest of the frame does.
func objectAround(weight, variance *raster.Plane) *raster.Plane {
	const reach, middle, near = 0.4, 0.8, 0.05 // the blur, in radii of the weight; what it leaves in the middle, and at the limit
	mass := f32.Sum(weight.Pix)
	onFeatures := simd.Dot(weight.Pix, variance.Pix)
	between := (2*onFeatures/mass + (f32.Sum(variance.Pix)-onFeatures)/(float32(len(weight.Pix))-mass)) / 3
	around, local := weight.Blur(reach*weight.Moments(0).Radius()), variance.Blur(1)
	for i, v := range around.Pix {
		if around.Pix[i] = 0; v > middle || v > near && local.Pix[i] < between {
			around.Pix[i] = 1
		}
	}
	return pictures.Filled(around.Blur(1.5))
}

// cluttered reports whether what lies around the object is best left out, given the variance
// and the mean of count items. It must be much of the frame and vary more than the object does:
// either far more, or with no pattern in its mean. Hair around a face has one. A plain ground does no harm.
func cluttered(object, variance *raster.Plane, mean flow.Stack, count float64) bool {
	const (
		leastGround   = 0.25   // share of the frame
		more, farMore = 1.5, 3 // times the object's variance
		mostPattern   = 0.04   // share of the ground's variance
	)
	ground := make([]float32, len(object.Pix))
	f32.Affine(ground, object.Pix, -1, 1)
	area := f32.Sum(ground)
	if area < leastGround*float32(len(ground)) {
		return false
	}
	onObject, onGround := simd.Dot(object.Pix, variance.Pix)/f32.Sum(object.Pix), simd.Dot(ground, variance.Pix)/area
	pattern := -onGround / float32(count)
	for c := range mean.Len() {
		level := simd.Dot(ground, mean.Pix(c)) / area
		for i, v := range mean.Pix(c) {
			pattern += ground[i] * (v - level) * (v - level) / area
		}
	}
	return onGround > farMore*onObject || onGround > more*onObject && pattern < mostPattern*onGround
}
