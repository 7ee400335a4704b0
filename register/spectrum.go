package register

import (
	"slices"
	"sync"

	"github.com/congeal/congeal/internal/fft"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// A transformer holds the plan and the storage to transform slices of one size.
type transformer struct {
	w, h        int
	plan        *fft.Plan
	grid, spare fft.Grid
}

var transformers sync.Pool

func transformerFor(w, h int) *transformer {
	if t, ok := transformers.Get().(*transformer); ok && t.w == w && t.h == h {
		return t
	}
	plan := fft.NewPlan(w, h, 1)
	return &transformer{w, h, plan, plan.NewGrid(), plan.NewGrid()}
}

// forward transforms one or two slices, as the real and imaginary parts.
func (t *transformer) forward(planes ...*raster.Plane) {
	clear(t.grid.Re)
	clear(t.grid.Im)
	for k, p := range planes {
		paste([][]float32{t.grid.Re, t.grid.Im}[k], t.plan, p.Grid())
	}
	t.plan.Forward(t.grid, t.spare)
}

// FilterLen returns the length of a [Camera.Filter] for grids of an extent.
func FilterLen(e raster.Extent) int { return fft.Size(e.W, 4) * fft.Size(e.H, 4) }

// power returns the summed power spectrum of a slice from each of some grids with no NaN. It is transposed: a row for each frequency along x.
func (t *transformer) power(grids []*raster.Grid) []float32 {
	const mostSlices = 12
	var planes []*raster.Plane
	for k, g := range grids[:min(len(grids), mostSlices)] {
		planes = append(planes, levelled(g.Slice((2*k+1)*g.D/(2*min(len(grids), mostSlices)))))
	}
	w, h, raw, power := t.plan.H, t.plan.W, make([]float32, t.plan.Len()), make([]float32, t.plan.Len())
	for pair := range slices.Chunk(planes, 2) {
		t.forward(pair...)
		simd.AddProduct(raw, t.grid.Re, t.grid.Re)
		simd.AddProduct(raw, t.grid.Im, t.grid.Im)
	}
	for y := range h { // the sum of a frequency and its opposite parts the two slices of a pair
		for x, opposite := 0, raw[(h-y)&(h-1)*w:][:w]; x < w; x++ {
			power[y*w+x] = raw[y*w+x] + opposite[(w-x)&(w-1)]
		}
	}
	return power
}

// Peaks describes those of a spectrum.
type Peaks struct {
	Share   float32 // of the power
	Crossed bool    // they lie in more than one direction
}

// NoiseFilter returns the filter that whitens the peaks and lines in the power spectrum of some noise, and
// what those are like. The gain is about floor/power, with the floor the median at the same distance from the
// origin, which is generalised least squares. What the scenes, unless nil, could leave by a slight misfit is no peak.
func NoiseFilter(noise, scenes []*raster.Grid) (filter []float32, found Peaks) {
	const (
		standOut, skirt = 8, 2 // times the floor
		misfit          = 0.2  // share of the scene's power
		crossed         = 0.1  // the product of the shares along two axes
		ringCount       = 24
	)
	t := transformerFor(noise[0].W, noise[0].H)
	defer transformers.Put(t)
	w, h, power := t.plan.H, t.plan.W, t.power(noise)
	ringOf, rings, floors := make([]uint8, len(power)), [ringCount][]float32{}, [ringCount]float32{}
	for y := range h {
		for x := range w {
			u, v, i := float32(min(x, w-x))/float32(w), float32(min(y, h-y))/float32(h), y*w+x
			ringOf[i] = uint8(sqrt32(sqrt32(2*(u*u+v*v))) * (ringCount - 1))
			// About fifty of each ring will do. The cube is how its area grows.
			if k := int(ringOf[i]) + 1; i*2654435761>>12&(len(power)-1)*k*k*k < 50*ringCount*ringCount*ringCount*ringCount/6 {
				rings[k-1] = append(rings[k-1], power[i])
			}
		}
	}
	for k, ring := range rings {
		if slices.Sort(ring); len(ring) > 0 {
			floors[k] = ring[len(ring)/2]
		}
	}
	allowed := make([]float32, len(power))
	if scenes != nil {
		allowed = t.power(scenes)
	}
	filter = slices.Repeat([]float32{1}, len(power))
	var queue []int
	var peaks, uu, uv, vv float32
	notch := func(i int, times float32) {
		floor := floors[ringOf[i]]
		if times == skirt && scenes != nil { // in a residual, the leak may be what raises a whole ring
			floor = below(floor, standOut*floors[ringCount*2/3])
		}
		if filter[i] == 1 && floor > 0 && power[i] > times*floor+misfit*allowed[i] {
			filter[i], queue = floor/power[i], append(queue, i)
		}
	}
	for i, p := range power {
		if notch(i, standOut); filter[i] < 1 {
			u, v := float32((i+w/2)%w-w/2)/float32(w), float32((i/w+h/2)%h-h/2)/float32(h)
			per := p / (u*u + v*v + 1e-12)
			peaks, uu, uv, vv = peaks+p, uu+per*u*u, uv+per*u*v, vv+per*v*v
		}
	}
	// A peak leaks into its neighbours, since it is cut off at the edges of the frame.
	for k := 0; k < len(queue); k++ {
		x, y := queue[k]%w, queue[k]/w
		for _, i := range [4]int{y*w + (x+1)&(w-1), y*w + (x-1)&(w-1), (y+1)&(h-1)*w + x, (y-1)&(h-1)*w + x} {
			notch(i, skirt)
		}
	}
	uu, uv, vv = uu/peaks, uv/peaks, vv/peaks
	return filter, Peaks{peaks / total(power), uu*vv-uv*uv > crossed}
}

// HasPeaks reports whether a few windows of items, which it spoils, have peaks in their spectrum that could be structured noise.
func HasPeaks(windows []*raster.Grid) bool {
	details := make([]*raster.Grid, min(len(windows), glance))
	for k := range details {
		details[k] = detailOf(windows[k])
	}
	_, found := NoiseFilter(details, nil)
	return found.Share > peakShare
}

// filterSlices multiplies the spectrum of each slice of g by a filter, in place. NaN stays, and does not spread.
func filterSlices(g *raster.Grid, filter []float32) {
	t := transformerFor(g.W, g.H)
	defer transformers.Put(t)
	for z := range g.D {
		slice := g.Slice(z)
		t.forward(levelled(slice))
		for i, gain := range filter {
			t.grid.Re[i], t.grid.Im[i] = t.grid.Re[i]*(gain-1), t.grid.Im[i]*(gain-1)
		}
		t.plan.Inverse(t.grid, t.spare)
		for y := range g.H {
			simd.AddScaled(slice.Row(y), 1/float32(len(filter)), t.grid.Re[y*t.plan.W:])
		}
	}
}

// levelled returns p with 0 for NaN, and with each region that NaN parts from the rest brought to a
// mean of 0. A step from one region to the next, as across a lens rim, would ring through a filter.
func levelled(p *raster.Plane) *raster.Plane {
	level := p.Clone()
	if sum := total(p.Pix); !isNaN(sum) {
		simd.Retone(level.Pix, simd.Tone{Gain: 1, Offset: sum / float32(len(p.Pix))})
		return level
	}
	left := p.Clone() // NaN where a cell is missing or done
	clear(level.Pix)
	for start, v := range left.Pix {
		if isNaN(v) {
			continue
		}
		left.Pix[start] = nan
		region, sum := flood(left.Grid(), []int{start}, func(int) bool { return true }), 0.0
		for _, i := range region {
			sum += float64(p.Pix[i])
		}
		for _, i := range region {
			level.Pix[i] = p.Pix[i] - float32(sum/float64(len(region)))
		}
	}
	return level
}
