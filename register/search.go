package register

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

// A Sweep correlates items with one level of a template at every shift, for each of some guesses at
// the rest of the motion, by the Fourier transform. It is safe for concurrent use.
type Sweep struct {
	frame    Frame
	guesses  []group.Transform
	plan     *fft.Plan
	window   raster.Extent // the part of the frame in which items are read, at the sweep's level
	toFrame  group.Transform
	contrast *raster.Grid
	spectra  []func() fft.Grid // of the moved contrast, two to a grid as its real and imaginary parts
}

const (
	// peaksEach shifts are noted for every guess, unless there are very few guesses or very many.
	peaksEach = 5
	// peakReach is how far a peak of the correlation extends, in cells.
	peakReach = 2
	// cachedCells bounds the spectra that a sweep keeps.
	cachedCells = 1 << 22
)

// NewSweep prepares level l of a template. Each guess is a motion in [Frame.Units], such as a turn, a zoom or a
// mirroring. Items are read as far as the frame reaches from their home, and the given share of it more on every side.
func NewSweep(t *Template, l int, guesses []group.Transform, margin float64) *Sweep {
	g, e := t.at(l), t.Frame.Level(l)
	size, lead := e.Size(), [3]float64{}
	for axis := range e.Dim() {
		lead[axis] = -math.Ceil(margin * float64(size[axis]))
		size[axis] -= 2 * int(lead[axis])
	}
	s := &Sweep{frame: t.Frame, guesses: guesses, window: e, contrast: localContrast(g.mean, g.cover.Pix)}
	s.window.W, s.window.H, s.window.D = roundUp(size[0], 8), size[1], size[2]
	s.plan = fft.NewPlan(max(size[0]+e.W/2, s.window.W), size[1]+e.H/2, size[2]+e.D/2)
	s.toFrame = e.To(t.Frame.Extent).Mul(group.Shift(lead[:]...))
	for k := 0; k < len(guesses); k += 2 {
		spectrum := func() fft.Grid { return s.spectrum(guesses[k:min(k+2, len(guesses))]) }
		if len(guesses)*s.plan.Len() <= cachedCells {
			spectrum = sync.OnceValue(spectrum)
		}
		s.spectra = append(s.spectra, spectrum)
	}
	return s
}

// spectrum returns that of the contrast as an item would show it in the window, under one or two guesses.
func (s *Sweep) spectrum(guesses []group.Transform) fft.Grid {
	spectrum, moved := s.plan.NewGrid(), raster.NewGrid(s.window)
	for k, guess := range guesses {
		sample(moved, s.contrast, s.frame.To(s.window).Mul(s.frame.Moved(group.Identity(), guess.Inverse())).Mul(s.toFrame), Tone{Gain: 1})
		if energy := simd.Dot(moved.Pix, moved.Pix); energy > 0 {
			simd.Scale(moved.Pix, 1/sqrt32(energy))
		}
		paste([][]float32{spectrum.Re, spectrum.Im}[k], s.plan, moved)
	}
	s.plan.Forward(spectrum, s.plan.NewGrid())
	return spectrum
}

// paste copies g to the corner of one part of a plan's grid.
func paste(part []float32, plan *fft.Plan, g *raster.Grid) {
	for row := range g.H * g.D {
		copy(part[(row/g.H*plan.H+row%g.H)*plan.W:], g.Pix[row*g.W:][:g.W])
	}
}

// localContrast returns g less its local mean and with its loud parts quietened, so that
// neither uneven light nor a bright patch rules a correlation. Cells of no weight are 0.
func localContrast(g *raster.Grid, weight []float32) *raster.Grid {
	contrast, energy := g.Clone(), g.Blur(nil, 2.5)
	contrast.Add(-1, energy)
	var floor float32
	for i, v := range contrast.Pix {
		if weight[i] < 0.1 {
			v, contrast.Pix[i] = 0, 0
		}
		energy.Pix[i], floor = v*v, floor+abs32(v)
	}
	floor /= float32(len(weight))
	for i, e := range energy.Blur(nil, 2).Pix {
		contrast.Pix[i] /= sqrt32(e + floor*floor/4 + 1e-12)
	}
	return contrast
}

type searchStorage struct{ item, product, spare fft.Grid }

// A peak is a good shift under one guess.
type peak struct {
	height float32
	guess  int
	shift  [3]float64
}

// Search returns up to keep distinct poses of the solver's item, the most promising first.
func (s *Solver) Search(sweep *Sweep, home group.Transform, keep int) []group.Transform {
	poses, _ := s.peaks(sweep, home, keep)
	return poses
}

// peaks is [Solver.Search], with the height of each pose's peak.
func (s *Solver) peaks(sweep *Sweep, home group.Transform, keep int) (poses []group.Transform, heights []float32) {
	plan, grids := sweep.plan, &s.search
	if len(grids.item.Re) != plan.Len() {
		*grids = searchStorage{plan.NewGrid(), plan.NewGrid(), plan.NewGrid()}
	}
	seen, present := raster.NewGrid(sweep.window), make([]float32, sweep.window.Len())
	s.image.Sample(seen, sweep.frame, home.Mul(sweep.toFrame).Mul(sweep.frame.To(sweep.window)))
	for i, v := range seen.Pix {
		if !isNaN(v) {
			present[i] = 1
		}
	}
	seen.FillHoles()
	clear(grids.item.Re)
	clear(grids.item.Im)
	paste(grids.item.Re, plan, localContrast(seen, present))
	plan.Forward(grids.item, grids.spare)

	var peaks []peak
	for k, spectrum := range sweep.spectra {
		plan.Correlate(grids.product, grids.item, spectrum(), grids.spare)
		if peaks = sweep.addPeaks(peaks, grids.product.Re, 2*k, keep); 2*k+1 < len(sweep.guesses) {
			simd.Scale(grids.product.Im, -1)
			peaks = sweep.addPeaks(peaks, grids.product.Im, 2*k+1, keep)
		}
	}
	slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(b.height, a.height) })
	cell, toWindow := sweep.window.Spacing[0]/sweep.frame.Pixel(0), sweep.toFrame.Inverse()
	for _, p := range peaks {
		if len(poses) == keep || p.height < peaks[0].height/2 {
			break
		}
		pose := sweep.frame.Moved(home.Mul(sweep.toFrame).Mul(group.Shift(p.shift[:]...)).Mul(toWindow), sweep.guesses[p.guess])
		if !slices.ContainsFunc(poses, func(better group.Transform) bool { return sweep.frame.Distance(better, pose) < 1.25*peakReach*cell }) {
			poses, heights = append(poses, pose), append(heights, p.height)
		}
	}
	return poses, heights
}

// addPeaks adds the highest few of a correlation, which it spoils.
func (s *Sweep) addPeaks(peaks []peak, correlation []float32, guess, keep int) []peak {
	w, h, d := s.plan.W, s.plan.H, s.plan.D
	signed := func(at, n int) float64 { return float64((at+n/2)%n - n/2) }
	for range min(max(peaksEach, keep/len(s.guesses)), 1+400/len(s.guesses)) {
		at := simd.ArgMax(correlation)
		x, y, z, deep := at%w, at/w%h, at/(w*h), min(peakReach, d/2)
		peaks = append(peaks, peak{correlation[at], guess, [3]float64{signed(x, w), signed(y, h), signed(z, d)}})
		for dz := -deep; dz <= deep; dz++ {
			for dy := -peakReach; dy <= peakReach; dy++ {
				for dx := -peakReach; dx <= peakReach; dx++ {
					correlation[((z+dz)&(d-1)*h+(y+dy)&(h-1))*w+(x+dx)&(w-1)] = 0
				}
			}
		}
	}
	return peaks
}

// Turns returns turns about z of up to the given angle either way, about two cells apart at the radius of level l.
func Turns(f Frame, l int, reach float64) (turns []group.Transform) {
	e := f.Level(l)
	n := min(roundUp(int(math.Hypot(float64(e.W), float64(e.H))), 4), 120)
	for k := range n {
		if angle := math.Remainder(2*math.Pi*float64(k)/float64(n), 2*math.Pi); math.Abs(angle) <= reach {
			turns = append(turns, group.Rotation(angle))
		}
	}
	return turns
}

// spatialTurns returns n rotations spread evenly over all, by a super-Fibonacci spiral of quaternions (Alexa, 2022).
func spatialTurns(n int) []group.Transform {
	const psi = 1.533751168755204 // the root of ψ⁴ = ψ + 4
	turns, axes := make([]group.Transform, n), group.Rigid.Generators(3)[3:]
	for k := range turns {
		s := float64(k) + 0.5
		inner, outer := math.Sqrt(s/float64(n)), math.Sqrt(1-s/float64(n))
		x, y := math.Sincos(2 * math.Pi * s / math.Sqrt2)
		z, w := math.Sincos(2 * math.Pi * s / psi)
		perSine := 2 * math.Acos(outer*w) / math.Sqrt(1-outer*w*outer*w)
		var velocity group.Matrix
		for axis, part := range [3]float64{inner * x, inner * y, outer * z} {
			velocity.AddScaled(part*perSine, &axes[axis])
		}
		turns[k] = velocity.Exp()
	}
	return turns
}
