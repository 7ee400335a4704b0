package align

import (
	"cmp"
	"slices"

	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/register"
)

// surveyed is how many items a survey takes.
const surveyed = 12

// A sample is one item of a survey.
type sample struct {
	*reading
	image *register.Image // as it is fitted: the raw one, less any camera
	register.Fit
	precision register.Precision
	ok        bool
	share     register.Stack // what it adds to the template
	estimates []register.Estimate
}

// A reading is an item at a coarse level, with what only its full size can tell.
type reading struct {
	index    int
	geometry raster.Geometry
	raw      *register.Image
	ripples  []float32    // see [register.Ripples]; in its toned units
	middle   *raster.Grid // a small window of it at full size
	lines    []lineCost
	plain    float64 // the share of its border that has one value
}

// read returns the first item in [lo, hi) that has a picture, with no level finer than the one that level picks, or nil.
func (p *planner) read(lo, hi int, level func(raster.Extent) int) (*sample, error) {
	im := images.Get().(*register.Image)
	defer images.Put(im)
	for i := lo; i < hi; i++ {
		m, err := p.source.image(p.items, i)
		if err = cmp.Or(err, p.ctx.Err()); err != nil {
			return nil, err
		}
		if m == nil {
			continue
		}
		if p.source.load(im, m, new(look)); im.Blank() {
			continue
		}
		full := im.Level(im.First)
		r := &reading{index: i, geometry: p.source.geometry(m), raw: im.From(level(im.Full)), ripples: register.Ripples(full), middle: middleOf(full)}
		for k := range r.ripples {
			r.ripples[k] *= im.Gain
		}
		_, r.plain = groundOf(full.Slice(0))
		r.lines = lineCosts(full.Slice(full.D/2), i*surveyed/p.items.Len())
		return &sample{reading: r, image: r.raw}, nil
	}
	return nil, nil
}

// middleOf returns a small window of g's middle slice.
func middleOf(g *raster.Grid) *raster.Grid {
	const side = 64
	window, from := raster.NewPlane(min(g.W, side), min(g.H, side)), g.Slice(g.D/2)
	for y := range window.H {
		copy(window.Row(y), from.Row(y + (g.H-window.H)/2)[(g.W-window.W)/2:])
	}
	return window.Grid()
}

func middlesOf(samples []*sample) (middles []*raster.Grid) {
	for _, m := range samples {
		middles = append(middles, m.middle)
	}
	return middles
}

// sample returns items spread over [lo, hi), with the reference among them if it lies there.
func (p *planner) sample(lo, hi int) ([]*sample, error) {
	samples := make([]*sample, min(surveyed, hi-lo))
	if p.source.Volumes { // each has far more to tell, and costs far more to read
		samples = samples[:min(len(samples), surveyed/2)]
	}
	err := parallel.For(p.ctx, len(samples), func(k int) (err error) {
		from, to := lo+k*(hi-lo)/len(samples), lo+(k+1)*(hi-lo)/len(samples)
		if from <= p.reference && p.reference < to {
			from = p.reference
		}
		samples[k], err = p.read(from, to, p.surveyLevel)
		return err
	})
	return slices.DeleteFunc(samples, func(m *sample) bool { return m == nil }), err
}

// surveyLevel returns the finest level of an item that a survey needs: one finer than its own scout level, or than the canvas's.
func (p *planner) surveyLevel(e raster.Extent) int {
	return max(register.NewFrame(e).Scout-1-p.finer, 0)
}

// medianOf returns the lower median of a measure over some samples, or 0 if there are none.
func medianOf[T any](samples []T, measure func(T) float64) float64 {
	values := make([]float64, len(samples))
	for k, m := range samples {
		values[k] = measure(m)
	}
	return median(values)
}

// median returns the lower median, or 0 of nothing. It sorts the values.
func median(values []float64) float64 {
	if slices.Sort(values); len(values) == 0 {
		return 0
	}
	return values[(len(values)-1)/2]
}
