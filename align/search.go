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

// searchedPoses is how many of a sweep's peaks are followed up.
const searchedPoses = 4

// sweepLevel is where all turns are tried first: at most 42 pixels across.
func (c canvas) sweepLevel() int { return min(levelFor(c.W, c.H, 42*42), c.coarsest()) }

// A searcher correlates items with one level of a template at every shift, and at many turns.
type searcher struct {
	plan     *fft.Plan
	contrast *raster.Plane
	upright  fft.Grid          // the spectrum of contrast
	turned   func() []fft.Grid // those of its turns, two to a grid as the real and imaginary parts
	turns    int
	w, h     int // of the canvas at this level
}

type searchGrids struct{ item, product, spare fft.Grid }

func (t *template) searcher(l int) *searcher {
	cached := &t.searches[l-t.Canvas.scout()]
	cached.once.Do(func() {
		g, w, h := t.at(l), halved(t.Canvas.W, l), halved(t.Canvas.H, l)
		s := &searcher{plan: fft.NewPlan(max(w*3/2, g.mean.W), max(h*3/2, g.mean.H)), w: w, h: h}
		s.turns = min(roundUp(int(math.Hypot(float64(w), float64(h))), 4), 120) // about 2 pixels apart at the radius
		s.contrast = localContrast(g.mean, g.cover.Pix)
		s.upright = s.plan.NewGrid()
		s.paste(s.upright.Re, s.contrast)
		s.plan.Forward(s.upright, s.plan.NewGrid())
		s.turned = sync.OnceValue(s.turnedSpectra)
		cached.searcher = s
	})
	return cached.searcher
}

// turn returns the kth turn of the sweep, about the centre of the level.
func (s *searcher) turn(k int) group.Transform {
	return group.Rotation(2*math.Pi*float64(k)/float64(s.turns)).About(float64(s.w-1)/2, float64(s.h-1)/2)
}

func (s *searcher) turnedSpectra() []fft.Grid {
	spectra, spare, turned := make([]fft.Grid, s.turns/2), s.plan.NewGrid(), s.contrast.Clone()
	for k := range spectra {
		spectra[k] = s.plan.NewGrid()
		for part, dst := range [][]float32{spectra[k].Re, spectra[k].Im} {
			simd.WarpLinear(turned.Pix, turned.W, s.contrast.Pix, turned.W, s.turn(2*k+part).Inverse().Entries(), simd.Tone{Gain: 1}, 0)
			if energy := simd.Dot(turned.Pix, turned.Pix); energy > 0 {
				simd.Scale(turned.Pix, 1/sqrt32(energy))
			}
			s.paste(dst, turned)
		}
		s.plan.Forward(spectra[k], spare)
	}
	return spectra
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

// search returns the most promising poses at level l, best first: over all shifts, and with sweep all turns.
func (f *fitter) search(l int, sweep bool) []group.Transform {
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

	spectra := []fft.Grid{s.upright}
	if sweep {
		spectra = s.turned()
	}
	var peaks []peak
	for k, spectrum := range spectra {
		s.plan.Correlate(grids.product, grids.item, spectrum, grids.spare)
		if peaks = append(peaks, s.peak(grids.product.Re, 2*k)); sweep {
			simd.Scale(grids.product.Im, -1)
			peaks = append(peaks, s.peak(grids.product.Im, 2*k+1))
		}
	}
	toFull := levelToFull(l)
	var poses []group.Transform
	for _, p := range highest(peaks) {
		poses = append(poses, f.home.Mul(toFull).Mul(group.Shift(p.x, p.y)).Mul(s.turn(p.turn)).Mul(toFull.Inverse()))
	}
	return poses
}

// A peak is the best shift at one turn.
type peak struct {
	height float32
	turn   int
	x, y   float64
}

func (s *searcher) peak(correlation []float32, turn int) peak {
	at, w, h := simd.ArgMax(correlation), s.plan.W, s.plan.H
	return peak{correlation[at], turn, float64((at%w+w/2)%w - w/2), float64((at/w+h/2)%h - h/2)}
}

// highest returns the best of the peaks that top those of the turns on either side.
func highest(peaks []peak) (tops []peak) {
	for k, p := range peaks {
		if p.height >= peaks[(k+1)%len(peaks)].height && p.height >= peaks[(k+len(peaks)-1)%len(peaks)].height {
			tops = append(tops, p)
		}
	}
	slices.SortStableFunc(tops, func(a, b peak) int { return cmp.Compare(b.height, a.height) })
	return tops[:min(len(tops), searchedPoses)]
}
