package align

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/fft"
	"github.com/congeal/congeal/internal/simd"
	"github.com/congeal/congeal/raster"
)

// Of peaksEach at every turn, searchedPoses are followed up.
const peaksEach, searchedPoses = 5, 8

// sweepLevel is where all turns are tried first: at most 42 pixels across.
func (c canvas) sweepLevel() int { return min(levelFor(c.W, c.H, 42*42), c.coarsest()) }

// A searcher correlates items with one level of a template at every shift, and at many turns.
type searcher struct {
	plan     *fft.Plan
	contrast *raster.Plane
	upright  fft.Grid          // the spectrum of contrast
	turned   []func() fft.Grid // those of its turns, two to a grid as the real and imaginary parts
	turns    int
	w, h     int // of the canvas at this level
}

type searchGrids struct{ item, product, spare fft.Grid }

func (t *template) searcher(l int) *searcher {
	cached := &t.searches[l-t.Canvas.scout()]
	cached.once.Do(func() {
		g, w, h := t.at(l), halved(t.Canvas.W, l), halved(t.Canvas.H, l)
		s := &searcher{plan: fft.NewPlan(max(w*3/2, g.mean.W), max(h*3/2, g.mean.H), 1), w: w, h: h}
		s.turns = min(roundUp(int(math.Hypot(float64(w), float64(h))), 4), 120) // about 2 pixels apart at the radius
		s.contrast = localContrast(g.mean, g.cover.Pix)
		s.upright = s.plan.NewGrid()
		s.paste(s.upright.Re, s.contrast)
		s.plan.Forward(s.upright, s.plan.NewGrid())
		for k := range s.turns / 2 {
			s.turned = append(s.turned, sync.OnceValue(func() fft.Grid { return s.turnedSpectrum(k) }))
		}
		cached.searcher = s
	})
	return cached.searcher
}

// turn returns the kth turn of the sweep, about the centre of the level.
func (s *searcher) turn(k int) group.Transform {
	return group.Rotation(2*math.Pi*float64(k)/float64(s.turns)).About(float64(s.w-1)/2, float64(s.h-1)/2)
}

// turnedSpectrum returns the spectrum of turns 2k and 2k+1.
func (s *searcher) turnedSpectrum(k int) fft.Grid {
	spectrum, turned := s.plan.NewGrid(), s.contrast.Clone()
	for part, dst := range [][]float32{spectrum.Re, spectrum.Im} {
		simd.WarpLinear(turned.Pix, turned.W, s.contrast.Pix, turned.W, s.turn(2*k+part).Inverse().Entries(), simd.Tone{Gain: 1}, 0)
		if energy := simd.Dot(turned.Pix, turned.Pix); energy > 0 {
			simd.Scale(turned.Pix, 1/sqrt32(energy))
		}
		s.paste(dst, turned)
	}
	s.plan.Forward(spectrum, s.plan.NewGrid())
	return spectrum
}

// paste copies p to the corner of one part of a grid.
func (s *searcher) paste(part []float32, p *raster.Plane) {
	for y := range p.H {
		copy(part[y*s.plan.W:], p.Row(y))
	}
}

// localContrast returns p less its local mean and with its loud parts quietened, so that
// neither uneven light nor a bright patch rules a correlation. Pixels of no weight are 0.
func localContrast(p *raster.Plane, weight []float32) *raster.Plane {
	contrast := p.Clone()
	simd.AddScaled(contrast.Pix, -1, p.Blur(2.5).Pix)
	energy := raster.NewPlane(p.W, p.H)
	var floor float32
	for i, v := range contrast.Pix {
		if weight[i] < 0.1 {
			v, contrast.Pix[i] = 0, 0
		}
		energy.Pix[i] = v * v
		floor += abs32(v) / float32(len(weight))
	}
	for i, e := range energy.Blur(2).Pix {
		contrast.Pix[i] /= sqrt32(e + floor*floor + 1e-12)
	}
	return contrast
}

// search returns the most promising poses at level l, best first: over all shifts, and turns of up to reach radians.
func (f *fitter) search(l int, reach float64) []group.Transform {
	s, grids := f.template.searcher(l), &f.grids
	if len(grids.item.Re) != s.plan.W*s.plan.H {
		*grids = searchGrids{s.plan.NewGrid(), s.plan.NewGrid(), s.plan.NewGrid()}
	}
	warped, present := raster.NewPlane(s.contrast.W, s.contrast.H), make([]float32, len(s.contrast.Pix))
	f.view.warp(warped, l, f.home)
	for i, v := range warped.Pix {
		if !isNaN(v) {
			present[i] = 1
		}
	}
	fillHoles(warped)
	clear(grids.item.Re)
	clear(grids.item.Im)
	s.paste(grids.item.Re, localContrast(warped, present))
	s.plan.Forward(grids.item, grids.spare)

	spectra := []func() fft.Grid{func() fft.Grid { return s.upright }}
	if reach > 0 {
		spectra = s.turned
	}
	peaks := make([][peaksEach]peak, 2*len(spectra)) // by turn
	for k, spectrum := range spectra {
		if share := float64(2*k) / float64(s.turns); 2*math.Pi*min(share, 1-share) > reach {
			continue
		}
		s.plan.Correlate(grids.product, grids.item, spectrum(), grids.spare)
		if peaks[2*k] = s.peaks(grids.product.Re, 2*k); reach > 0 {
			simd.Scale(grids.product.Im, -1)
			peaks[2*k+1] = s.peaks(grids.product.Im, 2*k+1)
		}
	}
	toFull := levelToFull(l)
	var poses []group.Transform
	for _, p := range highest(peaks) {
		poses = append(poses, f.home.Mul(toFull).Mul(group.Shift(p.x, p.y)).Mul(s.turn(p.turn)).Mul(toFull.Inverse()))
	}
	return poses
}

// A peak is a good shift at one turn.
type peak struct {
	height float32
	turn   int
	x, y   float64
}

// peaks returns the highest few, and spoils the correlation.
func (s *searcher) peaks(correlation []float32, turn int) (tops [peaksEach]peak) {
	const reach = 2 // pixels that a peak covers
	w, h := s.plan.W, s.plan.H
	for k := range tops {
		at := simd.ArgMax(correlation)
		tops[k] = peak{correlation[at], turn, float64((at%w+w/2)%w - w/2), float64((at/w+h/2)%h - h/2)}
		for dy := -reach; dy <= reach; dy++ {
			for dx := -reach; dx <= reach; dx++ {
				correlation[(at/w+dy+h)%h*w+(at%w+dx+w)%w] = 0
			}
		}
	}
	return tops
}

// highest returns the best of the peaks that no higher one at a neighbouring turn lies close to.
func highest(peaks [][peaksEach]peak) (tops []peak) {
	for k, own := range peaks {
		around := slices.Concat(peaks[(k+1)%len(peaks)][:], peaks[(k+len(peaks)-1)%len(peaks)][:])
		for _, p := range own {
			if !slices.ContainsFunc(around, func(q peak) bool { return q.height > p.height && math.Hypot(q.x-p.x, q.y-p.y) < 3 }) {
				tops = append(tops, p)
			}
		}
	}
	slices.SortStableFunc(tops, func(a, b peak) int { return cmp.Compare(b.height, a.height) })
	least := tops[0].height / 2
	return slices.DeleteFunc(tops[:min(len(tops), searchedPoses)], func(p peak) bool { return p.height < least })
}
